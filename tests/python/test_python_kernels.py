"""Every form of kernel, parameter and reducer from Python, on the back end's own arrays. Runs on every back end."""

import contextlib
import ctypes
import functools
import gc
import io
import math
import operator
import os
import pickle
import re
import tempfile
import types
import unittest
from pathlib import Path

from support import Case, einkorn, np


class Kernels(Case):
    def test_slices_of_any_strides(self):
        values = self.whole_numbers(4, 6, 5)
        for order in "C", "F", "native":
            to, expected = einkorn.zeros((5, 3, 8), order=order), np.zeros((5, 3, 8))
            self.k.number((4, 3, 5), to.T[::-2], einkorn.array(values, order=order)[:, ::2, ::-1])
            expected.T[::-2] = values[:, ::2, ::-1] + np.tensordot([100, 10, 1], np.indices((4, 3, 5)), 1)
            self.assert_same(to.numpy(), expected)

    def test_ranges_and_hints(self):
        values = self.whole_numbers(4, 3, 5)
        box = (range(1, 3), 2, range(2, 5))
        expected = np.zeros_like(values)
        expected[1:3, :2, 2:] = (values + np.tensordot([100, 10, 1], np.indices(values.shape), 1))[1:3, :2, 2:]
        for policy in (
            box,
            list(box),
            einkorn.Range(box, order="F"),
            einkorn.Range(*box, schedule="dynamic", tile=(1, 2, 2)),
        ):
            to = einkorn.zeros(values.shape)
            self.assertIsNone(self.k.number(policy, to, einkorn.array(values)))
            self.assert_same(to.numpy(), expected)
        self.assertEqual(self.k.total(0, einkorn.zeros(0)), 0)

    def test_every_reducer(self):
        x = self.rng.integers(-30000, 30000, 5000, dtype="i")
        got = self.k.every(len(x), einkorn.array(x))
        numbers = x.tolist()
        expected = (
            sum(numbers),
            float(math.prod(-1 if v % 2 else 1 for v in numbers)),
            min(numbers),
            float(max(numbers)),
            False,
            True,
            0x81,
            2**64 - 1,
            functools.reduce(operator.xor, numbers),
            einkorn.Loc(x.min(), x.argmin()),
            einkorn.Loc(x.max(), x.argmax()),
            einkorn.Bounds(x.min(), x.max()),
            math.fsum(v * 1e-3 for v in numbers),
            sum(numbers) * (1 + 2j),
        )
        self.assertEqual(got, expected)
        self.assertEqual(list(map(type, got)), list(map(type, expected)))

    def test_a_reducer_delivers_to_an_array(self):
        x, sums = self.whole_numbers(100), einkorn.zeros(3)
        into = sums[1, ...]
        self.assertIs(self.k.total(100, einkorn.array(x), sum=into), into)
        self.assert_same(sums.numpy(), [0, x.sum(), 0])

    def test_array_reducers_and_scatter_views(self):
        bins = self.rng.integers(0, 7, 1000, dtype="i")
        on_device, counts, grid = einkorn.array(bins), einkorn.zeros(14, "l"), einkorn.zeros(7)
        self.assert_same(self.k.histogram(1000, on_device, counts=7), np.bincount(bins))
        self.k.histogram(1000, on_device, counts=counts[::2])
        self.assert_same(counts[::2], np.bincount(bins))
        self.k.deposit(1000, grid, on_device)
        self.assert_same(grid, np.bincount(bins, np.arange(1000)))

    def test_scan(self):
        x, before = self.whole_numbers(3000), einkorn.empty(3000)
        self.assertEqual(self.k.offsets(3000, before, einkorn.array(x)), x.sum())
        self.assert_same(before, x.cumsum() - x)

    def test_teams_with_scratch(self):
        values = self.whole_numbers(5, 40)
        for teams in 5, einkorn.Teams(5), einkorn.Teams(5, 4, chunk=2):
            rows = einkorn.array(values)
            self.k.flip(teams, rows, 40)
            self.assert_same(rows, values[:, ::-1])
        strangers, size = self.k.census(einkorn.Teams(3, 4), einkorn.PerThread(1))
        self.assertEqual(strangers, 0)
        if einkorn.default_queue().is_device:
            self.assertGreater(size, 1)

    def test_scalars_and_constants(self):
        to = einkorn.zeros(8)
        self.k.echo(8, to, True, -128, 65535, 5, 2**64 - 1, 0.1, 0.3, 1 + 2j)
        self.assert_same(to, [1, -128, 65535, 5, 2**32 - 1, float(np.float32(0.1)), float(np.float16(0.3)), 2])
        given = {"flag": np.False_, "tiny": np.int64(127), "small": np.array(9), "usual": -7, "huge": np.uint64(2**40)}
        self.k.echo(8, to, **given, real=math.inf, half=np.float32(2), wave=np.complex64(3j))
        self.assert_same(to, [0, 127, 9, -7, 256, math.inf, 2, 3])

    def test_element_types(self):
        numbers = self.rng.integers(0, 100, 20)
        arrays = [numbers > 50, *(numbers.astype(code) for code in "Bqe"), (numbers * 1j).astype("F")]
        to = einkorn.zeros(20, complex)
        self.k.widen(20, to, *map(einkorn.array, arrays))
        self.assert_same(to, (numbers > 50) + numbers * (3 + 1j))

    def test_structs(self):
        class Body(ctypes.Structure):
            _fields_ = [("x", ctypes.c_double), ("mass", ctypes.c_int)]

        record = np.dtype([("x", "d"), ("mass", "i")], align=True)
        bodies = einkorn.array(np.array([(1.5, 2), (-4, 7)], record))
        self.k.push(2, bodies, Body(1, 10))
        summed = self.k.push(2, bodies, np.array((0.25, 100), record)[()])
        self.assertEqual(bodies.numpy().tolist(), [(2.75, 112), (-2.75, 117)])
        self.assertEqual(np.frombuffer(summed, record).tolist(), [(0, 229)])

    def test_bundles(self):
        x, out = self.whole_numbers(9), einkorn.zeros(9)
        along = types.SimpleNamespace(x=einkorn.array(x), shift=3)
        self.k.walk(9, {"along": along, "out": out, "extra": None}, 2)
        self.assert_same(out, 2 * x + 3)
        self.k.walk(9, m=types.SimpleNamespace(along=vars(along), out=out, extra=along.x), **{"lambda": 4})
        self.assert_same(out, 5 * x + 3)

    def test_pointers(self):
        to = einkorn.zeros(4)
        self.k.raw(4, to, None)
        self.k.raw(2, to[1:], einkorn.array([5, 8], "i"))
        self.assert_same(to, [-1, 5, 8, -1])

    def test_each_launch_takes_a_global_along(self):
        x = einkorn.array([1.0, 2.0])
        with einkorn.fuse():
            for rate in 3, 0.5:
                self.k.set_global("rate", rate)
                self.k.decay(2, x)
        self.assert_same(x, [1.5, 3])

    def test_a_failed_kernel_raises_at_its_call(self):
        x = einkorn.array([4.0, -1.0, 9.0])
        with self.assertRaisesRegex(einkorn.KernelError, r"kernels\.h:\d+: kernel 'roots' .* cell 1 holds -1"):
            self.k.roots(3, x)
        self.assert_same(x, [2, -1, 3])
        with self.assertRaises(einkorn.KernelError), einkorn.fuse():
            self.k.roots(3, x)
        self.assertEqual(self.k.total(1, x[1:]), -1)

    def test_two_queues_are_ordered_by_their_arrays(self):
        other = einkorn.Queue()
        x = self.whole_numbers(1000)
        for block in contextlib.nullcontext, einkorn.fuse:
            ours, theirs = einkorn.array(x), einkorn.zeros(1000, on=other)
            with block():
                for _ in range(2):
                    self.k.axpy(1000, theirs, ours, 1)
                    self.k.axpy(1000, ours, theirs, 1)
                self.k.axpy(einkorn.Range(1000, on=other), ours, theirs, 1)
            self.assert_same(ours, 8 * x)

    def test_a_fused_block_gives_the_same_bits(self):
        def run():
            u, v = einkorn.array(np.sin(np.arange(300))), einkorn.zeros(300)
            for step in range(30):
                self.k.smooth(range(1, 299), v, u)
                self.k.axpy(299, u[1:], einkorn.array(np.arange(299.0)) if step % 7 else v[:-1], 1e-3)
                v[:2] = step
                u, v = v, u
            return u.numpy()

        with einkorn.fuse(), einkorn.fuse():
            fused = run()
        self.assert_same(fused, run())


