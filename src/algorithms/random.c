/* Random fills. The kernels walk a view in the order of its memory, and work out each element's place in C's order. */
#include "algorithms/call.h"

#include <inttypes.h>
#include <math.h>

EK_KERNELS_BEGIN

/* A view's dimensions, from the shortest stride up. A step along one is `stride` bytes, and `weight` places in C's
 * order. The first element is `origin` bytes into the span of them all. */
typedef struct geometry {
  ek_index origin, extent[EK_MAX_RANK], stride[EK_MAX_RANK], weight[EK_MAX_RANK];
} geometry;
EK_STRUCT(target, ek_out(char, 1, span), ek_value(geometry, shape), ek_constant(int, rank), ek_constant(int, type),
          ek_constant(int, size), ek_value(uint64_t, seed))

typedef struct place {
  ek_index row, offset, position;
} place;

/* Carries what `row` overflows of dimension d - 1 into dimension d. */
EK_INLINE_ void carry(place *p, const target *t, int d) {
  const geometry *const g = &t->shape;
  p->row /= g->extent[d - 1];
  p->offset += p->row * (g->stride[d] - g->extent[d - 1] * g->stride[d - 1]);
  p->position += p->row * (g->weight[d] - g->extent[d - 1] * g->weight[d - 1]);
}

/* Finds an element and its stream. `row` numbers all dimensions but the first. A loop over them would make GCC copy the
 * whole target for each item. */
EK_INLINE_ char *locate(ek_random *random, const target *t, ek_index row, ek_index i) {
  const geometry *const g = &t->shape;
  place p = {row, g->origin + i * g->stride[0] + row * g->stride[1], i * g->weight[0] + row * g->weight[1]};
  if (t->rank > 2) carry(&p, t, 2);
  if (t->rank > 3) carry(&p, t, 3);
  if (t->rank > 4) carry(&p, t, 4), carry(&p, t, 5), carry(&p, t, 6), carry(&p, t, 7);
  *random = ek_random_stream(t->seed, (uint64_t)p.position);
  return &ek_at(t->span, p.offset);
}

EK_INLINE_ int parts_of(int type) { return EK_IS_COMPLEX_TYPE_(type) ? 2 : 1; }

/* Rounds *x to a floating type of `size` bytes, and gives its bits there. */
EK_INLINE_ uint64_t narrow(double *x, int type, int size) {
  if (size == 8) return ek_double_to_bits(*x);
  if (size == 4) {
    const float single = (float)*x;
    *x = ek_unfused_((double)single, 1); /* GCC 12 drops a bare round trip when it vectorises one */
    return ek_float_to_bits(single);
  }
  const ek_half half = ek_half_from_double(*x);
  const ek_bfloat16 brain = ek_bfloat16_from_double(*x);
  *x = (double)(type == EK_TYPE_HALF ? ek_half_to_float(half) : ek_bfloat16_to_float(brain));
  return type == EK_TYPE_HALF ? half.bits : brain.bits;
}

EK_FOR(ek_draw_integers, (row, i), ek_struct(target, t), ek_value(uint64_t, low), ek_value(uint64_t, count)) {
  ek_random random;
  char *const element = locate(&random, &t, row, i);
  ek_store_word(element, t.size, low + ek_random_below(&random, count));
}

/* A draw that rounds to `high` is drawn again. */
EK_FOR(ek_draw_uniform, (row, i), ek_struct(target, t), ek_value(double, low), ek_value(double, high)) {
  ek_random random;
  char *element = locate(&random, &t, row, i);
  const int size = parts_of(t.type) == 2 ? t.size / 2 : t.size;
  for (const char *const end = element + t.size; element < end;) {
    double x = low + ek_unfused_(high - low, ek_random_double(&random));
    const uint64_t bits = narrow(&x, t.type, size);
    if (x >= high) continue;
    ek_store_word(element, size, bits);
    element += size;
  }
}

EK_FOR(ek_draw_normal, (row, i), ek_struct(target, t), ek_value(double, mean), ek_value(double, deviation)) {
  ek_random random;
  char *const element = locate(&random, &t, row, i);
  const int size = parts_of(t.type) == 2 ? t.size / 2 : t.size;
  for (int at = 0; at < t.size; at += size) {
    double x = mean + ek_unfused_(deviation, ek_random_normal(&random));
    ek_store_word(element + at, size, narrow(&x, t.type, size));
  }
}

EK_KERNELS_END

