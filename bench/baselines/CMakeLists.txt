# The workloads in plain OpenMP and CUDA, with no portability layer.
# Each program is built where its compiler exists.
# Also a project of its own.
cmake_minimum_required(VERSION 3.16...3.25)
project(bench_baselines LANGUAGES C)
include(../harness.cmake)

find_package(OpenMP QUIET COMPONENTS C)
if(OpenMP_C_FOUND)
  add_executable(baseline-cpu cpu.c)
  target_link_libraries(baseline-cpu PRIVATE bench_harness OpenMP::OpenMP_C)
  bench_add_ordinary_peer(ordinary-openmp openmp.c -ffast-math OpenMP::OpenMP_C)
endif()

include(CheckLanguage)
check_language(CUDA)
if(CMAKE_CUDA_COMPILER)
  if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
    set(CMAKE_CUDA_ARCHITECTURES 80 90)
  endif()
  enable_language(CUDA)
  add_executable(baseline-cuda cuda.cu)
  target_compile_features(baseline-cuda PRIVATE cuda_std_17)
  target_link_libraries(baseline-cuda PRIVATE bench_harness)
  bench_add_ordinary_peer(ordinary-cuda cuda.cu --use_fast_math)
  bench_add_grid_applications(cuda cu)
  set_target_properties(ordinary-cuda ordinary-cuda-fast hydro-cuda diffuse-cuda PROPERTIES CUDA_STANDARD 17)
endif()
