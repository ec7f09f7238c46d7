foreach(function malloc calloc realloc aligned_alloc strdup free mmap)
  target_link_options(test_out_of_memory PRIVATE LINKER:--wrap=${function})
endforeach()
# --wrap does not reach into the shared library that a portable build would link.
set_property(TARGET test_out_of_memory PROPERTY LINK_LIBRARIES einkorn_linalg_static einkorn_fft_static einkorn_static
                                                              einkorn_test_support)
