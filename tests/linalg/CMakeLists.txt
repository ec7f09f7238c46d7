target_link_libraries(test_linalg PRIVATE ${linalg_program_library})
add_library(mock_cublas MODULE mock_cublas.c)
set_target_properties(mock_cublas PROPERTIES OUTPUT_NAME cublas SUFFIX .so.13
                      LIBRARY_OUTPUT_DIRECTORY "${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/mock")
add_dependencies(test_linalg mock_cublas mock_driver mock_nvrtc)

# test_linalg_scipy.py sends this program its commands.
add_executable(linalg_driver driver.c)
target_link_libraries(linalg_driver PRIVATE ${linalg_program_library})

if(EINKORN_SANITIZE MATCHES fuzzer-no-link)
  target_link_libraries(fuzz_mtx PRIVATE einkorn_linalg_static)
endif()

# A CPU never launches the sparse product's kernels for warps, so this has NVRTC compile them from sim.
einkorn_add_test(test_linalg.verify_warps LABEL verify ENVIRONMENT EINKORN_BACKEND=sim EINKORN_VERIFY=1
                 COMMAND test_linalg counts_iterations_whatever_the_batch)
