"""docs/reference.md is current and complete."""

import os
import re
import subprocess
import sys
import unittest
from pathlib import Path

sys.dont_write_bytecode = True
SOURCE = Path(os.environ["EK_SOURCE_DIR"])
sys.path.insert(0, str(SOURCE / "scripts"))
import reference


class Reference(unittest.TestCase):
    def test_is_current(self):
        self.assertTrue(reference.PAGE.read_text(encoding="utf-8") == reference.generate(), "run scripts/reference.py")

    def test_has_every_public_name_that_the_compiler_sees(self):
        command = [os.environ["CC"], "-E", "-dD", "-P", f"-I{SOURCE}/include", SOURCE / "include/einkorn/einkorn.h"]
        text = subprocess.run(command, capture_output=True, text=True, check=True).stdout
        text = re.sub(r"^#define (\w+).*", r"\1", text, flags=re.MULTILINE)
        text = re.sub(r'"[^"\n]*"|\bek_(const_)?view_\w+_\d\b|struct ek_(loc|bounds|view_types_of)_\w+', "", text)
        names = set(filter(reference.is_public, re.findall(r"\w+", text)))
        self.assertIn("ek_policy3", names)
        self.assertEqual(names - set(re.findall(r"\w+", reference.PAGE.read_text(encoding="utf-8"))), set())

    def test_notices_a_name_with_no_description(self):
        text = "/* Top. */\n\n/* Said, as is ek_named. */\n#define ek_said 1\n\n#define ek_named 2\n#define ek_bare 3\n"
        header = reference.parse_header("x.h", text + "#define ek_hidden_ 4\n\nEK_API int ek_mute(void);\n")
        self.assertEqual(reference.place(header, set()), ["x.h: ek_bare", "x.h: ek_mute"])

    def test_notices_a_header_with_no_topic(self):
        self.assertEqual(reference.by_topic(["dual.h", "view.h"])["Views"], ["view.h", "dual.h"])
        with self.assertRaisesRegex(SystemExit, "TOPICS.*novel.h"):
            reference.by_topic(["view.h", "novel.h"])


if __name__ == "__main__":
    unittest.main()
