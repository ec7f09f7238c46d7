# einkorn-linalg beside the field's libraries. Each program is built where its peers are found, and only when it is named
# or the other peers are asked for. Both are plain C.

function(bench_add_linalg side)
  add_executable(linalg-${side} main.c matrices.c ${side}.c)
  target_link_libraries(linalg-${side} PRIVATE bench_harness ${linalg_program_library} einkorn_vector_usage ${ARGN})
  set_target_properties(linalg-${side} PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bench")
  if(NOT EINKORN_BENCH_PEERS)
    set_target_properties(linalg-${side} PROPERTIES EXCLUDE_FROM_ALL ON)
  endif()
endfunction()

find_library(EINKORN_LAPACK_LIBRARY NAMES lapack liblapack.so.3)
if(OpenMP_C_FOUND AND EINKORN_LAPACK_LIBRARY)
  bench_add_linalg(cpu OpenMP::OpenMP_C "${EINKORN_LAPACK_LIBRARY}")
endif()

set(toolkits ENV CUDA_HOME ENV CUDA_PATH /usr/local/cuda /opt/cuda)
find_path(EINKORN_CUSPARSE_INCLUDE_DIR cusparse.h HINTS ${toolkits} PATH_SUFFIXES include)
find_library(EINKORN_CUSPARSE_LIBRARY cusparse HINTS ${toolkits} PATH_SUFFIXES lib64 lib)
find_library(EINKORN_CUBLAS_LIBRARY cublas HINTS ${toolkits} PATH_SUFFIXES lib64 lib)
if(EINKORN_CUSPARSE_INCLUDE_DIR AND EINKORN_CUSPARSE_LIBRARY AND EINKORN_CUBLAS_LIBRARY)
  bench_add_linalg(gpu "${EINKORN_CUSPARSE_LIBRARY}" "${EINKORN_CUBLAS_LIBRARY}")
  target_include_directories(linalg-gpu SYSTEM PRIVATE "${EINKORN_CUSPARSE_INCLUDE_DIR}")
endif()
