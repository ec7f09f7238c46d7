"""What h5py writes, Einkorn loads, and what Einkorn then saves, h5py loads. Runs on every back end."""

import itertools
import os
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

PROGRAM = Path(os.environ["EK_BUILD_DIR"], "tests", "hdf5_copy")
try:
    import h5py
    import numpy as np
except ImportError:
    print("h5py is not installed")
    sys.exit(77)
if not PROGRAM.exists() or subprocess.run([PROGRAM], capture_output=True).returncode == 127:
    print("HDF5 is not installed, or was not when the tests were built")
    sys.exit(77)

TYPES = "b1 i1 u1 i2 u2 i4 u4 i8 u8 f2 f4 f8 c8 c16 V12".split()
SHAPES = [(), (7,), (0, 3), (3, 4, 5), (2, 1, 2, 3, 1, 2, 2, 3)]


class Hdf5(unittest.TestCase):
    def copy(self, datasets, requests):
        """The program's replies, and the file that it wrote."""
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        paths = [Path(folder.name, name) for name in ("from.h5", "to.h5")]
        with h5py.File(paths[0], "w") as file:
            for name, array in datasets.items():
                file[name] = array
        run = subprocess.run([PROGRAM, *paths], input="".join(f"{request}\n" for request in requests),
                             capture_output=True, encoding="utf-8")
        self.assertEqual(run.returncode, 0, run.stderr)
        self.assertNotIn("HDF5-DIAG", run.stderr)
        self.assertEqual(len(run.stdout.splitlines()), len(requests))
        written = h5py.File(paths[1])
        self.addCleanup(written.close)
        return run.stdout.splitlines(), written

    def test_every_type_and_byte_order_survives(self):
        rng = np.random.default_rng(1)
        arrays = {}
        for code, shape, ends in itertools.product(TYPES, SHAPES, "<>"):
            name, size = f"\N{GREEK SMALL LETTER RHO} {ends}/{code}/{shape}", int(np.prod(shape))
            numbers = rng.integers(0, 2 if code == "b1" else 99, size) * {"f": -0.37, "c": 1 - 0.3j}.get(code[0], 1)
            raw = np.frombuffer(rng.bytes(12 * size), code) if code == "V12" else numbers.astype(ends + code)
            arrays[name] = raw.reshape(shape)
        replies, written = self.copy(arrays, [f"any {name}" for name in arrays])
        self.assertEqual(set(replies), {"EK_OK "})
        for name, array in arrays.items():
            self.assertEqual((written[name].shape, written[name].dtype), (array.shape, array.dtype.newbyteorder("=")))
            self.assertEqual(written[name][...].tobytes(), array.astype(written[name].dtype).tobytes())

    def test_layouts_properties_and_conversions(self):
        arrays = {"A": np.arange(15.0).reshape(3, 5) ** 2, "i": np.array([-2**31, 7]), "x": np.array([1.5, -2.0**100])}
        replies, written = self.copy(arrays, ["turned A", "int i", "bfloat16 x"])
        self.assertEqual(set(replies), {"EK_OK "})
        self.assertEqual((written["A"].compression, written["i"].dtype), ("gzip", np.int32))
        np.testing.assert_array_equal(written["A"], arrays["A"].T)
        np.testing.assert_array_equal(written["i"], arrays["i"])
        np.testing.assert_array_equal(written["x"][...], arrays["x"])

    def test_refusals_name_the_cause_and_leave_nothing(self):
        arrays = {"big": np.array([0, 2**31]), "single": np.ones((2, 2), "f4"), "line": np.ones(3), "text": "words",
                  "records": np.zeros(2, "f8,i4"), "deep": np.zeros((1,) * 9), "none": h5py.Empty("f8"),
                  "group/thin": np.ones((1, 1))}
        cases = {"any line": "EK_OK", "int line": "EK_ERROR_CONFLICT .*taken",
                 "int big": r"EK_ERROR_FORMAT .*element \(1\) .* is 2147483648, which int32 cannot hold",
                 "turned single": "EK_ERROR_FORMAT .*holds float32 .* has float64 .*ek_load_hdf5_as",
                 "turned line": "EK_ERROR_FORMAT .*rank 1, but the view has rank 2",
                 "any text": "EK_ERROR_FORMAT .*no view has its type", "any records": "EK_ERROR_FORMAT .*no view has",
                 "any deep": "EK_ERROR_FORMAT .*rank is over 8", "any none": "EK_ERROR_FORMAT .*no shape",
                 "any absent": 'EK_ERROR_IO cannot load the dataset "absent": HDF5 says', "any group": "EK_ERROR_IO",
                 "turned group/thin": "EK_ERROR_IO cannot save .*chunk size"}
        replies, written = self.copy(arrays, cases)
        for reply, pattern in zip(replies, cases.values()):
            self.assertRegex(reply, f"^{pattern}")
        self.assertEqual(list(written), ["line"])
        self.assertEqual(written["line"].dtype, np.float64)


if __name__ == "__main__":
    unittest.main()
