"""einkorn-linalg and its examples agree with NumPy, SciPy and their LAPACK. Runs on every back end."""

import os
import re
import subprocess
import sys
import tempfile
import unittest
from ctypes.util import find_library
from pathlib import Path

try:
    import numpy as np
    from scipy import io, linalg, sparse
    from scipy.sparse import linalg as sparse_linalg
except ImportError:
    print("Skipped: this needs NumPy and SciPy.")
    sys.exit(77)

BUILD = Path(os.environ["EK_BUILD_DIR"])
BACKEND = os.environ.get("EINKORN_BACKEND")
TYPES = (np.float64, np.float32)
GMRES, CG, BICGSTAB = range(3)
LU, CHOLESKY, INVERT, TRIDIAGONAL, GEMV, GEMM = range(6)
rng = np.random.default_rng(17)


def random(dtype, *shape):
    return np.asarray(rng.uniform(-1, 1, shape), dtype)


def laplacian(side, wind=0.0):
    """Diffusion with uneven coefficients on a square, and with some wind a matrix that is not symmetric."""
    line = sparse.diags([-1 - wind, 2 + wind, -1], [-1, 0, 1], (side, side))
    scale = sparse.diags(rng.uniform(1, 3, side * side))
    return (scale @ sparse.kronsum(line, line) @ scale).tocsr()


def with_row_lengths(lengths, columns, dtype):
    """Each row's columns are in no order, and may repeat."""
    offsets = np.concatenate([[0], np.cumsum(lengths)])
    entries = offsets[-1]
    return sparse.csr_matrix((random(dtype, entries), rng.integers(0, columns, entries), offsets), (len(lengths), columns))


