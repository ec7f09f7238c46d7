"""The Python package on NumPy's arrays and beside sim: misuse, lifetimes, fusion, threads and fork."""

import array
import concurrent.futures
import gc
import importlib.util
import inspect
import pickle
import sys
import threading
import time
import unittest
import weakref

from support import Case, einkorn, np, run_python

einkorn.init("threads", threads=3, fuse="on")


class Foreign:
    """The array of a library that speaks only DLPack."""

    def __init__(self, inner, legacy=False):
        self.inner, self.legacy = inner, legacy

    def __dlpack__(self, **options):
        if self.legacy and options:
            raise TypeError("no such keyword")
        return self.inner.__dlpack__(**options)


class Sharing(Case):
    def test_numpy_arrays_of_any_strides(self):
        row = self.whole_numbers(5)
        sources = self.whole_numbers(8, 3, 5)[::-2], np.asfortranarray(self.whole_numbers(4, 3, 5))
        for source in (*sources, np.broadcast_to(row, (4, 3, 5))):
            for whole in np.zeros((4, 6, 5)), np.zeros((4, 6, 5), order="F"):
                self.k.number(source.shape, whole[::-1, ::2], source)
                self.assert_same(whole[::-1, ::2], source + np.tensordot([100, 10, 1], np.indices(source.shape), 1))
                self.assertFalse(whole[:, 1::2].any())

    def test_a_member_of_records_and_other_buffers(self):
        records = np.array([(1, 10.0), (2, 20.0)], np.dtype([("n", "i"), ("x", "d")], align=True))
        plain = array.array("d", [1, 2])
        self.k.axpy(2, plain, records["x"], 2)
        self.assertEqual(plain.tolist(), [21, 42])

    def test_any_producer_of_dlpack(self):
        x = self.whole_numbers(9)
        for legacy in False, True:
            y = np.zeros(9)
            self.k.axpy(9, Foreign(y[::-1], legacy), Foreign(x, legacy), 2)
            self.assert_same(y, 2 * x[::-1])
            on_sim = einkorn.zeros(9, on=einkorn.Queue("sim"))
            self.k.axpy(9, Foreign(on_sim, legacy), einkorn.array(x, on="sim"), 3)
            self.assert_same(on_sim, 3 * x)

    def test_numpy_shares_an_array_and_keeps_it_alive(self):
        ours = einkorn.array([1.0, 2.0, 3.0])
        shared = np.from_dlpack(ours[::-1])
        ours[0] = 9
        del ours
        einkorn.zeros(3)
        self.assert_same(shared, [3, 2, 9])

    @unittest.skipUnless(importlib.util.find_spec("torch"), "PyTorch is not installed")
    def test_pytorch_on_the_cpu(self):
        torch = importlib.import_module("torch")
        y, x = torch.zeros(8, dtype=torch.double), torch.arange(4.0, dtype=torch.double)
        with einkorn.fuse():
            self.k.axpy(4, y[::2], x + 1, torch.tensor(2.0))
            self.k.axpy(4, y[1::2], x[3:].expand(4), 1)
        self.assertEqual(y.tolist(), [2, 3, 4, 3, 6, 3, 8, 3])
        self.assertEqual(torch.from_dlpack(einkorn.array(y[:3])).tolist(), [2, 3, 4])
        for wrong, words in (x.clone().requires_grad_(), "detach"), ((x * 1j).conj().imag, "resolve_neg"):
            with self.assertRaisesRegex(einkorn.ArgumentError, f"argument x .*{words}"):
                self.k.axpy(4, y, wrong, 1)

    def test_a_launch_keeps_no_reference(self):
        y, counts, bins, scale = np.zeros(3), np.zeros(2, "l"), np.zeros(3, "i"), 1e300
        held = [y, counts, bins, scale]
        before = list(map(sys.getrefcount, held))
        with einkorn.fuse():
            self.k.walk(3, {"along": {"x": y[:], "shift": 0}, "out": Foreign(y), "extra": None}, scale)
            self.k.histogram(3, bins, counts=counts)
            with self.assertRaises(TypeError):
                self.k.axpy(3, y, bins, scale)
        self.assertEqual(list(map(sys.getrefcount, held)), before)

    def test_a_kernel_describes_itself(self):
        self.assertEqual(
            str(inspect.signature(self.k.axpy)), "(range, /, y: float64[:], x: const float64[:], a: float64)"
        )
        self.assertIn("kernels.h:3", self.k.axpy.__doc__)
        self.assertIn("counts: length, or int64[:]", repr(self.k["histogram"]))
        self.assertEqual(list(self.k)[:2], ["axpy", "total"])
        total, box = pickle.loads(pickle.dumps((self.k.total, einkorn.Range(2, chunk=1))))
        self.assertEqual(total(box, np.array([3.0, 4.0])), 7)


