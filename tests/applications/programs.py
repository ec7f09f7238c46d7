"""What the tests of the applications share. Importing this skips the test without NumPy."""

import os
import re
import subprocess
import sys
import unittest
from pathlib import Path

try:
    import numpy as np  # noqa: F401
except ImportError:
    print("NumPy is not installed")
    sys.exit(77)

BUILD = Path(os.environ["EK_BUILD_DIR"])


class ProgramTest(unittest.TestCase):
    program = ""

    def run_program(self, arguments, status=0):
        run = subprocess.run([BUILD / "examples" / self.program, *arguments.split()], capture_output=True, text=True)
        self.assertEqual(run.returncode, status, run.stdout + run.stderr)
        return run

    def assert_fusing_changes_nothing(self, arguments):
        fused, unfused = (self.run_program(arguments + flag).stdout for flag in ("", " --einkorn-fuse=off"))
        self.assertEqual(fused.split("seconds")[0], unfused.split("seconds")[0])

    def figure(self, run, name):
        return float(re.search(rf"^{name} +(\S+)", run.stdout, re.MULTILINE)[1])

    def assert_refused(self, arguments, words):
        run = self.run_program(arguments, status=2)
        self.assertIn(words, run.stderr)
        self.assertEqual(run.stdout, "")