def read_vtk(path, name):
    """An array of doubles, which follows its size in bytes."""
    markup, data = path.read_bytes().split(b'"raw">\n_', 1)
    offset = int(re.search(rf'Name="{name}".*offset="(\d+)"', markup.decode())[1])
    return np.frombuffer(data, np.float64, int(np.frombuffer(data, np.uint64, 1, offset)[0]) // 8, offset + 8)


class Case(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.temporary = tempfile.TemporaryDirectory()
        cls.folder = Path(cls.temporary.name)
        cls.addClassCleanup(cls.temporary.cleanup)


class Library(Case):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        pipe = subprocess.PIPE
        command = [BUILD / "tests/linalg_driver", "--einkorn-threads=8"]  # with fewer, a CPU uses no column codes
        cls.driver = subprocess.Popen(command, stdin=pipe, stdout=pipe, text=True, cwd=cls.folder)

    @classmethod
    def tearDownClass(cls):
        cls.driver.communicate()
        assert cls.driver.returncode == 0

    def call(self, *arguments):
        """Gives the arrays among the arguments as they are afterwards, and then the numbers of the answer."""
        files = {k: f"{k}.npy" for k, argument in enumerate(arguments) if isinstance(argument, np.ndarray)}
        for k, name in files.items():
            np.save(self.folder / name, arguments[k])
        print(*(files.get(k, argument) for k, argument in enumerate(arguments)), file=self.driver.stdin, flush=True)
        answer = self.driver.stdout.readline()
        self.assertTrue(answer, "the driver has ended")
        return [np.load(self.folder / name) for name in files.values()] + [float(word) for word in answer.split()]

    def assert_near(self, got, want, size, steps=20):
        """`size` is what the terms add up to without their signs."""
        excess = np.abs(got.astype(np.float64) - want) - steps * np.finfo(got.dtype).eps * size
        self.assertEqual(got.shape, np.shape(want))
        self.assertTrue(np.all(excess <= 0), f"it is out by {np.max(excess, initial=0)}")

    def wrap(self, a, offset_type=np.int32):
        self.call("wrap", a.shape[1], a.indptr.astype(offset_type), a.indices.astype(np.int32), a.data)

    def export(self):
        return self.call("export", *[np.empty(0)] * 3)

    def assert_matrix_is(self, want):
        for got, array in zip(self.export(), (want.indptr, want.indices, want.data)):
            np.testing.assert_array_equal(got, array)

    def test_vectors(self):
        for dtype in TYPES:
            for n in (0, 1, 10007):
                x, y, a = random(dtype, n), random(dtype, n), random(dtype)
                wide = x.astype(np.float64)
                self.assert_near(self.call("dot", a, x, y)[0], wide @ y, abs(wide) @ abs(y))
                self.assert_near(self.call("axpby", y, a, x, 0.5)[0], a * wide + 0.5 * y, abs(x) + abs(y))
                self.assert_near(self.call("axpby", y * np.nan, a, x, 0)[0], a * wide, abs(x))
                for scale in (1, np.finfo(dtype).max / 1000, np.finfo(dtype).tiny * 1000):
                    want = linalg.norm(wide) * float(scale)
                    self.assert_near(self.call("norm", a, x * dtype(scale))[0], want, want)
            x[0], x[-1] = np.inf, np.nan
            self.assertTrue(np.isnan(self.call("norm", a, x)[0]))

    @unittest.skipUnless(BACKEND in ("sim", "cuda", "hip", "opencl") or find_library("blas"), "there is no BLAS")
    def test_dense_products(self):
        for dtype in TYPES:
            for m, n, k in ((37, 23, 41), (1, 5, 3), (4, 1, 3), (3, 4, 1), (3, 2, 0)):
                for orders in ("CCC", "FFF", "CFC", "FCF", "FFC"):
                    c, a, b = (np.asarray(random(dtype, *s), order=o) for s, o in zip(((m, n), (m, k), (k, n)), orders))
                    self.assert_near(self.call("gemm", c, 2, a, b, -1)[0], 2 * a.astype(np.float64) @ b - c, k + 1)
                x = random(dtype, k)
                for a in (random(dtype, m, k), random(dtype, k, m).T):
                    self.assert_near(self.call("gemv", np.full(m, np.nan, dtype), 3, a, x, 0)[0], 3 * a.astype(np.float64) @ x, k)

    def test_assembly_sums_in_the_order_given(self):
        for dtype, index_type, count in ((np.float64, np.int32, 9000), (np.float32, np.int64, 3000), (np.float64, np.int32, 0)):
            i, j = (np.asarray(rng.random(count) ** 3 * size, index_type) for size in (1500, 90))
            keys, entry = np.unique(i * 90 + j, return_inverse=True)
            for command in (("assemble", 1500, 90, i, j), ("refill",)):
                values = random(dtype, count) * dtype(10) ** rng.integers(-6, 6, count).astype(dtype)
                self.call(*command, values)
                sums = np.zeros(len(keys), dtype)
                np.add.at(sums, entry, values)
                want = sparse.csr_matrix((sums, divmod(keys, 90)), (1500, 90))
                self.assert_matrix_is(want)
            self.assertEqual(self.call("transpose"), [90, 1500])
            self.assert_matrix_is(want.T.tocsr())
            self.assertEqual(self.export()[0].dtype, index_type)

    def check_product(self, a, offset_type=np.int32):
        self.wrap(a, offset_type)
        x, y = random(a.dtype, a.shape[1]), random(a.dtype, a.shape[0])
        wide = sparse.csr_matrix((a.data.astype(np.float64), a.indices, a.indptr), a.shape)
        size = sparse.csr_matrix((abs(wide.data), a.indices, a.indptr), a.shape) @ abs(x)
        self.assert_near(self.call("spmv", y, 2, x, -0.5)[0], 2 * (wide @ x) - 0.5 * y, size + 1)
        self.assert_near(self.call("spmv", y * np.nan, 1, x, 0)[0], wide @ x, size)
        self.assert_near(self.call("diagonal", np.ones(min(a.shape), a.dtype))[0], wide.diagonal(), 1)

    def test_sparse_products(self):
        around_each_limit = [n + d for n in (12, 48, 96, 384, 768, 2048, 8192) for d in (-1, 0, 1)]
        for dtype in TYPES:
            self.check_product(laplacian(35, 0.5).astype(dtype))
            self.check_product(with_row_lengths(np.minimum(rng.zipf(1.8, 1100) - 1, 300), 300000, dtype), np.int64)
            self.check_product(with_row_lengths([0, 3, *around_each_limit, 0, 0, 20000, 1], 50000, dtype))
        self.check_product(with_row_lengths([0] * 1030, 7, np.float64))

    def test_tiles_of_few_rows(self):
        """A row that is too long to share a tile ends each run of rows, on sim and on a GPU."""
        runs = [[*rng.integers(0, longest + 1, rows), 97] for rows in range(2, 35) for longest in (12, 384 // rows)]
        self.check_product(with_row_lengths(np.concatenate(runs), 5000, np.float64))

    @unittest.skipUnless(BACKEND in ("sim", "cuda", "hip", "opencl"), "only a device's warps take turns")
    def test_a_product_that_gives_each_warp_several_tiles(self):
        rows, longest = (25000, 15) if BACKEND == "sim" else (200000, 120)
        self.check_product(with_row_lengths([*rng.integers(0, longest, rows), 5000], 70000, np.float32))

    @unittest.skipIf(BACKEND == "sim", "a million entries take sim too long")
    def test_a_product_that_is_large_enough_for_codes_on_a_cpu(self):
        band = sparse.diags([random(np.float64, 40000) for _ in range(27)], np.arange(27) * 2200, (40000, 99000))
        self.check_product(sparse.vstack([band, with_row_lengths([9] * 500 + [300000], 99000, np.float64)], "csr"))

    def iterations_of_scipy(self, method, a, b, preconditioner):
        count = []
        function = {GMRES: sparse_linalg.gmres, CG: sparse_linalg.cg, BICGSTAB: sparse_linalg.bicgstab}[method]
        options = {"restart": 30, "callback_type": "pr_norm"} if method == GMRES else {}
        inverse = sparse.diags(1 / a.diagonal()) if preconditioner else None
        if method == GMRES and preconditioner:
            a, inverse = a @ inverse, None  # SciPy's would act on the left
        options["rtol" if "rtol" in function.__code__.co_varnames else "tol"] = 0
        _, info = function(a, b, atol=1e-10 * linalg.norm(b), M=inverse, callback=count.append, **options)
        self.assertEqual(info, 0)
        return len(count)

    def test_solvers(self):
        for method in (GMRES, CG, BICGSTAB):
            a = laplacian(11, 0 if method == CG else 0.7)
            b = random(np.float64, a.shape[0])
            self.wrap(a)
            counts = []
            for preconditioner in range(3):
                x, _, outcome, iterations, residual = self.call("solve", 0 * b, b, method, preconditioner, 0)
                self.assertEqual(outcome, 0)
                self.assertLessEqual(residual, 1e-10)
                self.assertAlmostEqual(residual, linalg.norm(b - a @ x) / linalg.norm(b), delta=1e-14)
                np.testing.assert_allclose(x, sparse_linalg.spsolve(a, b), atol=1e-8)
                counts.append(iterations)
            for preconditioner in (0, 1):
                want = self.iterations_of_scipy(method, a, b, preconditioner)
                self.assertAlmostEqual(counts[preconditioner], want, delta=want / 5 if method == BICGSTAB else 2)
            self.assertLess(counts[2], 0.6 * counts[1])

            self.wrap(a.astype(np.float32))
            x, _, outcome, _, _ = self.call("solve", np.ones(len(b), np.float32), b.astype(np.float32), method, 2, 0)
            self.assertEqual(outcome, 0)
            self.assertLess(linalg.norm(b - a @ x), 2e-5 * linalg.norm(b))

    def small(self, op, a, x, b=None):
        return self.call("small", np.full(len(a), -1, np.int32), a, x, a if b is None else b, op)[:3]

    def test_small_matrices(self):
        for dtype, n in ((np.float64, 1), (np.float64, 7), (np.float32, 4), (np.float64, 19)):
            a, b, x = np.asfortranarray(random(dtype, 9, n, n)), random(dtype, 9, n, n), random(dtype, 9, n)
            inverse = np.linalg.inv(a.astype(np.float64))
            loose = (np.linalg.cond(a) * abs(inverse).max((1, 2)))[:, None]
            info, factors, solution = self.small(LU, a, x)
            self.assertFalse(info.any())
            self.assert_near(factors, np.array([linalg.lu_factor(each)[0] for each in a]), n * n)
            self.assert_near(solution, np.einsum("eij,ej->ei", inverse, x), loose)
            self.assert_near(self.small(INVERT, a, x)[1], inverse, loose[:, None])
            self.assert_near(self.small(GEMM, a, x, b)[1], 2 * b @ b - a, n)
            self.assert_near(self.small(GEMV, a, x, b)[2], 2 * np.einsum("eij,ej->ei", b, a[:, 0]) - x, n)

            definite = b @ b.transpose(0, 2, 1) + np.eye(n, dtype=dtype)
            info, factors, solution = self.small(CHOLESKY, np.tril(definite), x)
            self.assertFalse(info.any())
            self.assert_near(factors, np.linalg.cholesky(definite), n)
            self.assert_near(solution, np.linalg.solve(definite, x[..., None])[..., 0], n)

            bands = random(dtype, 9, 3, n)
            bands[:, 1, : n - 1 : 3] = 0  # these need exchanges
            full = np.array([np.diag(low[1:], -1) + np.diag(middle) + np.diag(up[:-1], 1) for low, middle, up in bands], np.float64)
            bands[:, 0, 0] = bands[:, 2, -1] = np.nan
            want = np.linalg.solve(full, x[..., None].astype(np.float64))[..., 0]
            info, _, solution = self.small(TRIDIAGONAL, bands, x)
            self.assertFalse(info.any())
            self.assert_near(solution, want, (np.linalg.cond(full) * abs(want).max(1))[:, None])

    def test_small_matrices_of_a_constant_size(self):
        for dtype, n in ((np.float64, 7), (np.float32, 7), (np.float32, 4)):
            a, x = random(dtype, 9, n, n), random(dtype, 9, n)
            a[0] = linalg.hadamard(8)[:n, :n] * np.arange(1, n + 1)  # whose candidates for a pivot tie
            info, factors, solution = self.call("local", np.full(9, -1, np.int32), a, x)
            want = np.linalg.solve(a.astype(np.float64), x[..., None])[..., 0]
            self.assertFalse(info.any())
            self.assert_near(factors, np.array([linalg.lu_factor(each)[0] for each in a]), n * n)
            self.assert_near(solution, want, (np.linalg.cond(a) * abs(want).max(1))[:, None])

    def test_singular_small_matrices(self):
        a, x = random(np.float64, 5, 4, 4), random(np.float64, 5, 4)
        for k in range(4):
            a[k, :, k] = 0
        want = [linalg.lapack.dgetrf(each)[2] for each in a]
        self.assertEqual(want, [1, 2, 3, 4, 0])
        self.assertEqual(list(self.small(LU, a, x)[0]), want)
        self.assertEqual(list(self.small(INVERT, a, x)[0]), want)
        self.assertEqual(list(self.call("local", np.full(5, -1, np.int32), a, x)[0]), want)
        symmetric = a + a.transpose(0, 2, 1) + 9 * np.array([np.diag(np.where(np.arange(4) == k, -1, 1)) for k in range(5)])
        self.assertEqual(list(self.small(CHOLESKY, symmetric, x)[0]), [linalg.lapack.dpotrf(each)[1] for each in symmetric])
        bands = random(np.float64, 5, 3, 4)
        for k in range(4):
            bands[k, 1, k] = bands[k, 0, (k + 1) % 4] = bands[k, 2, k - 1] = 0
        self.assertEqual(list(self.small(TRIDIAGONAL, bands, x)[0]), want)
        a = random(np.float64, 5, 4, 4)
        a[0] *= 1e-310  # whose pivots have no inverses
        for k in range(1, 5):
            a[k, 4 - k, k - 1] = np.nan
        self.assertTrue(self.small(LU, a, x)[0].all())
        self.assertTrue(self.call("local", np.zeros(5, np.int32), a, x)[0].all())

    def test_files_that_scipy_writes(self):
        a = sparse.random(13, 13, 0.3, "csr", random_state=1)
        whole = sparse.csr_matrix(np.int64(100 * a[:5].toarray()))
        path = self.folder / "a.mtx"
        for given, options in (
            (a[:, :9], {"comment": "two\nlines"}),
            (a + a.T, {"symmetry": "symmetric"}),
            (a - a.T, {"symmetry": "skew-symmetric"}),
            (a + a.T, {"symmetry": "symmetric", "field": "pattern"}),
            (whole, {}),
            (whole.astype(np.uint64), {}),
            (a[:4].toarray(), {}),
            ((a + a.T).toarray(), {"symmetry": "symmetric"}),
            ((a - a.T).toarray(), {"symmetry": "skew-symmetric"}),
            (sparse.csr_matrix((3, 2)), {}),
        ):
            io.mmwrite(str(path), given, **options)
            want = sparse.csr_matrix(io.mmread(str(path)))
            for dtype in TYPES:
                self.assertEqual(tuple(self.call("load", path.name, np.dtype(dtype).itemsize)), want.shape)
                self.assert_matrix_is(want.astype(dtype))
                self.call("save", "b.mtx")
                self.assert_matrix_is(sparse.csr_matrix(io.mmread(str(self.folder / "b.mtx")), dtype=dtype))


class Examples(Case):
    def run_example(self, name, *arguments, status=0):
        run = subprocess.run([BUILD / "examples" / name, *arguments], capture_output=True, text=True, cwd=self.folder)
        self.assertEqual(run.returncode, status, run.stdout + run.stderr)
        return run.stdout + run.stderr

    def test_poisson_is_of_second_order(self):
        errors = []
        for rings in ("8", "16"):
            text = self.run_example("poisson", "--rings", rings, "--output", "u.vtu")
            (x, y, _), u = read_vtk(self.folder / "u.vtu", "Points").reshape(-1, 3).T, read_vtk(self.folder / "u.vtu", "u")
            errors.append(abs(u - np.sin(4 * x) * np.cos(3 * y)))
            self.assertAlmostEqual(float(re.search(r"largest error (\S+),", text)[1]) / errors[-1].max(), 1, places=2)
        self.assertGreater(errors[0].mean() / errors[1].mean(), 3)
        self.assertIn('--rings cannot be "3"', self.run_example("poisson", "--rings", "3", status=2))

    def test_solve_finds_a_method(self):
        shift = sparse.csr_matrix(np.roll(np.eye(36), 1, 0))
        symmetric = sparse.triu(laplacian(6), 1)
        for a, b, method in (
            (symmetric + symmetric.T + 40 * sparse.eye(36), random(np.float64, 36), "cg, preconditioner jacobi"),
            (laplacian(6, 0.7), random(np.float32, 36, 1), "bicgstab, preconditioner jacobi"),
            (shift, np.eye(36, dtype=np.uint8)[:1], "gmres, preconditioner none"),
        ):
            io.mmwrite(str(self.folder / "a.mtx"), a)
            np.save(self.folder / "b.npy", b)
            self.assertRegex(self.run_example("solve", "a.mtx", "--rhs", "b.npy", "--output", "x.npy"), method + ".*converged")
            self.assertLess(linalg.norm(a @ np.load(self.folder / "x.npy") - b.ravel()), 1.01e-10 * linalg.norm(b))

        self.assertIn("not solved", self.run_example("solve", "a.mtx", "--rhs", "b.npy", "--iterations", "5", "--output", "y.npy", status=1))
        self.assertFalse((self.folder / "y.npy").exists())
        np.save(self.folder / "b.npy", np.ones((6, 6)))
        self.assertIn("a vector of 36", self.run_example("solve", "a.mtx", "--rhs", "b.npy", status=1))
        (self.folder / "vast.mtx").write_text("%%MatrixMarket matrix coordinate real general\n%\n9000000 9000000 1\n1 1 1\n")
        self.assertIn("line 3: 9000000 rows", self.run_example("solve", "vast.mtx", status=1))
        (self.folder / "nan.mtx").write_text("%%MatrixMarket matrix array real general\n1 1\nnan\n")
        self.assertIn("holds a NaN", self.run_example("solve", "nan.mtx", status=1))
        self.assertIn("is an input", self.run_example("solve", "a.mtx", "--output", "./a.mtx", status=1))
        self.assertRegex(self.run_example("solve", "a.mtx", "--output", "none/x.npy", status=1), "^einkorn: cannot save")


if __name__ == "__main__":
    unittest.main()
