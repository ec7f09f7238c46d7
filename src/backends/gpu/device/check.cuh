/* Device: supplies ek_checked_offset_ */
/* The device's side of -DEK_CHECK. The first thread to go wrong leaves a report for the host, and the kernel stops. */
#ifndef EK_DEVICE_CHECK_CUH
#define EK_DEVICE_CHECK_CUH

#include <device/stop.cuh>

static __noinline__ void ek_stop_at_(const ek_fault_ *found, const char *file) {
  ek_stop_([&](ek_fault_ &box) {
    box.line = found->line, box.rank = found->rank, box.handle = found->handle;
    for (int d = 0; d < found->rank; d++)
      box.index[d] = found->index[d], box.begin[d] = found->begin[d], box.extent[d] = found->extent[d];
    ek_copy_end_(box.file, file);
    box.happened = 1;
  });
}

static ek_index ek_checked_offset_(uint64_t handle, int rank, const ek_index *index, const ek_index *begin,
                                   const ek_index *extent, const ek_index *stride, const char *file, int line) {
  ek_index offset = 0;
  bool inside = true;
  for (int d = 0; d < rank; d++) {
    inside &= (uint64_t)index[d] - (uint64_t)begin[d] < (uint64_t)extent[d];
    offset += (index[d] - begin[d]) * stride[d];
  }
  if (inside) return offset;
  ek_fault_ found;
  found.line = line, found.rank = rank, found.handle = handle;
  for (int d = 0; d < rank; d++) found.index[d] = index[d], found.begin[d] = begin[d], found.extent[d] = extent[d];
  ek_stop_at_(&found, file);
  return 0;
}

#endif
