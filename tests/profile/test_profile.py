"""The profile, the trace, NVTX and Kokkos Tools, as a user meets them. Runs on every back end."""

import collections
import json
import os
import re
import resource
import signal
import subprocess
import tempfile
import unittest
from pathlib import Path

TESTS = Path(os.environ["EK_BUILD_DIR"]) / "tests"
BACKEND = os.environ.get("EINKORN_BACKEND", "threads")
ON_GPU = BACKEND in ("cuda", "hip", "opencl")
ON_DEVICE = ON_GPU or BACKEND == "sim"
COMPILES = ON_GPU or "EINKORN_VERIFY" in os.environ
KOKKOS = {"KOKKOS_TOOLS_LIBS": str(TESTS / "libkokkos_tool.so")}
NVTX = {"NVTX_INJECTION64_PATH": str(TESTS / "libnvtx_tool.so")}
COUNT = 5000
BYTES = 8 * COUNT
SUM = f"sum {12 * sum(i % 7 for i in range(COUNT))}"


def profiled(*arguments, before=None, **variables):
    command = [TESTS / "profiled", *arguments]
    return subprocess.run(command, env={**os.environ, **variables}, capture_output=True, text=True,
                          errors="replace", preexec_fn=before)


def table(report, title):
    """The rows of the table whose last heading is `title`, by name: the numbers, and any column of words."""
    for block in report.split("\n\n"):
        heading, *lines = block.splitlines()
        if heading.endswith(" " + title):
            start = len(heading) - len(title)
            return {line[start:]: line[:start].split() for line in lines}
    return {}


class Case(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)
        self.trace = self.folder / "my trace.json"

    def succeeds(self, *arguments, **options):
        run = profiled(*arguments, **options)
        self.assertEqual(run.returncode, 0, run.stderr)
        return run

    def timed(self, *arguments, **options):
        return self.succeeds(*arguments, EINKORN_PROFILE="1", EINKORN_TRACE=str(self.trace), **options)

    def slices(self, category=None, name=None):
        """With begin and end in whole nanoseconds."""
        events = [event for event in json.loads(self.trace.read_bytes().decode()) if event["ph"] == "X"]
        for event in events:
            event["begin"] = round(1000 * event["ts"])
            event["end"] = event["begin"] + round(1000 * event["dur"])
        return [event for event in events if category in (None, event["cat"]) and name in (None, event["name"])]

    def assert_tracks_nest(self):
        ends = collections.defaultdict(list)
        for event in sorted(self.slices(), key=lambda event: (event["begin"], -event["end"])):
            around = ends[event["tid"]]
            while around and around[-1] <= event["begin"]:
                around.pop()
            self.assertTrue(not around or event["end"] <= around[-1], event)
            around.append(event["end"])


