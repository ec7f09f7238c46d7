/* What toolchain.c puts in the place of llvm.is.fpclass. The bits of `classes` are, from the lowest: signalling NaN,
 * quiet NaN, and then infinite, normal, subnormal and zero, first negative and then positive in the reverse order. */
#ifndef EK_DEVICE_CLASSIFY_CUH
#define EK_DEVICE_CLASSIFY_CUH

template <class Bits, int fraction, class Real> __attribute__((device)) bool ek_has_class_(Real x, int classes) {
  const volatile Bits hidden = __builtin_bit_cast(Bits, x); /* or Clang would make the intrinsic again */
  const Bits bits = hidden, size = bits << 1 >> 1, least_normal = (Bits)1 << fraction;
  const Bits infinity = ~(Bits)0 >> 1 & -least_normal;
  const int rank = (size > 0) + (size >= least_normal) + (size == infinity);
  return classes >> (size > infinity ? (int)(size >> (fraction - 1) & 1) : size == bits ? 6 + rank : 5 - rank) & 1;
}

extern "C" __attribute__((device)) bool ek_has_class_as_f32(float x, int classes) {
  return ek_has_class_<unsigned, 23>(x, classes);
}

extern "C" __attribute__((device)) bool ek_has_class_as_f64(double x, int classes) {
  return ek_has_class_<unsigned long, 52>(x, classes);
}

#endif
