"""Transforms of every kind, along any axes and in any layout, against NumPy's. Runs on every back end."""

import itertools
import os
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

PROGRAM = Path(os.environ["EK_BUILD_DIR"], "tests", "test_fft").resolve()
if subprocess.run([PROGRAM, "the_output*"], stdout=subprocess.DEVNULL).returncode == 77:
    sys.exit(77)

# Odd, even and prime lengths, lengths of 1, an empty batch, and one problem that is large enough for threads.
PROBLEMS = [((1,), "0"), ((2,), "0"), ((97,), "0"), ((5, 12), "1"), ((12, 5), "0"), ((6, 10), "01"), ((7, 9), "10"),
            ((4, 1), "01"), ((3, 8, 5), "1"), ((4, 3, 6), "02"), ((6, 5, 4), "012"), ((5, 4, 7), "210"),
            ((2, 4, 3, 6, 2), "314"), ((0, 4), "1"), ((48, 700), "01")]
LAYOUTS = ["RRR", "LLL", "PSR", "SLL", "LRR", "RPL"]


def cases():
    """Each problem has the two plain layouts in every type, and the others in turn. Compiling calls for fewer."""
    compiles = os.environ.get("EINKORN_VERIFY")
    for number, ((shape, axes), code) in enumerate(itertools.product(PROBLEMS, ["f4", "f8", "c8", "c16"])):
        for layouts in [*LAYOUTS[:2], LAYOUTS[2 + number // 3 % 4]]:
            if not compiles or number % 11 == 0:
                yield shape, axes, np.dtype(code), layouts


class Transforms(unittest.TestCase):
    def test_both_directions_agree_with_numpy_and_keep_their_inputs(self):
        rng = np.random.default_rng(1)
        wanted = []
        with tempfile.TemporaryDirectory() as folder:
            for number, (shape, digits, dtype, _) in enumerate(cases()):
                axes, real = [int(digit) for digit in digits], dtype.kind == "f"
                signal = (rng.normal(size=shape) + (0 if real else 1j * rng.normal(size=shape))).astype(dtype)
                forward = (np.fft.rfftn if real else np.fft.fftn)(signal, axes=axes)
                # No real signal has this spectrum, so the inverse must also ignore what NumPy ignores.
                spectrum = rng.normal(size=forward.shape) + 1j * rng.normal(size=forward.shape)
                spectrum = spectrum.astype(np.result_type(dtype, "c8"))
                inverse = (np.fft.irfftn if real else np.fft.ifftn)(spectrum, [shape[a] for a in axes], axes)
                np.save(Path(folder, f"signal{number}"), signal)
                np.save(Path(folder, f"spectrum{number}"), spectrum)
                wanted.append({"forward": forward, "inverse": inverse})
            subprocess.run([PROGRAM, "--child", "transform_files"], cwd=folder, text=True, check=True,
                           input="".join(f"{layouts} {digits}\n" for _, digits, _, layouts in cases()))
            for number, case in enumerate(cases()):
                for name, want in wanted[number].items():
                    with self.subTest(case=case, array=name):
                        got = np.load(Path(folder, f"{name}{number}.npy"))
                        self.assertEqual(got.shape, want.shape)
                        self.assertLessEqual(np.linalg.norm(got - want), 8 * np.finfo(case[2]).eps * np.linalg.norm(want))


if __name__ == "__main__":
    unittest.main()
