# einkorn::check: the core, einkorn-fft and einkorn-linalg with the checker in them, and with their own kernels
# instrumented as a user's are. It takes the place of the sanitizers' runtimes, so a sanitized build has none.

# GCC installs libbacktrace beside its own runtime, where Clang finds it too.
execute_process(COMMAND "${CMAKE_C_COMPILER}" -print-file-name=libbacktrace.a OUTPUT_VARIABLE beside_compiler
                OUTPUT_STRIP_TRAILING_WHITESPACE)
get_filename_component(beside_compiler "${beside_compiler}" DIRECTORY)
find_library(EINKORN_BACKTRACE_LIBRARY backtrace HINTS "${beside_compiler}")
find_path(EINKORN_BACKTRACE_INCLUDE_DIR backtrace.h HINTS "${beside_compiler}/include")
if(NOT EINKORN_BACKTRACE_LIBRARY OR NOT EINKORN_BACKTRACE_INCLUDE_DIR)
  message(STATUS "Einkorn: the checker is left out, because libbacktrace is not installed")
  return()
endif()
option(EINKORN_CHECKER "Build the library einkorn-check" ON)
if(NOT EINKORN_CHECKER OR EINKORN_SANITIZE OR CMAKE_CROSSCOMPILING)
  return()
endif()

if(NOT EINKORN_INSTALL OR EINKORN_PORTABLE_TESTS) # then it is built only if something links it
  set_property(DIRECTORY PROPERTY EXCLUDE_FROM_ALL ON)
endif()

# One set of flags serves GCC and Clang, as pkg-config needs. Through -Wp the compiler instruments the code, and the
# driver does not link TSan's runtime. The rest keep accesses from going where the instrumentation does not follow.
set(library_calls memcpy memmove memset memcmp fread fwrite)
list(TRANSFORM library_calls PREPEND -fno-builtin- OUTPUT_VARIABLE compile_flags)
list(TRANSFORM library_calls PREPEND -Wl,--wrap= OUTPUT_VARIABLE link_flags)
list(APPEND compile_flags -Wp,-fsanitize=thread -fno-tree-vectorize -fno-tree-slp-vectorize -fno-lto -fno-plt
     -U_FORTIFY_SOURCE -DEK_CHECKER_)

set(kernel_sources "")
set(kernel_names "")
foreach(source IN LISTS library_sources fft_sources linalg_sources)
  file(STRINGS "${source}" region REGEX "^(EK_KERNELS_BEGIN|#define TYPED_FILE)" LIMIT_COUNT 1)
  if(region)
    file(RELATIVE_PATH name "${PROJECT_SOURCE_DIR}" "${source}")
    list(APPEND kernel_sources "${source}")
    list(APPEND kernel_names "/${name}")
  endif()
endforeach()
list(JOIN kernel_names "|" kernel_names)
add_library(einkorn_check_kernels OBJECT ${kernel_sources})
target_compile_options(einkorn_check_kernels PRIVATE ${compile_flags} -O1)
target_compile_definitions(einkorn_check_kernels PRIVATE EK_OWN_KERNELS_=true)
set_target_properties(einkorn_check_kernels PROPERTIES EXPORT_COMPILE_COMMANDS OFF)

file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(einkorn_check_objects OBJECT ${sources})
# The header is copied, because Clang must not see the others of GCC's that lie beside it.
configure_file("${EINKORN_BACKTRACE_INCLUDE_DIR}/backtrace.h" include/backtrace.h COPYONLY)
target_include_directories(einkorn_check_objects SYSTEM PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/include")
foreach(objects einkorn_check_kernels einkorn_check_objects)
  target_link_libraries(${objects} PRIVATE einkorn_internal Threads::Threads)
  set_target_properties(${objects} PROPERTIES POSITION_INDEPENDENT_CODE ON C_VISIBILITY_PRESET hidden)
endforeach()

add_library(einkorn_check SHARED $<TARGET_OBJECTS:einkorn_check_objects> $<TARGET_OBJECTS:einkorn_check_kernels>)
add_library(einkorn::check ALIAS einkorn_check)
foreach(objects einkorn_objects einkorn_fft_objects einkorn_linalg_objects)
  target_sources(einkorn_check PRIVATE "$<FILTER:$<TARGET_OBJECTS:${objects}>,EXCLUDE,${kernel_names}>")
  add_dependencies(einkorn_check ${objects})
endforeach()
target_link_libraries(einkorn_check PUBLIC einkorn_usage PRIVATE ${system_libraries} "${EINKORN_BACKTRACE_LIBRARY}")
target_compile_options(einkorn_check INTERFACE "$<$<COMPILE_LANGUAGE:C,CXX>:-g;${compile_flags}>")
target_link_options(einkorn_check INTERFACE ${link_flags}
                    PRIVATE LINKER:-z,nodelete "LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map")
set_target_properties(einkorn_check PROPERTIES OUTPUT_NAME einkorn-check EXPORT_NAME check VERSION ${PROJECT_VERSION}
                      SOVERSION ${PROJECT_VERSION_MAJOR} LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")

# For einkorn-check.pc.
list(JOIN compile_flags " " compile_flags)
list(JOIN link_flags " " link_flags)
set(check_cflags "-g ${compile_flags}" PARENT_SCOPE)
set(check_libs "${link_flags}" PARENT_SCOPE)
