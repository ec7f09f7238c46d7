/* Device: included for complex _Complex* __complex* CMPLX* creal* cimag* conj conjf cproj* cabs* carg* cexp* clog*
 * cpow* csqrt* csin* ccos* ctan* casin* cacos* catan* __builtin_c* */
/* <complex.h>. The macros I and complex come from the host, if it has them. */
#if !defined(EK_LIBC_COMPLEX_H) && !defined(__cplusplus)
#define EK_LIBC_COMPLEX_H

#define _Complex_I 1.0iF
#define CMPLX(x, y) __builtin_complex((double)(x), (double)(y))
#define CMPLXF(x, y) __builtin_complex((float)(x), (float)(y))

#define EK_PART_ double
#define EK_NAMED_(name) name
#define EK_CMATH_(name) __builtin_##name
#define EK_LIMIT_(name) DBL_##name
#include <complex_functions.h>

#define EK_PART_ float
#define EK_NAMED_(name) name##f
#define EK_CMATH_(name) __builtin_##name##f
#define EK_LIMIT_(name) FLT_##name
#include <complex_functions.h>

#endif
