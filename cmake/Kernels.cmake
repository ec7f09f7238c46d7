# Build steps that check a target's kernels, or compile them ahead of time. Each runs the program as far as its ek_init.
# docs/ahead-of-time.md describes them.

set_property(GLOBAL PROPERTY einkorn_run_kernels "${CMAKE_CURRENT_LIST_DIR}/RunKernels.cmake")

# Adds the target `step`, which runs RunKernels.cmake with the further arguments whenever `program` has changed.
function(einkorn_add_kernel_step_ step program archs arguments depends)
  get_property(script GLOBAL PROPERTY einkorn_run_kernels)
  get_property(emulator TARGET ${program} PROPERTY CROSSCOMPILING_EMULATOR)
  set(command ${emulator} "$<TARGET_FILE:${program}>")
  list(JOIN archs , archs)
  set(stamp "${CMAKE_CURRENT_BINARY_DIR}/${step}.stamp")
  if(CMAKE_CONFIGURATION_TYPES AND CMAKE_VERSION VERSION_GREATER_EQUAL 3.20)
    string(APPEND stamp ".$<CONFIG>")
  endif()
  add_custom_command(
    OUTPUT "${stamp}"
    COMMAND "${CMAKE_COMMAND}" "-DPROGRAM=${command}" "-DARGS=${arguments}" "-DARCHS=${archs}" ${ARGN} -P "${script}"
    COMMAND "${CMAKE_COMMAND}" -E touch "${stamp}"
    DEPENDS ${program} ${depends} "${script}"
    COMMENT "Compiling kernels for a GPU: ${step}"
    VERBATIM)
  add_custom_target(${step} ALL DEPENDS "${stamp}")
endfunction()

# A library is checked through a program that holds all of it, and does nothing but start.
function(einkorn_add_loader_ loader library)
  set(main "${CMAKE_CURRENT_BINARY_DIR}/${loader}.c")
  file(GENERATE OUTPUT "${main}" CONTENT "#include <einkorn/init.h>\nint main(void) { return (int)ek_init(0, 0); }\n")
  get_property(languages GLOBAL PROPERTY ENABLED_LANGUAGES)
  if(NOT "C" IN_LIST languages)
    set_source_files_properties("${main}" PROPERTIES LANGUAGE CXX)
  endif()
  add_executable(${loader} EXCLUDE_FROM_ALL "${main}")
  get_target_property(type ${library} TYPE)
  if(type STREQUAL "OBJECT_LIBRARY")
    target_link_libraries(${loader} PRIVATE ${library})
  else()
    target_link_libraries(${loader} PRIVATE -Wl,--push-state,--whole-archive,--no-as-needed
                                            "$<TARGET_FILE:${library}>" -Wl,--pop-state)
    set_property(TARGET ${loader} APPEND PROPERTY LINK_DEPENDS "$<TARGET_FILE:${library}>")
    set_property(TARGET ${loader} APPEND PROPERTY BUILD_RPATH "$<TARGET_FILE_DIR:${library}>")
    add_dependencies(${loader} ${library})
    if(NOT type STREQUAL "MODULE_LIBRARY")
      target_link_libraries(${loader} PRIVATE ${library}) # for what it links in turn
    endif()
  endif()
  target_link_libraries(${loader} PRIVATE einkorn::einkorn)
endfunction()

# einkorn_verify_kernels(target [OPTIONAL] [ARCHS arch...] [ARGS argument...])
function(einkorn_verify_kernels target)
  cmake_parse_arguments(PARSE_ARGV 1 given OPTIONAL "" "ARCHS;ARGS")
  if(DEFINED given_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "einkorn_verify_kernels takes OPTIONAL, ARCHS and ARGS, and not ${given_UNPARSED_ARGUMENTS}.")
  endif()
  set(program ${target})
  get_target_property(type ${target} TYPE)
  if(NOT type STREQUAL "EXECUTABLE")
    set(program ${target}_kernel_loader)
    einkorn_add_loader_(${program} ${target})
  endif()
  einkorn_add_kernel_step_(${target}_verify_kernels ${program} "${given_ARCHS}" "${given_ARGS}" ""
                           -DOPTIONAL=${given_OPTIONAL})
endfunction()

# einkorn_precompile_kernels(program [ARCHS arch...] [ARGS argument...] [RECORD | RECORDING file])
function(einkorn_precompile_kernels program)
  cmake_parse_arguments(PARSE_ARGV 1 given RECORD RECORDING "ARCHS;ARGS")
  get_target_property(type ${program} TYPE)
  if(DEFINED given_UNPARSED_ARGUMENTS OR NOT type STREQUAL "EXECUTABLE" OR (given_RECORD AND given_RECORDING))
    message(FATAL_ERROR "einkorn_precompile_kernels takes an executable, ARCHS, ARGS, and either RECORD or RECORDING.")
  endif()
  set(recording "")
  if(given_RECORDING)
    get_filename_component(recording "${given_RECORDING}" ABSOLUTE)
  endif()
  einkorn_add_kernel_step_(${program}_precompile_kernels ${program} "${given_ARCHS}" "${given_ARGS}" "${recording}"
                           "-DOUTPUT=$<TARGET_FILE:${program}>.kernels" -DRECORD=${given_RECORD}
                           "-DRECORDING=${recording}")
endfunction()
