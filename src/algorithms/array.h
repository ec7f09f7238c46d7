/* Arrays: views of any rank whose element type is a value. A kernel of three indices walks one in the order of its
 * memory, and reaches each element as a cell of the column that spans them all. */
#ifndef EK_ALGORITHMS_ARRAY_H
#define EK_ALGORITHMS_ARRAY_H

#include "algorithms/call.h"

EK_KERNELS_BEGIN

/* A walk maps a kernel's indices to a place: `origin`, plus a step for each turn of each loop. Loop 0 is the innermost.
 * The first index numbers the turns of all loops from 2 on, which takes divisions if `depth` is over 3. */
typedef struct ek_steps {
  ek_index origin, extent[EK_MAX_RANK], step[EK_MAX_RANK];
} ek_steps;
EK_STRUCT(ek_walk, ek_value(ek_steps, steps), ek_constant(int, depth))

EK_STRUCT(ek_array, ek_struct(ek_column, cells), ek_struct(ek_walk, walk))

/* Carries what `turns` overflows of loop d - 1 into loop d, and gives the change of place. */
EK_INLINE_ ek_index ek_carry(ek_index *turns, const ek_steps *s, int d) {
  *turns /= s->extent[d - 1];
  return *turns * (s->step[d] - s->extent[d - 1] * s->step[d - 1]);
}

/* A loop over the carries would make GCC copy the whole walk for each item. */
EK_INLINE_ ek_index ek_place_at(const ek_walk *walk, ek_index i, ek_index j, ek_index k) {
  const ek_steps *const s = &walk->steps;
  ek_index place = s->origin + i * s->step[2] + j * s->step[1] + k * s->step[0];
  if (walk->depth == 3) return place;
  place += ek_carry(&i, s, 3);
  if (walk->depth > 4) place += ek_carry(&i, s, 4);
  if (walk->depth > 5) place += ek_carry(&i, s, 5);
  if (walk->depth > 6) place += ek_carry(&i, s, 6);
  if (walk->depth > 7) place += ek_carry(&i, s, 7);
  return place;
}

EK_KERNELS_END

/* The fewest loops that visit some views together, innermost first. Each steps along one `dimension`, and on through
 * any that follow it evenly in all the views. Loops from `depth` on have one turn. */
typedef struct ek_nest {
  int depth, dimension[EK_MAX_RANK];
  ek_index extent[EK_MAX_RANK];
} ek_nest;

/* The loops have the extents of the first view, and follow its memory. After a failure they have no turns. */
ek_nest ek_nest_for(const ek_call *call, const ek_any_view *views, int count);
#define EK_NEST(call, ...) ek_nest_for(call, (const ek_any_view[]){__VA_ARGS__}, EK_COUNT_(~, __VA_ARGS__))

ek_policy3 ek_nest_range(const ek_call *call, const ek_nest *nest);

/* Each of these takes one of the nest's views. ek_flat_column needs a nest that is at most one loop deep. */
ek_walk ek_walk_of(const ek_nest *nest, const ek_any_view *view);
ek_array ek_array_in(const ek_nest *nest, const ek_any_view *view);
ek_column ek_flat_column(const ek_nest *nest, const ek_any_view *view);

/* The column from a view's lowest element to its highest. */
ek_column ek_span_column(const ek_any_view *view);

/* Stand-ins for views, whose walks give each element's position in C's order, and its first index counted from 0. */
ek_any_view ek_positions_in(const ek_call *call, ek_any_view view);
ek_any_view ek_rows_in(ek_any_view view);

/* The view's own indices for a position in C's order. */
void ek_indices_at(ek_index index[EK_MAX_RANK], const ek_any_view *view, ek_index position);

/* A packed temporary with the bounds, the type and the order of dimensions of `model`. */
ek_any_view ek_call_temporary_view(ek_call *call, ek_any_view model);

#endif
