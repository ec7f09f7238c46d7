# The libraries beside the core, which see only its public headers.

# Builds src/NAME as einkorn::NAME (shared) and einkorn::NAME_static, and sets NAME_program_library to the one that the
# project's own programs link. USES is a target that its users need too, and CFLAGS and LIBS say the same to pkg-config.
# Paths come from the einkorn package, so the .pc file does not depend on the prefix.
function(einkorn_add_optional name description)
  cmake_parse_arguments(PARSE_ARGV 2 optional "" "USES;CFLAGS;LIBS;EXPORT" "")
  set(shared einkorn_${name})
  file(GLOB sources CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/src/${name}/*.c")
  add_library(${shared}_objects OBJECT ${sources})
  target_link_libraries(${shared}_objects PRIVATE einkorn_usage Threads::Threads ${optional_USES})
  target_compile_definitions(${shared}_objects PRIVATE EK_OWN_KERNELS_=true)
  target_compile_options(${shared}_objects PRIVATE -fno-lto) # as for the core
  set_target_properties(${shared}_objects PROPERTIES POSITION_INDEPENDENT_CODE ON C_VISIBILITY_PRESET hidden)

  add_library(${shared} SHARED $<TARGET_OBJECTS:${shared}_objects>)
  add_library(${shared}_static STATIC $<TARGET_OBJECTS:${shared}_objects>)
  foreach(kind "" _static)
    add_library(einkorn::${name}${kind} ALIAS ${shared}${kind})
    target_link_libraries(${shared}${kind} PUBLIC einkorn${kind} ${optional_USES}
                          PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
    set_target_properties(${shared}${kind} PROPERTIES OUTPUT_NAME einkorn-${name} EXPORT_NAME ${name}${kind}
                          LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}"
                          ARCHIVE_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
  endforeach()
  target_link_options(${shared} PRIVATE LINKER:-z,nodelete
                      "LINKER:--version-script=${PROJECT_SOURCE_DIR}/cmake/exports.map")
  set_target_properties(${shared} PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}
                        INSTALL_RPATH "$ORIGIN" INSTALL_RPATH_USE_LINK_PATH ON)

  string(REPLACE einkorn ${shared} library ${program_library})
  set(${name}_program_library ${library} PARENT_SCOPE)

  if(EINKORN_INSTALL)
    install(TARGETS ${shared} ${shared}_static EXPORT ${optional_EXPORT})
    configure_file("${PROJECT_SOURCE_DIR}/cmake/optional.pc.in" "${generated}/einkorn-${name}.pc" @ONLY)
    install(FILES "${generated}/einkorn-${name}.pc" DESTINATION "${CMAKE_INSTALL_LIBDIR}/pkgconfig")
  elseif(NOT top_level) # a parent project builds only what it links
    set_target_properties(${shared}_objects ${shared} ${shared}_static PROPERTIES EXCLUDE_FROM_ALL ON)
  endif()
endfunction()

# These open BLAS, FFTW and CUDA's libraries at run time, so they need nothing that the core does not.
einkorn_add_optional(fft "Fourier transforms of Einkorn's views" EXPORT einkorn-targets)
einkorn_add_optional(linalg "Dense and sparse linear algebra, and solvers, on Einkorn's views" EXPORT einkorn-targets)
