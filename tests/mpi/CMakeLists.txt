# The scripts here run this program under mpiexec. It needs no cmocka.
if(TARGET einkorn_mpi)
  add_executable(mpi_checks checks.c exchanges.c messages.c)
  target_link_libraries(mpi_checks PRIVATE ${mpi_program_library})
  set_target_properties(mpi_checks PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests")
  add_library(open_mpi_4 MODULE open_mpi_4.c)
  set_target_properties(open_mpi_4 PROPERTIES LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests/mock")
  add_dependencies(mpi_checks open_mpi_4)
endif()
