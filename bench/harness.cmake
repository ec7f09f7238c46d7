# The harness as a library, for this project and for the stand-alone builds of the other sides.
include_guard(GLOBAL)

# Built alone with no type, a side would be unoptimised, and lose for that reason.
if(NOT CMAKE_BUILD_TYPE AND CMAKE_SOURCE_DIR STREQUAL CMAKE_CURRENT_SOURCE_DIR)
  set(CMAKE_BUILD_TYPE Release)
endif()

add_library(bench_harness STATIC)
foreach(source command.c harness.c reference.c timer.c workloads.c)
  target_sources(bench_harness PRIVATE "${CMAKE_CURRENT_LIST_DIR}/${source}")
endforeach()
target_include_directories(bench_harness PUBLIC "${CMAKE_CURRENT_LIST_DIR}")
target_compile_features(bench_harness PRIVATE c_std_11)
target_compile_definitions(bench_harness PRIVATE _GNU_SOURCE)
target_compile_options(bench_harness INTERFACE $<$<COMPILE_LANGUAGE:C,CXX>:-falign-loops=32>) # as Einkorn's side has
target_link_libraries(bench_harness PRIVATE m)

set(bench_ordinary_folder "${CMAKE_CURRENT_LIST_DIR}/ordinary")
add_library(bench_ordinary STATIC)
foreach(source check.c reference.c suite.c)
  target_sources(bench_ordinary PRIVATE "${bench_ordinary_folder}/${source}")
endforeach()
target_link_libraries(bench_ordinary PUBLIC bench_harness m)

# A peer's side of the ordinary suite, and NAME-fast, the same with fast maths, which is built only when it is named.
function(bench_add_ordinary_peer name source fast_flags)
  add_executable(${name} "${bench_ordinary_folder}/${source}")
  add_executable(${name}-fast EXCLUDE_FROM_ALL "${bench_ordinary_folder}/${source}")
  target_link_libraries(${name} PRIVATE bench_ordinary ${ARGN})
  target_link_libraries(${name}-fast PRIVATE bench_ordinary ${ARGN})
  target_compile_options(${name}-fast PRIVATE ${fast_flags})
endfunction()

# A peer's versions of examples/hydro and examples/diffuse, which link those examples' command lines and known answers.
set(bench_examples_folder "${CMAKE_CURRENT_LIST_DIR}/../examples")
function(bench_add_grid_applications peer extension)
  add_executable(hydro-${peer} hydro.${extension} "${bench_examples_folder}/hydro/console.c"
                               "${bench_examples_folder}/hydro/tube.c")
  add_executable(diffuse-${peer} diffuse.${extension} "${bench_examples_folder}/diffuse/console.c"
                                 "${bench_examples_folder}/diffuse/waves.c")
  target_link_libraries(hydro-${peer} PRIVATE bench_harness m ${ARGN})
  target_link_libraries(diffuse-${peer} PRIVATE bench_harness m ${ARGN})
endfunction()
