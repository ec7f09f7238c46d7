# One program, built twice and linked to today's shared library: release_binary with the headers of 1.0.0, and
# release_source with today's. Its source is what a user of 1.0.0 wrote, so it may grow but must never be ported.
# The archive is `git archive 4fe2626 include`, and test_release_headers.sh checks that.

execute_process(COMMAND "${CMAKE_COMMAND}" -E tar xf "${CMAKE_CURRENT_SOURCE_DIR}/headers-1.0.0.tar.gz"
                WORKING_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}" RESULT_VARIABLE failed)
if(failed)
  message(FATAL_ERROR "Cannot unpack the headers of release 1.0.0.")
endif()

file(GLOB sources CONFIGURE_DEPENDS program/*.c)
include(CheckLanguage)
check_language(CXX)
# Under a sanitizer both languages must come from one compiler.
if(CMAKE_CXX_COMPILER)
  enable_language(CXX)
  if(NOT EINKORN_SANITIZE OR CMAKE_CXX_COMPILER_ID STREQUAL CMAKE_C_COMPILER_ID)
    list(APPEND sources program/cpp.cpp)
    add_compile_definitions(WITH_CPP)
  endif()
endif()
set_source_files_properties(program/checked.c PROPERTIES COMPILE_DEFINITIONS EK_CHECK)
add_compile_definitions(DIMENSIONS=3 DAMPED)
include_directories(program "${CMOCKA_INCLUDE_DIR}")
set(CMAKE_CXX_STANDARD 17)

# The headers of 1.0.0 did not compile with GCC before 11, or with Clang for AArch64.
set(builds source binary)
if((CMAKE_C_COMPILER_ID STREQUAL GNU AND CMAKE_C_COMPILER_VERSION VERSION_LESS 11)
   OR (CMAKE_C_COMPILER_ID MATCHES Clang AND CMAKE_SYSTEM_PROCESSOR MATCHES "aarch64|arm64"))
  message(STATUS "Einkorn: release_binary is left out, because release 1.0.0 did not support this compiler")
  set(builds source)
endif()

foreach(build IN LISTS builds)
  add_library(release_${build}_library SHARED library.c)
  target_link_libraries(release_${build}_library PRIVATE einkorn)
  add_executable(release_${build} ${sources})
  target_link_libraries(release_${build} PRIVATE release_${build}_library einkorn "${CMOCKA_LIBRARY}")

  # The probe skips the test where its back end, or NVRTC, cannot start.
  set(command sh -c [["$0" && exec "$@"]] $<TARGET_FILE:probe> $<TARGET_FILE:release_${build}>)
  foreach(backend threads sim cuda)
    einkorn_add_test(release_${build}.${backend} LABEL ${backend}
                     ENVIRONMENT EINKORN_BACKEND=${backend} EINKORN_THREADS=3 COMMAND ${command})
  endforeach()
  einkorn_add_test(release_${build}.verify LABEL verify ENVIRONMENT EINKORN_BACKEND=serial EINKORN_VERIFY=1
                   COMMAND ${command})
endforeach()

# The released headers cannot change, so neither the compiler nor clang-tidy judges them.
if(TARGET release_binary)
  # A program with objects of both builds, which share a map.
  add_library(release_map_calls OBJECT shared_map/calls.c)
  target_link_libraries(release_map_calls PRIVATE einkorn)
  add_executable(release_shared_map shared_map/main.c shared_map/calls.c $<TARGET_OBJECTS:release_map_calls>)
  target_link_libraries(release_shared_map PRIVATE einkorn_test_support)
  einkorn_add_test(release_shared_map LABEL once COMMAND release_shared_map)

  foreach(target release_map_calls release_binary release_binary_library)
    target_include_directories(${target} BEFORE PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/include")
    target_compile_definitions(${target} PRIVATE RELEASED_HEADERS)
    target_compile_options(${target} PRIVATE -w)
    set_target_properties(${target} PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
  endforeach()
endif()
