# test_hdf5.py runs this program, and skips without it.
find_package(HDF5 QUIET COMPONENTS C)
if(HDF5_FOUND AND NOT HDF5_IS_PARALLEL)
  add_executable(hdf5_copy hdf5_copy.c)
  target_include_directories(hdf5_copy SYSTEM PRIVATE ${HDF5_C_INCLUDE_DIRS})
  target_link_libraries(hdf5_copy PRIVATE ${program_library} ${HDF5_C_LIBRARIES})
endif()
