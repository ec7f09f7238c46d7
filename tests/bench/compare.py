"""compare.py and chart.py, from programs to a chart. The peers are scripts with known times."""

import json
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path
from xml.etree import ElementTree

BENCH = Path(__file__).resolve().parents[2] / "bench"
EINKORN_BENCH = sys.argv.pop(1)
PEER = """#!/bin/sh
printf 'triad dot scan\\ndot_int\\n'
while read -r name size; do
  [ "$name" = {crash} ] && exit 1
  echo "$name {us} us  spread=0.01 size=${{size:-100}} bytes=$((${{size:-100}} * 8))"
done
"""
ORDINARY_PEER = """#!/bin/sh
printf 'host_copy near far far_advised\\naside\\n'
while read -r name size; do
  case $name in host_copy) us={};; near) us={};; far) us={};; far_advised) us={};; aside) us={};; esac
  echo "$name $us us  spread=0.01 size=100 bytes=80000"
done
"""
APPLICATION = """#!/bin/sh
[ "$EINKORN_FUSE" = off ] && seconds=0.3 || seconds={seconds}
printf 'back end    threads\\ncells       64 x 64\\nsteps       10\\ntime        0.15\\nerror       {error} (correct)\\n'
printf 'iterations  100\\ncontrast    3.0\\nseconds     %s\\n' $seconds
"""


