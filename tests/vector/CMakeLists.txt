# What these check exists only in optimised code.
include(CheckSymbolExists)
check_symbol_exists(__FMA__ "" EINKORN_FLAGS_FUSE)
foreach(test test_vector test_instruction_sets test_inner_loops)
  if(EINKORN_FLAGS_FUSE OR NOT CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
    target_compile_options(${test} PRIVATE -ffp-contract=off) # as the manual says
  endif()
  target_compile_options(${test} PRIVATE -O3 $<TARGET_PROPERTY:einkorn_vector_usage,INTERFACE_COMPILE_OPTIONS>)
  target_compile_definitions(${test} PRIVATE $<TARGET_PROPERTY:einkorn_vector_usage,INTERFACE_COMPILE_DEFINITIONS>)
endforeach()
target_compile_options(test_listed PRIVATE -O2)
