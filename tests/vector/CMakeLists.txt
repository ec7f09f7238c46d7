# What these check exists only in optimised code.
foreach(test test_vector test_instruction_sets test_inner_loops)
  target_compile_options(${test} PRIVATE -O3 $<TARGET_PROPERTY:einkorn_vector_usage,INTERFACE_COMPILE_OPTIONS>)
  target_compile_definitions(${test} PRIVATE $<TARGET_PROPERTY:einkorn_vector_usage,INTERFACE_COMPILE_DEFINITIONS>)
endforeach()
target_compile_options(test_listed PRIVATE -O2)
