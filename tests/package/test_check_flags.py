"""An installed einkorn-check, by pkg-config with GCC and Clang, optimised and not, in C and C++; and by CMake."""

import os
import shlex
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

BUILD, SOURCE = Path(os.environ["EK_BUILD_DIR"]), Path(os.environ["EK_SOURCE_DIR"])
sys.dont_write_bytecode = True
sys.path.insert(0, str(SOURCE / "tests/check"))
import programs

FOLDER = tempfile.TemporaryDirectory()
WORK = Path(FOLDER.name)
RACY = SOURCE / "tests/package/consumer/racy.c"


def call(*command):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True, cwd=WORK).stdout


def build(name, command, *sources, packages=("einkorn-check",)):
    compiler = command.split()
    if not shutil.which(compiler[0]):
        raise unittest.SkipTest(f"{compiler[0]} is not installed")
    flags = shlex.split(call("pkg-config", "--cflags", "--libs", *packages))
    call(*compiler, "-Wall", "-Wextra", "-Wconversion", "-Werror", *sources, *flags, "-pthread", "-o", name)
    return str(WORK / name)


def setUpModule():
    call("cmake", "--install", BUILD, "--prefix", "prefix")
    os.environ["PKG_CONFIG_PATH"] = str(next(WORK.glob("prefix/**/einkorn-check.pc")).parent)


def tearDownModule():
    FOLDER.cleanup()


class UnoptimisedGcc(programs.Build):
    command = "gcc -O0"
    packages = ("einkorn-check",)

    @classmethod
    def setUpClass(cls):
        cls.program = build(cls.__name__, cls.command, *programs.SOURCES, packages=cls.packages)


class OptimisedClang(UnoptimisedGcc):
    command = "clang -O2"
    packages = ("einkorn-check", "einkorn-linalg", "einkorn-fft")


class Others(unittest.TestCase):
    def assert_finds_both(self, program):
        report = programs.run(program, keep_going="1").stderr
        self.assertRegex(report, r"""race in kernel 'deposit' on view "rho" at \(3\).\n.*racy.c:5, and .*racy.c:5.\n""")
        self.assertRegex(report, r"""bounds in kernel 'clear' on view "grid" at \(0, 4\).\n.*racy.c:6, but""")
        self.assertIn("found 2 mistakes", report)

    def test_other_compilers(self):
        for command in ("clang -O0", "g++ -x c++ -std=c++17 -O2", "clang++ -x c++ -std=c++17 -O0"):
            with self.subTest(command):
                self.assert_finds_both(build("racy", command, RACY))

    def test_cmake(self):
        call("cmake", "-S", RACY.parent, "-B", "consumer", f"-DCMAKE_PREFIX_PATH={WORK}/prefix")
        call("cmake", "--build", "consumer", "--target", "racy")
        self.assert_finds_both(WORK / "consumer/racy")

    def test_it_refuses_to_run_behind_the_plain_library(self):
        outcome = programs.run(build("behind", "gcc", RACY, packages=("einkorn", "einkorn-check")))
        self.assertIn("Put einkorn-check first", outcome.stderr)
        self.assertEqual(outcome.returncode, 1)

    def test_it_refuses_to_run_behind_a_library_that_it_holds(self):
        for name in ("einkorn-fft", "einkorn-linalg"):
            outcome = programs.run(build("behind", f"gcc -Wl,--no-as-needed -l{name}", RACY))
            self.assertIn(f"has {name} before einkorn-check", outcome.stderr)


if __name__ == "__main__":
    if not (BUILD / "tests/check/checked_programs").exists() or not shutil.which("pkg-config"):
        print("Skipped: this build has no checker to install, or pkg-config is missing")
        sys.exit(77)
    unittest.main()
