"""The links and the names in the manual lead somewhere."""

import os
import re
import unittest
from pathlib import Path

SOURCE = Path(os.environ["EK_SOURCE_DIR"])
PAGES = [SOURCE / "README.md", *sorted((SOURCE / "docs").glob("*.md"))]


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(encoding="utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def links(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text(encoding="utf-8"), flags=re.DOTALL)
    return [link for link in re.findall(r"\]\(([^)]+)\)", prose) if "://" not in link]


def names(paths):
    """Those of Einkorn, less families such as EK_THREAD_."""
    return {name for path in paths for name in re.findall(r"\b(?:ek|EK)_\w*[^\W_]\b", path.read_text(encoding="utf-8"))}


class Pages(unittest.TestCase):
    def test_links_lead_somewhere(self):
        for page in PAGES:
            for link in links(page):
                with self.subTest(page=page.name, link=link):
                    path, _, anchor = link.partition("#")
                    target = page.parent / path if path else page
                    self.assertTrue(target.exists())
                    if anchor:
                        self.assertIn(anchor, anchors(target))

    def test_the_readme_lists_every_page(self):
        self.assertEqual({f"docs/{page.name}" for page in PAGES[1:]} - set(links(PAGES[0])), set())

    def test_every_name_exists(self):
        public = names(SOURCE.glob("include/**/*.h"))
        test_files = ("CMakeLists.txt", "hardening/test_soak.c", "fusion/test_chains.c", "vendors/run_on_cpu.sh")
        of_tests = names(SOURCE / "tests" / name for name in test_files)
        further = dict.fromkeys(("building.md", "mpi.md", "vendors.md"), of_tests)
        further["architecture.md"] = names(SOURCE.glob("src/**/*.h"))
        self.assertIn("ek_init", names(PAGES[:1]))
        for page in PAGES:
            with self.subTest(page=page.name):
                self.assertEqual(names([page]) - public - further.get(page.name, set()), set())


if __name__ == "__main__":
    unittest.main()