class Compare(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)
        self.saved = self.folder / "results.json"

    def peer(self, side, us, crash="nothing"):
        path = self.folder / side
        path.write_text(PEER.format(us=us, crash=crash))
        path.chmod(0o755)
        return f"--{side}={path}"

    def script(self, name, *arguments):
        return subprocess.run([sys.executable, "-B", BENCH / name, *arguments], capture_output=True, text=True)

    def compare(self, *arguments):
        peers = [self.peer("kokkos", 60), self.peer("baseline", 15, crash="dot")]
        return self.script("compare.py", "cpu", "--json", self.saved, *peers, *arguments)

    def test_prints_ratios_and_goes_on_after_a_crash(self):
        done = self.compare(self.peer("einkorn", 30))
        lines = [[cell.strip() for cell in line.split("|")[1:-1]] for line in done.stdout.splitlines()]
        self.assertIn(["triad", "60.0", "30.0", "15.0", "2.00×", "1%", "0.50×"], lines)
        self.assertIn(["dot", "60.0", "30.0", "", "2.00×", "1%", ""], lines)
        self.assertIn(["scan", "60.0", "30.0", "15.0", "2.00×", "1%", "0.50×"], lines)
        self.assertEqual(done.returncode, 1)
        self.assertIn("baseline ended with status 1 in dot", done.stderr)

    def ordinary(self, *arguments):
        times = {"einkorn": (20, 10, 80, 20, 10), "kokkos": (10, 80, 40, 40, 9), "kokkos-fast": (10, 10, 20, 20, 30)}
        for side, row in times.items():
            (self.folder / side).write_text(ORDINARY_PEER.format(*row))
            (self.folder / side).chmod(0o755)
        sides = [f"--{side}={self.folder / side}" for side in ("einkorn", "kokkos")]
        baseline = self.folder / "kokkos"
        done = self.script("compare.py", "cpu", "--ordinary", *sides, f"--baseline={baseline}", *arguments)
        return done, [[cell.strip() for cell in line.split("|")[1:-1]] for line in done.stdout.splitlines()]

    def test_the_ordinary_mean_leaves_out_the_copy_the_advice_and_what_is_held_aside(self):
        done, lines = self.ordinary("--held-aside", "--fast-math")
        self.assertEqual(done.returncode, 0, done.stderr)
        self.assertIn(["Kokkos", "2", "2.00×", "8.00×", "0.50×", "2.00×", "1", "1"], lines)
        self.assertIn(["Kokkos fast", "2", "0.50×", "1.00×", "0.25×", "1.00×", "1", "1"], lines)
        self.assertIn(["Kokkos", "1", "0.90×", "0.90×", "0.90×", "0.90×", "0", "1"], lines)
        self.assertIn("Behind kokkos: far 0.50×", done.stdout)
        self.assertEqual(next(line for line in lines if line[:1] == ["far"])[-2:], ["1.00", "12%"])

    def test_what_is_held_aside_runs_only_on_request(self):
        done, _ = self.ordinary()
        self.assertEqual(done.returncode, 0, done.stderr)
        self.assertNotIn("aside", done.stdout)

    def test_a_missing_build_is_named(self):
        done, _ = self.ordinary("--plain")
        self.assertEqual(done.returncode, 1)
        self.assertIn("einkorn-plain. Build that target", done.stderr)

    def applications(self, processor, kokkos_error):
        for suffix, seconds, error in ("", 0.1, 0.5), ("-kokkos", 0.4, kokkos_error):
            for name in "hydro", "diffuse":
                (self.folder / (name + suffix)).write_text(APPLICATION.format(seconds=seconds, error=error))
                (self.folder / (name + suffix)).chmod(0o755)
        folders = [f"--{side}={self.folder}" for side in ("einkorn", "kokkos", "baseline")]
        return self.script("compare.py", processor, "--applications", *folders)

    def test_applications_run_fused_unfused_and_in_kokkos(self):
        done = self.applications("cpu", 0.5)
        self.assertEqual(done.returncode, 0, done.stderr)
        lines = [[cell.strip() for cell in line.split("|")[1:-1]] for line in done.stdout.splitlines()]
        self.assertIn(["hydro_small", "64²", "10,000", "30,000", "3.00×", "40,000", "4.00×"], lines)
        self.assertIn(["diffuse_large", "64²", "1,000", "3,000", "3.00×", "4,000", "4.00×"], lines)

    def test_applications_must_agree_and_run_on_the_processor_asked_for(self):
        for processor, words in ("cpu", "kokkos gives error 0.501, and einkorn 0.5"), ("gpu", "hydro runs on threads"):
            done = self.applications(processor, 0.501)
            self.assertEqual(done.returncode, 1)
            self.assertIn(words, done.stderr)

    def test_a_size_sweep_stops_at_the_memory_cap(self):
        self.compare(self.peer("einkorn", 30), "triad", "--mode=sizes", "--max-gb=1")
        sizes = [row["size"] for row in json.loads(self.saved.read_text())["rows"]]
        self.assertEqual(sizes, [10**3, 10**4, 10**5, 10**6, 10**7])

    def test_a_mistyped_name_gets_a_suggestion_and_keeps_old_results(self):
        self.saved.write_text("old")
        done = self.compare(self.peer("einkorn", 30), "traid")
        self.assertEqual(done.returncode, 1)
        self.assertIn("Try triad", done.stderr)
        self.assertEqual(self.saved.read_text(), "old")

    def test_refuses_a_side_on_the_other_processor(self):
        done = self.script("compare.py", "gpu", self.peer("kokkos", 60))
        self.assertEqual(done.returncode, 1)
        self.assertIn("kokkos runs on the cpu", done.stderr)

    def test_a_build_time_leaves_out_the_applications(self):
        targets = ("kokkos-bench", "md-kokkos")
        entries = [
            {
                "directory": str(self.folder),
                "file": str(BENCH / "kokkos" / f"{target}.cpp"),
                "command": f"sh -c 'touch {target}.built' CMakeFiles/{target}.dir/ -o object",
            }
            for target in targets
        ]
        (self.folder / "compile_commands.json").write_text(json.dumps(entries))
        self.compare(self.peer("einkorn", 30), "triad", "--mode=costs", f"--kokkos-build={self.folder}")
        self.assertEqual([path.name for path in self.folder.glob("*.built")], ["kokkos-bench.built"])

    def test_drives_the_real_program_and_draws_its_results(self):
        done = self.compare(f"--einkorn={EINKORN_BENCH}", "triad", "scan", "--sizes=1e3", "--sample-ms=1")
        self.assertEqual(done.returncode, 0, done.stderr)
        chart = self.folder / "chart.svg"
        self.assertEqual(self.script("chart.py", self.saved, "-o", chart).returncode, 0)
        words = list(ElementTree.parse(chart).getroot().itertext())
        rows = json.loads(self.saved.read_text())["rows"]
        self.assertEqual(len(rows), 2)
        for row in rows:
            self.assertIn(f"{60 / row['sides']['einkorn']['us']:.2f}×", words)


unittest.main()