class Arrays(Case):
    def test_indexing_is_numpys(self):
        values = self.whole_numbers(4, 5)
        for key in 1, -1, (2, -2), np.s_[::-1, 1:4], np.s_[..., None, 2], np.s_[3:1], np.int8(2), ...:
            with self.subTest(key=key):
                ours, expected = einkorn.array(values), values.copy()
                self.assert_same(ours[key], values[key])
                for new in 7, self.whole_numbers(*expected[key].shape), einkorn.array(values[key]):
                    ours[key], expected[key] = new, np.asarray(new)
                    self.assert_same(ours, expected)
        for key in 4, (0, 0, 0), [1, 2], True, 1.0:
            with self.subTest(key=key), self.assertRaises(IndexError):
                einkorn.array(values)[key]

    def test_copies_convert_and_broadcast(self):
        ours = einkorn.array(np.arange(6, dtype=">i4").reshape(2, 3))
        self.assertEqual((ours.dtype, ours.shape, ours.strides, ours.size, len(ours)), ("i", (2, 3), (12, 4), 6, 2))
        ours[:] = [7, 8, 9]
        self.assert_same(einkorn.array(ours, float, on="cpu"), [[7, 8, 9]] * 2)
        self.assert_same(pickle.loads(pickle.dumps(ours.T)), [[7, 7], [8, 8], [9, 9]])
        ours[:, :2] = einkorn.array([1.0, 2.0])
        self.assert_same(ours, [[1, 2, 9]] * 2)
        with self.assertRaises(ValueError):
            ours[0] = einkorn.zeros(2, "i")

    def test_an_array_of_rank_0_serves_as_a_number(self):
        self.assertEqual(complex(einkorn.array(1 + 2j)), 1 + 2j)
        x = einkorn.array([1.0, 2.0, 4.0])
        self.assertEqual(self.k.total(einkorn.array(2), x), 3)
        for wrong in 2.0, [2]:
            with self.assertRaises(einkorn.ArgumentError):
                self.k.total(einkorn.array(wrong), x)

    def test_a_slice_keeps_its_array_alive(self):
        part = einkorn.array(np.arange(1000.0))[10:20][::3]
        gc.collect()
        einkorn.array(np.ones(1000))
        self.assert_same(part, [10, 13, 16, 19])


class Manual(Case):
    def test_each_cell_prints_what_the_page_says(self):
        page = (Path(os.environ["EK_SOURCE_DIR"]) / "docs/python.md").read_text(encoding="utf-8")
        cells = re.findall(r"(?ms)^(<!-- not run -->\n)?```python\n(.*?)^```\n(?:\n```text\n(.*?)^```)?", page)
        self.assertGreater(len(cells), 5)
        names = {}
        with tempfile.TemporaryDirectory() as folder:
            self.addCleanup(os.chdir, os.getcwd())
            os.chdir(folder)
            for left_out, code, output in cells:
                with contextlib.redirect_stdout(io.StringIO()) as printed:
                    exec("" if left_out else code, names)  # noqa: S102
                self.assertEqual(printed.getvalue(), "" if left_out else output, code)


if __name__ == "__main__":
    unittest.main()
