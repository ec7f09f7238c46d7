/* Random fills. The kernels walk a view in the order of its memory, and work out each element's place in C's order. */
#include "algorithms/array.h"
#include "algorithms/narrow.h"

#include <math.h>

EK_KERNELS_BEGIN

EK_STRUCT(target, ek_struct(ek_array, array), ek_struct(ek_walk, positions), ek_constant(int, type),
          ek_constant(int, size), ek_value(uint64_t, seed))

/* Finds an element and its stream. */
EK_INLINE_ char *locate(ek_random *random, const target *t, ek_index i, ek_index j, ek_index k) {
  *random = ek_random_stream(t->seed, (uint64_t)ek_place_at(&t->positions, i, j, k));
  return ek_cell(t->array.cells, ek_place_at(&t->array.walk, i, j, k));
}

EK_INLINE_ int parts_of(int type) { return EK_IS_COMPLEX_TYPE_(type) ? 2 : 1; }

EK_FOR(ek_draw_integers, (i, j, k), ek_struct(target, t), ek_value(uint64_t, low), ek_value(uint64_t, count)) {
  ek_random random;
  char *const element = locate(&random, &t, i, j, k);
  ek_store_word(element, t.size, low + ek_random_below(&random, count));
}

/* A draw that rounds to `high` is drawn again. */
EK_FOR(ek_draw_uniform, (i, j, k), ek_struct(target, t), ek_value(double, low), ek_value(double, high)) {
  ek_random random;
  char *element = locate(&random, &t, i, j, k);
  const int size = parts_of(t.type) == 2 ? t.size / 2 : t.size;
  for (const char *const end = element + t.size; element < end;) {
    double x = low + ek_unfused_(high - low, ek_random_double(&random));
    const uint64_t bits = ek_narrow(&x, t.type, size);
    if (x >= high) continue;
    ek_store_word(element, size, bits);
    element += size;
  }
}

EK_FOR(ek_draw_normal, (i, j, k), ek_struct(target, t), ek_value(double, mean), ek_value(double, deviation)) {
  ek_random random;
  char *const element = locate(&random, &t, i, j, k);
  const int size = parts_of(t.type) == 2 ? t.size / 2 : t.size;
  for (int at = 0; at < t.size; at += size) {
    double x = mean + ek_unfused_(deviation, ek_random_normal(&random));
    ek_store_word(element + at, size, ek_narrow(&x, t.type, size));
  }
}

EK_KERNELS_END

/* Also sets the range that walks it. */
static target target_of(ek_call *call, ek_policy3 *range, ek_any_view view, uint64_t seed) {
  const ek_column first =
      ek_call_argument(call, "the view", view, EK_NEED_WRITABLE | EK_NEED_BUILTIN | EK_NEED_ANY_RANK);
  const ek_any_view positions = ek_positions_in(call, view);
  const ek_nest nest = EK_NEST(call, view, positions);
  *range = ek_nest_range(call, &nest);
  return (target){ek_array_in(&nest, &view), ek_walk_of(&nest, &positions), first.type, first.size, seed};
}

static bool takes_reals(int type) { return EK_IS_FLOATING_TYPE_(type) || EK_IS_COMPLEX_TYPE_(type); }

static void fill_integers(ek_call *call, ek_policy3 range, target t, long double low, long double high) {
  const ek_format format = ek_format_of(t.type, t.size);
  const long double least = (long double)(int64_t)(0 - format.sign);
  const long double end = t.type == EK_TYPE_BOOL ? 2 : (long double)(format.all - format.sign) + 1;
  ek_call_require(
      call, least <= low && low < high && high <= end && low == floorl(low) && high == floorl(high), EK_ERROR_ARGUMENT,
      "the bounds are %.21Lg and %.21Lg, but must be rising whole numbers from %.0Lf to %.0Lf for this type.", low,
      high, least, end);
  EK_THEN(call, ek_draw_integers(range, t, (uint64_t)(low - least) - format.sign, (uint64_t)(high - low - 1) + 1));
}

static void fill_reals(ek_call *call, ek_policy3 range, target t, double low, double high) {
  ek_narrow(&low, t.type, t.size / parts_of(t.type));
  ek_narrow(&high, t.type, t.size / parts_of(t.type));
  ek_call_require(call, low < high && isfinite(high - low), EK_ERROR_ARGUMENT,
                  "in the element type the bounds are %.17g and %.17g, but they must rise by a finite amount.", low,
                  high);
  EK_THEN(call, ek_draw_uniform(range, t, low, high));
}

ek_status ek_fill_random_any(ek_exec *exec, ek_any_view view, uint64_t seed, long double low, long double high) {
  ek_call call = ek_call_begin("ek_fill_random", exec);
  ek_policy3 range;
  const target t = target_of(&call, &range, view, seed);
  if (!takes_reals(t.type))
    fill_integers(&call, range, t, low, high);
  else
    fill_reals(&call, range, t, (double)low, (double)high);
  return ek_call_end(&call);
}

ek_status ek_fill_normal_any(ek_exec *exec, ek_any_view view, uint64_t seed, double mean, double deviation) {
  ek_call call = ek_call_begin("ek_fill_normal", exec);
  ek_policy3 range;
  const target t = target_of(&call, &range, view, seed);
  ek_call_require(&call, takes_reals(t.type), EK_ERROR_ARGUMENT,
                  "the elements are integers. Use a floating type, or ek_fill_random.");
  ek_call_require(&call, isfinite(mean) && isfinite(deviation) && deviation >= 0, EK_ERROR_ARGUMENT,
                  "the mean is %g and the deviation %g, but both must be finite, and the deviation not negative.", mean,
                  deviation);
  EK_THEN(&call, ek_draw_normal(range, t, mean, deviation));
  return ek_call_end(&call);
}
