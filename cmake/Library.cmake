# The sources are compiled once, into einkorn::einkorn (shared) and einkorn::static.

include(GNUInstallDirs)

file(GLOB_RECURSE library_sources CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/src/*.c")
file(GLOB_RECURSE fft_sources "${PROJECT_SOURCE_DIR}/src/fft/*.c")
file(GLOB_RECURSE mpi_sources "${PROJECT_SOURCE_DIR}/src/mpi/*.c")
file(GLOB_RECURSE check_sources "${PROJECT_SOURCE_DIR}/src/check/*.c")
file(GLOB_RECURSE linalg_sources "${PROJECT_SOURCE_DIR}/src/linalg/*.c")
file(GLOB_RECURSE openmp_sources "${PROJECT_SOURCE_DIR}/src/backends/openmp/*.c")
set(info_source "${PROJECT_SOURCE_DIR}/src/profile/info.c")
list(REMOVE_ITEM library_sources ${info_source} ${check_sources} ${fft_sources} ${linalg_sources} ${mpi_sources}
     ${openmp_sources})

file(GLOB device_files CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/include/einkorn/kernel/*.h"
     "${PROJECT_SOURCE_DIR}/include/einkorn/host/view_lookup.h" "${PROJECT_SOURCE_DIR}/src/frontend/libc/*.h"
     "${PROJECT_SOURCE_DIR}/src/backends/*/device/*.cuh")
set(embedded_source "${PROJECT_BINARY_DIR}/generated/embedded.c")
add_custom_command(
  OUTPUT "${embedded_source}"
  COMMAND "${CMAKE_COMMAND}" "-DOUTPUT=${embedded_source}" "-DFILES=${device_files}" -P
          "${PROJECT_SOURCE_DIR}/cmake/Embed.cmake"
  DEPENDS ${device_files} "${PROJECT_SOURCE_DIR}/cmake/Embed.cmake"
  COMMENT "Embedding the device headers"
  VERBATIM)

# What any file with kernels is compiled and linked with.
add_library(einkorn_usage INTERFACE)
target_include_directories(einkorn_usage INTERFACE "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>"
                                                   "$<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>")
target_compile_options(einkorn_usage INTERFACE "$<$<COMPILE_LANGUAGE:C,CXX>:-fopenmp-simd;-falign-loops=32>")
# Older versions of Clang ignore -falign-loops, and say so for each file.
set(is_old_clang "$<AND:$<COMPILE_LANG_AND_ID:C,Clang>,$<VERSION_LESS:$<C_COMPILER_VERSION>,14>>")
target_compile_options(einkorn_usage INTERFACE "$<${is_old_clang}:-Wno-ignored-optimization-argument>")
target_compile_definitions(einkorn_usage INTERFACE EK_OPENMP_SIMD)
target_link_libraries(einkorn_usage INTERFACE m)
include(cmake/Kernels.cmake)
include(cmake/SourcePath.cmake)
einkorn_add_source_path(einkorn_usage "${CMAKE_SOURCE_DIR}")
einkorn_add_source_path(einkorn_usage "${PROJECT_SOURCE_DIR}")

# What code that includes the headers under src/ adds to that.
add_library(einkorn_internal INTERFACE)
target_include_directories(einkorn_internal INTERFACE "${PROJECT_SOURCE_DIR}/src")
target_link_libraries(einkorn_internal INTERFACE einkorn_usage)

set(system_libraries Threads::Threads ${CMAKE_DL_LIBS})
if(EINKORN_OPENMP)
  find_package(OpenMP REQUIRED COMPONENTS C)
  list(APPEND library_sources ${openmp_sources})
  list(APPEND system_libraries ${OpenMP_C_LIBRARIES})
  set_source_files_properties(${openmp_sources} PROPERTIES COMPILE_FLAGS "${OpenMP_C_FLAGS}")
  target_compile_definitions(einkorn_internal INTERFACE EK_HAVE_OPENMP)
endif()

add_library(einkorn_objects OBJECT ${library_sources} "${embedded_source}")
target_link_libraries(einkorn_objects PRIVATE einkorn_internal Threads::Threads)
target_compile_definitions(einkorn_objects PRIVATE EK_OWN_KERNELS_=true)
# Under -flto the library's own regions would be read at link time, which for the archive is in a user's build.
target_compile_options(einkorn_objects PRIVATE -fno-semantic-interposition -fno-lto)
set_target_properties(einkorn_objects PROPERTIES POSITION_INDEPENDENT_CODE ON)
if(NOT EINKORN_PORTABLE_TESTS)
  set_target_properties(einkorn_objects PROPERTIES C_VISIBILITY_PRESET hidden)
endif()

add_library(einkorn SHARED $<TARGET_OBJECTS:einkorn_objects>)
add_library(einkorn_static STATIC $<TARGET_OBJECTS:einkorn_objects>)
add_library(einkorn::einkorn ALIAS einkorn)
add_library(einkorn::static ALIAS einkorn_static)
foreach(library einkorn einkorn_static)
  target_link_libraries(${library} PUBLIC einkorn_usage PRIVATE ${system_libraries})
endforeach()
set_target_properties(einkorn PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})
set_target_properties(einkorn_static PROPERTIES OUTPUT_NAME einkorn EXPORT_NAME static)
# Workers and thread-exit handlers run the library's code, so dlclose must leave it mapped.
target_link_options(einkorn PRIVATE LINKER:-z,nodelete "LINKER:--version-script=${PROJECT_SOURCE_DIR}/cmake/exports.map")

# einkorn::vector and einkorn::vector_static are the two libraries with these flags.
set(vector_flags -fno-math-errno -fno-trapping-math)
add_library(einkorn_vector_usage INTERFACE)
target_compile_options(einkorn_vector_usage INTERFACE "$<$<COMPILE_LANGUAGE:C,CXX>:${vector_flags}>")
target_compile_definitions(einkorn_vector_usage INTERFACE EK_VECTOR)
add_library(einkorn_vector INTERFACE)
add_library(einkorn::vector ALIAS einkorn_vector)
target_link_libraries(einkorn_vector INTERFACE einkorn einkorn_vector_usage)
add_library(einkorn_vector_static INTERFACE)
add_library(einkorn::vector_static ALIAS einkorn_vector_static)
target_link_libraries(einkorn_vector_static INTERFACE einkorn_static einkorn_vector_usage)

# What the project's own programs link.
if(EINKORN_PORTABLE_TESTS)
  set(CMAKE_BUILD_RPATH_USE_ORIGIN ON)
  list(APPEND CMAKE_BUILD_RPATH "$ORIGIN")
  set(program_library einkorn)
else()
  set(program_library einkorn_static)
endif()

add_executable(einkorn-info "${info_source}")
target_link_libraries(einkorn-info PRIVATE ${program_library} einkorn_internal)
