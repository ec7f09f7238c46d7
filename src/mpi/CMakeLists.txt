# einkorn::mpi (shared) and einkorn::mpi_static, where MPI is installed. They see only the core's public headers.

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

file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(einkorn_mpi_objects OBJECT ${sources})
target_link_libraries(einkorn_mpi_objects PRIVATE einkorn_usage MPI::MPI_C)
target_compile_definitions(einkorn_mpi_objects PRIVATE EK_OWN_KERNELS_=true)
set_target_properties(einkorn_mpi_objects PROPERTIES POSITION_INDEPENDENT_CODE ON C_VISIBILITY_PRESET hidden)

add_library(einkorn_mpi SHARED $<TARGET_OBJECTS:einkorn_mpi_objects>)
add_library(einkorn_mpi_static STATIC $<TARGET_OBJECTS:einkorn_mpi_objects>)
add_library(einkorn::mpi ALIAS einkorn_mpi)
add_library(einkorn::mpi_static ALIAS einkorn_mpi_static)
target_link_libraries(einkorn_mpi PUBLIC einkorn MPI::MPI_C PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
target_link_libraries(einkorn_mpi_static PUBLIC einkorn_static MPI::MPI_C PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
target_link_options(einkorn_mpi PRIVATE LINKER:-z,nodelete
                    "LINKER:--version-script=${PROJECT_SOURCE_DIR}/cmake/exports.map")
set_target_properties(einkorn_mpi einkorn_mpi_static PROPERTIES OUTPUT_NAME einkorn-mpi
                      LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}" ARCHIVE_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
set_target_properties(einkorn_mpi PROPERTIES EXPORT_NAME mpi VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}
                      INSTALL_RPATH "$ORIGIN" INSTALL_RPATH_USE_LINK_PATH ON)
set_target_properties(einkorn_mpi_static PROPERTIES EXPORT_NAME mpi_static)

# What the project's own programs link.
string(REPLACE einkorn einkorn_mpi library ${program_library})
set(mpi_program_library ${library} PARENT_SCOPE)

if(EINKORN_INSTALL)
  set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME mpi)
  install(FILES "${PROJECT_SOURCE_DIR}/include/einkorn/mpi.h" DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}/einkorn")
  install(TARGETS einkorn_mpi einkorn_mpi_static EXPORT einkorn-mpi-targets)
  install(EXPORT einkorn-mpi-targets NAMESPACE einkorn:: DESTINATION "${package_folder}")

  # Paths come from the einkorn package, so this file does not depend on the prefix.
  set(cflags ${MPI_C_INCLUDE_DIRS})
  list(TRANSFORM cflags PREPEND -I)
  list(JOIN cflags " " cflags)
  list(JOIN MPI_C_LIBRARIES " " libraries)
  configure_file(einkorn-mpi.pc.in einkorn-mpi.pc @ONLY)
  install(FILES "${CMAKE_CURRENT_BINARY_DIR}/einkorn-mpi.pc" DESTINATION "${CMAKE_INSTALL_LIBDIR}/pkgconfig")
endif()
