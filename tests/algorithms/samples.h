/* What the algorithm tests share: views of every form made from host arrays, and a model of the built-in types that
 * goes by their values, never by their bits. */
#ifndef EK_TESTS_SAMPLES_H
#define EK_TESTS_SAMPLES_H

#include "support.h"

#include <einkorn/einkorn.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define COUNT_OF(array) ((int)(sizeof(array) / sizeof *(array)))

typedef struct kind {
  ek_type type;
  size_t size;
} kind;

static const kind real_kinds[] = {{EK_TYPE_BOOL, 1},   {EK_TYPE_INT8, 1},  {EK_TYPE_UINT8, 1},    {EK_TYPE_INT16, 2},
                                  {EK_TYPE_UINT16, 2}, {EK_TYPE_INT32, 4}, {EK_TYPE_UINT32, 4},   {EK_TYPE_INT64, 8},
                                  {EK_TYPE_UINT64, 8}, {EK_TYPE_HALF, 2},  {EK_TYPE_BFLOAT16, 2}, {EK_TYPE_FLOAT, 4},
                                  {EK_TYPE_DOUBLE, 8}};
#define KIND_OF(T) ((kind){ek_type_of(T), sizeof(T)})

/* Whether this run compiles each kernel that it launches, which is slow enough to call for fewer types. */
static inline bool compiles_kernels(void) { return ek_test_on_gpu() || getenv("EINKORN_VERIFY"); }
static inline bool covers(kind k) {
  return !compiles_kernels() || k.type == EK_TYPE_INT16 || k.type == EK_TYPE_UINT32 || k.type == EK_TYPE_DOUBLE;
}

#define VALUE_CASE(code, T, convert) \
  case code: {                       \
    T x;                             \
    memcpy(&x, &bytes, sizeof x);    \
    return (long double)convert(x);  \
  }
static __attribute__((noinline, unused)) long double value_of(kind k, const void *element) {
  uint64_t bytes = 0;
  memcpy(&bytes, element, k.size < 8 ? k.size : 8);
  switch (k.type) {
    VALUE_CASE(EK_TYPE_INT8, int8_t, )
    VALUE_CASE(EK_TYPE_INT16, int16_t, )
    VALUE_CASE(EK_TYPE_UINT16, uint16_t, )
    VALUE_CASE(EK_TYPE_INT32, int32_t, )
    VALUE_CASE(EK_TYPE_UINT32, uint32_t, )
    VALUE_CASE(EK_TYPE_INT64, int64_t, )
    VALUE_CASE(EK_TYPE_UINT64, uint64_t, )
    VALUE_CASE(EK_TYPE_HALF, ek_half, ek_half_to_float)
    VALUE_CASE(EK_TYPE_BFLOAT16, ek_bfloat16, ek_bfloat16_to_float)
    VALUE_CASE(EK_TYPE_FLOAT, float, )
    VALUE_CASE(EK_TYPE_DOUBLE, double, )
  default: return *(const uint8_t *)element;
  }
}

/* Element i of an array. */
static inline char *nth(kind k, const void *array, ek_index i) { return (char *)array + (size_t)i * k.size; }
static inline long double value_at(kind k, const void *array, ek_index i) { return value_of(k, nth(k, array, i)); }

static inline void *new_array(kind k, ek_index length) {
  void *const array = calloc((size_t)length + 1, k.size);
  assert_non_null(array);
  return array;
}

/* How the bits of test data are spread. */
typedef enum spread { ANY_BITS, FEW_VALUES, LOW_BITS, SKEWED, ALL_EQUAL, EXTREMES, SPREADS } spread;

/* The bits of zeros, infinities and NaNs of both signs, the least and greatest integers, and their neighbours. */
static inline uint64_t extreme_bits(kind k, ek_test_rng *rng) {
  const uint64_t top = (uint64_t)1 << (8 * k.size - 1);
  const uint64_t infinity = k.type == EK_TYPE_HALF ? 0x7C00U
                            : k.size == 8          ? 0x7FF0000000000000U
                                                   : 0x7F800000U >> (32 - 8 * k.size);
  const uint64_t sizes[] = {0, 0, 1, infinity - 1, infinity, infinity + 1, top - 1};
  return sizes[ek_test_between(rng, 0, COUNT_OF(sizes))] | (ek_test_bits(rng) & top);
}

