# The Python package. A wheel is the component `python`. The build folder gets the same layout, with links to the
# sources, so that PYTHONPATH=build/python imports it.

if(EINKORN_PYTHON AND NOT SKBUILD)
  set(Python_EXECUTABLE "${EINKORN_PYTHON}")
endif()
if(SKBUILD)
  find_package(Python 3.9 REQUIRED COMPONENTS Interpreter Development.Module)
elseif(CMAKE_VERSION VERSION_GREATER_EQUAL 3.18)
  find_package(Python 3.9 QUIET COMPONENTS Interpreter Development.Module)
endif()
if(NOT TARGET Python::Module)
  message(STATUS "Einkorn: the Python package is left out, because Python's headers are not installed (python3-dev)")
  return()
endif()

set(package "${CMAKE_CURRENT_BINARY_DIR}/einkorn")
set(soname libeinkorn.so.${PROJECT_VERSION_MAJOR})

file(GLOB sources CONFIGURE_DEPENDS core/*.c)
add_library(einkorn_python MODULE ${sources})
target_link_libraries(einkorn_python PRIVATE einkorn einkorn_internal Python::Module ${CMAKE_DL_LIBS})
set_target_properties(einkorn_python PROPERTIES PREFIX "" OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY "$<1:${package}>"
                      C_VISIBILITY_PRESET hidden INSTALL_RPATH "$ORIGIN/lib" BUILD_WITH_INSTALL_RPATH ON)

# The stable ABI has had the buffer protocol since 3.11. One module then serves every later Python.
if(Python_VERSION VERSION_GREATER_EQUAL 3.11 AND NOT Python_SOABI MATCHES "^cpython-[0-9]+t")
  target_compile_definitions(einkorn_python PRIVATE Py_LIMITED_API=0x030B0000)
  set_target_properties(einkorn_python PROPERTIES SUFFIX .abi3.so)
endif()

file(GLOB modules CONFIGURE_DEPENDS einkorn/*.py einkorn/*.pyi einkorn/py.typed)
file(MAKE_DIRECTORY "${package}/lib")
foreach(file IN LISTS modules ITEMS "${CMAKE_CURRENT_SOURCE_DIR}/einkorn/cmake" "${PROJECT_SOURCE_DIR}/include")
  get_filename_component(name "${file}" NAME)
  file(CREATE_LINK "${file}" "${package}/${name}" SYMBOLIC)
endforeach()
file(CREATE_LINK "${PROJECT_BINARY_DIR}/${soname}" "${package}/lib/${soname}" SYMBOLIC)

# A wheel holds no links, so the library goes in under its soname. pyproject.toml names the Python files.
if(SKBUILD)
  install(TARGETS einkorn_python DESTINATION einkorn COMPONENT python)
  set_target_properties(einkorn PROPERTIES VERSION ${PROJECT_VERSION_MAJOR})
  install(TARGETS einkorn LIBRARY DESTINATION einkorn/lib COMPONENT python NAMELINK_SKIP)
  install(DIRECTORY "${PROJECT_SOURCE_DIR}/include" DESTINATION einkorn COMPONENT python)
endif()
