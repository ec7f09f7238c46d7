"""The bytes that the profile gives the kernels of touching.c, against the sets of elements that they touch.
Runs on every back end."""

import itertools
import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path

TESTS = Path(os.environ["EK_BUILD_DIR"]) / "tests"
DOUBLE, FLOAT = 8, 4


def size(element, subscripts):
    return element * len(set(subscripts))


def box(*ranges):
    return list(itertools.product(*(range(*bounds) for bounds in ranges)))


def stencil(*ranges):
    around = [(i + di, j + dj) for i, j in box(*ranges) for di, dj in [(-1, 0), (1, 0), (0, -1), (0, 1)]]
    return size(DOUBLE, around) + size(DOUBLE, box(*ranges))


def flat(n):
    cells = [i + j * n for j, i in box((1, 9), (1, 19))]
    return size(DOUBLE, [c + shift for c in cells for shift in (-n, 1)]) + size(FLOAT, cells)


STEPS = [(i, k) for i in range(10) for k in range(20, 2, -4)]

# The bytes of each launch, in order.
EXACT = {
    "halo": [4 * 38 * DOUBLE],
    "stencil": [stencil((1, 39), (1, 29)), stencil((0, 5), (0, 9)), stencil((1, 6), (1, 10))],
    "flat": [flat(20), flat(10)],
    "sliced": [20 * (DOUBLE + FLOAT)],
    "helped": [size(DOUBLE, [2 * i + shift for i in range(100) for shift in (0, 3)]) + 100 * FLOAT],
    "window": [size(DOUBLE, [i + k for i, k in box((10, 60), (-3, 4))]) + 50 * FLOAT],
    "stepping": [size(DOUBLE, STEPS + box((10,), (4, 5))) + size(DOUBLE, STEPS)],
    "never": [0],
    "product": [size(DOUBLE, box((10,), (7,)) + box((7,), (5, 20))) + 150 * DOUBLE],
    "deposit": [DOUBLE + 2 * 50 * FLOAT],
    "rows": [2 * 12 * 6 * DOUBLE],
    "blocks": [20 * (11 + 1) * DOUBLE],
}

# What the kernel really touches, with its views all zeros, and the most that its text and its range allow.
ROUGH = {
    "gather": (50 * (DOUBLE + FLOAT), 50 * (2 * DOUBLE + FLOAT)),
    "guarded": (2 * 20 * DOUBLE, 2 * 200 * DOUBLE),
    "leaving": (50 * DOUBLE, 50 * (DOUBLE + FLOAT)),
    "searching": (2 * 10 * DOUBLE, 10 * (30 + 1) * DOUBLE),
    "triangle": ((10 + 55) * DOUBLE, (10 + 100) * DOUBLE),
    "moved": (2 * 10 * DOUBLE, 40 * 30 * DOUBLE // 2),
    "pointed": (50 * DOUBLE, 50 * DOUBLE),
    "renamed": (2 * DOUBLE, (40 + 1) * DOUBLE),
}


class Bytes(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        with tempfile.TemporaryDirectory() as folder:
            trace = Path(folder) / "trace.json"
            # Some items write the same element.
            variables = {"EINKORN_PROFILE": "1", "EINKORN_TRACE": str(trace), "EINKORN_THREADS": "1"}
            run = subprocess.run([TESTS / "touching"], env={**os.environ, **variables},
                                 capture_output=True, text=True, check=True)
            cls.events = [event for event in json.loads(trace.read_text()) if event.get("cat") == "kernel"]
        heading, *lines = run.stderr.split("\n\n")[1].splitlines()
        assert heading.split()[-4:] == ["bus", "bytes", "on", "kernel"], run.stderr
        cls.rows = {line.split()[-1]: line.split() for line in lines}

    def launches(self, name):
        return [event["args"]["bytes"] for event in self.events if event["name"] == name]

    def test_linear_subscripts_are_counted_exactly(self):
        for name, expected in EXACT.items():
            with self.subTest(name):
                self.assertEqual(self.launches(name), expected)
                self.assertEqual(self.rows[name][6], "exact")
                self.assertAlmostEqual(float(self.rows[name][3]), sum(expected) / 1e6, delta=0.00051)

    def test_the_rest_are_bounded_and_marked(self):
        for name, (least, most) in ROUGH.items():
            with self.subTest(name):
                (counted,) = self.launches(name)
                self.assertTrue(least <= counted <= most, counted)
                self.assertEqual(self.rows[name][6], "rough")

    def test_only_a_gpu_has_a_bus(self):
        """Its speed is not known for Intel's, nor for AMD's from gfx10 on."""
        share = {"cuda": r"^\d+%$", "hip": r"^(\d+%|-)$"}.get(os.environ.get("EINKORN_BACKEND"), "^-$")
        for row in self.rows.values():
            self.assertRegex(row[5], share)


if __name__ == "__main__":
    unittest.main()
