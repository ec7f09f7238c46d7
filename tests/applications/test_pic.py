"""The pic application, against the same scheme in NumPy and the roots of its dispersion relation. Runs on every back end."""

import re
import subprocess
import sys
import unittest

from programs import BUILD, ProgramTest, np

SMALL = "--cells 64 --per-cell 4"


def wave_after(steps, cells, count, speed, dt=0.1):
    x = 2 * np.pi * (np.arange(count) + 0.5) / count
    x, v = x - 1e-6 * np.sin(x), speed * np.where(np.arange(count) % 2, 1, -1)
    k, nodes = np.fft.rfftfreq(cells, 1 / cells), 2 * np.pi * np.arange(cells) / cells
    for _ in range(steps + 1):
        apart = np.abs((x[:, None] - nodes + np.pi) % (2 * np.pi) - np.pi)
        weights = np.maximum(0, 1 - apart * cells / (2 * np.pi))
        modes = np.fft.rfft(1 - weights.sum(axis=0) * cells / count)
        modes[1:-1] /= 1j * k[1:-1]
        modes[[0, -1]] = 0
        v = v - dt * weights @ np.fft.irfft(modes)
        x = x + dt * v
    return 2 * abs(modes[1]) / cells


class TwoStreams(ProgramTest):
    program = "pic"

    def test_follows_numpy_and_grows_as_theory_says(self):
        run = self.run_program(f"{SMALL} --speed 0.7")
        wave = float(re.search(r"^time 25.0 +wave (\S+)", run.stdout, re.MULTILINE)[1])
        np.testing.assert_allclose(wave, wave_after(250, 64, 512, 0.7), rtol=1e-6)
        roots = np.roots([1, 0, -2 * 0.7**2 - 1, 0, 0.7**4 - 0.7**2])
        np.testing.assert_allclose(self.figure(run, "growth"), roots.imag.max(), rtol=0.01)
        self.assertEqual(self.run_program(f"{SMALL} --speed 0.7 --einkorn-threads=2").stdout, run.stdout)


if __name__ == "__main__":
    if subprocess.run([BUILD / "tests" / "test_fft", "the_output*"], stdout=subprocess.DEVNULL).returncode == 77:
        sys.exit(77)
    unittest.main()
