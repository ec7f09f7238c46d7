# Each file in cases/ becomes a program; case.h says what it holds. A first line /* FLAGS: ... */ gives it compiler
# flags, and a folder of the same name holds further files to link.
add_library(meaning_driver STATIC driver.c ../support/require.c)
target_include_directories(meaning_driver PRIVATE ../support "${CMOCKA_INCLUDE_DIR}")
target_link_libraries(meaning_driver PUBLIC ${program_library} ${system_libraries} PRIVATE einkorn_internal)

# einkorn_add_case(name case FLAGS flag... SOURCES file...)
function(einkorn_add_case name case)
  cmake_parse_arguments(PARSE_ARGV 2 case "" "" "FLAGS;SOURCES")
  add_executable(${name} case.c ${case_SOURCES})
  target_compile_definitions(${name} PRIVATE "EK_CASE_FILE=\"${case}\"")
  target_link_libraries(${name} PRIVATE meaning_driver)

  # Cases are awkward on purpose, so they draw no warnings. Their flags may choose the standard.
  set_property(TARGET ${name} PROPERTY C_STANDARD)
  set_property(TARGET ${name} PROPERTY EXPORT_COMPILE_COMMANDS OFF)
  target_compile_options(${name} PRIVATE -w -Wno-address ${case_FLAGS})

  einkorn_add_test(${name} LABEL once COMMAND bash "${CMAKE_CURRENT_SOURCE_DIR}/on_host.sh" $<TARGET_FILE:${name}>)
  foreach(backend cuda hip)
    einkorn_add_test(${name}.${backend} LABEL ${backend} ENVIRONMENT EINKORN_BACKEND=${backend} COMMAND ${name})
  endforeach()
  einkorn_add_test(${name}.verify LABEL verify ENVIRONMENT EINKORN_BACKEND=serial EINKORN_VERIFY=1 COMMAND ${name})
endfunction()

include(CheckCSourceCompiles)
set(CMAKE_REQUIRED_FLAGS -std=c23)
check_c_source_compiles("#if __GNUC__ < 14 && __clang_major__ < 19\n#error\n#endif\nint main(void) {}" EINKORN_HAS_C23)
unset(CMAKE_REQUIRED_FLAGS)

file(GLOB cases CONFIGURE_DEPENDS cases/*.c)
foreach(case IN LISTS cases)
  get_filename_component(stem "${case}" NAME_WE)
  file(GLOB further_sources CONFIGURE_DEPENDS "cases/${stem}/*.c")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${case}")
  file(READ "${case}" head LIMIT 500)
  set(flags)
  if(head MATCHES "^/\\* FLAGS: ([^\n]*) \\*/")
    separate_arguments(flags UNIX_COMMAND "${CMAKE_MATCH_1}")
  endif()
  if("-std=c23" IN_LIST flags AND NOT EINKORN_HAS_C23)
    add_custom_target(meaning_${stem})
    einkorn_add_test(meaning_${stem} LABEL once COMMAND sh -c "echo 'Skipped: this compiler has no C23.' && exit 77")
  else()
    einkorn_add_case(meaning_${stem} "${case}" FLAGS ${flags} SOURCES ${further_sources})
  endif()
endforeach()

einkorn_add_test(meaning_interleaved.three_at_once LABEL once
                 ENVIRONMENT "CXXFLAGS=-DEK_INTERLEAVE_=3 -DEK_INTERLEAVED_INDEX_=0 -DEK_INTERLEAVE_STEP_=1"
                 COMMAND bash "${CMAKE_CURRENT_SOURCE_DIR}/on_host.sh" $<TARGET_FILE:meaning_interleaved>)

find_program(EINKORN_CSMITH csmith)
find_path(EINKORN_CSMITH_HEADERS safe_math.h PATH_SUFFIXES csmith)
if(EINKORN_CSMITH AND EINKORN_CSMITH_HEADERS AND EINKORN_PYTHON AND NOT CMAKE_CROSSCOMPILING)
  set(generated "${CMAKE_CURRENT_BINARY_DIR}/csmith_programs.h")
  add_custom_command(
    OUTPUT "${generated}"
    COMMAND "${CMAKE_COMMAND}" -E env "CC=${CMAKE_C_COMPILER}" "${EINKORN_PYTHON}" "${CMAKE_CURRENT_SOURCE_DIR}/csmith.py"
            --headers "${EINKORN_CSMITH_HEADERS}" "${generated}"
    DEPENDS csmith.py
    COMMENT "Generating Csmith programs"
    VERBATIM)
  # Csmith takes the addresses of packed members, which a sanitizer would report.
  einkorn_add_case(meaning_csmith "${generated}" FLAGS -O0 -fno-sanitize=all SOURCES "${generated}")
else()
  einkorn_add_test(meaning_csmith LABEL once COMMAND sh -c "echo 'Skipped: install csmith and libcsmith-dev.' && exit 77")
endif()
