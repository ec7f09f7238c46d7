import pathlib
from typing import List

from spack.package import *


class Einkorn(CMakePackage):
    """The Kokkos programming model for plain C: one kernel, in one binary, on CPU
    threads and GPUs."""

    # The project has no public home, so the source is the checkout that holds this file.
    git = pathlib.Path(__file__).resolve().parents[4].as_uri()

    license("Apache-2.0")

    version("main", branch="main")

    variant("cuda", default=False, description="Find NVRTC and cuBLAS in Spack's CUDA")
    variant("fftw", default=True, description="Run einkorn-fft on CPUs")
    variant("hwloc", default=True, description="Bind CPU threads to cores")
    variant("mpi", default=False, description="Build einkorn-mpi")
    variant("openmp", default=True, description="Build the openmp back end")

    depends_on("c", type="build")
    depends_on("cmake@3.16:", type="build")
    depends_on("mpi", when="+mpi")

    # The library opens these when it needs them, and finds them by its run path.
    depends_on("cuda@12:", when="+cuda", type=("link", "run"))
    depends_on("fftw@3 precision=float,double", when="+fftw")
    depends_on("hwloc@2", when="+hwloc")

    requires("platform=linux")
    requires("target=x86_64:", "target=aarch64:", policy="one_of")
    requires("%gcc@8:", "%clang@10:", policy="one_of", msg="Einkorn needs GCC or Clang")

    def cmake_args(self) -> List[str]:
        return [
            self.define_from_variant("EINKORN_MPI", "mpi"),
            self.define_from_variant("EINKORN_OPENMP", "openmp"),
            self.define("EINKORN_BENCH", False),
            self.define("EINKORN_EXAMPLES", False),
            self.define("EINKORN_PYTHON_PACKAGE", False),
            self.define("EINKORN_TESTS", False),
        ]
