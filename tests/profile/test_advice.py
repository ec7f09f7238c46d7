"""The advice that each case of advised.c gets, in the profile and under verify. Runs on every back end."""

import os
import re
import subprocess
import unittest
from pathlib import Path

BUILD = Path(os.environ["EK_BUILD_DIR"])
SOURCE = Path(__file__).with_name("advised.c").read_text().splitlines()
BACKEND = os.environ.get("EINKORN_BACKEND", "threads")
ON_GPU = BACKEND in ("cuda", "hip", "opencl")
VERIFIES = "EINKORN_VERIFY" in os.environ
PROFILE = {} if VERIFIES else {"EINKORN_PROFILE": "1"}
MANY_THREADS = BACKEND in ("threads", "openmp")

# For each case: the kernel, words of the line of source that is named, and the advice.
FOR_A_GPU = {
    "right_sweep": ("sweep", "beam *= 1", 'threads read "opacity" at a stride of 60 elements, and 1 more view .* EK_NATIVE'),
    "left_columns": ("columns", "ek_at(a, k - 1, i)", r'"two\?lines" at a stride of 60 elements\. .* EK_RIGHT'),
    "lists": ("listed", "ek_at(list, i, k)", 'read "list" at a stride of 20 .* EK_NATIVE'),
    "wide_records": ("records", "ek_at(a, i, 0)", 'read "records" at a stride of 16 .* EK_NATIVE'),
    "wrapped": ("records", "ek_at(a, i, 0)", "read its argument a at a stride of 16 "),
    "gaps": ("copy", "ek_at(from, i)", 'read "whole" at a stride of 16 .* slice'),
    "mixed": ("add", "ek_at(from, i, j)", 'read "from" at a stride of 400 .*layout = EK_RIGHT'),
    "misordered": ("add", "ek_at(from, i, j)", "at a stride of 300 .*order = EK_RIGHT"),
    "flattened": ("flat", "i + j * n", 'write "x" at a stride of 300 .*order = EK_LEFT'),
    "long_runs": ("runs", "LEVELS * i + k", 'write "x" at a stride of 60 .* team'),
    "left_teams": ("team_rows", "team.league_rank, k", 'update "a" at a stride of 600 .* EK_RIGHT'),
    "one_long_item": ("lengthy", "EK_FOR(lengthy", "1 item is too few to fill .*GPU.* inner loop"),
}
SPILLS = ("crowded", "EK_FOR(crowded", r"more than its 32 registers, and \d{3} instructions .*min_blocks, which is 8")
BRIEF = ("copy", "EK_FOR(copy", r"100 items are too few to fill the GPU's \d+ threads.* ek_fuse_begin")
FOR_A_CPU = {
    "gaps": ("copy", "EK_FOR(copy", 'vectorised loop, because "whole" is contiguous in neither'),
    "mixed": ("add", "EK_FOR(add", 'vectorised loop, because "from" has another layout'),
    "misordered": ("add", "EK_FOR(add", r'vectorised loop, because "to" .*\.order'),
    "left_teams": ("team_rows", "EK_TEAM_FOR(team_rows", 'vectorised loop, because "a" .* EK_NATIVE'),
    "flattened": ("flat", "i + j * n", 'consecutive items write "x" at a stride of 300 .*order = EK_LEFT'),
    "narrowed": ("narrow", "(int)i + (int)j", 'subscript of "x" narrows .* every index int'),
}
FOR_MANY_THREADS = {
    "one_long_item": ("lengthy", "EK_FOR(lengthy", r"1 item is too few to fill the CPU's \d+ threads"),
    "sparse_scatter": ("deposit", "EK_FOR(deposit", '"sparse" .* atomics'),
}
CASES = re.findall(r"CASE\((?!name\))(\w+)\)", "".join(SOURCE))


