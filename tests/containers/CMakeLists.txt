# Each kernel here inlines several of the map's operations, which is slow to optimise. test_map and test_contention
# keep the build's own level.
foreach(test test_map_model test_map_order)
  target_compile_options(${test} PRIVATE -O1)
endforeach()
