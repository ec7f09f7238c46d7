/* Device: supplies ek_report_error_ */
/* The device's side of ek_report_error. The first thread to report claims its queue's box in pinned memory, and leaves
 * the format and the values there for the host to put together. No thread waits, and none stops. */
#ifndef EK_DEVICE_REPORT_CUH
#define EK_DEVICE_REPORT_CUH

#include <device/intrinsics.cuh>
#include <device/pack.cuh>
#include <device/protocol.cuh>
#include <device/text.cuh>

__shared__ ek_report_box_ *ek_report_to_; /* set by the entry point */

/* One value for the format, after printf's promotions. */
struct ek_report_value_ {
  uint64_t bits;
  const char *string;
};
template <class T> EK_INLINE_ ek_report_value_ ek_report_pack_(T value) { return {ek_pack_(value), nullptr}; }
EK_INLINE_ ek_report_value_ ek_report_pack_(const char *string) { return {(uint64_t)string, string}; }
EK_INLINE_ ek_report_value_ ek_report_pack_(char *string) { return {(uint64_t)string, string}; }

static __noinline__ void ek_report_write_(const char *file, int line, const char *format, int count,
                                          const ek_report_value_ *values) {
  ek_report_box_ &box = *ek_report_to_;
  /* The plain read comes first, because an atomic that crosses the bus is slow and every item may be here. */
  if (ek_load_from_host_(&box.claimed) || !ek_claim_on_host_(&box.claimed)) return;
  box.line = line, box.count = count;
  ek_copy_end_(box.kernel, EK_KERNEL_NAME_);
  ek_copy_end_(box.file, file);
  ek_copy_start_(box.format, format);
  for (int k = 0; k < count; k++) {
    box.values[k] = values[k].bits;
    ek_copy_start_(box.strings[k], values[k].string ? values[k].string : "(null)");
  }
  __threadfence_system();
  ek_store_for_host_(&box.written, 1);
  __threadfence_system(); /* before this kernel's result, which the host may be waiting for */
}

template <class... T> EK_INLINE_ void ek_report_error_(const char *file, int line, const char *format, T... values) {
  static_assert(sizeof...(T) <= EK_REPORT_VALUES_, "ek_report_error takes at most 16 values after its format");
  const ek_report_value_ packed[] = {ek_report_pack_(values)..., {}};
  ek_report_write_(file, line, format, sizeof...(T), packed);
}

#endif
