# What test_profile.py runs: a program to profile, and a tool of each kind that prints what it is told.
add_executable(profiled profiled.c)
target_link_libraries(profiled PRIVATE ${program_library} Threads::Threads)

set(CMAKE_LIBRARY_OUTPUT_DIRECTORY "${CMAKE_RUNTIME_OUTPUT_DIRECTORY}")
add_library(kokkos_tool MODULE kokkos_tool.c)

# Kokkos itself, played by a mock that is linked into one program and loaded by the other.
add_library(mock_kokkos MODULE mock_kokkos.c)
add_executable(beside_linked_kokkos beside_kokkos.c mock_kokkos.c)
add_executable(beside_loaded_kokkos beside_kokkos.c)
foreach(program beside_linked_kokkos beside_loaded_kokkos)
  target_link_libraries(${program} PRIVATE einkorn ${CMAKE_DL_LIBS})
endforeach()

find_path(EINKORN_NVTX_INCLUDE_DIR nvtx3/nvToolsExt.h HINTS ENV CUDA_HOME ENV CUDA_PATH /usr/local/cuda PATH_SUFFIXES include)
if(EINKORN_NVTX_INCLUDE_DIR)
  add_library(nvtx_tool MODULE nvtx_tool.c)
  target_include_directories(nvtx_tool SYSTEM PRIVATE "${EINKORN_NVTX_INCLUDE_DIR}")
endif()

# The programs of test_bytes.py and test_advice.py.
foreach(program touching advised)
  add_executable(${program} ${program}.c)
  target_link_libraries(${program} PRIVATE ${program_library})
endforeach()
