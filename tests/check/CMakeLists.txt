# The programs of programs/, and every example in C alone, built with the checker. Only this build's compiler is tried
# here; tests/package/test_check_flags.py tries the others.
if(NOT TARGET einkorn_check OR EINKORN_PORTABLE_TESTS)
  return()
endif()
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")

file(GLOB sources CONFIGURE_DEPENDS programs/*.c)
add_executable(checked_programs ${sources})
target_link_libraries(checked_programs PRIVATE einkorn::check Threads::Threads)

file(GLOB examples CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/examples/*")
foreach(path IN LISTS examples)
  get_filename_component(name "${path}" NAME_WE)
  if(NOT TARGET ${name} OR name MATCHES "^(cublas_gemm|fortran)$")
    continue()
  endif()
  file(GLOB sources CONFIGURE_DEPENDS "${path}/*.c" "${PROJECT_SOURCE_DIR}/examples/${name}.c")
  add_executable(${name}_checked ${sources})
  target_link_libraries(${name}_checked PRIVATE einkorn::check $<$<STREQUAL:${name},heat>:einkorn::mpi>
                                                $<$<STREQUAL:${name},allen_cahn>:einkorn_cvode>)
  target_compile_options(${name}_checked PRIVATE -O2)
  set_target_properties(${name}_checked PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
endforeach()