class Profile(Case):
    def test_is_silent_unless_asked(self):
        run = self.succeeds("solve")
        self.assertEqual((run.stdout, run.stderr), (SUM + "\n", ""))

    def test_counts_calls_bytes_and_memory(self):
        run = self.timed("solve")
        self.assertEqual(run.stdout, SUM + "\n")
        kernels = table(run.stderr, "kernel")
        for name, calls, passes in ("axpy", 6, 3), ("total", 1, 1), ("offsets", 1, 2):
            count, ms, mean_us, mb, rate = map(float, kernels[name][:5])
            self.assertEqual((count, mb), (calls, calls * passes * BYTES / 1e6))
            nanoseconds = sum(event["end"] - event["begin"] for event in self.slices("kernel", name))
            self.assertGreater(nanoseconds, 0)
            self.assertAlmostEqual(ms, nanoseconds / 1e6, delta=0.001)
            self.assertAlmostEqual(mean_us, nanoseconds / calls / 1e3, delta=0.01)
            self.assertAlmostEqual(rate, 1e6 * mb / nanoseconds, delta=0.06 + rate / 100)
        copy = table(run.stderr, "transfer")["x"]
        self.assertEqual([copy[0], copy[3], *copy[5:]],
                         ["1", "0.040", "host", ">", BACKEND + ":0" if ON_DEVICE else "host"])
        self.assertEqual(table(run.stderr, "label"), {"x": ["0.040"], "y": ["0.040"], "input": ["0.040"]})
        self.assertEqual(set(table(run.stderr, "compilation")), set(kernels) if COMPILES else set())

    def test_a_region_has_the_work_queued_in_it(self):
        report = self.timed("solve").stderr
        regions, kernels = table(report, "region"), table(report, "kernel")
        self.assertEqual([(name, row[0]) for name, row in regions.items()], [("solve", "1"), ("  step", "3")])
        self.assertAlmostEqual(float(regions["  step"][2]), float(kernels["axpy"][1]), delta=0.002)
        self.assertAlmostEqual(float(regions["solve"][2]), float(kernels["axpy"][1]) + float(kernels["total"][1]),
                               delta=0.002)

    def test_a_graph_shows_its_kernels(self):
        self.assertEqual(table(self.timed("graph", EINKORN_FUSE="off").stderr, "kernel")["axpy"][0], "8")
        fused = table(self.timed("graph").stderr, "kernel")
        self.assertEqual(sum(int(fused.get(name, [0])[0]) * size for name, size in (("axpy", 1), ("axpy (2 launches)", 2))), 8)

    @unittest.skipUnless(ON_DEVICE, "a host queue never runs behind")
    def test_the_host_still_runs_ahead(self):
        self.assertEqual(self.timed("run_ahead", str(1 << 23)).stdout, "behind 3\n")

    def test_endless_names_share_a_row_and_no_call_is_lost(self):
        report = self.timed("many").stderr
        regions = table(report, "region")
        self.assertEqual((len(regions), regions["(other names)"][0]), (4097, str(5000 - 4096)))
        self.assertEqual(table(report, "kernel")["axpy"][0], "5000")
        self.assertEqual(len(self.slices("kernel")), 5000)
        self.assert_tracks_nest()

    def test_threads_have_their_own_regions(self):
        report = self.timed("threads", ASAN_OPTIONS="detect_leaks=0").stderr
        self.assertEqual((table(report, "kernel")["axpy"][0], table(report, "region")["worker"][0]), ("600", "600"))
        self.assertEqual(len({event["tid"] for event in self.slices("region")}), 3)
        self.assert_tracks_nest()

    def test_misuse_is_the_same_error_with_or_without_a_tool(self):
        plain, timed = self.succeeds("unbalanced"), self.timed("unbalanced")
        self.assertRegex(plain.stdout, "EK_ERROR_STATE\nEK_ERROR_ARGUMENT\ndepth 256: .*ek_profile_end")
        self.assertEqual(plain.stdout, timed.stdout)
        self.assertIn("256 profile regions were still open", timed.stderr)

    def test_an_exit_reports_once_despite_a_fork(self):
        run = profiled("exits", EINKORN_PROFILE="1", EINKORN_TRACE=str(self.trace), ASAN_OPTIONS="detect_leaks=0")
        self.assertEqual((run.returncode, run.stderr.count("einkorn: profile")), (3, 1))
        self.assertEqual(len(self.slices("kernel")), 2)

    def test_an_exit_reports_once_if_its_handlers_finalize(self):
        self.assertEqual(self.timed("late").stderr.count("einkorn: profile"), 1)

    def test_each_run_of_the_library_has_its_own(self):
        reports = self.timed("restart").stderr.split("einkorn: profile")[1:]
        self.assertEqual([table(report, "kernel")["axpy"][0] for report in reports], ["2", "5"])


