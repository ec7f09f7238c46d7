"""The yax example, against NumPy on random data, and its command line. Runs on every back end."""

import itertools
import os
import re
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

try:
    import numpy as np
except ImportError:
    print("NumPy is not installed")
    sys.exit(77)

BUILD = Path(os.environ["EK_BUILD_DIR"])


def yax(*arguments):
    return subprocess.run([BUILD / "examples" / "yax", *arguments], capture_output=True, text=True)


class Yax(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)
        self.rng = np.random.default_rng(2)

    def files(self, **arrays):
        for name, array in arrays.items():
            np.save(self.folder / f"{name}.npy", array)
        return [word for name in arrays for word in (f"--{name}", self.folder / f"{name}.npy")]

    def output(self, *arguments):
        run = yax("-nrepeat", "1", *arguments)
        self.assertEqual(run.returncode, 0, run.stderr)
        self.assertRegex(run.stdout, r"\(correct\)\ntime .* s .*\nbandwidth .* GB/s")
        return run.stdout

    def assert_result(self, expected, *arguments):
        result = float(re.search(r"result +(\S+)", self.output(*arguments))[1])
        np.testing.assert_allclose(result, expected, rtol=1e-10)

    def assert_refused(self, words, *arguments):
        run = yax(*arguments)
        self.assertIn(run.returncode, (1, 2), arguments)
        self.assertIn(words, run.stderr)
        self.assertEqual(run.stdout, "")

    def test_each_policy_and_layout_agrees_with_numpy(self):
        A, x, y = self.rng.normal(size=(37, 101)), self.rng.normal(size=101), self.rng.normal(size=37)
        choices = itertools.product(["flat", "team", "vector"], ["right", "left", "native"])
        for (policy, layout), order in zip(choices, itertools.cycle("CF")):
            files = self.files(matrix=np.asarray(A, order=order), x=x.astype(">f8"), y=y)
            self.assert_result(y @ A @ x, *files, "--policy", policy, "--layout", layout)

    def test_a_batch_agrees_with_numpy(self):
        A, x, y = self.rng.normal(size=(5, 9, 33)), self.rng.normal(size=(5, 33)), self.rng.normal(size=(5, 9))
        self.assert_result(np.einsum("ej,eji,ei", y, A, x), *self.files(matrix=A, x=x, y=y), "--policy", "vector")

    def test_empty_and_undefined_data(self):
        self.assert_result(0, *self.files(matrix=np.zeros((0, 4)), x=np.ones(4), y=np.zeros(0)))
        self.assert_result(np.nan, *self.files(matrix=np.full((1, 1), np.nan), x=np.ones(1), y=np.ones(1)))

    def test_missing_sizes_follow_from_the_others(self):
        for arguments, sizes in {
            "": (1, 4096, 1024),
            "-S 6": (1, 1, 64),
            "-Size 12": (1, 4, 1024),
            "-N 20": (1, 1 << 20, 4),
            "-Rows 3 -Columns 4": (1, 8, 16),
            "-M 3 -S 5 --policy team": (1, 4, 8),
            "-N 23": (1, 1 << 23, 1),
            "-E 1": (2, 256, 1024),
            "--policy vector -N 1 -M 2": (1024, 2, 4),
        }.items():
            self.assertIn("E = {}, N = {}, M = {},".format(*sizes), self.output(*arguments.split()))

    def test_bad_arguments_are_named(self):
        for arguments, words in {
            "-N 3 -M 3 -S 7": "conflict",
            "-N 9 -S 7": "conflict",
            "-N": "-N needs a value",
            "-M ten": '"ten"',
            "-S 4.5": '"4.5"',
            "-N -1": '"-1"',
            "-N 4096": "exponent",
            "-N 40 -M 40": "too many",
            "-nrepeat 0": "-nrepeat",
            "--layout diagonal": "right, left or native",
            "--policy team -E 2": "--policy vector",
            "--rows 3": '"--rows"',
            "--matrix A.npy --x x.npy": "--y is missing",
        }.items():
            self.assert_refused(words, *arguments.split())

    def test_bad_files_are_named(self):
        A, x, y = np.ones((2, 3)), np.ones(3), np.ones(2)
        self.assert_refused("x.npy has 2 entries, but the matrix has 3 columns", *self.files(matrix=A, x=y, y=y))
        self.assert_refused("y.npy has 3 entries, but the matrix has 2 rows", *self.files(matrix=A, x=x, y=x))
        self.assert_refused("float32", *self.files(matrix=A.astype("f4"), x=x, y=y))
        self.assert_refused("rank 1", *self.files(matrix=x, x=x, y=y))
        self.assert_refused("conflict", *self.files(matrix=A, x=x, y=y), "-N", "1")

    def test_help_lists_the_options(self):
        for flag in "-h", "-help":
            run = yax(flag)
            self.assertEqual(run.returncode, 0)
            self.assertIn("-nrepeat", run.stdout)


if __name__ == "__main__":
    unittest.main()
