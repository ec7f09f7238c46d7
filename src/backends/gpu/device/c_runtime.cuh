/* The few templates that a translation from C uses. This is plain C++, which the tests give to the host's compiler too.
 */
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

/* A function of pointers as an object, whose type tells the device compiler what to inline. */
template <auto function> struct ek_functor_ {
  template <class... T> __attribute__((always_inline)) void operator()(const T *...pointers) const {
    function((T *)pointers...);
  }
};

#endif