/* Sorts the dimensions by stride, and leaves out those of one element. */
static target target_of(ek_call *call, ek_any_view view, uint64_t seed) {
  const ek_column first =
      ek_call_argument(call, "the view", view, EK_NEED_WRITABLE | EK_NEED_BUILTIN | EK_NEED_ANY_RANK);
  target t = {.span = {.data = view.data, .handle = view.handle}, .type = first.type, .size = first.size, .seed = seed};
  geometry *const g = &t.shape;
  if (call->status || !ek_product_(view.extent, view.rank)) return t;
  t.span.extent[0] = t.size;
  t.span.stride[0] = 1;
  for (int d = 0; d < EK_MAX_RANK; d++) g->extent[d] = 1;
  ek_index weight = 1;
  for (int d = view.rank - 1; d >= 0; weight *= view.extent[d--]) {
    if (view.extent[d] == 1) continue;
    const ek_index stride = view.stride[d] * t.size, reach = imaxabs(stride) * (view.extent[d] - 1);
    t.span.extent[0] += reach;
    g->origin += stride < 0 ? reach : 0;
    int k = t.rank++;
    for (; k && imaxabs(g->stride[k - 1]) > imaxabs(stride); k--)
      g->extent[k] = g->extent[k - 1], g->stride[k] = g->stride[k - 1], g->weight[k] = g->weight[k - 1];
    g->extent[k] = view.extent[d], g->stride[k] = stride, g->weight[k] = weight;
  }
  t.span.data -= g->origin;
  return t;
}

static ek_policy2 range_of(const ek_call *call, const target *t) {
  const ek_index rows = ek_product_(t->shape.extent + 1, EK_MAX_RANK - 1);
  return ek_with(ek_range2(call->exec, 0, rows, 0, t->shape.extent[0]), .order = EK_RIGHT);
}

static bool takes_reals(int type) { return EK_IS_FLOATING_TYPE_(type) || EK_IS_COMPLEX_TYPE_(type); }

static void fill_integers(ek_call *call, target t, long double low, long double high) {
  const ek_format format = ek_format_of(t.type, t.size);
  const long double least = (long double)(int64_t)(0 - format.sign);
  const long double end = t.type == EK_TYPE_BOOL ? 2 : (long double)(format.all - format.sign) + 1;
  ek_call_require(
      call, least <= low && low < high && high <= end && low == floorl(low) && high == floorl(high), EK_ERROR_ARGUMENT,
      "the bounds are %.21Lg and %.21Lg, but must be rising whole numbers from %.0Lf to %.0Lf for this type.", low,
      high, least, end);
  EK_THEN(call, ek_draw_integers(range_of(call, &t), t, (uint64_t)(low - least) - format.sign,
                                 (uint64_t)(high - low - 1) + 1));
}

static void fill_reals(ek_call *call, target t, double low, double high) {
  narrow(&low, t.type, t.size / parts_of(t.type));
  narrow(&high, t.type, t.size / parts_of(t.type));
  ek_call_require(call, low < high && isfinite(high - low), EK_ERROR_ARGUMENT,
                  "in the element type the bounds are %.17g and %.17g, but they must rise by a finite amount.", low,
                  high);
  EK_THEN(call, ek_draw_uniform(range_of(call, &t), t, low, high));
}

ek_status ek_fill_random_any(ek_exec *exec, ek_any_view view, uint64_t seed, long double low, long double high) {
  ek_call call = ek_call_begin("ek_fill_random", exec);
  const target t = target_of(&call, view, seed);
  if (!takes_reals(t.type))
    fill_integers(&call, t, low, high);
  else
    fill_reals(&call, t, (double)low, (double)high);
  return ek_call_end(&call);
}

ek_status ek_fill_normal_any(ek_exec *exec, ek_any_view view, uint64_t seed, double mean, double deviation) {
  ek_call call = ek_call_begin("ek_fill_normal", exec);
  const target t = target_of(&call, view, seed);
  ek_call_require(&call, takes_reals(t.type), EK_ERROR_ARGUMENT,
                  "the elements are integers. Use a floating type, or ek_fill_random.");
  ek_call_require(&call, isfinite(mean) && isfinite(deviation) && deviation >= 0, EK_ERROR_ARGUMENT,
                  "the mean is %g and the deviation %g, but both must be finite, and the deviation not negative.", mean,
                  deviation);
  EK_THEN(&call, ek_draw_normal(range_of(&call, &t), t, mean, deviation));
  return ek_call_end(&call);
}
