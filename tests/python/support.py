"""What the tests of the Python package share. Import it first: it finds the package in the build folder, or skips."""

import functools
import os
import subprocess
import sys
import textwrap
import unittest
from pathlib import Path

sys.dont_write_bytecode = True
HERE = Path(__file__).parent
PACKAGE = Path(os.environ["EK_BUILD_DIR"]) / "python"


def skip(reason):
    print(reason)
    sys.exit(77)


if not list(PACKAGE.glob("einkorn/_core*.so")):
    skip("this build has no Python package: it has a sanitizer, or Python's headers are not installed")
try:
    import numpy as np
except ImportError:
    skip("NumPy is not installed")
sys.path.insert(0, str(PACKAGE))
os.environ["PYTHONPATH"] = os.pathsep.join([str(PACKAGE), str(HERE), os.environ.get("PYTHONPATH", "")]).rstrip(
    os.pathsep
)

import einkorn

__all__ = ["Case", "einkorn", "kernels", "np", "run_python", "skip"]


@functools.lru_cache(maxsize=None)
def kernels():
    """Every run of these tests shares one build, through the cache."""
    return einkorn.compile(HERE / "kernels.h", flags="-O1")


def run_python(code, **environment):
    """Runs the code in a new interpreter that has imported einkorn, np and kernels."""
    command = [sys.executable, "-B", "-c", "from support import einkorn, kernels, np\n" + textwrap.dedent(code)]
    return subprocess.run(command, capture_output=True, text=True, env={**os.environ, **environment}, timeout=300)


class Case(unittest.TestCase):
    def setUp(self):
        self.rng = np.random.default_rng(18)
        self.k = kernels()

    def assert_same(self, actual, expected):
        self.assertEqual(np.shape(actual), np.shape(expected))
        np.testing.assert_array_equal(actual, expected)

    def whole_numbers(self, *shape):
        """Data whose sums are exact in any order."""
        return self.rng.integers(-1000, 1000, shape).astype(float)
