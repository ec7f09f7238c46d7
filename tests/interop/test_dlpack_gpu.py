"""PyTorch's and CuPy's GPU arrays as views and back, ordered by streams alone. Needs a GPU. Skips without both."""

import ctypes as c
import importlib.util
import sys
import unittest

from binding import DEVICE, SHARED, allocate_like, check, ek, queue, skip, take

INSTALLED = [name for name in ("torch", "cupy") if importlib.util.find_spec(name)]
if not INSTALLED:
    skip("neither PyTorch nor CuPy is installed")

# So much work that a side which did not wait would run far ahead of it.
COUNT, ROUNDS = 1 << 25, 100

STREAMS = []  # keeps CuPy's alive, because Einkorn's queue on a stream must not outlive it


class Library:
    """The tests, for a subclass that supplies `xp`, `arange`, `address`, `side_stream` and `allocated`."""

    def test_sections_share_memory(self):
        for versioned in False, True:
            array = self.arange(60).reshape(6, 10)
            section = array[1:5, 2::3].T
            view = take(section, versioned)
            self.assertEqual((view.data, view.space()), (self.address(section), DEVICE))
            self.assertEqual((view.extent[:2], view.stride[:2]), ([3, 4], [3, 10]))
            check(ek.ek_fill_on_any(queue, view, c.byref(c.c_int64(-1))))
            view.legacy_only = not versioned
            alias = self.xp.from_dlpack(view)
            view.release()
            self.assertEqual(self.address(alias), self.address(section))
            self.assertEqual(array.tolist(), [[-1 if 1 <= i < 5 and j % 3 == 2 else 10 * i + j for j in range(10)]
                                              for i in range(6)])

    def test_einkorn_follows_the_producers_stream(self):
        for _ in range(2):  # the first time, compiling hides a race
            with self.side_stream():
                array = self.arange(COUNT)
                for _ in range(ROUNDS):
                    array += 1
                view = take(array)
            total = c.c_int64()
            check(ek.ek_reduce_sum_any(queue, c.byref(total), view))
            view.release()
            self.assertEqual(total.value, COUNT * (COUNT - 1) // 2 + COUNT * ROUNDS)

    def test_the_consumers_stream_follows_einkorn(self):
        model = take(self.arange(COUNT))
        view = allocate_like(model)
        model.release()
        for first in 1, 1000:
            for value in range(first, first + ROUNDS):
                check(ek.ek_fill_on_any(queue, view, c.byref(c.c_int64(value))))
            with self.side_stream():
                self.assertEqual(int(self.xp.from_dlpack(view).sum()), COUNT * value)
        view.release()

    def test_each_side_keeps_the_other_alive(self):
        before = self.allocated()
        theirs = take(self.arange(1000))
        ours = allocate_like(theirs)
        check(ek.ek_copy_on_any(queue, ours, theirs))
        self.assertGreater(self.allocated(), before)
        theirs.release()
        self.assertEqual(self.allocated(), before)

        array = self.xp.from_dlpack(ours)
        ours.release()
        self.assertEqual((array.tolist(), ours.space()), (list(range(1000)), DEVICE))
        del array
        self.assertEqual(ours.space(), 0)


@unittest.skipUnless("torch" in INSTALLED, "PyTorch is not installed")
class PyTorch(Library, unittest.TestCase):
    def setUp(self):
        self.xp = torch = importlib.import_module("torch")
        if not torch.cuda.is_available():
            self.skipTest("this PyTorch has no CUDA")
        self.arange = lambda count: torch.arange(count, device="cuda")
        self.address = torch.Tensor.data_ptr
        self.side_stream = lambda: torch.cuda.stream(torch.cuda.Stream())
        self.allocated = torch.cuda.memory_allocated


@unittest.skipUnless("cupy" in INSTALLED, "CuPy is not installed")
class CuPy(Library, unittest.TestCase):
    def setUp(self):
        self.xp = cupy = importlib.import_module("cupy")
        self.arange = lambda count: cupy.arange(count, dtype="int64")
        self.address = lambda array: array.data.ptr
        self.allocated = cupy.get_default_memory_pool().used_bytes

    def side_stream(self):
        STREAMS.append(self.xp.cuda.Stream(non_blocking=True))
        return STREAMS[-1]

    def test_a_reversed_array_has_negative_strides(self):
        view = take(self.arange(12).reshape(3, 4)[::-1, ::-2])
        self.assertEqual(view.stride[:2], [-4, -2])
        view.release()

    def test_managed_memory_is_shared(self):
        with self.xp.cuda.using_allocator(self.xp.cuda.malloc_managed):
            view = take(self.arange(10))
        self.assertEqual((view.space(), view.__dlpack_device__()), (SHARED, (13, 0)))
        view.release()


if __name__ == "__main__":
    run = unittest.main(verbosity=2, exit=False)
    if not run.result.wasSuccessful():
        sys.exit(1)
    if len(run.result.skipped) == run.test.countTestCases():
        skip("no installed library can use the GPU")
