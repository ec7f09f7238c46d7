"""NumPy writes a series by the manual, Einkorn merges it into another, and NumPy reads that as the manual says."""

import os
import re
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

try:
    import numpy as np
except ImportError:
    print("NumPy is not installed")
    sys.exit(77)

MANUAL = Path(os.environ["EK_SOURCE_DIR"], "docs", "series.md").read_text()
EXAMPLE = {"np": np}
exec(re.search(r"```python\n(.*?)```", MANUAL, re.DOTALL)[1], EXAMPLE)  # noqa: S102
read_series = EXAMPLE["read_series"]


def write_series(folder, times, arrays):
    folder.mkdir()
    for number, array in enumerate(arrays):
        np.save(folder / f"{number:06d}.npy", array)
    shape = " ".join(map(str, arrays[0].shape))
    np.savetxt(folder / "index.txt", np.column_stack([range(len(times)), times]), fmt="%d %.17g %.17g",
               header=f"einkorn-series 1\ndtype {arrays[0].dtype.str[1:]}\nshape {shape}", footer=f"count {len(times)}")


class Series(unittest.TestCase):
    def test_round_trip(self):
        rng = np.random.default_rng(3)
        for dtype, shape, count in [("<f8", (3, 5), 6), (">i2", (4,), 1), ("c8", (), 2), ("u1", (2, 0, 3), 3)]:
            with self.subTest(dtype), tempfile.TemporaryDirectory() as work:
                times = rng.permutation(np.sort(rng.normal(size=2 * count) * 10.0 ** rng.integers(-300, 300)).reshape(-1, 2))
                arrays = [np.array(rng.uniform(0, 99, shape), order="CF"[k % 2]).astype(dtype) for k in range(count)]
                write_series(Path(work, "from"), times, arrays)
                subprocess.run([Path(os.environ["EK_BUILD_DIR"], "tests", "test_series"), "--child", "merge"], check=True,
                               env={**os.environ, "FROM": f"{work}/from", "INTO": f"{work}/into"})
                found = list(read_series(f"{work}/into"))
                self.assertEqual(len(found), count)
                for (begin, end, array), k in zip(found, np.argsort(times[:, 0])):
                    self.assertEqual([begin, end], list(times[k]))
                    self.assertTrue(np.array_equal(array, arrays[k]))


unittest.main()
