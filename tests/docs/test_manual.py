"""Each example in the manual prints what its page says, and no warning. Runs on every back end."""

import os
import subprocess
import sys
import unittest
from pathlib import Path

sys.dont_write_bytecode = True
from extract import programs

BUILD = Path(os.environ["EK_BUILD_DIR"])


class Manual(unittest.TestCase):
    def test_each_example_prints_what_its_page_says(self):
        self.assertIn("doc_readme_1", programs())
        for name, program in programs().items():
            with self.subTest(name):
                self.assertTrue(program.output, "the page shows no output")
                run = subprocess.run([BUILD / "tests" / name], capture_output=True, text=True)
                self.assertEqual((run.returncode, run.stderr, run.stdout), (0, "", program.output))


if __name__ == "__main__":
    unittest.main()
