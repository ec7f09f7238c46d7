# einkorn::mpi (shared) and einkorn::mpi_static, where MPI is installed.

if(NOT DEFINED EINKORN_MPI AND top_level)
  find_package(MPI 3.0 QUIET COMPONENTS C)
  if(NOT MPI_C_FOUND)
    return() # with the option unset, so that MPI is found if it is installed later
  endif()
endif()
option(EINKORN_MPI "Build the MPI library" ${MPI_C_FOUND})
if(NOT EINKORN_MPI)
  return()
endif()
find_package(MPI 3.0 REQUIRED COMPONENTS C)
# Let the folders of the project and of its parent link MPI through these libraries.
get_target_property(is_global MPI::MPI_C IMPORTED_GLOBAL)
get_target_property(imported_in MPI::MPI_C SOURCE_DIR)
if(NOT is_global AND imported_in STREQUAL CMAKE_CURRENT_SOURCE_DIR)
  set_target_properties(MPI::MPI_C PROPERTIES IMPORTED_GLOBAL ON)
endif()

set(cflags ${MPI_C_INCLUDE_DIRS})
list(TRANSFORM cflags PREPEND -I)
list(JOIN cflags " " cflags)
list(JOIN MPI_C_LIBRARIES " " libraries)
set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME mpi)
einkorn_add_optional(mpi "Einkorn's views over MPI" EXPORT einkorn-mpi-targets USES MPI::MPI_C CFLAGS "${cflags}"
                     LIBS "${MPI_C_LINK_FLAGS} ${libraries}")
set(mpi_program_library ${mpi_program_library} PARENT_SCOPE)

if(EINKORN_INSTALL)
  install(FILES "${PROJECT_SOURCE_DIR}/include/einkorn/mpi.h" DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}/einkorn")
  install(EXPORT einkorn-mpi-targets NAMESPACE einkorn:: DESTINATION "${package_folder}")
endif()
