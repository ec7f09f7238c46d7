# einkorn::linalg (shared) and einkorn::linalg_static. They see only the core's public headers, and open BLAS and cuBLAS
# at run time, so they need nothing that the core does not.

file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(einkorn_linalg_objects OBJECT ${sources})
target_link_libraries(einkorn_linalg_objects PRIVATE einkorn_usage Threads::Threads)
target_compile_definitions(einkorn_linalg_objects PRIVATE EK_OWN_KERNELS_=true)
target_compile_options(einkorn_linalg_objects PRIVATE -fno-lto) # as for the core
set_target_properties(einkorn_linalg_objects PROPERTIES POSITION_INDEPENDENT_CODE ON C_VISIBILITY_PRESET hidden)

add_library(einkorn_linalg SHARED $<TARGET_OBJECTS:einkorn_linalg_objects>)
add_library(einkorn_linalg_static STATIC $<TARGET_OBJECTS:einkorn_linalg_objects>)
add_library(einkorn::linalg ALIAS einkorn_linalg)
add_library(einkorn::linalg_static ALIAS einkorn_linalg_static)
target_link_libraries(einkorn_linalg PUBLIC einkorn PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
target_link_libraries(einkorn_linalg_static PUBLIC einkorn_static PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
target_link_options(einkorn_linalg PRIVATE LINKER:-z,nodelete
                    "LINKER:--version-script=${PROJECT_SOURCE_DIR}/cmake/exports.map")
set_target_properties(einkorn_linalg einkorn_linalg_static PROPERTIES OUTPUT_NAME einkorn-linalg
                      LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}" ARCHIVE_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
set_target_properties(einkorn_linalg PROPERTIES EXPORT_NAME linalg VERSION ${PROJECT_VERSION}
                      SOVERSION ${PROJECT_VERSION_MAJOR} INSTALL_RPATH "$ORIGIN")
set_target_properties(einkorn_linalg_static PROPERTIES EXPORT_NAME linalg_static)

# What the project's own programs link.
string(REPLACE einkorn einkorn_linalg library ${program_library})
set(linalg_program_library ${library} PARENT_SCOPE)

if(EINKORN_INSTALL)
  install(TARGETS einkorn_linalg einkorn_linalg_static EXPORT einkorn-targets)
  configure_file(einkorn-linalg.pc.in einkorn-linalg.pc @ONLY)
  install(FILES "${CMAKE_CURRENT_BINARY_DIR}/einkorn-linalg.pc" DESTINATION "${CMAKE_INSTALL_LIBDIR}/pkgconfig")
else() # a parent project builds them only if it links one
  set_target_properties(einkorn_linalg_objects einkorn_linalg einkorn_linalg_static PROPERTIES EXCLUDE_FROM_ALL ON)
endif()
