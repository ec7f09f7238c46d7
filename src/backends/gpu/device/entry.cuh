/* What every generated entry point uses. The host defines the constants, and EK_KERNEL_, which names a kernel's
 * parts. */
#ifndef EK_DEVICE_ENTRY_CUH
#define EK_DEVICE_ENTRY_CUH

#include <device/protocol.cuh>
#include <device/shuffle.cuh>

#define EK_OF_KERNEL_(part) ek_user::EK_KERNEL_(part)
typedef EK_OF_KERNEL_(args) ek_args_;
typedef EK_OF_KERNEL_(acc) ek_acc_;

#if EK_NARROW_
typedef int ek_counter_;
#else
typedef ek_index ek_counter_;
#endif

/* The entry point knows the arguments only by the host's offsets, and so needs none of the user's names or types. */
template <int R> EK_INLINE_ ek_view_<char, R> &ek_view_at_(ek_args_ &args, size_t offset) {
  return *(ek_view_<char, R> *)((char *)&args + offset);
}

/* Restates what the host found true of a view, so that the compiler can use it. */
template <int unit_dimension, bool from_zero, int R> EK_INLINE_ void ek_specialise_(ek_view_<char, R> &view) {
  view.ek_offset_ = from_zero ? 0 : (ek_counter_)view.ek_offset_;
#pragma unroll
  for (int d = 0; d < R; d++) {
    view.extent[d] = (ek_counter_)view.extent[d];
    view.stride[d] = d == unit_dimension ? 1 : (ek_counter_)view.stride[d];
    if (from_zero) view.ek_begin_[d] = 0;
  }
}

/* The same for what pins.h describes. */
template <class T> EK_INLINE_ void ek_pin_(ek_args_ &args, size_t offset, T value) {
  memcpy((char *)&args + offset, &value, sizeof value);
}
template <int alignment, int R> EK_INLINE_ void ek_assume_aligned_(ek_view_<char, R> &view) {
  view.data = (char *)__builtin_assume_aligned(view.data, alignment);
}

template <class T> EK_INLINE_ void ek_post_(uint64_t *to, const T &value) {
  unsigned words[EK_POSTED_WORDS_(sizeof(T))] = {};
  memcpy(words, &value, sizeof(T));
  for (size_t k = 0; k < EK_POSTED_WORDS_(sizeof(T)); k++) ek_store_for_host_(to + k, EK_POSTED_ | words[k]);
}

/* Goes around the statement that runs a thread's items. See tokens.cuh. */
#if EK_TAKES_TURNS_
#define EK_IN_TURNS_(launch, ...) ek_in_turns_(launch, [&] { __VA_ARGS__; })
#else
#define EK_IN_TURNS_(launch, ...) __VA_ARGS__
#endif

/* The kernel's reducers as the functions that shuffle.cuh takes. */
struct ek_init_ {
  const ek_args_ &args;
  void operator()(ek_acc_ *to) const { EK_OF_KERNEL_(init)(&args, to, nullptr, 0, 1); }
};
struct ek_join_ {
  const ek_args_ &args;
  void operator()(ek_acc_ *to, const ek_acc_ *from) const { EK_OF_KERNEL_(join)(&args, to, from, 0, 1); }
};

/* One thread hands over the final result: to the result views, and to the host if it is waiting. */
EK_INLINE_ void ek_deliver_(const ek_args_ &args, const ek_launch_ &launch, const ek_acc_ &total) {
  EK_OF_KERNEL_(finish)(&args, nullptr, &total, 0, 1);
  if (!launch.mailbox) return;
  if (launch.publish) __threadfence_system();
  ek_post_(launch.mailbox, total);
}

#endif
