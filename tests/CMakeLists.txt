# Tests are found by name; docs/building.md has the rules. Exit status 77 is a skip.

find_path(CMOCKA_INCLUDE_DIR cmocka.h)
find_library(CMOCKA_LIBRARY cmocka)
if(NOT CMOCKA_INCLUDE_DIR OR NOT CMOCKA_LIBRARY)
  message(STATUS "Einkorn: the tests are left out, because cmocka is not installed (libcmocka-dev)")
  add_subdirectory(mpi) # whose scripts can be run by hand
  return()
endif()

# The first python3 on the path, unless only the system's has NumPy.
find_program(EINKORN_PYTHON python3)
if(NOT DEFINED EINKORN_PYTHON_CHECKED)
  foreach(python "${EINKORN_PYTHON}" /usr/bin/python3)
    execute_process(COMMAND "${python}" -c "import numpy" RESULT_VARIABLE lacks_numpy ERROR_QUIET)
    if(NOT lacks_numpy)
      set(EINKORN_PYTHON "${python}" CACHE FILEPATH "The interpreter of the tests in Python" FORCE)
      set(EINKORN_PYTHON_CHECKED ON CACHE INTERNAL "")
      break()
    endif()
  endforeach()
endif()

set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")

add_library(einkorn_test_support STATIC support/require.c support/support.c support/variants.c)
target_include_directories(einkorn_test_support PUBLIC . support "${CMOCKA_INCLUDE_DIR}")
target_link_libraries(einkorn_test_support PUBLIC ${program_library} einkorn_internal ${system_libraries}
                                                  "${CMOCKA_LIBRARY}")

# cmocka 2 deprecates assertions whose replacements cmocka 1 lacks. Version 2.0.1 misspells the switch.
target_compile_definitions(einkorn_test_support PUBLIC CMOCKA_DISABLE_DEPRECTATION_WARNINGS CMOCKA_DISABLE_DEPRECATION_WARNINGS)

add_executable(probe support/probe.c)
target_link_libraries(probe PRIVATE einkorn_test_support)

# einkorn_add_test(name LABEL label [ENVIRONMENT A=b...] COMMAND program argument...)
function(einkorn_add_test name)
  cmake_parse_arguments(PARSE_ARGV 1 test "" LABEL "ENVIRONMENT;COMMAND")
  # Tests have more threads than cores, so OpenMP's must not spin.
  list(PREPEND test_ENVIRONMENT OMP_WAIT_POLICY=passive)
  list(PREPEND test_ENVIRONMENT "EK_BUILD_DIR=${PROJECT_BINARY_DIR}" "EK_SOURCE_DIR=${PROJECT_SOURCE_DIR}"
       "EINKORN_CACHE_DIR=${PROJECT_BINARY_DIR}/tests/kernel-cache" "CC=${CMAKE_C_COMPILER}")
  add_test(NAME ${name} COMMAND ${test_COMMAND})
  set_tests_properties(${name} PROPERTIES LABELS ${test_LABEL} ENVIRONMENT "${test_ENVIRONMENT}" SKIP_RETURN_CODE 77
                                          TIMEOUT 900)
endfunction()

include(fusion/unfused.cmake)

