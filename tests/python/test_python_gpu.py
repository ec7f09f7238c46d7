"""Kernels from Python on CuPy's and PyTorch's GPU arrays. Needs a GPU. Skips without both."""

import contextlib
import importlib.util
import sys
import unittest

from support import Case, einkorn, np, run_python, skip

INSTALLED = [name for name in ("torch", "cupy") if importlib.util.find_spec(name)]
if not INSTALLED:
    skip("neither PyTorch nor CuPy is installed")

# So much work that a side which did not wait would run far ahead of it.
COUNT, ROUNDS = 1 << 25, 50


class Library:
    """The tests, for a subclass that supplies `name`, `ones`, `upload`, `download`, `side_stream` and `synchronize`."""

    def settings(self):
        """Each stream, with and without fusion. The first round may compile, which hides a race."""
        for stream in contextlib.nullcontext, self.side_stream:
            for block in contextlib.nullcontext, contextlib.nullcontext, einkorn.fuse:
                yield stream, block

    def test_sections_share_memory(self):
        values = self.whole_numbers(8, 3, 5)
        to, expected = self.upload(np.zeros((4, 6, 5))), np.zeros((4, 6, 5))
        self.k.number((4, 3, 5), to[:, ::2], self.upload(values)[::2])
        expected[:, ::2] = values[::2] + np.tensordot([100, 10, 1], np.indices((4, 3, 5)), 1)
        self.assert_same(self.download(to), expected)
        self.assertEqual(self.k.total(8, self.upload(values)[:, 1, 2]), values[:, 1, 2].sum())
        self.assertEqual(self.k.total(0, self.ones(0)), 0)

    def test_work_is_ordered_both_ways(self):
        queues = None, "cuda", einkorn.Queue("cuda")
        for (stream, block), on in ((setting, on) for setting in self.settings() for on in queues):
            with self.subTest(stream=stream, block=block, on=on), stream():
                x, y = self.ones(COUNT), self.ones(COUNT)
                for _ in range(ROUNDS):
                    x += 1
                with block():
                    for _ in range(ROUNDS):
                        self.k.axpy(einkorn.Range(COUNT, on=on), y, x, 1)
                self.assertEqual(float(y.sum()), COUNT * (1 + ROUNDS * (1 + ROUNDS)))

    def test_the_pool_does_not_reuse_a_temporary_early(self):
        for stream, block in self.settings():
            with self.subTest(stream=stream, block=block), stream():
                y = einkorn.zeros(COUNT // 8)
                with block():
                    for step in range(ROUNDS):
                        self.k.axpy(len(y), y, self.ones(len(y)) * step, 1)
                self.assertEqual(self.k.total(len(y), y), len(y) * sum(range(ROUNDS)))

    def test_the_librarys_own_wait_covers_a_launch(self):
        for stream, block in self.settings():
            with self.subTest(stream=stream, block=block):
                reader = self.side_stream()
                with stream():
                    x, y = self.ones(COUNT), self.ones(COUNT)
                    with block():
                        for _ in range(ROUNDS):
                            self.k.axpy(COUNT, y, x, 1)
                    self.synchronize()
                with reader:
                    self.assertEqual(float(y[-1]), 1 + ROUNDS)

    def test_the_library_takes_einkorns_array(self):
        for stream, block in self.settings():
            with self.subTest(stream=stream, block=block):
                x, y = einkorn.array(self.ones(COUNT)), einkorn.zeros(COUNT)
                with block():
                    for _ in range(ROUNDS):
                        self.k.axpy(COUNT, y, x, 1)
                    with stream():
                        self.assertEqual(float(self.xp.from_dlpack(y).sum()), COUNT * ROUNDS)

    def test_any_other_producer_is_waited_for(self):
        class Foreign:
            def __init__(self, inner):
                self.__dlpack__ = inner.__dlpack__

            def __dlpack__(self):
                raise NotImplementedError

        for _ in range(2):
            with self.side_stream():
                x, y = self.ones(COUNT), self.ones(COUNT)
                for _ in range(ROUNDS):
                    x += 1
                self.k.axpy(COUNT, Foreign(y), Foreign(x), 1)
                self.assertEqual(float(y.sum()), COUNT * (2 + ROUNDS))

    def test_errors_leave_the_gpu_usable(self):
        x = self.upload(np.array([4.0, -1.0]))
        with self.assertRaisesRegex(einkorn.ArgumentError, "argument y .* host memory.* cuda:0"):
            self.k.axpy(2, np.zeros(2), x, 1)
        with self.assertRaises(IndexError):
            self.k.total(10**9, x)
        with self.assertRaisesRegex(einkorn.KernelError, "cell 1 holds -1"):
            self.k.roots(2, x)
        self.assert_same(self.download(x), [2, -1])

    def test_launches_are_merged_on_any_stream(self):
        for stream in "contextlib.nullcontext()", "case.side_stream()":
            shown = run_python(
                f"""
                import contextlib, test_python_gpu
                case = test_python_gpu.{type(self).__name__}()
                case.setUp()
                with {stream}:
                    y, x = case.ones(1000), case.ones(1000)
                    case.xp.from_dlpack(einkorn.zeros(3))
                    with einkorn.fuse():
                        for _ in range(10):
                            case.k.smooth(range(1, 999), y, x)
                            case.k.axpy(range(1, 999), y, x, 1)
                    case.k.axpy(1000, y, x, 1)
                    print(float(y.sum()), einkorn.profile())
            """,
                EINKORN_PROFILE="1",
                EINKORN_FUSE="all",
            )
            self.assertRegex(shown.stdout, r"(?s)^2998.0 .*merged: smooth \+ axpy", shown.stderr)


@unittest.skipUnless("torch" in INSTALLED, "PyTorch is not installed")
class PyTorch(Library, Case):
    def setUp(self):
        super().setUp()
        self.xp = torch = importlib.import_module("torch")
        if not torch.cuda.is_available():
            self.skipTest("this PyTorch has no CUDA")
        self.ones = lambda count: torch.ones(count, dtype=torch.double, device="cuda")
        self.upload = lambda values: torch.from_numpy(values).cuda()
        self.download = lambda tensor: tensor.cpu().numpy()
        self.side_stream = lambda: torch.cuda.stream(torch.cuda.Stream())
        self.synchronize = lambda: torch.cuda.current_stream().synchronize()

    def test_pinned_memory_is_the_hosts(self):
        y = self.xp.zeros(3, dtype=self.xp.double).pin_memory()
        self.k.axpy(3, y, np.arange(3.0), 2)
        self.assertEqual(y.tolist(), [0, 2, 4])


@unittest.skipUnless("cupy" in INSTALLED, "CuPy is not installed")
class CuPy(Library, Case):
    def setUp(self):
        super().setUp()
        self.xp = cupy = importlib.import_module("cupy")
        self.ones, self.upload, self.download = cupy.ones, cupy.asarray, cupy.asnumpy
        self.side_stream = lambda: cupy.cuda.Stream(non_blocking=True)
        self.synchronize = lambda: cupy.cuda.get_current_stream().synchronize()

    def test_reversed_and_broadcast_arrays(self):
        y = self.xp.zeros(4)
        self.k.axpy(4, y[::-1], self.xp.arange(4.0), 1)
        self.k.axpy(4, y, self.xp.broadcast_to(self.xp.array(10.0), 4), 1)
        self.assertEqual(y.tolist(), [13, 12, 11, 10])

    def test_managed_memory(self):
        with self.xp.cuda.using_allocator(self.xp.cuda.malloc_managed):
            x = self.xp.arange(10.0)
        self.assertEqual(self.k.total(10, x), 45)

    def test_streams_may_come_and_go(self):
        y, x = einkorn.zeros(100), self.ones(100)
        self.synchronize()
        for stream in [self.side_stream] * 200 + [lambda: self.xp.cuda.Stream.ptds]:
            with stream():
                self.k.axpy(100, y, x, 1)
        einkorn.fence()
        self.assert_same(y, np.full(100, 201))

    def test_the_child_of_a_fork_is_told_why_not(self):
        done = run_python("""
            import multiprocessing
            k, x = kernels(), einkorn.zeros(3)
            def add(on_gpu):
                try:
                    return k.total(3, x if on_gpu else np.ones(3))
                except einkorn.Error as error:
                    return error
            add(True)
            with multiprocessing.get_context("fork").Pool(1) as pool:
                print(*pool.map_async(add, [False, True]).get(60))
        """)
        self.assertRegex(done.stdout, r"^3.0 .*child of a fork.*'spawn'", done.stderr)


if __name__ == "__main__":
    run = unittest.main(verbosity=2, exit=False)
    if not run.result.wasSuccessful():
        sys.exit(1)
    if len(run.result.skipped) == run.test.countTestCases():
        skip("no installed library can use the GPU")
