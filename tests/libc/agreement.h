/* Runs one helper in a kernel and directly, and compares what the two recorded. */
#ifndef EK_TESTS_LIBC_AGREEMENT_H
#define EK_TESTS_LIBC_AGREEMENT_H

#include "support.h"

#include <einkorn/einkorn.h>
#include <math.h>

EK_KERNELS_BEGIN

enum { INPUTS = 4, RESULT_LIMIT = 200 };

typedef struct outcome {
  int count;
  struct {
    double value, slack; /* how far the other side's value may lie from this one; negative if this side has none */
    int line;
  } at[RESULT_LIMIT];
} outcome;
EK_VIEW_TYPES(outcome)

static inline void record(outcome *out, double value, double slack, int line) {
  out->at[out->count].value = value;
  out->at[out->count].slack = slack;
  out->at[out->count++].line = line;
}

#define EXACT(value) record(out, (double)(value), 0, __LINE__)
#define NEAR(value, slack) record(out, (double)(value), (double)(slack), __LINE__)
#define BITS(value) (EXACT((uint64_t)(value) >> 32), EXACT((uint32_t)(value)))

EK_KERNELS_END

static inline void assert_same_outcome(const outcome *got, const outcome *want, int item) {
  assert_in_range(want->count, 1, RESULT_LIMIT);
  assert_int_equal(got->count, want->count);
  for (int k = 0; k < want->count; k++) {
    const double a = got->at[k].value, b = want->at[k].value;
    if (got->at[k].slack < 0) continue;
    if (isnan(b) ? !isnan(a) : a != b && !(isfinite(b) && fabs(a - b) <= want->at[k].slack))
      fail_msg("item %d, result %d, on line %d: the kernel gives %a, and the host %a", item, k, want->at[k].line, a, b);
  }
}

/* `input` is an expression in `i` and `k`, for input k of item i. */
#define assert_agreement(kernel, helper, T, items, input)                                                \
  do {                                                                                                   \
    ek_view(T, 2) inputs;                                                                                \
    ek_view(outcome, 1) outcomes;                                                                        \
    assert_ok(ek_alloc_with(&inputs, "inputs", EK_OPTIONS(.space = EK_SHARED), items, INPUTS));          \
    assert_ok(ek_alloc_with(&outcomes, "outcomes", EK_OPTIONS(.space = EK_SHARED), items));              \
    for (int i = 0; i < (items); i++)                                                                    \
      for (int k = 0; k < INPUTS; k++) ek_at(inputs, i, k) = (input);                                    \
    assert_ok(kernel(ek_range(ek_default_exec(), 0, items), inputs, outcomes));                          \
    assert_ok(ek_fence(ek_default_exec()));                                                              \
    for (int i = 0; i < (items); i++) {                                                                  \
      outcome want = {0};                                                                                \
      helper(&want, ek_at(inputs, i, 0), ek_at(inputs, i, 1), ek_at(inputs, i, 2), ek_at(inputs, i, 3)); \
      assert_same_outcome(&ek_at(outcomes, i), &want, i);                                                \
    }                                                                                                    \
    assert_ok(ek_release(inputs, outcomes));                                                             \
  } while (0)

#endif
