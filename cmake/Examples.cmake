# examples/x.c, or the files of examples/x/, become the program examples/x. A folder with a CMakeLists.txt builds itself.

file(GLOB examples CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/examples/*")
foreach(path IN LISTS examples)
  get_filename_component(name "${path}" NAME_WE)
  set(sources "")
  if(EXISTS "${path}/CMakeLists.txt")
    add_subdirectory("${path}" "${PROJECT_BINARY_DIR}/examples/${name}.dir")
  elseif(IS_DIRECTORY "${path}")
    file(GLOB sources CONFIGURE_DEPENDS "${path}/*.c")
  elseif(path MATCHES "\\.c$")
    set(sources "${path}")
  endif()
  if(sources)
    add_executable(${name} ${sources})
    target_link_libraries(${name} PRIVATE ${program_library})
    set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/examples")
  endif()
endforeach()

# These are built as a program that asks for speed would be.
foreach(name diffuse hydro)
  target_link_libraries(${name} PRIVATE einkorn_vector_usage)
endforeach()
