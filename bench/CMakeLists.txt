# einkorn-bench, and the sides that it is compared with where they can be built. docs/benchmarks.md has the commands.

include(harness.cmake)

file(GLOB sources CONFIGURE_DEPENDS einkorn/*.c)
add_executable(einkorn-bench ${sources})
target_link_libraries(einkorn-bench PRIVATE bench_harness ${program_library})

option(EINKORN_BENCH_PEERS "Also build the Kokkos side and the baselines, which take C++ and CUDA compilers" OFF)
if(EINKORN_BENCH_PEERS)
  add_subdirectory(kokkos)
  add_subdirectory(baselines)
endif()
