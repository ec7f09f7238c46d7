include(CheckLanguage)
check_language(CXX)
if(CMAKE_CXX_COMPILER)
  enable_language(CXX)
endif()

# Under a sanitizer both languages must come from one compiler.
if(CMAKE_CXX_COMPILER AND (NOT EINKORN_SANITIZE OR CMAKE_CXX_COMPILER_ID STREQUAL CMAKE_C_COMPILER_ID))
  add_executable(test_cpp test_cpp.cpp)
  set_target_properties(test_cpp PROPERTIES CXX_STANDARD 17 CXX_STANDARD_REQUIRED ON CXX_EXTENSIONS OFF)
  target_compile_options(test_cpp PRIVATE -Wall -Wextra -Wconversion $<$<BOOL:${EINKORN_WERROR}>:-Werror>)
  target_link_libraries(test_cpp PRIVATE einkorn_test_support)
  einkorn_register("${CMAKE_CURRENT_SOURCE_DIR}/test_cpp.cpp" test_cpp)
endif()

# test_sundials.sh runs this program, and skips without it. The example finds SUNDIALS, whose solvers hold its serial vector.
if(TARGET einkorn_cvode)
  add_executable(nvector_checks nvector_checks.c)
  target_link_libraries(nvector_checks PRIVATE einkorn_test_support einkorn_cvode)
endif()