static __attribute__((noinline, unused)) void *random_array(kind k, ek_index length, spread how, ek_test_rng *rng) {
  char *const array = new_array(k, length);
  const uint64_t base = ek_test_bits(rng);
  for (ek_index i = 0; i < length; i++) {
    uint64_t bits = ek_test_bits(rng);
    if (how == FEW_VALUES) bits = base * (bits % 5);
    if (how == LOW_BITS) bits = base ^ (bits & UINT64_C(0x3F00FF) >> base % 9);
    if (how == SKEWED) bits = (k.size < 8 ? bits >> (64 - 8 * k.size) : bits) >> bits % 61 % (8 * k.size);
    if (how == ALL_EQUAL) bits = base;
    if (how == EXTREMES && k.size <= 8) bits = extreme_bits(k, rng);
    if (k.type == EK_TYPE_BOOL) bits &= 1;
    for (size_t at = 0; at < k.size; at++) nth(k, array, i)[at] = (char)(bits >> 8 * (at % 8));
  }
  return array;
}

typedef enum form { PLAIN, STRIDED, BACKWARDS, BOUNDED, DUAL, FORMS } form;

/* A view in the middle of a larger allocation, whose other bytes must stay as they are. */
typedef struct sample {
  ek_any_view view, whole;
  ek_index first;
} sample;

enum { GUARD = 0x5A };

static inline ek_any_view host_view(kind k, const void *array, ek_index length) {
  ek_any_view view;
  assert_ok(ek_wrap_any(&view, array, EK_HOST, EK_RIGHT, ek_any_shape(k.type, k.size, 1, &length)));
  return view;
}

/* With a NULL array the elements are GUARD bytes. */
static __attribute__((noinline, unused)) sample new_sample(kind k, const void *array, ek_index length, form how) {
  const ek_index stride = how == STRIDED ? 3 : how == BACKWARDS ? -1 : 1, total = length * llabs(stride) + 2;
  const ek_any_view shape = ek_any_shape(k.type, k.size, 1, &total);
  sample s = {.first = how == BACKWARDS ? length : 1};
  assert_ok(ek_alloc_any(&s.whole, "sample", EK_OPTIONS(.dual = how == DUAL), shape));
  char *const bytes = memset(new_array(k, total), GUARD, (size_t)total * k.size);
  for (ek_index i = 0; array && i < length; i++) memcpy(nth(k, bytes, s.first + i * stride), nth(k, array, i), k.size);
  assert_ok(ek_copy_any(s.whole, host_view(k, bytes, total)));
  free(bytes);
  s.view = s.whole;
  s.view.handle = EK_BORROWED_(s.whole.handle);
  s.view.data = nth(k, s.whole.data, s.first);
  s.view.extent[0] = length;
  s.view.stride[0] = stride;
  s.view.begin[0] = how == BOUNDED ? -7 : 0;
  return s;
}

/* Checks the guards, releases the sample, and gives its elements in a new array. */
static __attribute__((noinline, unused)) void *end_sample(sample s) {
  const kind k = {s.view.type, s.view.element_size};
  const ek_index total = s.whole.extent[0];
  char *const bytes = new_array(k, total), *const array = new_array(k, s.view.extent[0]);
  assert_ok(ek_copy_any(host_view(k, bytes, total), s.whole));
  for (ek_index i = 0; i < s.view.extent[0]; i++) {
    char *const element = nth(k, bytes, s.first + i * s.view.stride[0]);
    memcpy(nth(k, array, i), element, k.size);
    memset(element, GUARD, k.size);
  }
  for (size_t at = 0; at < (size_t)total * k.size; at++)
    if (bytes[at] != GUARD) fail_msg("byte %zu, which is outside the view, was written", at);
  free(bytes);
  assert_ok(ek_release(s.whole));
  return array;
}

/* end_sample, for a sample that must hold these elements. */
static __attribute__((noinline, unused)) void end_sample_as(sample s, const void *expected) {
  const kind k = {s.view.type, s.view.element_size};
  void *const got = end_sample(s);
  for (ek_index i = 0; i < s.view.extent[0]; i++)
    if (memcmp(nth(k, got, i), nth(k, expected, i), k.size) != 0)
      fail_msg("element %ld of %ld (type %d, stride %ld) is %Lg, not %Lg", i, s.view.extent[0], k.type,
               s.view.stride[0], value_at(k, got, i), value_at(k, expected, i));
  free(got);
}

/* Declares a typed view of a sample. */
#define TYPED(T, name, s) \
  ek_view(T, 1) name;     \
  assert_ok(ek_view_from_any(&name, (s).view))

static inline form any_form(ek_test_rng *rng) { return (form)ek_test_between(rng, 0, FORMS); }

/* The first rounds give 0, 1 and 2, and the rest any length below `most`, short ones as often as long. */
static inline ek_index any_length(int round, ek_index most, ek_test_rng *rng) {
  return round < 3 ? round
                   : ek_test_between(rng, 3, 4 + (most >> ek_test_between(rng, 0, 2) * ek_test_between(rng, 0, 9)));
}

#endif
