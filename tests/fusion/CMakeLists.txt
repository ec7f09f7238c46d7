# Where the flags allow fused multiply-add, a compiler may contract a vector loop and its scalar tail differently. Even
# two unfused runs can then differ, since the threads' chunks decide which items are in a tail.
target_compile_options(test_chains PRIVATE -ffp-contract=off)
