/* How a merged kernel finds a member's items. `range` is the member's ek_merge_range, among the arguments. */
#ifndef EK_DEVICE_MERGE_CUH
#define EK_DEVICE_MERGE_CUH

template <int R> struct ek_merge_range_ {
  int start, count;
  struct {
    int lo, extent;
  } box[R];
};

/* Whether the member has the item with these indices. */
template <int R> EK_INLINE_ bool ek_covers_(const char *range, const long *outer, long inner) {
  ek_merge_range_<R> own;
  memcpy(&own, range, sizeof own);
  bool covers = true;
#pragma unroll
  for (int d = 0; d < R; d++)
    covers &= (unsigned)(d == R - 1 ? inner : outer[d]) - (unsigned)own.box[d].lo < (unsigned)own.box[d].extent;
  return covers;
}

/* Side by side: whether the merged index is one of the member's items, and if so which. */
template <int R> EK_INLINE_ bool ek_take_item_(const char *range, long index, long *outer, long &inner) {
  ek_merge_range_<R> own;
  memcpy(&own, range, sizeof own);
  unsigned rest = (unsigned)index - (unsigned)own.start;
  if (rest >= (unsigned)own.count) return false;
#pragma unroll
  for (int d = R - 1; d > 0; d--) {
    outer[d] = own.box[d].lo + (int)(rest % (unsigned)own.box[d].extent);
    rest /= (unsigned)own.box[d].extent;
  }
  outer[0] = own.box[0].lo + (int)rest;
  inner = outer[R - 1];
  return true;
}

#endif
