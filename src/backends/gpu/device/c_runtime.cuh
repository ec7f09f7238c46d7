/* The few templates that a translation from C uses. This is plain C++, which the tests give to the host's compiler
 * too. */
#ifndef EK_DEVICE_C_RUNTIME_CUH
#define EK_DEVICE_C_RUNTIME_CUH

#include <device/prelude.cuh>
#include <device/recast.cuh>

template <class T> struct ek_complex_ { T ek_real_, ek_imag_; };

/* For a member that the kernel never touches. */
struct alignas(16) ek_long_double_ {
  unsigned char bytes[16];
};

template <class T> struct __attribute__((packed)) ek_unaligned_ { T value; };

/* A product that is an operand of a sum, in one expression of the user's. The two are rounded once, and the device
 * compiler fuses nothing else. */
#if EK_CONTRACT_
#define EK_CONTRACTION_(T, fused)                                                       \
  struct ek_product_##T##_ {                                                            \
    T x, y;                                                                             \
  };                                                                                    \
  EK_INLINE_ ek_product_##T##_ ek_product_(T x, T y) { return {x, y}; }                 \
  EK_INLINE_ T operator+(ek_product_##T##_ p, T z) { return fused(p.x, p.y, z); }       \
  EK_INLINE_ T operator+(T z, ek_product_##T##_ p) { return fused(p.x, p.y, z); }       \
  EK_INLINE_ T operator-(ek_product_##T##_ p, T z) { return fused(p.x, p.y, -z); }      \
  EK_INLINE_ T operator-(T z, ek_product_##T##_ p) { return fused(-p.x, p.y, z); }      \
  EK_INLINE_ T operator+=(T &z, ek_product_##T##_ p) { return z = fused(p.x, p.y, z); } \
  EK_INLINE_ T operator-=(T &z, ek_product_##T##_ p) { return z = fused(-p.x, p.y, z); }
EK_CONTRACTION_(float, __fmaf_rn)
EK_CONTRACTION_(double, __fma_rn)
#else
EK_INLINE_ float ek_product_(float x, float y) { return x * y; }
EK_INLINE_ double ek_product_(double x, double y) { return x * y; }
#endif

/* A function of pointers as an object, whose type tells the device compiler what to inline. */
template <auto function> struct ek_functor_ {
  template <class... T> __attribute__((always_inline)) void operator()(const T *...pointers) const {
    function((T *)pointers...);
  }
};

#endif
