# The libraries, headers, einkorn-info and gdb's printer, with a CMake package and pkg-config files. They are the
# component `core`, and need no MPI; src/mpi installs the component `mpi`.

include(CMakePackageConfigHelpers)

set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME core)
set(package_folder "${CMAKE_INSTALL_LIBDIR}/cmake/einkorn")
set(generated "${PROJECT_BINARY_DIR}/generated")

foreach(name usage vector vector_static vector_usage)
  set_target_properties(einkorn_${name} PROPERTIES EXPORT_NAME ${name})
  install(TARGETS einkorn_${name} EXPORT einkorn-targets)
endforeach()
install(TARGETS einkorn einkorn_static EXPORT einkorn-targets)
if(TARGET einkorn_check)
  install(TARGETS einkorn_check EXPORT einkorn-targets)
endif()
install(DIRECTORY include/ TYPE INCLUDE PATTERN mpi.h EXCLUDE)
install(FILES LICENSE TYPE DOC)
install(DIRECTORY docs/ TYPE DOC)
install(TARGETS einkorn-info)
install(FILES scripts/einkorn_gdb.py DESTINATION "${CMAKE_INSTALL_DATADIR}/einkorn")

configure_package_config_file(cmake/einkorn-config.cmake.in "${generated}/einkorn-config.cmake"
                              INSTALL_DESTINATION "${package_folder}")
write_basic_package_version_file("${generated}/einkorn-config-version.cmake" COMPATIBILITY SameMajorVersion)
install(EXPORT einkorn-targets NAMESPACE einkorn:: DESTINATION "${package_folder}")
install(FILES "${generated}/einkorn-config.cmake" "${generated}/einkorn-config-version.cmake" cmake/SourcePath.cmake
              cmake/Kernels.cmake cmake/RunKernels.cmake DESTINATION "${package_folder}")

set(static_flags -pthread -ldl)
if(EINKORN_OPENMP)
  list(APPEND static_flags ${OpenMP_C_FLAGS})
endif()
list(JOIN static_flags " " static_flags)
list(JOIN vector_flags " " vector_cflags)
configure_file(cmake/InstallPkgConfig.cmake.in "${generated}/InstallPkgConfig.cmake" @ONLY)
install(SCRIPT "${generated}/InstallPkgConfig.cmake")