# Registers the command once, or once for each back end if the head of `source` asks for that.
function(einkorn_register source)
  get_filename_component(name "${source}" NAME)
  string(REGEX REPLACE "\\.c$" "" name "${name}")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${source}")
  file(READ "${source}" head LIMIT 2000)

  # A program skips by itself where its back end cannot start, and the probe does that for a script.
  set(command ${ARGN})
  if(source MATCHES "\\.(py|sh)$")
    list(PREPEND command sh -c [["$0" && exec "$@"]] $<TARGET_FILE:probe>)
  endif()

  if(head MATCHES "Runs on every back end\\.")
    foreach(backend serial threads openmp sim cuda hip opencl)
      einkorn_add_test(${name}.${backend} LABEL ${backend} ENVIRONMENT EINKORN_BACKEND=${backend} EINKORN_THREADS=3
                       COMMAND ${command})
    endforeach()
    einkorn_add_test(${name}.verify LABEL verify ENVIRONMENT EINKORN_BACKEND=serial EINKORN_VERIFY=1 COMMAND ${command})
    foreach(backend threads cuda)
      if(NOT name IN_LIST unfused AND NOT "${name}.${backend}" IN_LIST unfused AND
         (backend STREQUAL cuda OR source MATCHES "\\.c$"))
        einkorn_add_test(${name}.fused_${backend} LABEL fused
                         ENVIRONMENT EINKORN_BACKEND=${backend} EINKORN_THREADS=3 EINKORN_FUSE=all COMMAND ${command})
      endif()
    endforeach()
  elseif(head MATCHES "Needs a GPU\\.")
    einkorn_add_test(${name} LABEL cuda ENVIRONMENT EINKORN_BACKEND=cuda COMMAND ${command})
  elseif(source MATCHES "/package/[^/]+$")
    einkorn_add_test(${name} LABEL package COMMAND ${ARGN})
  else()
    einkorn_add_test(${name} LABEL once COMMAND ${ARGN})
  endif()
endfunction()

file(GLOB tests CONFIGURE_DEPENDS */test_*.c */test_*.py */test_*.sh)
foreach(source IN LISTS tests)
  get_filename_component(name "${source}" NAME_WE)
  get_filename_component(area "${source}" DIRECTORY)
  if(source MATCHES "\\.c$")
    file(GLOB further_sources CONFIGURE_DEPENDS "${area}/${name}/*.c")
    add_executable(${name} "${source}" ${further_sources})
    target_link_libraries(${name} PRIVATE einkorn_test_support)
    einkorn_register("${source}" ${name})
  elseif(source MATCHES "\\.py$")
    einkorn_register("${source}" "${EINKORN_PYTHON}" "${source}")
  else()
    einkorn_register("${source}" bash "${source}")
  endif()
endforeach()

# This also fails each of the front end's allocations, which makes it by far the longest. So it starts first.
set_tests_properties(test_out_of_memory.sim PROPERTIES COST 1000)

file(GLOB misuses CONFIGURE_DEPENDS misuse/*.c)
foreach(source IN LISTS misuses)
  get_filename_component(name "${source}" NAME_WE)
  foreach(compiler gcc clang)
    einkorn_add_test(misuse_${name}.${compiler} LABEL misuse
                     COMMAND bash "${CMAKE_CURRENT_SOURCE_DIR}/support/misuse.sh" ${compiler} "${source}")
  endforeach()
endforeach()

# Fuzzers are programs only in a build for libFuzzer. Elsewhere they are just compiled, which keeps them up to date.
file(GLOB fuzzers CONFIGURE_DEPENDS fuzz/fuzz_*.c)
foreach(source IN LISTS fuzzers)
  get_filename_component(name "${source}" NAME_WE)
  if(EINKORN_SANITIZE MATCHES fuzzer-no-link)
    add_executable(${name} "${source}")
    target_link_options(${name} PRIVATE -fsanitize=fuzzer)
  else()
    add_library(${name} OBJECT "${source}")
  endif()
  target_link_libraries(${name} PRIVATE einkorn_test_support)
endforeach()

# An area's own CMakeLists.txt comes last, so that it can add to the targets above.
file(GLOB area_lists CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(list IN LISTS area_lists)
  get_filename_component(area "${list}" DIRECTORY)
  add_subdirectory("${area}")
endforeach()

# Ninja finds no dependencies for the oddly named files of this test. Only this folder can set their properties.
file(GLOB_RECURSE public_headers "${PROJECT_SOURCE_DIR}/include/*.h")
get_target_property(saved_sources test_saved_files SOURCES)
set_property(SOURCE ${saved_sources} PROPERTY OBJECT_DEPENDS ${public_headers})
