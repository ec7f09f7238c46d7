add_executable(solve solve.c)
target_link_libraries(solve PRIVATE ${linalg_program_library})
set_target_properties(solve PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/examples")
