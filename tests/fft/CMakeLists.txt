target_link_libraries(test_fft PRIVATE ${fft_program_library})
