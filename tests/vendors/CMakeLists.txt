# A folder for LD_LIBRARY_PATH, with one library under the names of AMD's runtime and of hiprtc.
set(folder "${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/stand-in")
add_library(hip_stand_in MODULE stand_in/compiler.c stand_in/runtime.c stand_in/work.c)
target_link_libraries(hip_stand_in PRIVATE einkorn_static einkorn_internal ${system_libraries})
target_link_options(hip_stand_in PRIVATE LINKER:--exclude-libs,ALL)
set_target_properties(hip_stand_in PROPERTIES OUTPUT_NAME amdhip64 SUFFIX .so.6 LIBRARY_OUTPUT_DIRECTORY "${folder}"
                                              C_VISIBILITY_PRESET hidden)
add_custom_command(TARGET hip_stand_in POST_BUILD
                   COMMAND "${CMAKE_COMMAND}" -E create_symlink libamdhip64.so.6 "${folder}/libhiprtc.so.6")

# The cases that lean hardest on lockstep, as program:filter. Intel's runtime takes seconds to compile such a kernel for
# a CPU, so these are few. run_on_cpu.sh runs more.
set(on_both test_lockstep:* test_team:scratch_* test_checked:*)
set(on_stand_in test_reduce:sums_to_* test_scan:scans_small_* test_steps:an_error_*)
set(opencl_environment EINKORN_BACKEND=opencl)
set(hip_environment EINKORN_BACKEND=hip EK_STAND_IN_LANES=64 "EINKORN_HIPRTC=${folder}" "LD_LIBRARY_PATH=${folder}")
set(opencl_cases ${on_both} test_contention:a_key_comes_* test_for:covers_boxes_*)
set(hip_cases ${on_both} ${on_stand_in})
foreach(backend opencl hip)
  foreach(case IN LISTS ${backend}_cases)
    string(REPLACE ":" ";" command "${case}")
    string(REGEX REPLACE "[:_]?\\*$" "" name "${case}")
    list(GET command 0 program)
    list(GET command 1 filter)
    set(fusion)
    if(program STREQUAL test_steps)
      set(fusion EINKORN_FUSE=all) # which waits for the merged kernel
    endif()
    einkorn_add_test(lockstep.${backend}.${name} LABEL lockstep ENVIRONMENT ${${backend}_environment} ${fusion}
                     COMMAND sh -c [["$0" && exec "$@"]] $<TARGET_FILE:probe> $<TARGET_FILE:${program}> "${filter}")
  endforeach()
endforeach()
