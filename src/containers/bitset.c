/* Bitsets on the host. The bits past the size stay 0, so whole words can be counted and copied. */
#include "containers/container.h"

#include <einkorn/einkorn.h>

EK_KERNELS_BEGIN

EK_REDUCE(ek_bits_count, (w), (ek_sum(ek_index, count)), ek_bitset_in(bits)) {
  *count += ek_popcount64(ek_at(bits.words, w));
}

EK_FOR(ek_bits_fill, (w), ek_bitset_inout(bits)) {
  const ek_index left = ek_bitset_size(bits) - 64 * w;
  ek_at(bits.words, w) = ~(uint64_t)0 >> (left < 64 ? 64 - left : 0);
}

EK_KERNELS_END

ek_status ek_bitset_alloc(ek_bitset *bits, const char *label, ek_exec *exec, ek_index size) {
  ek_bitset made = {.ek_size_ = size};
  ek_status status = ek_container_check_request(bits, "ek_bitset_alloc", "size", size, INT64_MAX / 2);
  if (!status) status = ek_alloc(&made.words, label, exec, (size + 63) / 64);
  if (!status) *bits = made;
  return status;
}

ek_status ek_bitset_clear(ek_bitset bits) { return ek_container_zero(bits.words, "ek_bitset_clear"); }
ek_status ek_bitset_clear_on(ek_exec *exec, ek_bitset bits) {
  return ek_container_zero_on(exec, bits.words, "ek_bitset_clear_on");
}

ek_status ek_bitset_fill(ek_bitset bits) {
  ek_container_location where;
  ek_status status = ek_container_wait(&where, bits.words, "ek_bitset_fill");
  if (!status) status = ek_bits_fill(ek_range(where.options.exec, 0, bits.words.extent[0]), bits);
  return status ? status : ek_fence(where.options.exec);
}

ek_index ek_bitset_count_(ek_const_bitset bits) {
  ek_container_location where;
  ek_index count = 0;
  ek_status status = ek_container_wait(&where, bits.words, "ek_bitset_count");
  if (!status) status = ek_bits_count(ek_range(where.options.exec, 0, bits.words.extent[0]), &count, bits);
  return status ? -1 : count;
}

ek_status ek_bitset_copy_(ek_bitset to, ek_const_bitset from) {
  ek_status status = ek_container_check(to.words, "ek_bitset_copy");
  if (!status) status = ek_container_check(from.words, "ek_bitset_copy");
  if (status) return status;
  if (to.ek_size_ == from.ek_size_) return ek_copy(to.words, from.words);
  return ek_fail(EK_ERROR_ARGUMENT, "ek_bitset_copy: \"%s\" has %ld bits and \"%s\" has %ld. The sizes must be equal.",
                 ek_label(to), to.ek_size_, ek_label(from), from.ek_size_);
}
