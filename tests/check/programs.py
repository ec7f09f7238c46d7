"""Reads what the files of programs/ say of their programs, and holds one build of them to that."""

import os
import re
import subprocess
import unittest
from pathlib import Path

SOURCES = sorted((Path(__file__).parent / "programs").glob("*.c"))
TEXTS = {path.name: path.read_text(encoding="utf-8") for path in SOURCES}
STRING = r'"(?:\\.|[^"\\])*"'

# The regular expression that each report begins with.
MISTAKES = {
    name: "".join(part[1:-1] for part in re.findall(STRING, strings)).encode().decode("unicode_escape")
    for text in TEXTS.values()
    for name, strings in re.findall(rf"^MISTAKE\((\w+),((?:\s*{STRING})+)\)", text, re.MULTILINE)
}
RIGHT = [name for text in TEXTS.values() for name in re.findall(r"^RIGHT\((\w+)\)", text, re.MULTILINE)]
PLANTED = [name for name in MISTAKES if name.startswith("planted_")]


def lines_of(name):
    return [
        f"{file}:{number}"
        for file, text in TEXTS.items()
        for number, line in enumerate(text.splitlines(), 1)
        if re.search(rf"!{name}\b", line)
    ]


def run(*command, **settings):
    environment = {key: value for key, value in os.environ.items() if key != "EINKORN_BACKEND"}
    environment.update({f"EINKORN_{key.upper()}": value for key, value in settings.items()})
    outcome = subprocess.run(command, capture_output=True, text=True, check=False, env=environment, timeout=600)
    if "FFTW cannot be loaded" in outcome.stderr:
        raise unittest.SkipTest("FFTW is not installed")
    return outcome


class Build(unittest.TestCase):
    """A subclass sets `program`, and `seeds` for the planted bugs."""

    program = ""
    seeds = range(1)

    def assert_clean(self, *arguments, **settings):
        outcome = run(self.program, *arguments, **settings)
        self.assertEqual((outcome.returncode, outcome.stderr), (0, ""))

    def assert_named(self, name, seed=0):
        outcome = run(self.program, name, "wrong", str(seed))
        self.assertRegex(outcome.stderr, "^einkorn: " + MISTAKES[name])
        self.assertEqual(outcome.returncode, 1)
        self.assertIn(outcome.stdout.rstrip("\n"), outcome.stderr)
        self.assertTrue(lines_of(name) or name in PLANTED)
        for line in lines_of(name) or ["planted.c:\\d+"]:
            self.assertRegex(outcome.stderr, rf"\b{line}\b")

    def test_each_mistake_is_named_and_its_right_form_is_not(self):
        self.assertEqual(len(MISTAKES), sum(text.count("\nMISTAKE(") for text in TEXTS.values()))
        for name in MISTAKES:
            for seed in self.seeds if name in PLANTED else [0]:
                with self.subTest(name=name, seed=seed):
                    self.assert_named(name, seed)
                    self.assert_clean(name, "right", str(seed))

    def test_right_programs_run_clean(self):
        self.assertTrue(RIGHT)
        for name in RIGHT:
            with self.subTest(name=name):
                self.assert_clean(name)
