"""The checker as this build links it, by einkorn::check: its reports, its settings, and the examples under it."""

import os
import shlex
import sys
import unittest
from pathlib import Path

sys.dont_write_bytecode = True
import programs
from programs import run

FOLDER = Path(os.environ["EK_BUILD_DIR"]) / "tests/check"

# Small sizes for each example that is built with the checker.
EXAMPLES = {
    "allen_cahn": ["--size 32"],
    "cg": ["--size 8"],
    "diffuse": ["--size 24 --steps 2"],
    "gather": ["2000"],
    "global_ids": ["9"],
    "heat": ["--size 12 --steps 4"],
    "hydro": ["--size 32"],
    "matmul": ["45"],
    "md": ["--cells 6 --steps 3"],
    "pendulums": [""],
    "pic": ["--cells 64 --per-cell 4"],
    "pinned": [""],
    "poisson": ["--rings 8"],
    "solve": [shlex.quote(str(Path(__file__).with_name("saddle.mtx")))],
    "yax": [f"-S 12 -nrepeat 2 {policy}" for policy in ("", "--policy team", "--policy vector -E 2")],
}


class ThisBuild(programs.Build):
    program = str(FOLDER / "checked_programs")
    seeds = range(8)

    def test_it_can_go_on_and_report_each_site_once(self):
        outcome = run(self.program, "several_mistakes", "wrong", keep_going="1")
        reports = [line.split(" on ")[0] for line in outcome.stderr.splitlines() if line.startswith("einkorn: ")]
        self.assertEqual(
            reports,
            [
                "einkorn: data race in kernel 'deposit'",
                "einkorn: data race in kernel 'raise_flag'",
                "einkorn: out of bounds in host code",
                "einkorn: the checker found 3 mistakes.",
            ],
        )
        self.assertEqual(outcome.returncode, 1)
        self.assert_clean("several_mistakes", keep_going="1")

    def test_it_runs_on_sim_whatever_the_setting(self):
        outcome = run(self.program, "missing_atomic", "wrong", backend="threads")
        self.assertRegex(outcome.stderr, "runs on sim and not on threads.\neinkorn: data race")

    def test_teams_of_a_gpus_sizes_run_clean(self):
        for name in ("every_team_construct", "sorting", "copies"):
            with self.subTest(name=name):
                self.assert_clean(name, gpu_teams="1")

    def test_the_examples_run_clean(self):
        built = sorted(FOLDER.glob("*_checked"))
        self.assertTrue(built)
        for example in built:
            for arguments in EXAMPLES.get(example.name.removesuffix("_checked"), [""]):
                with self.subTest(example=example.name, arguments=arguments):
                    outcome = run(example, *shlex.split(arguments))
                    self.assertEqual((outcome.returncode, outcome.stderr), (0, ""))


if __name__ == "__main__":
    if not Path(ThisBuild.program).exists():
        print("Skipped: this build has no checker")
        sys.exit(77)
    unittest.main()