class Misuse(Case):
    def refused(self, words, kernel, *arguments, error=einkorn.ArgumentError, **named):
        with self.subTest(words), self.assertRaisesRegex(error, words):
            kernel(*arguments, **named)

    def test_arrays(self):
        y = np.ones(4)
        packed = np.zeros(4, [("n", "i"), ("x", "d")])
        for x, words in [
            (np.ones(4, "f"), "must hold float64, and holds float32"),
            (np.ones(4, "l"), "holds int64"),
            (np.ones((2, 2)), "must have rank 1, and has rank 2"),
            (np.ones((1,) * 9), "has rank 9"),
            (np.ones(4, ">d"), "bytes swapped"),
            (np.zeros(33, "B")[1:].view("d"), "not aligned to 8 bytes"),
            (packed["x"], "not aligned"),
            (np.ones(4, object), "Python objects"),
            (np.ones(4, "M8[s]"), "cannot be shared"),
            (np.ma.ones(4), "mask"),
            ([1.0] * 4, "takes an array, not list"),
            (None, "not NoneType"),
            (1.0, "not float"),
        ]:
            self.refused(f"argument x of kernel 'axpy' .*{words}", self.k.axpy, 4, y, x, 1)
        self.refused("argument y .* read-only", self.k.axpy, 4, np.frombuffer(bytes(32)), y, 1)
        self.refused("argument y .* broadcast", self.k.axpy, 4, np.lib.stride_tricks.as_strided(y, (4,), (0,)), y, 1)
        self.refused("argument y .* host memory.* sim:0", self.k.axpy, 4, y, einkorn.zeros(4, on="sim"), 1)
        self.refused("argument x .* sim:1", self.k.axpy, 4, *(einkorn.zeros(4, on=f"sim:{n}") for n in (0, 1)), 1)
        self.refused("argument x .* sim:0", self.k.total, einkorn.Range(4, on="cpu"), einkorn.zeros(4, on="sim"))
        self.refused("argument from .* must hold int32", self.k.raw, 4, y, y)
        self.refused("argument to .* contiguous", self.k.raw, 2, y[::-1], None)
        self.refused("argument to .* read-only", self.k.raw, 2, np.frombuffer(bytes(32)), None)
        self.assert_same(y, np.ones(4))

    def test_numbers(self):
        good = {"flag": 1, "tiny": 0, "small": 0, "usual": 3, "huge": 0, "real": 0, "half": 0, "wave": 0}
        too_large = {"flag": 2, "tiny": -129, "small": -1, "usual": 2**31, "huge": 2**64, "real": 1e39, "half": 1e5}
        wrong = {
            "flag": "yes",
            "tiny": 1.0,
            "usual": np.ones(1, "i"),
            "real": np.complex128(1j),
            "half": "1",
            "wave": None,
        }
        for table, error in ({**too_large, "wave": 10**400}, OverflowError), (wrong, TypeError):
            for name, value in table.items():
                self.refused(f"argument {name} ", self.k.echo, 8, np.zeros(8), error=error, **{**good, name: value})
        self.refused("takes 16 bytes, and has 12", self.k.push, 0, np.zeros(0, "V16"), bytes(12))
        self.refused("takes a struct", self.k.push, 0, np.zeros(0, "V16"), (1.0, 2))

    def test_calls(self):
        y, bins = np.ones(4), np.zeros(4, "i")
        self.refused("takes a range and then 3 arguments", self.k.axpy, 4, y, y, 1, 2)
        self.refused("takes a range", self.k.axpy)
        self.refused("not given 'a'. The range comes first", self.k.axpy, y, y, 1)
        self.refused("no parameter 'b'", self.k.axpy, 4, y, y, b=1)
        self.refused("given 'y' twice", self.k.axpy, 4, y, y, 1, y=y)
        self.refused("has 1 index, and its range has 2", self.k.total, (2, 2), y)
        self.refused("an int or a range for each index, not float", self.k.total, 4.0, y)
        self.refused("step of 2", self.k.total, range(0, 4, 2), y)
        self.refused("not with Teams", self.k.total, einkorn.Teams(4), y)
        self.refused("not with a Range", self.k.census, einkorn.Range(4), 1)
        self.refused("impossible size", self.k.census, 4, -1)
        self.refused("must have rank 1", self.k.census, 4, (1, 1))
        self.refused("counts=length", self.k.histogram, 4, bins)
        self.refused("length -1", self.k.histogram, 4, bins, counts=-1)
        self.refused("must hold int64", self.k.histogram, 4, bins, counts=y)
        self.refused("exactly one element", self.k.total, 4, y, sum=np.zeros(2))
        self.refused("m.along.shift .* missing", self.k.walk, 4, {"along": {"x": y}}, 1)
        self.refused("'static'", einkorn.Range, 4, schedule="guided")
        self.refused('no back end "tpu"', einkorn.zeros, 4, on="tpu")
        self.refused("no device sim:99", einkorn.Queue, "sim:99", error=einkorn.DeviceError)
        self.refused("not object", einkorn.zeros, 4, object)
        self.refused("-1", einkorn.zeros, -1)
        self.refused("huge", einkorn.empty, 2**46, label="huge", error=MemoryError)
        self.refused("backend", einkorn.init, "sim", error=einkorn.Error)
        self.refused("no profile", einkorn.profile, error=einkorn.Error)
        self.refused("no EK_GLOBAL 'speed'", self.k.set_global, "speed", 1)
        self.refused("no kernel 'axby'. It has: axpy", getattr, self.k, "axby", error=AttributeError)

    def test_a_range_past_the_end(self):
        y = np.ones(4)
        self.k.smooth(range(1, 3), y, y.copy())
        for box, words in (3, "index -1 .* of from"), (range(1, 4), "index 4 "), (range(1, 10**9), "index"):
            self.refused(rf"kernels\.h:\d+: .* 'smooth' would use {words}", self.k.smooth, box, y, y, error=IndexError)
        self.refused("index 2 ", self.k.smooth, range(1, 2), y, y[:2], error=IndexError)
        self.refused("dimension 1 of rows", self.k.flip, 2, np.zeros((2, 3)), 4, error=IndexError)
        self.k.guarded(4, y, np.array([5.0, 7.0]), 2)
        self.refused("index 2 ", self.k.guarded, 4, y, np.array([5.0, 7.0]), 3, error=IndexError)
        self.assert_same(y, [17, 19, 12, 12])


