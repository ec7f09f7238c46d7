# The examples in the manual become the programs doc_*, which test_manual.py runs.
if(NOT EINKORN_PYTHON)
  return()
endif()

file(GLOB pages "${PROJECT_SOURCE_DIR}/README.md" "${PROJECT_SOURCE_DIR}/docs/*.md")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS extract.py ${pages})
execute_process(COMMAND "${EINKORN_PYTHON}" "${CMAKE_CURRENT_SOURCE_DIR}/extract.py" "${CMAKE_CURRENT_BINARY_DIR}"
                OUTPUT_VARIABLE names RESULT_VARIABLE failed)
if(failed)
  message(FATAL_ERROR "Einkorn: the examples could not be taken from the manual")
endif()

string(REGEX MATCHALL "[^\n]+" names "${names}")
foreach(name IN LISTS names)
  add_executable(${name} "${CMAKE_CURRENT_BINARY_DIR}/${name}.c")
  target_link_libraries(${name} PRIVATE ${linalg_program_library})
endforeach()
add_custom_target(doc_programs DEPENDS ${names})
