# These tests need what bench/ builds, so their names keep them out of the search for test_* files.
if(NOT TARGET einkorn-bench)
  return()
endif()

add_executable(test_bench_harness harness.c)
target_link_libraries(test_bench_harness PRIVATE einkorn_test_support bench_harness)
einkorn_add_test(test_bench_harness LABEL once COMMAND test_bench_harness)

einkorn_register("${CMAKE_CURRENT_SOURCE_DIR}/bench_workloads.sh" bash "${CMAKE_CURRENT_SOURCE_DIR}/bench_workloads.sh"
                 $<TARGET_FILE:einkorn-bench>)
einkorn_register("${CMAKE_CURRENT_SOURCE_DIR}/bench_ordinary.sh" bash "${CMAKE_CURRENT_SOURCE_DIR}/bench_ordinary.sh"
                 $<TARGET_FILE:ordinary-einkorn>)

einkorn_register("${CMAKE_CURRENT_SOURCE_DIR}/bench_fusion.sh" bash "${CMAKE_CURRENT_SOURCE_DIR}/bench_fusion.sh"
                 $<TARGET_FILE:einkorn-bench-fusion>)

add_executable(test_bench_ordinary_check ordinary_check.c)
target_link_libraries(test_bench_ordinary_check PRIVATE einkorn_test_support bench_ordinary)
einkorn_add_test(test_bench_ordinary_check LABEL once COMMAND test_bench_ordinary_check)

einkorn_add_test(test_bench_compare LABEL once
                 COMMAND "${EINKORN_PYTHON}" "${CMAKE_CURRENT_SOURCE_DIR}/compare.py" $<TARGET_FILE:einkorn-bench>)
