add_executable(poisson mesh.c poisson.c)
target_link_libraries(poisson PRIVATE ${linalg_program_library})
set_target_properties(poisson PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/examples")
