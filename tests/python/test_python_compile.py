"""einkorn.compile and einkorn.load: errors, the cache, and libraries that a user builds."""

import os
import shlex
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path
from unittest import mock

from support import einkorn, np, run_python

einkorn.init("serial")
CC = shlex.split(os.environ.get("CC", "cc"))
VALUE = "EK_REDUCE(value, (i), (ek_sum(int, total))) { *total += VALUE; }\n"
MARKED = f"#include <einkorn/einkorn.h>\nEK_IMPORT(VALUE)\nEK_KERNELS_BEGIN\n{VALUE}EK_KERNELS_END\n"


def compile(source, *flags, **options):
    return einkorn.compile(source, flags=["-O0", *flags], **options)


class InFolder(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory(prefix="it's, é ")
        self.addCleanup(folder.cleanup)
        self.addCleanup(os.chdir, os.getcwd())
        os.chdir(folder.name)
        self.cache = Path(folder.name, "cache")
        patch = mock.patch.dict(os.environ, EINKORN_CACHE_DIR=str(self.cache))
        patch.start()
        self.addCleanup(patch.stop)

    def libraries(self):
        return sorted(self.cache.glob("python/*/*.so"))

    def assert_portable(self, kernel):
        """Only a kernel whose text the library can read, as a GPU needs it, is held to its bounds."""
        with self.assertRaises(einkorn.BoundsError):
            kernel(2, einkorn.zeros(1, "i"))


class Compile(InFolder):
    def test_an_error_shows_the_users_line(self):
        source = "#include <math.h>\nEK_FOR(f, (i), ek_out(double, 1, x)) {\n  ek_at(x, i) = nonsense;\n}"
        with self.assertRaisesRegex(
            einkorn.CompileError, r"(?s)(^|\n)kernels.c:3:\d+: error: .* = nonsense;"
        ) as caught:
            compile(source)
        self.assertNotIn(str(self.cache), str(caught.exception))
        with self.assertRaisesRegex(einkorn.CompileError, r"kernels.c:2:\d+: .*absent.h"):
            compile('\n#include "absent.h"')
        with self.assertRaisesRegex(einkorn.CompileError, r"kernels.c:[12]:.* expected"):
            compile("int f(void) {\n  return 1;")
        with self.assertRaisesRegex(einkorn.CompileError, "undefined.*elsewhere"):
            compile("int elsewhere(void);\nint f(void) { return elsewhere(); }")
        with self.assertRaisesRegex(einkorn.CompileError, "'no-such-cc' cannot run"):
            compile("", cc="no-such-cc")
        with self.assertRaisesRegex(einkorn.ArgumentError, "Path"):
            compile("kernels.c")
        self.assertEqual(self.libraries(), [])
        with self.assertWarnsRegex(einkorn.CompileWarning, "kernels.c:1:.*mind the gap"):
            self.assertEqual(len(compile("#warning mind the gap")), 0)

    def test_the_device_sees_headers_and_macros(self):
        Path("inner.h").write_text("#pragma once\ntypedef int number;\n")
        Path("include").mkdir()
        Path("include/outer.h").write_bytes(b'#include "inner.h"\r\nstatic number twice(number x) { return 2 * x; }')
        source = "\ufeff#include <outer.h>\r\nEK_FOR(f, (i), ek_out(int, 1, x)) { ek_at(x, i) = twice(A) + B; } // end"
        kernels = compile(source, "-Iinclude", "-D", "A=10", defines={"B": True})
        x = einkorn.zeros(1, "i")
        kernels.f(1, x)
        self.assertEqual(x[0], 21)
        self.assert_portable(kernels.f)

    def test_the_device_sees_conditions_globals_and_headers_with_markers(self):
        Path("marked.h").write_text("EK_KERNELS_BEGIN\nstatic int three(void) { return 3; }\nEK_KERNELS_END\n")
        Path("global.h").write_text("EK_GLOBAL(int, offset)\n")
        source = """
            #include "marked.h"
            #include "global.h"
            #ifndef SCALE
            #define SCALE 2
            #endif
            int step(void) { return 1; } /* the C library has one too */
            EK_FOR(f, (i), ek_out(int, 1, x)) {
            #if defined(DAMPED)
              return;
            #endif
              ek_at(x, i) = SCALE * three() + offset + step() + n;
            }"""
        kernels, x = compile(source, defines={"n": 100}), einkorn.zeros(1, "i")
        kernels.set_global("offset", 10)
        kernels.f(1, x)
        self.assertEqual(x[0], 117)
        self.assert_portable(kernels.f)

    def test_a_macro_may_be_any_real_number(self):
        values = {"A": np.True_, "B": -np.inf, "C": np.float32("inf"), "D": np.nan, "E": np.int8(-3)}
        source = "EK_FOR(f, (i), ek_out(double, 1, x)) { const double all[] = {A, B, C, D, E}; ek_at(x, i) = all[i]; }"
        kernels, x = compile(source, defines=values), np.zeros(5)
        kernels.f(5, x)
        np.testing.assert_array_equal(x, list(values.values()))
        self.assert_portable(lambda n, _: kernels.f(n, x[:1]))

    def test_a_global_refuses_a_number_that_does_not_fit(self):
        kernels = compile("EK_GLOBAL(float, real)\nEK_GLOBAL(short, whole)")
        kernels.set_global("real", np.inf)
        for name, value in ("real", 1e39), ("whole", 2**15):
            with self.assertRaisesRegex(einkorn.BoundsError, f"{name} cannot hold"):
                kernels.set_global(name, value)

    def test_names_that_python_has_taken(self):
        kernels = compile("""
            EK_REDUCE(cdll, (i), (ek_sum(int, in)), ek_value(int, lambda), ek_value(int, is), ek_value(int, is_)) {
              *in += 100 * lambda + 10 * is + is_;
            }""")
        self.assertIn("lambda_: int32, is__: int32, is_: int32, *, in_:", repr(kernels["cdll"]))
        self.assertEqual(kernels["cdll"](1, is_=3, is__=2, lambda_=1, in_=einkorn.zeros((), "i")).item(), 123)

    def test_a_file_may_have_markers_and_host_code(self):
        Path("marked.c").write_text(MARKED + "int answer(void) { return 42; }\n")
        kernels = compile(Path("marked.c"), defines={"VALUE": 3})
        self.assertEqual((kernels.value(2), kernels.cdll.answer()), (6, 42))

    def test_the_cache_notices_every_change(self):
        def script(name, *flags):
            log = shlex.quote(str(Path("log").absolute()))
            Path(name).write_text(f'#!/bin/sh\necho "$@" >>{log}\nexec {shlex.join([*CC, *flags])} "$@"\n')
            Path(name).chmod(0o755)

        def build(*flags):
            Path("log").write_text("")
            result = compile('#include "value.h"\n' + VALUE, *flags, cc="./cc").value(1)
            return result, "-shared" in Path("log").read_text()

        script("cc")
        Path("value.h").write_text("#ifndef VALUE\n#define VALUE 1\n#endif\n")
        self.assertEqual(
            [build(), build(), build("-DVALUE=2"), build()], [(1, True), (1, False), (2, True), (1, False)]
        )
        Path("value.h").write_text("#define VALUE 3\n")
        self.assertEqual(build(), (3, True))
        script("cc", "-D__ANOTHER_PROCESSORS_FEATURE__")
        self.assertEqual(build(), (3, True))

    def test_processes_share_the_cache_and_mend_it(self):
        code = f"import einkorn; print(einkorn.compile({VALUE!r}, flags='-O0 -DVALUE=7').value(1))"
        racing = [subprocess.Popen([sys.executable, "-B", "-c", code], stdout=subprocess.PIPE) for _ in range(3)]
        self.assertEqual([each.communicate()[0] for each in racing], [b"7\n"] * 3)
        (library,) = self.libraries()
        library.write_bytes(library.read_bytes()[:5000])
        self.assertEqual(run_python(code).stdout, "7\n")

    def test_a_cache_that_others_can_write_is_not_used(self):
        (self.cache / "python").mkdir(parents=True)
        (self.cache / "python").chmod(0o777)
        self.assertEqual(compile(VALUE, "-DVALUE=4").value(1), 4)
        self.assertEqual(self.libraries(), [])

    def test_the_cache_is_bounded(self):
        with mock.patch("einkorn._cache.MOST_LIBRARIES", 2):
            newest = [compile(f"int n{n};").cdll._name for n in range(3)][-1]
        self.assertEqual([str(each.parent) for each in self.libraries()], [os.path.dirname(newest)])
        self.assertEqual(len(list(self.cache.glob("python/*"))), 1)


class Load(InFolder):
    def build(self, name, *flags):
        Path("user.c").write_text(MARKED)
        asked = subprocess.check_output([sys.executable, "-B", "-m", "einkorn", "--cflags", "--libs"], text=True)
        subprocess.run([*CC, "-shared", "-fPIC", "user.c", "-o", name, *flags, *shlex.split(asked)], check=True)

    def test_each_library_has_its_own_kernels(self):
        self.build("libone.so", "-DVALUE=1")
        self.build("libtwo.so", "-DVALUE=2", "-fvisibility=hidden")
        one, two = einkorn.load("libone.so"), einkorn.load(Path("libtwo.so"))
        self.assertEqual((list(one), one.value(5), two.value(5)), (["value"], 5, 10))
        os.replace("libtwo.so", "libone.so")
        with self.assertRaisesRegex(einkorn.Error, "changed since it was loaded"):
            einkorn.load("libone.so")
        with self.assertRaisesRegex(OSError, "libabsent.so"):
            einkorn.load("libabsent.so")

    def test_a_second_copy_of_einkorn_is_refused(self):
        Path("copy.c").write_text("void ek_list_kernel_(void *listing) { (void)listing; }\n")
        self.build("libcopy.so", "-DVALUE=1", "copy.c", "-Wl,-Bsymbolic")
        with self.assertRaisesRegex(einkorn.Error, "copy of Einkorn of its own"):
            einkorn.load("libcopy.so")
        self.build("libhidden.so", "-DVALUE=1", "copy.c", "-fvisibility=hidden")
        with self.assertRaisesRegex(einkorn.Error, "has listed no kernels"):
            einkorn.load("libhidden.so")


if __name__ == "__main__":
    unittest.main()
