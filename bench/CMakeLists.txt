# einkorn-bench, and the sides that it is compared with where they can be built. docs/benchmarks.md has the commands.

include(harness.cmake)

file(GLOB sources CONFIGURE_DEPENDS einkorn/*.c)
add_executable(einkorn-bench ${sources})
target_link_libraries(einkorn-bench PRIVATE bench_harness ${program_library})

# The ordinary suite, as a program that asks for speed would build it, and with the plain library.
foreach(side ordinary-einkorn ordinary-einkorn-plain)
  add_executable(${side} ordinary/einkorn.c)
  target_link_libraries(${side} PRIVATE bench_ordinary ${program_library})
endforeach()
target_link_libraries(ordinary-einkorn PRIVATE einkorn_vector_usage)
set_target_properties(ordinary-einkorn-plain PROPERTIES EXCLUDE_FROM_ALL ON)

file(GLOB sources CONFIGURE_DEPENDS fusion/*.c)
add_executable(einkorn-bench-fusion ${sources})
target_link_libraries(einkorn-bench-fusion PRIVATE bench_harness ${program_library} einkorn_vector_usage)

# The maths functions are measured in vectorised loops, with AVX2 on x86-64.
add_executable(einkorn-bench-math math.c)
target_link_libraries(einkorn-bench-math PRIVATE ${program_library})
target_compile_options(einkorn-bench-math PRIVATE -fno-math-errno -fno-trapping-math)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  target_compile_options(einkorn-bench-math PRIVATE -mavx2 -mfma)
endif()

option(EINKORN_BENCH_PEERS "Also build the Kokkos side and the baselines, which take C++ and CUDA compilers" OFF)
add_subdirectory(linalg)
if(EINKORN_BENCH_PEERS)
  add_subdirectory(kokkos)
  add_subdirectory(baselines)
endif()