def run(program, *arguments, **variables):
    done = subprocess.run([BUILD / program, *arguments], env={**os.environ, **variables}, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stderr


def advice_in(report):
    return [line for line in report.splitlines() if line.startswith("einkorn: advice: ")]


def kernel_row(report, name):
    return next(line.split() for line in report.splitlines() if re.search(rf" (exact|rough) .* {name}$", line))


class Case(unittest.TestCase):
    def assert_advice(self, report, expected):
        lines = advice_in(report)
        self.assertEqual(len(lines), 1 if expected else 0, report)
        if expected:
            kernel, source, words = expected
            found = re.fullmatch(rf"einkorn: advice: \S*advised\.c:(\d+): in kernel '{kernel}', (.*\.)", lines[0])
            self.assertTrue(found, lines[0])
            self.assertIn(source, SOURCE[int(found[1]) - 1])
            self.assertRegex(found[2], words)


class Advice(Case):
    def expected(self):
        if VERIFIES:
            return {**FOR_A_GPU, "spilling": SPILLS}
        if ON_GPU:
            return {**FOR_A_GPU, "spilling": SPILLS if BACKEND == "cuda" else None, "brief": BRIEF}
        return FOR_A_GPU if BACKEND == "sim" else {**FOR_A_CPU, **(FOR_MANY_THREADS if MANY_THREADS else {})}

    def test_each_case_gets_its_own_and_the_rest_get_none(self):
        self.assertLess(set(self.expected()), set(CASES))
        for case in CASES:
            if case == "brief" and BACKEND in ("hip", "opencl"):
                continue  # where a CPU may stand in for the GPU, and no launch is brief
            with self.subTest(case):
                report, expected = run("tests/advised", case, **PROFILE), self.expected().get(case)
                # A real GPU's cache may hide the fault, and a kernel that fills the bus is left alone.
                if not (ON_GPU and expected and int(kernel_row(report, expected[0])[5][:-1] or 0) >= 70):
                    self.assert_advice(report, expected)

    @unittest.skipIf(VERIFIES, "which asks for it")
    def test_there_is_none_unless_it_is_asked_for(self):
        self.assertEqual(run("tests/advised", "right_sweep", "mixed", "spilling"), "")

    @unittest.skipUnless(VERIFIES, "only verify speaks at a launch")
    def test_verify_says_each_thing_once_and_nothing_else(self):
        report = run("tests/advised", "native_sweep", "right_sweep", "right_sweep")
        self.assertEqual(report.splitlines(), advice_in(report))
        self.assert_advice(report, FOR_A_GPU["right_sweep"])

    @unittest.skipUnless(VERIFIES, "only verify=all compiles without launching")
    def test_checking_every_kernel_gives_none(self):
        self.assert_advice(run("tests/advised", EINKORN_VERIFY="all"), None)

    @unittest.skipIf(ON_GPU, "where these are too small")
    def test_the_examples_get_none(self):
        for example, *arguments in ["cg", "--size", "20"], ["md", "--cells", "6", "--steps", "3"], ["matmul", "128"]:
            with self.subTest(example):
                self.assert_advice(run("examples/" + example, *arguments, **PROFILE), None)


@unittest.skipUnless(VERIFIES, "it runs once, and needs NVRTC")
class OnAMockH100(Case):
    """Every kernel takes the time that the test chooses."""

    PEAK = 3352.32e9

    def profile(self, microseconds, *cases):
        folders = [str(BUILD / "tests/mock"), *filter(None, [os.environ.get("LD_LIBRARY_PATH")])]
        return run("tests/advised", *cases, EINKORN_BACKEND="cuda", EINKORN_VERIFY="0", EINKORN_PROFILE="1",
                   LD_LIBRARY_PATH=":".join(folders), MOCK_CUDA="13000", MOCK_DRIVER="h100", MOCK_TIME=str(microseconds))

    def test_a_kernel_has_its_share_of_the_bus_and_advice_only_if_that_is_low(self):
        moved = 2 * 8 * 60 * 2**17
        for share, expected in (0.2, FOR_A_GPU["right_sweep"]), (0.8, None):
            report = self.profile(1e6 * moved / (share * self.PEAK), "right_sweep")
            self.assertEqual(kernel_row(report, "sweep")[5], f"{share:.0%}")
            self.assert_advice(report, expected)

    def test_an_estimate_that_the_bus_could_not_carry_is_lowered(self):
        rows = 2**17
        for microseconds, megabytes in (100, 8 * 60 * rows / 1e6), (2, 8 * rows / 1e6):
            row = kernel_row(self.profile(microseconds, "one_row"), "guarded")
            self.assertEqual((row[3], row[6]), (f"{megabytes:.3f}", "rough"))

    def test_spills_are_found_in_a_cached_image_too(self):
        for _ in range(2):
            report = self.profile(500, "spilling")
            self.assert_advice(report, SPILLS)
        self.assertIn("from disk", report)
        self.assert_advice(self.profile(500, "roomy", "on_the_stack"), None)

    def test_too_few_items_are_judged_by_their_time(self):
        self.assert_advice(self.profile(3, "brief"), BRIEF)
        self.assert_advice(self.profile(3, "brief_graph"), None)
        self.assert_advice(self.profile(3, "one_long_item"), None)
        self.assert_advice(self.profile(300, "one_long_item"), FOR_A_GPU["one_long_item"])

    def test_only_launches_with_a_noticeable_share_get_any(self):
        self.assert_advice(self.profile(100, "mixed", *["both_left"] * 9), FOR_A_GPU["mixed"])
        self.assert_advice(self.profile(100, "mixed", *["both_left"] * 29), None)


if __name__ == "__main__":
    unittest.main()
