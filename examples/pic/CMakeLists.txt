add_executable(pic pic.c)
target_link_libraries(pic PRIVATE ${fft_program_library})
set_target_properties(pic PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/examples")
