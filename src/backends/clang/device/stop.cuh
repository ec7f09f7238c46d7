/* Device: supplies ek_assertion_failed_ assert __trap __builtin_trap */
/* Stopping a kernel with a report for the host, and with no trap: SPIR-V has none, and on an AMD GPU it aborts the
 * process before the host can say why. The wave ends if the machine allows that, and otherwise it runs on. The other
 * waves run on in any case, so those that wait for one another must ask ek_gives_up_. */
#ifndef EK_DEVICE_STOP_CUH
#define EK_DEVICE_STOP_CUH

#include <device/intrinsics.cuh>
#include <device/protocol.cuh>
#include <device/text.cuh>

#define EK_STOPS_BY_WAVE_ 1

__shared__ ek_fault_ *ek_fault_box_; /* set by the entry point */

/* The first thread to get here calls describe(box). No wave ends before the host can see that. */
template <class Describe> EK_INLINE_ void ek_stop_(Describe describe) {
  ek_fault_ &box = *ek_fault_box_;
  if (!ek_load_from_host_(&box.claimed) && ek_claim_on_host_(&box.claimed)) {
    ek_copy_end_(box.kernel, EK_KERNEL_NAME_);
    describe(box);
    __threadfence_system();
    ek_store_for_host_(&box.stopped, 1);
  }
  __syncwarp();
  while (ek_any_(!ek_load_from_host_(&box.stopped))) __nanosleep(1000);
  ek_end_wave_();
}

/* For a loop that waits for another wave, which may have stopped. The flag is in the host's memory, and slow to read.
 */
EK_INLINE_ bool ek_gives_up_(unsigned tries) {
  if (tries % 1024 || !ek_load_from_host_(&ek_fault_box_->stopped)) return false;
  ek_end_wave_();
  return true;
}

/* A wave may end while it holds a lock of a map, as when a key's comparison fails an assertion. Whoever waits for that
 * lock pauses between tries, and so ends too. */
EK_INLINE_ void ek_pause_or_end_(unsigned nanoseconds) {
  __nanosleep(nanoseconds);
  if (nanoseconds) (void)ek_gives_up_(0);
}
#define __nanosleep ek_pause_or_end_

static __noinline__ void ek_assertion_failed_(const char *text, const char *file, int line, const char *) {
  ek_stop_([&](ek_fault_ &box) {
    ek_copy_start_(box.assertion, text);
    ek_copy_end_(box.file, file);
    box.line = line;
  });
}

static __noinline__ void __trap() {
  ek_stop_([](ek_fault_ &) {});
}

#endif
