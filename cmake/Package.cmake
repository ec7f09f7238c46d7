# `cpack` makes the Debian packages einkorn and, where MPI is built, einkorn-mpi: only the second depends on MPI.
# `cpack --config CPackSourceConfig.cmake` makes a source archive.

set(CPACK_GENERATOR DEB)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_VENDOR Einkorn)
set(CPACK_PACKAGE_CONTACT "The Einkorn project")
set(CPACK_RESOURCE_FILE_LICENSE "${PROJECT_SOURCE_DIR}/LICENSE")

set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION libdevel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS_PRIVATE_DIRS "${PROJECT_BINARY_DIR}") # where einkorn-mpi finds the core
set(CPACK_DEBIAN_CORE_PACKAGE_NAME einkorn)
set(CPACK_DEBIAN_CORE_DESCRIPTION "Einkorn is the Kokkos programming model for C: views, parallel loops, reductions
and scans, written once and built with an ordinary C compiler.")
set(CPACK_DEBIAN_CORE_PACKAGE_RECOMMENDS "gcc | c-compiler, pkg-config, libhwloc15, libfftw3-double3, libfftw3-single3")
set(CPACK_DEBIAN_MPI_DESCRIPTION "Einkorn's library for programs that use MPI.")
set(CPACK_DEBIAN_MPI_PACKAGE_DEPENDS "einkorn (= ${PROJECT_VERSION})")
set(CPACK_DEBIAN_MPI_PACKAGE_RECOMMENDS mpi-default-dev)

set(CPACK_SOURCE_GENERATOR TGZ)
set(CPACK_SOURCE_PACKAGE_FILE_NAME einkorn-${PROJECT_VERSION})
# The archive leaves out this build, any other that the checkout now holds, and any folder named build*.
file(GLOB builds "${PROJECT_SOURCE_DIR}/*/CMakeCache.txt")
list(TRANSFORM builds REPLACE "/CMakeCache\\.txt$" "")
set(CPACK_SOURCE_IGNORE_FILES "/__pycache__(/|$)")
foreach(folder IN LISTS builds PROJECT_BINARY_DIR)
  string(REGEX REPLACE "[][.*+?^$()|]" "\\\\\\0" pattern "${folder}")
  list(APPEND CPACK_SOURCE_IGNORE_FILES "^${pattern}(/|$)")
endforeach()
string(REGEX REPLACE "[][.*+?^$()|]" "\\\\\\0" pattern "${PROJECT_SOURCE_DIR}")
list(APPEND CPACK_SOURCE_IGNORE_FILES "^${pattern}/(build[^/]*|\\.git|\\.[a-z_]*cache)(/|$)")

include(CPack)
