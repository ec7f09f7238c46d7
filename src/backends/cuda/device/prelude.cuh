/* What every translation needs from NVRTC, which has no standard headers. size_t, ptrdiff_t, NULL, assert, printf,
 * memcpy and memset are built in. */
#ifndef EK_DEVICE_PRELUDE_CUH
#define EK_DEVICE_PRELUDE_CUH

#include <stdint.h>

#include <einkorn/kernel/language.h>

#if __CUDACC_VER_MAJOR__ == 12 && __CUDACC_VER_MINOR__ < 3
#define EK_LACKS_BIT_CAST_ /* __builtin_bit_cast */
#define EK_INFF_ (1.0f / 0.0f)
#define EK_NANF_ (0.0f / 0.0f)
#define EK_INF_ (1.0 / 0.0)
#define EK_NAN_ (0.0 / 0.0)
#else
#define EK_INFF_ __builtin_bit_cast(float, 0x7F800000U)
#define EK_NANF_ __builtin_bit_cast(float, 0x7FC00000U)
#define EK_INF_ __builtin_bit_cast(double, 0x7FF0000000000000UL)
#define EK_NAN_ __builtin_bit_cast(double, 0x7FF8000000000000UL)
#endif

EK_INLINE_ void ek_assertion_failed_(const char *text, const char *file, int line, const char *function) {
  __assertfail(text, file, (unsigned)line, function, sizeof(char));
}

#endif