class Fusion(Case):
    def test_the_profile_shows_groups_on_every_kind_of_array(self):
        code = """
            k, n = kernels(), 20000
            y, x = {make}, {make}
            with einkorn.region("steps"), einkorn.fuse():
                for _ in range(10):
                    k.smooth(range(1, n - 1), y, x)
                    k.axpy(n - 1, y[:-1], x[1:], 1)
            print(einkorn.profile())
        """
        for backend, make in [
            ("threads", "np.ones(n)"),
            ("threads", "einkorn.zeros(n)"),
            ("sim", "np.ones(n)"),
            ("sim", "einkorn.zeros(n)"),
        ]:
            with self.subTest(backend=backend, make=make):
                shown = run_python(
                    code.format(make=make), EINKORN_BACKEND=backend, EINKORN_PROFILE="1", EINKORN_FUSE="all"
                )
                self.assertRegex(shown.stdout, r"(tiled|joined|merged): smooth \+ axpy", shown.stderr)
                self.assertRegex(shown.stdout, r"region\n.* steps\n")
                self.assertNotIn("flush:", shown.stdout)

    def test_work_is_held_with_its_arrays_until_a_wait(self):
        done = run_python(
            """
            import weakref
            k, y = kernels(), np.zeros(5)
            with einkorn.fuse():
                x = np.arange(10.0)
                alive = weakref.ref(x)
                k.axpy(5, y, x[::2], 1)
                del x
                print(y.sum(), alive() is not None)
                einkorn.fence()
                print(y.sum(), alive() is not None)
                k.axpy(5, y, np.ones(5), 1)
            print(y.sum())
        """,
            EINKORN_BACKEND="threads",
        )
        self.assertEqual(done.stdout.split(), ["0.0", "True", "20.0", "False", "25.0"], done.stderr)

    def test_temporaries_do_not_pile_up(self):
        y = np.zeros(1)
        for size, count, most in (1, 3000, 1024), (1 << 20, 60, 20):
            alive = []
            with einkorn.fuse():
                for _ in range(count):
                    x = np.zeros(size)
                    x[0] = 1
                    self.k.axpy(1, y, x, 1)
                    alive.append(weakref.ref(x))
                self.assertLessEqual(sum(each() is not None for each in alive), most)
        self.assertEqual(y[0], 3060)

    def test_an_exception_in_the_block_still_runs_the_work(self):
        y = np.zeros(3)
        with self.assertRaises(KeyError), einkorn.fuse():
            self.k.axpy(3, y, np.ones(3), 2)
            raise KeyError
        gc.collect()
        self.assert_same(y, [2, 2, 2])


