# The Kokkos side. Also a project of its own, because a CUDA build of Kokkos dictates the C++ compiler.
cmake_minimum_required(VERSION 3.16...3.25)
project(kokkos_bench LANGUAGES C CXX)

set(CMAKE_EXPORT_COMPILE_COMMANDS ON) # compare.py replays them to time the build
set(CMAKE_CXX_EXTENSIONS OFF)
if(CMAKE_SOURCE_DIR STREQUAL PROJECT_SOURCE_DIR)
  find_package(Kokkos 4.6 REQUIRED)
else()
  find_package(Kokkos 4.6 QUIET)
endif()

if(Kokkos_FOUND)
  include(../harness.cmake)
  add_executable(kokkos-bench main.cpp)
  target_link_libraries(kokkos-bench PRIVATE bench_harness Kokkos::kokkos)

  if(Kokkos_ENABLE_CUDA)
    bench_add_ordinary_peer(ordinary-kokkos kokkos.cpp --use_fast_math Kokkos::kokkos)
  else()
    bench_add_ordinary_peer(ordinary-kokkos kokkos.cpp -ffast-math Kokkos::kokkos)
  endif()

  # The applications share their command lines, inputs and checks with Einkorn's versions, and take the harness's flags.
  add_executable(cg-kokkos cg.cpp ../../examples/cg/console.c)
  add_executable(md-kokkos md.cpp ../../examples/md/console.c ../../examples/md/model.c)
  target_link_libraries(cg-kokkos PRIVATE bench_harness Kokkos::kokkos)
  target_link_libraries(md-kokkos PRIVATE bench_harness Kokkos::kokkos)
  bench_add_grid_applications(kokkos cpp Kokkos::kokkos)

  add_executable(wave-kokkos wave.cpp)
  target_link_libraries(wave-kokkos PRIVATE bench_harness Kokkos::kokkos)
endif()