class Trace(Case):
    def test_work_lies_where_it_ran(self):
        self.timed("solve")
        self.assert_tracks_nest()
        (solve,), steps = self.slices("region", "solve"), self.slices("region", "step")
        kernels = self.slices("kernel", "axpy")
        for number, kernel in enumerate(kernels):
            self.assertGreaterEqual(kernel["begin"], steps[number // 2]["begin"])
            self.assertLessEqual(kernel["end"], (solve if ON_DEVICE else steps[number // 2])["end"])
            self.assertEqual(kernel["tid"] != solve["tid"], ON_DEVICE)
        if BACKEND == "sim":
            self.assertGreaterEqual(kernels[0]["begin"], steps[-1]["end"])

    def test_names_stay_text(self):
        texts = ['"},{"ph":"X"', "back\\slash\\", "line\nbreak\ttab\x01\x7f", "größe 温度 🌾", "%s%n", "long" * 30000]
        broken = [b"\xff", b"cut \xe6\xb8", b"\xc0\xaf", b"\xed\xa0\x80", b"\xf4\x90\x80\x80", b"\xe0\x80\x80"]
        report = self.timed("names", "", *(text.encode() for text in texts), *broken).stderr
        names = [event["name"] for event in self.slices("region")]
        self.assertEqual(names[: 1 + len(texts)], ["unnamed", *texts])
        self.assertEqual(names[1 + len(texts) :], ["".join(chr(b) if b < 128 else "\ufffd" for b in name) for name in broken])
        self.assertIn("line?break?tab??", table(report, "region"))
        # Perfetto 52 shows these undecoded, and hangs on a last backslash that is written in any other way.
        self.assertEqual(re.findall(rb"\\u(....)", self.trace.read_bytes()), [b"005c", b"0001", b"007f"])

    def test_each_process_can_have_a_file(self):
        run = self.succeeds("solve", f"--einkorn-trace={self.folder}/rank-%p.json", "--einkorn-profile")
        process = re.search(r"profile of process (\d+)", run.stderr)[1]
        self.assertEqual([path.name for path in self.folder.iterdir()], [f"rank-{process}.json"])

    def test_a_path_that_cannot_be_created_stops_ek_init(self):
        run = profiled("solve", EINKORN_TRACE=str(self.folder / "absent" / "trace.json"))
        self.assertEqual((run.returncode, run.stdout), (1, ""))
        self.assertRegex(run.stderr, "absent/trace.json.*No such file")

    def test_a_full_disk_costs_only_the_trace(self):
        def limit_files():
            signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
            resource.setrlimit(resource.RLIMIT_FSIZE, (100000, 100000))

        report = self.timed("many", before=limit_files).stderr
        self.assertEqual(report.count("is cut short"), 1)
        self.assertEqual(table(report, "kernel")["axpy"][0], "5000")


class Kokkos(Case):
    def test_hears_of_kernels_regions_copies_and_memory(self):
        lines = self.succeeds("solve", **KOKKOS).stdout.splitlines()
        self.assertRegex(lines[0], r"init 0 20\d{6}")
        self.assertEqual(lines[-1], "finalize 0")
        on = " on " + {"serial": "0", "openmp": "1", "threads": "6", "hip": "3", "opencl": "7"}.get(BACKEND, "2")
        step = ["region step", *["for axpy" + on, "end"] * 2, "end"]
        expected = ["region solve", *step * 3, "reduce total" + on, "end", "end", SUM, "scan offsets" + on, "end"]
        self.assertEqual(lines[lines.index("region solve") :][: len(expected)], expected)
        space = {"hip": "HIP", "opencl": "SYCLDeviceUSM"}.get(BACKEND, "Cuda") if ON_DEVICE else "Host"
        self.assertIn(f"copy {space} x from Host input {BYTES}", lines)
        allocated = sorted(line for line in lines if line.startswith("allocate"))
        self.assertCountEqual([line.split()[1:4] for line in allocated],
                              [[space, "x", str(BYTES)], [space, "y", str(BYTES)], ["Host", "input", str(BYTES)]])
        self.assertEqual(allocated, sorted(line[2:] for line in lines if line.startswith("deallocate")))

    @unittest.skipUnless(ON_DEVICE, "a host queue never runs behind")
    def test_gets_fences_unless_it_declines_them(self):
        self.assertIn("behind 0", self.succeeds("run_ahead", "0", **KOKKOS).stdout)
        self.assertIn("behind 3", self.succeeds("run_ahead", str(1 << 23), TOOL_NEEDS_NO_FENCES="1", **KOKKOS).stdout)

    def test_its_stack_survives_threads_and_careless_regions(self):
        for arguments in ["threads"], ["unbalanced"], ["names", ""], ["restart"]:
            run = self.succeeds(*arguments, ASAN_OPTIONS="detect_leaks=0", **KOKKOS)
            self.assertTrue(run.stdout.endswith("finalize 0\n"), arguments)

    def test_only_the_first_of_a_list_is_loaded(self):
        run = self.succeeds("solve", KOKKOS_TOOLS_LIBS=KOKKOS["KOKKOS_TOOLS_LIBS"] + ";next.so")
        self.assertIn("finalize 0", run.stdout)

    def test_what_is_no_tool_is_refused(self):
        for path, words in (str(self.folder / "absent.so"), "absent.so.*full path"), ("libm.so.6", "no kokkosp_"):
            run = profiled("solve", KOKKOS_TOOLS_LIBS=path)
            self.assertEqual(run.returncode, 1)
            self.assertRegex(run.stderr, words)


class BesideKokkos(unittest.TestCase):
    """beside_kokkos.c explains the steps."""

    def assert_hears(self, steps, expected, warning="^$"):
        for program, *plugin in ["beside_linked_kokkos"], ["beside_loaded_kokkos", TESTS / "libmock_kokkos.so"]:
            run = subprocess.run([TESTS / program, steps, *plugin], env={**os.environ, **KOKKOS}, capture_output=True,
                                 text=True, check=True)
            self.assertEqual([re.sub(r" Host| \d.*", "", line) for line in run.stdout.splitlines()],
                             expected.split(", "))
            self.assertRegex(run.stderr, warning)

    def test_inside_kokkos_the_tool_starts_and_ends_once(self):
        self.assert_hears("KE(aa)EE()EK", "init, region span, allocate a, deallocate a, end, region span, end, finalize")

    def test_around_kokkos_the_tool_hears_only_what_begins_while_it_runs(self):
        self.assert_hears("Ea(K)a(b)bbK()bE", "init, region span, allocate b, end, deallocate b, allocate b, finalize")

    def test_a_kokkos_that_does_not_run_meanwhile_is_explained(self):
        self.assert_hears("E()EKK", "init, finalize", "only between Kokkos::initialize")


class Nvtx(Case):
    @unittest.skipUnless(Path(NVTX["NVTX_INJECTION64_PATH"]).exists(), "NVTX's header is not installed")
    def test_regions_and_kernels_are_ranges(self):
        lines = self.succeeds("solve", **NVTX).stdout.splitlines()
        step = ["push step", *["push axpy", "pop"] * 2, "pop"]
        self.assertEqual(lines[lines.index("push solve") :],
                         ["push solve", *step * 3, "push total", "pop", "pop", SUM, "push offsets", "pop"])

    def test_a_missing_tool_only_warns(self):
        run = self.succeeds("solve", NVTX_INJECTION64_PATH=str(self.folder / "absent.so"))
        self.assertEqual(run.stdout, SUM + "\n")
        self.assertIn("no NVTX ranges", run.stderr)


if __name__ == "__main__":
    unittest.main()
