"""Imports point one way: a folder of src/ includes only its own headers, the public ones, and those in its row here."""

import os
import re
import unittest
from pathlib import Path

SRC = Path(os.environ["EK_SOURCE_DIR"]) / "src"

# Lowest first. A row names only rows above it.
MAY_INCLUDE = {
    "base": "",
    "frontend": "base",
    "runtime": "base frontend",
    "memory": "base runtime",
    "profile": "base runtime memory",
    "backends/host": "base runtime memory",
    "backends": "base runtime",
    "backends/serial": "backends/host",
    "backends/threads": "base runtime backends/host",
    "backends/openmp": "base backends/host",
    "backends/sim": "base runtime memory backends",
    "backends/gpu": "base",
    "backends/cuda": "base frontend runtime memory profile backends backends/gpu",
    "launch": "base runtime memory profile",
    "view": "base runtime memory launch",
    "containers": "base",
    "algorithms": "base",
    "io": "base",
    "mpi": "",
}


def layer_of(path):
    return "/".join(path.parent.parts[: 2 if path.parts[0] == "backends" else 1])


def imports():
    """Each file of src/, with each file of src/ that it includes by any spelling."""
    for file in sorted(path for path in SRC.rglob("*") if path.suffix in (".c", ".h", ".cuh")):
        for name in re.findall(r'^\s*#\s*include\s*["<]([^">]+)', file.read_text(encoding="utf-8"), re.MULTILINE):
            found = [path for path in (file.parent / name, SRC / name) if path.is_file()]
            if found:
                yield file.relative_to(SRC), found[0].resolve().relative_to(SRC.resolve())


class Imports(unittest.TestCase):
    def test_the_table_is_an_order(self):
        lower = set()
        for layer, row in MAY_INCLUDE.items():
            self.assertLessEqual(set(row.split()), lower, layer)
            lower.add(layer)

    def test_every_folder_has_a_row(self):
        self.assertEqual({layer_of(path.relative_to(SRC)) for path in SRC.rglob("*.c")}, set(MAY_INCLUDE))

    def test_every_include_is_in_the_table(self):
        crossing = [(file, header) for file, header in imports() if layer_of(file) != layer_of(header)]
        self.assertTrue(crossing)
        refused = [
            f"src/{file} includes {header}"
            for file, header in crossing
            if layer_of(header) not in MAY_INCLUDE[layer_of(file)].split()
        ]
        self.assertEqual(refused, [], "move the declaration down, or its user up")


if __name__ == "__main__":
    unittest.main()
