# Built where SUNDIALS is installed. Release 7 moved what all its solvers share into a library of its own.
find_path(EINKORN_SUNDIALS_INCLUDE_DIR sundials/sundials_context.h)
find_library(EINKORN_CVODE_LIBRARY sundials_cvode)
find_library(EINKORN_SUNDIALS_CORE_LIBRARY sundials_core)
if(EINKORN_SUNDIALS_INCLUDE_DIR AND EINKORN_CVODE_LIBRARY)
  add_library(einkorn_cvode INTERFACE)
  target_include_directories(einkorn_cvode SYSTEM INTERFACE "${EINKORN_SUNDIALS_INCLUDE_DIR}")
  target_link_libraries(einkorn_cvode INTERFACE "${EINKORN_CVODE_LIBRARY}"
                        "$<$<BOOL:${EINKORN_SUNDIALS_CORE_LIBRARY}>:${EINKORN_SUNDIALS_CORE_LIBRARY}>")

  add_executable(allen_cahn allen_cahn.c)
  target_link_libraries(allen_cahn PRIVATE ${program_library} einkorn_cvode)
  set_target_properties(allen_cahn PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/examples")
endif()
