# einkorn::fft (shared) and einkorn::fft_static. They see only the core's public headers, and open FFTW and cuFFT
# at run time, so they need nothing that the core does not.

file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(einkorn_fft_objects OBJECT ${sources})
target_link_libraries(einkorn_fft_objects PRIVATE einkorn_usage Threads::Threads)
target_compile_definitions(einkorn_fft_objects PRIVATE EK_OWN_KERNELS_=true)
target_compile_options(einkorn_fft_objects PRIVATE -fno-lto) # as for the core
set_target_properties(einkorn_fft_objects PROPERTIES POSITION_INDEPENDENT_CODE ON C_VISIBILITY_PRESET hidden)

add_library(einkorn_fft SHARED $<TARGET_OBJECTS:einkorn_fft_objects>)
add_library(einkorn_fft_static STATIC $<TARGET_OBJECTS:einkorn_fft_objects>)
add_library(einkorn::fft ALIAS einkorn_fft)
add_library(einkorn::fft_static ALIAS einkorn_fft_static)
target_link_libraries(einkorn_fft PUBLIC einkorn PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
target_link_libraries(einkorn_fft_static PUBLIC einkorn_static PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
target_link_options(einkorn_fft PRIVATE LINKER:-z,nodelete
                    "LINKER:--version-script=${PROJECT_SOURCE_DIR}/cmake/exports.map")
set_target_properties(einkorn_fft einkorn_fft_static PROPERTIES OUTPUT_NAME einkorn-fft
                      LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}" ARCHIVE_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
set_target_properties(einkorn_fft PROPERTIES EXPORT_NAME fft VERSION ${PROJECT_VERSION}
                      SOVERSION ${PROJECT_VERSION_MAJOR} INSTALL_RPATH "$ORIGIN")
set_target_properties(einkorn_fft_static PROPERTIES EXPORT_NAME fft_static)

# What the project's own programs link.
string(REPLACE einkorn einkorn_fft library ${program_library})
set(fft_program_library ${library} PARENT_SCOPE)

if(EINKORN_INSTALL)
  install(TARGETS einkorn_fft einkorn_fft_static EXPORT einkorn-targets)
  configure_file(einkorn-fft.pc.in einkorn-fft.pc @ONLY)
  install(FILES "${CMAKE_CURRENT_BINARY_DIR}/einkorn-fft.pc" DESTINATION "${CMAKE_INSTALL_LIBDIR}/pkgconfig")
endif()
