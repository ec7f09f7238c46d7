/* The scalar types of kernels, and the codes by which the library knows an element type at run time. */
#ifndef EK_KERNEL_TYPES_H
#define EK_KERNEL_TYPES_H

#include <einkorn/kernel/language.h>

/* The type of every index, extent and stride. */
typedef int64_t ek_index;

/* 16-bit floats are for storage: see half.h. */
typedef struct ek_half {
  uint16_t bits;
} ek_half;
typedef struct ek_bfloat16 {
  uint16_t bits;
} ek_bfloat16;

#if !EK_ON_DEVICE || !defined(__cplusplus)
/* C's own complex types. For C++ on a device, complex.h gives classes with the same layout and operators. */
__extension__ typedef float _Complex ek_complex_float;
__extension__ typedef double _Complex ek_complex_double;
#endif

/* An element type, as a value. The numbers never change, and their order means nothing: new types are added last. */
typedef enum ek_type {
  EK_TYPE_OTHER = 0, /* a struct, known by its size alone */
  EK_TYPE_BOOL,
  EK_TYPE_INT8,
  EK_TYPE_UINT8,
  EK_TYPE_INT16,
  EK_TYPE_UINT16,
  EK_TYPE_INT32,
  EK_TYPE_UINT32,
  EK_TYPE_INT64,
  EK_TYPE_UINT64,
  EK_TYPE_HALF,
  EK_TYPE_BFLOAT16,
  EK_TYPE_FLOAT,
  EK_TYPE_DOUBLE,
  EK_TYPE_COMPLEX_FLOAT,
  EK_TYPE_COMPLEX_DOUBLE,
  EK_TYPE_WIDTH_ = EK_AS_WIDE_AS_INT_
} ek_type;

/* Classes of ek_type, as constant expressions. A code that these headers do not know is in no class. Integers include
 * bool, and the real types are the integers and the floating types. */
#define EK_IS_INTEGER_TYPE_(type)                                                                                    \
  EK_TYPE_AMONG_(type, 1U << EK_TYPE_BOOL | 1U << EK_TYPE_INT8 | 1U << EK_TYPE_UINT8 | 1U << EK_TYPE_INT16 |         \
                           1U << EK_TYPE_UINT16 | 1U << EK_TYPE_INT32 | 1U << EK_TYPE_UINT32 | 1U << EK_TYPE_INT64 | \
                           1U << EK_TYPE_UINT64)
#define EK_IS_FLOATING_TYPE_(type) \
  EK_TYPE_AMONG_(type, 1U << EK_TYPE_HALF | 1U << EK_TYPE_BFLOAT16 | 1U << EK_TYPE_FLOAT | 1U << EK_TYPE_DOUBLE)
#define EK_IS_COMPLEX_TYPE_(type) ((type) == EK_TYPE_COMPLEX_FLOAT || (type) == EK_TYPE_COMPLEX_DOUBLE)
#define EK_IS_REAL_TYPE_(type) (EK_IS_INTEGER_TYPE_(type) || EK_IS_FLOATING_TYPE_(type))
#define EK_IS_BUILTIN_TYPE_(type) (EK_IS_REAL_TYPE_(type) || EK_IS_COMPLEX_TYPE_(type))
#define EK_TYPE_AMONG_(type, set) ((unsigned)(type) < 32 && ((set) >> (unsigned)(type) % 32 & 1))

/* Memory that the library provides suits any type that is aligned to at most this many bytes. It refuses the rest. */
#define EK_MAX_ALIGNMENT_ 256

/* X(context, type, one-word tag, code) for each distinct built-in type. */
#define EK_REAL_TYPES_(X, c)                                      \
  X(c, bool, boolean, EK_TYPE_BOOL)                               \
  X(c, char, char, ((char)-1 < 0 ? EK_TYPE_INT8 : EK_TYPE_UINT8)) \
  X(c, signed char, schar, EK_TYPE_INT8)                          \
  X(c, unsigned char, uchar, EK_TYPE_UINT8)                       \
  X(c, short, short, EK_TYPE_INT16)                               \
  X(c, unsigned short, ushort, EK_TYPE_UINT16)                    \
  X(c, int, int, EK_TYPE_INT32)                                   \
  X(c, unsigned, unsigned, EK_TYPE_UINT32)                        \
  X(c, long, long, EK_TYPE_INT64)                                 \
  X(c, unsigned long, ulong, EK_TYPE_UINT64)                      \
  X(c, long long, llong, EK_TYPE_INT64)                           \
  X(c, unsigned long long, ullong, EK_TYPE_UINT64)                \
  X(c, float, float, EK_TYPE_FLOAT)                               \
  X(c, double, double, EK_TYPE_DOUBLE)
#define EK_BUILTIN_TYPES_(X, c)                         \
  EK_REAL_TYPES_(X, c)                                  \
  X(c, ek_half, half, EK_TYPE_HALF)                     \
  X(c, ek_bfloat16, bfloat16, EK_TYPE_BFLOAT16)         \
  X(c, ek_complex_float, cfloat, EK_TYPE_COMPLEX_FLOAT) \
  X(c, ek_complex_double, cdouble, EK_TYPE_COMPLEX_DOUBLE)

EK_STATIC_ASSERT_(sizeof(long) == 8 && sizeof(void *) == 8, "Einkorn needs 64-bit long and pointers");

/* ek_type_of(T): the code of an unqualified type, as a constant. Not for C++ on a device. */
#if !EK_ON_DEVICE && defined(__cplusplus)
template <class T> constexpr ek_type ek_type_code_ = EK_TYPE_OTHER;
#define EK_TYPE_CASE_(c, T, tag, code) template <> inline constexpr ek_type ek_type_code_<T> = code;
EK_BUILTIN_TYPES_(EK_TYPE_CASE_, ~)
#define ek_type_of(T) (ek_type_code_<T>)
#elif !defined(__cplusplus)
#define EK_TYPE_CASE_(c, T, tag, code) T * : code,
#define ek_type_of(T) ((ek_type) _Generic((T *)0, EK_BUILTIN_TYPES_(EK_TYPE_CASE_, ~) default : EK_TYPE_OTHER))
#endif

/* The greatest and least values of a real type: infinities where it has them. */
#define ek_highest(T) \
  (EK_IS_FLOAT_(T) ? (T)(EK_IS_FLOAT_(T) ? EK_INFINITY_ : 0) : (T)(~0ULL >> (64 - 8 * sizeof(T) + EK_IS_SIGNED_(T))))
#define ek_lowest(T) ((T)(EK_IS_SIGNED_(T) ? 0 - ek_highest(T) - 1 : 0))
#define EK_IS_FLOAT_(T) ((T)1 / 2 > 0)
#define EK_IS_SIGNED_(T) ((double)(T)-1 < 0)
#if EK_ON_DEVICE && defined(__cplusplus)
#define EK_INFINITY_ EK_INF_
#else
#define EK_INFINITY_ __builtin_inf()
#endif

#endif
