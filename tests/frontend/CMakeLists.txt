find_path(EINKORN_NVRTC_INCLUDE_DIR nvrtc.h HINTS ENV CUDA_HOME ENV CUDA_PATH /usr/local/cuda PATH_SUFFIXES include)
if(EINKORN_NVRTC_INCLUDE_DIR)
  target_include_directories(test_nvrtc SYSTEM PRIVATE "${EINKORN_NVRTC_INCLUDE_DIR}")
endif()

target_compile_definitions(test_regions PRIVATE WIDTH=12 EMPTY=)
target_compile_options(test_analyses PRIVATE -O1) # it has many kernels, whose speed does not matter
