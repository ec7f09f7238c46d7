# find_package(einkorn) for the copy in the Python package, which has einkorn::einkorn and einkorn::vector.

if(NOT TARGET einkorn::einkorn)
  get_filename_component(einkorn_package "${CMAKE_CURRENT_LIST_DIR}" DIRECTORY)
  file(GLOB einkorn_library "${einkorn_package}/lib/libeinkorn.so.*")
  add_library(einkorn::einkorn SHARED IMPORTED)
  set_target_properties(einkorn::einkorn PROPERTIES
    IMPORTED_LOCATION "${einkorn_library}"
    INTERFACE_INCLUDE_DIRECTORIES "${einkorn_package}/include"
    INTERFACE_COMPILE_OPTIONS "$<$<COMPILE_LANGUAGE:C,CXX>:-fopenmp-simd;-falign-loops=32>"
    INTERFACE_COMPILE_DEFINITIONS EK_OPENMP_SIMD
    INTERFACE_LINK_LIBRARIES m)
  add_library(einkorn::vector INTERFACE IMPORTED)
  set_target_properties(einkorn::vector PROPERTIES
    INTERFACE_COMPILE_OPTIONS "$<$<COMPILE_LANGUAGE:C,CXX>:-fno-math-errno;-fno-trapping-math>"
    INTERFACE_COMPILE_DEFINITIONS EK_VECTOR
    INTERFACE_LINK_LIBRARIES einkorn::einkorn)
endif()
