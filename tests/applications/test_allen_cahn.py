"""The allen_cahn application, against small explicit steps in NumPy. Runs on every back end."""

import re
import subprocess
import sys
import unittest

from programs import BUILD, ProgramTest, np


def areas(size, steps=200):
    """By the midpoint rule, at each time that the program prints."""
    x, y = np.meshgrid(*[(np.arange(size) + 0.5) / size - 0.5] * 2, indexing="ij")
    width, dt = 1.5 / size, 0.004 / steps
    u = np.tanh((0.33 + 0.08 * np.sin(5 * np.arctan2(y, x)) - np.hypot(x, y)) / (2**0.5 * width))

    def rate(u):
        wide = np.pad(u, 1, "edge")
        return (np.diff(wide, 2, 0)[:, 1:-1] + np.diff(wide, 2, 1)[1:-1]) * size**2 + (u - u**3) / width**2

    for _ in range(9):
        yield (u.mean() + 1) / 2
        for _ in range(steps):
            u = u + dt * rate(u + dt / 2 * rate(u))


class AllenCahn(ProgramTest):
    program = "allen_cahn"

    def test_follows_numpy_and_loses_area_as_theory_says(self):
        run = self.run_program("--size 48")
        printed = [float(area) for area in re.findall(r"^time \S+ +area (\S+)", run.stdout, re.MULTILINE)]
        np.testing.assert_allclose(printed, list(areas(48)), atol=5e-5)
        np.testing.assert_allclose(self.figure(run, "loss"), 2 * np.pi, rtol=0.03)


if __name__ == "__main__":
    linked = subprocess.run(["ldd", BUILD / "examples" / "allen_cahn"], capture_output=True, text=True)
    if linked.returncode or re.search("sundials.*not found", linked.stdout):
        print("SUNDIALS is not installed, or was not when the examples were built")
        sys.exit(77)
    unittest.main()
