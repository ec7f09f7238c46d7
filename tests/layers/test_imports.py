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
    "profile": "base frontend runtime memory",
    "backends/host": "base runtime memory",
    "backends": "base runtime",
    "backends/serial": "backends/host",
    "backends/threads": "base runtime backends/host",
    "backends/openmp": "base backends/host",
    "backends/sim": "base runtime memory backends",
    "backends/gpu": "base frontend runtime memory profile backends",
    "backends/cuda": "base backends/gpu",
    "backends/clang": "base backends/gpu",
    "backends/hip": "base backends/gpu backends/clang",
    "backends/opencl": "base backends/gpu backends/clang",
    "fuse": "base frontend runtime memory profile backends/host",
    "launch": "base runtime memory profile fuse",
    "view": "base runtime memory launch",
    "containers": "base",
    "algorithms": "base",
    "io": "base",
    "check": "base runtime memory backends/sim",
    "fft": "",
    "mpi": "",
    "linalg": "",
}

# The files of these folders have an order too, lowest first: each calls and includes only those before it.
FILE_ORDER = {
    "memory": "host storage labels dirty handle slots collector report scopes dual block check memory",
    "view": "check any borrow alloc operand transfer words transpose copy fill get mirror resize library",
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


def code_of(path):
    """The file without its comments and strings."""
    return re.sub(r'/\*.*?\*/|"(\\.|[^"\\])*"', "", path.read_text(encoding="utf-8"), flags=re.DOTALL)


def uses_within(folder):
    """Each file of the folder, with each header there that it includes and each function there that it names."""
    files = sorted((SRC / folder).glob("*.[ch]"))
    definition = re.compile(r"^(?!static)\w[\w *]*\b(ek_\w+)\([^;{]*\{", re.MULTILINE)
    defined_in = {name: file.stem for file in files for name in definition.findall(code_of(file))}
    for file in files:
        for stem in re.findall(rf'#include "{folder}/(\w+)\.h"', file.read_text(encoding="utf-8")):
            yield file, stem, f"{stem}.h"
        for name in re.findall(r"\bek_\w+", code_of(file)) if file.suffix == ".c" else []:
            # A public macro calls the function whose name adds one of these endings to its own.
            for function in (name, name + "_", name + "_any"):
                if function in defined_in:
                    yield file, defined_in[function], function
                    break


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

    def test_files_use_only_those_before_them(self):
        for folder, row in FILE_ORDER.items():
            order = row.split()
            self.assertEqual({path.stem for path in (SRC / folder).glob("*.[ch]")}, set(order))
            uses = list(uses_within(folder))
            self.assertTrue(any(not what.endswith(".h") and stem != file.stem for file, stem, what in uses))
            upward = {
                f"{folder}/{file.name} uses {what}"
                for file, stem, what in uses
                if order.index(stem) > order.index(file.stem)
            }
            self.assertEqual(upward, set())

    def test_no_two_headers_name_a_type_alike(self):
        """A debugger would show either, and no file could include both."""
        owners = {}
        for header in [*SRC.rglob("*.h"), *(SRC.parent / "include").rglob("*.h")]:
            for name in re.findall(r"^(?:typedef )?(?:struct|union|enum) (ek_\w+) \{", code_of(header), re.MULTILINE):
                owners.setdefault(name, set()).add(str(header.relative_to(SRC.parent)))
        self.assertIn("ek_window", owners)
        self.assertEqual({name: headers for name, headers in owners.items() if len(headers) > 1}, {})

    def test_the_shared_gpu_code_uses_no_vendors_interface(self):
        vendors = re.compile(r"\b(ek_cu_|ek_cu\.|ek_cuda|EK_CU|ek_nvrtc|ek_hip|EK_HIP|ek_cl\b|EK_CL_|__builtin_amdgcn|__spirv|asm\b)")
        files = [path for path in (SRC / "backends/gpu").rglob("*") if path.is_file()]
        self.assertTrue(files)
        self.assertEqual([path.name for path in files if vendors.search(path.read_text(encoding="utf-8"))], [])


if __name__ == "__main__":
    unittest.main()
