"""The diffuse application, against a dense solve in NumPy. Runs on every back end."""

import os
import unittest

from programs import ProgramTest, np


def contrast(size, steps, dt):
    j, i = np.indices((size, size)) + 1
    patches = np.select([(3 * i <= size) & (2 * j <= size), (2 * i > size) & (5 * j > 4 * size)], [10, 4], 1)
    temperature = (patches + (j * i + 37 * i + 11 * j) % 97 / 97).ravel()
    across_faces = np.diff(np.eye(size), axis=0)
    line = across_faces.T @ across_faces
    A = np.eye(size**2) + dt * (np.kron(line, np.eye(size)) + np.kron(np.eye(size), line))
    for _ in range(steps):
        temperature = np.linalg.solve(A, temperature)
    return temperature.std()


class Diffuse(ProgramTest):
    program = "diffuse"

    def test_steps_as_a_direct_solve_does(self):
        for size, steps, dt in (1, 1, 10), (2, 3, 0.1), (19, 3, 4):
            run = self.run_program(f"--size {size} --steps {steps} --dt {dt}")
            np.testing.assert_allclose(self.figure(run, "contrast"), contrast(size, steps, dt), rtol=1e-8)
            self.assertLess(self.figure(run, "error"), 1e-10)
            self.assertRegex(run.stdout, r"\(correct\)\nseconds +[0-9.]+\n$")

    def test_the_check_sees_a_rough_solve(self):
        self.assertGreater(self.figure(self.run_program("--size 19 --steps 1 --tolerance 1e-2"), "error"), 1e-5)

    def test_fusing_changes_nothing(self):
        self.assert_fusing_changes_nothing("--size 200 --steps 2 --dt 0.2 --runs 1")

    def test_the_profile_says_what_was_fused_and_why_not(self):
        report = self.run_program("--size 100 --steps 1 --dt 0.2 --einkorn-fuse=all --einkorn-profile").stderr
        self.assertRegex(report, r"flush: .*vectors\.c:\d+: sum_products has a result in a host variable")
        if os.environ.get("EINKORN_BACKEND") in ("sim", "cuda", "hip", "opencl"):
            self.assertIn("merged: west_halo + east_halo + south_halo + north_halo\n", report)
            self.assertIn("merged: add_multiple + sum_products (3 launches)\n", report)
            self.assertRegex(report, r'apart: north_halo \| apply_stencil: .*solver\.c:\d+: apply_stencil reads x \("p"\)')
        else:
            self.assertRegex(report, r"(tiled|joined): scale_and_add \+ west_halo .* apply_stencil \+ sum_products\n")

    def test_command_line(self):
        self.assertRegex(self.run_program("--help").stdout, r"--dt .* \(default: 10\)")
        self.assert_refused("--dt 0", "--dt takes a number")


if __name__ == "__main__":
    unittest.main()
