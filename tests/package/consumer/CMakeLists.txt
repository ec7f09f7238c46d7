# A user's project. It fetches Einkorn if it is given a URL, and otherwise looks for an installed one.
cmake_minimum_required(VERSION 3.16)
project(consumer LANGUAGES C)

if(EINKORN_URL)
  include(FetchContent)
  FetchContent_Declare(einkorn GIT_REPOSITORY "${EINKORN_URL}" GIT_TAG "${EINKORN_TAG}")
  FetchContent_MakeAvailable(einkorn)
else()
  find_package(einkorn 1.0 REQUIRED)
endif()

add_executable(yax yax.c)
target_link_libraries(yax PRIVATE einkorn::einkorn)
einkorn_verify_kernels(yax OPTIONAL)

add_executable(yax_static yax.c)
target_link_libraries(yax_static PRIVATE einkorn::static)

foreach(library vector vector_static)
  add_executable(${library} vector.c)
  target_link_libraries(${library} PRIVATE einkorn::${library})
endforeach()

if(TARGET einkorn::check)
  add_executable(racy EXCLUDE_FROM_ALL racy.c)
  target_link_libraries(racy PRIVATE einkorn::check)
endif()