class Processes(Case):
    def test_ctrl_c_arrives_as_itself_and_leaves_no_block_open(self):
        done = run_python(
            """
            import signal
            k, x = kernels(), np.ones(1)
            signal.signal(signal.SIGALRM, signal.default_int_handler)
            @einkorn.region("step")
            @einkorn.fuse()
            def step(y):
                k.axpy(np.int64(1), y, x, np.float32(2))
            step(x)
            for _ in range(200):
                y = np.zeros(1)
                try:
                    signal.setitimer(signal.ITIMER_REAL, 0.001)
                    while True:
                        step(y)
                except KeyboardInterrupt:
                    y[0] = 0
                    k.axpy(1, y, x, 1)
                    print(y[0])
        """,
            EINKORN_BACKEND="threads",
        )
        self.assertEqual(done.stdout.split(), ["3.0"] * 200, done.stderr)

    def test_a_launch_releases_the_gil(self):
        flags = np.zeros(2, "i")
        launch = threading.Thread(target=self.k.handshake, args=(1, flags), daemon=True)
        launch.start()
        while not flags[0]:
            time.sleep(0.001)
        self.assertEqual(self.k.total(einkorn.Range(2, on=einkorn.Queue("serial")), np.array([1.0, 2.0])), 3)
        flags[1] = 1
        launch.join()

    def test_threads_launch_and_fuse_at_once(self):
        def work(number):
            on = ("cpu", "sim", einkorn.Queue("threads"))[number % 3]
            y, x = einkorn.zeros(5000, on=on), einkorn.array(np.arange(5000.0), on=on)
            for _ in range(10):
                with einkorn.fuse():
                    self.k.axpy(5000, y, x, number)
                    self.k.axpy(5000, y, x, 1)
            return self.k.total(5000, y)

        with concurrent.futures.ThreadPoolExecutor(6) as pool:
            self.assertEqual(list(pool.map(work, range(6))), [10 * (n + 1) * 4999 * 2500 for n in range(6)])

    def test_the_child_of_a_fork(self):
        done = run_python(
            """
            import multiprocessing
            k = kernels()
            def add(on):
                try:
                    return k.total(50000, np.ones(50000) if on == "numpy" else einkorn.array(np.ones(50000), on=on))
                except einkorn.Error as error:
                    return error
            def in_children():
                with multiprocessing.get_context("fork").Pool(2) as pool:
                    print(*pool.map_async(add, ["numpy", "sim"]).get(60))
            in_children()
            print(add("numpy"), add("sim"))
            in_children()
        """,
            EINKORN_BACKEND="sim",
            EINKORN_THREADS="3",
        )
        self.assertRegex(done.stdout, r"^(50000.0 50000.0\n){2}50000.0 .*child of a fork.*'spawn'", done.stderr)

    def test_python_exits_with_work_and_arrays_left(self):
        done = run_python(
            """
            x = einkorn.array([1.0], on="sim")
            shared = np.from_dlpack(einkorn.zeros(3))
            block = einkorn.fuse()
            block.__enter__()
            kernels().axpy(1, x, x, -2)
            kernels().roots(1, x)
        """,
            EINKORN_BACKEND="threads",
        )
        self.assertEqual(done.returncode, 0)
        self.assertRegex(done.stderr, "^einkorn: .* cell 0 holds -1\n$")


if __name__ == "__main__":
    unittest.main()
