/* Finds a type's padding while compiling, for padding.c. Two template arguments are the same exactly when their members
 * are, so a byte is padding if changing it leaves the argument the same. A type with a pointer, a union or a bit-field
 * cannot be made from bytes while compiling, and then no byte of it counts as padding. */
#ifndef EK_DEVICE_PADDING_CUH
#define EK_DEVICE_PADDING_CUH

#ifdef EK_LACKS_BIT_CAST_
#define EK_REPORT_PADDING_(argument, T)
#else

template <class T> struct ek_boxed_ { T value; }; /* so that an array can be a value */
template <auto value> struct ek_tag_;

/* A T whose bytes are all 1, which any member can hold, but for one. */
template <class T> constexpr ek_boxed_<T> ek_with_byte_(size_t k, unsigned char byte) {
  ek_boxed_<unsigned char[sizeof(T)]> bytes = {};
  for (unsigned char &each : bytes.value) each = 1;
  bytes.value[k] = byte;
  return __builtin_bit_cast(ek_boxed_<T>, bytes);
}

template <class A, class B> constexpr bool ek_same_tag_ = false;
template <class A> constexpr bool ek_same_tag_<A, A> = true;

/* A concept, so that a T which cannot be made gives false and no error. */
// clang-format off
template <class T, size_t k, unsigned char byte>
concept ek_ignores_ = ek_same_tag_<ek_tag_<ek_with_byte_<T>(k, byte)>, ek_tag_<ek_with_byte_<T>(0, 1)>>;
// clang-format on

/* The bits for `count` bytes from `first` on. */
template <class T, size_t first, size_t count = 64> constexpr uint64_t ek_padding_bits_() {
  if constexpr (first >= sizeof(T))
    return 0;
  else if constexpr (count == 1)
    return ek_ignores_<T, first, 0> && ek_ignores_<T, first, 0xFE>; /* between them, these flip every bit */
  else
    return ek_padding_bits_<T, first, count / 2>() | ek_padding_bits_<T, first + count / 2, count / 2>() << count / 2;
}

/* Only the questions follow. Clang cannot instantiate a kernel while it takes every function for a device's. */
#ifdef __clang__
#pragma clang force_cuda_host_device end
#endif

/* The answer is the name of an instance of this. Bit k of the words, lowest first, says that byte k is padding. */
template <int argument, uint64_t, uint64_t, uint64_t, uint64_t> __global__ void ek_padding_() {}

#define EK_REPORT_PADDING_(argument, T)                                                               \
  template __global__ void ek_padding_<argument, ek_padding_bits_<T, 0>(), ek_padding_bits_<T, 64>(), \
                                       ek_padding_bits_<T, 128>(), ek_padding_bits_<T, 192>()>();

#endif
#endif
