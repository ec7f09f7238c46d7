/* Sets up the same data for each run of a chain, and turns its operations into launches. */
#include "run.h"

#include "kernels/data.h"

#include <math.h>
#include <stdlib.h>

enum { LARGE_PRIME = 15485863 }; /* more than the cells, so that its multiples permute them */

static ek_any_view shape_of(const chain *c) {
  return ek_any_shape(ek_type_of(double), sizeof(double), c->rank, c->extent);
}

ek_any_view allocate_array(const world *w, int array) {
  const chain *const c = w->chain;
  ek_options options = {.exec = w->exec, .layout = c->layout[array], .pad = c->padded, .dual = c->dual};
  for (int d = 0; d < c->rank; d++) options.begin[d] = c->begin[d];
  ek_any_view view;
  assert_ok(ek_alloc_any(&view, (const char[]){(char)('A' + array), 0}, options, shape_of(c)));
  return view;
}

static ek_any_view on_host(const chain *c, double *arrays, int array) {
  ek_any_view view;
  assert_ok(ek_wrap_any(&view, arrays + array * c->cells, EK_HOST, EK_RIGHT, shape_of(c)));
  return view;
}

/* The setting fuse=all leaves no group waiting to be seen again or to be timed. It also fuses the default queue
 * throughout, so the chains run on another. */
__attribute__((constructor)) static void fuse_at_once(void) { setenv("EINKORN_FUSE", "all", false); }

static ek_exec *own_queue(void) {
  static ek_exec *queue;
  if (!queue) assert_ok(ek_exec_create(&queue, ek_exec_name(ek_default_exec())));
  return queue;
}

/* `arrays` is room for their values. */
static world make_world(const chain *c, double *arrays) {
  world w = {.chain = c, .exec = own_queue()};
  ek_test_rng rng = {c->seed};
  for (ek_index k = 0; k < ARRAYS * c->cells; k++) arrays[k] = 2 * ek_test_real(&rng) - 1;
  for (int k = 0; k < ARRAYS; k++) {
    w.arrays[k] = allocate_array(&w, k);
    assert_ok(ek_copy_any(w.arrays[k], on_host(c, arrays, k)));
  }
  assert_ok(ek_alloc(&w.scalars, "scalars", w.exec, SCALARS));
  assert_ok(ek_fill_random(w.exec, w.scalars, c->seed, -1, 1));
  assert_ok(ek_alloc(&w.counts, "counts", w.exec, BINS));

  ek_view(int, 1) order;
  assert_ok(ek_alloc(&w.order, "order", w.exec, c->cells));
  assert_ok(ek_mirror(&order, w.order));
  for (ek_index i = 0; i < c->cells; i++) ek_at(order, i) = (int)((i + 1) * LARGE_PRIME % c->cells);
  assert_ok(ek_copy(w.order, order));
  return w;
}

void note_seen(world *w, double value) {
  w->seen = 1000003 * w->seen + ek_double_to_bits(value);
  w->last_seen = value;
}

static int array_at(const chain *c, int array, int repeat) { return (array + repeat * c->rotation) % ARRAYS; }

static ek_any_view view_of(const world *w, const operand *o, int repeat) {
  ek_any_view view = w->arrays[array_at(w->chain, o->array, repeat)];
  if (o->form == RESHAPED) assert_ok(ek_reshape_any(&view, view, 1, &w->chain->cells));
  if (o->form == SLICE) assert_ok(ek_slice_any(&view, view, o->cut));
  if (o->permuted) assert_ok(ek_permute_any(&view, view, (const ek_index[]){1, 0, 2}));
  if (o->reversed >= 0) {
    ek_any_view shape = view;
    const double *const last = (double *)view.data + (view.extent[o->reversed] - 1) * view.stride[o->reversed];
    shape.stride[o->reversed] *= -1;
    assert_ok(ek_wrap_strided_any(&view, last, EK_DEFAULT_SPACE, shape, shape.stride));
  }
  return view;
}

/* An element in the middle of an array that is no operand. */
static ek_view(double, 0) spare_element(const world *w, const operation *op, int repeat) {
  operand spare = {.form = SLICE, .reversed = -1};
  while (spare.array == op->to.array || spare.array == op->x.array || spare.array == op->y.array) spare.array++;
  for (int d = 0; d < w->chain->rank; d++)
    spare.cut[d] = (ek_cut){EK_CUT_INDEX, w->chain->begin[d] + w->chain->extent[d] / 2, 0, 1};
  ek_view(double, 0) element;
  assert_ok(ek_view_from_any(&element, view_of(w, &spare, repeat)));
  return element;
}

static bool reduces_to(const operation *op, destination where) {
  return facts[op->kind].flags & REDUCES && op->result == where;
}

static bool is_recordable(const operation *op) { return !(facts[op->kind].flags & WAITS) && !reduces_to(op, TO_HOST); }

static void perform(world *w, const operation *op, int repeat) {
  launch l = {.op = *op, .world = w, .exec = w->exec, .array = array_at(w->chain, op->to.array, repeat)};
  l.to = view_of(w, &op->to, repeat), l.x = view_of(w, &op->x, repeat), l.y = view_of(w, &op->y, repeat);
  l.op.a += 0.01 * repeat + 0.05 * sin(w->last_seen);
  if (w->chain->drifts) {
    l.op.hi[0] -= repeat % 3 == 2;
    if (op->kind == do_read_shifted) l.op.number[0] = (op->number[0] + HALO + repeat) % (2 * HALO + 1) - HALO;
  }

  double result = 0;
  assert_ok(ek_slice(&l.scalar, w->scalars, EK_INDEX(op->scalar)));
  if (reduces_to(op, TO_SCALAR)) assert_ok(ek_slice(&l.into, w->scalars, EK_INDEX((op->scalar + 1) % SCALARS)));
  if (reduces_to(op, TO_ELEMENT)) l.into = spare_element(w, op, repeat);
  if (reduces_to(op, TO_HOST)) l.on_host = &result;

  static ek_status (*const by_family[])(const launch *) = {[BOX] = launch_on_box,
                                                           [PLANE] = launch_on_plane,
                                                           [EDGE] = launch_on_edge,
                                                           [FLAT] = launch_on_flat,
                                                           [HOST] = call_from_host};
  assert_ok(by_family[facts[op->kind].family](&l));
  if (l.on_host) note_seen(w, result);
}

/* Operations `first` up to `end`, inside the pairs of ek_fuse_begin and ek_fuse_end that they ask for. */
static void perform_some(world *w, int first, int end, int repeat, manner how) {
  int depth = 0;
  for (const operation *op = w->chain->operations + first; op < w->chain->operations + end; op++) {
    if (how != UNFUSED && op->nesting && depth + op->nesting >= 0) {
      assert_ok(op->nesting > 0 ? ek_fuse_begin(w->exec) : ek_fuse_end(w->exec));
      depth += op->nesting;
    }
    perform(w, op, repeat);
  }
  while (depth--) assert_ok(ek_fuse_end(w->exec));
}

static void perform_recordable(world *w, int first, int end, int repeat, manner how) {
  const int times = w->chain->twice ? 2 : 1;
  if (how == UNFUSED || how == FUSED) {
    for (int k = 0; k < times; k++) perform_some(w, first, end, repeat, how);
    return;
  }
  ek_graph *graph;
  assert_ok(ek_graph_begin(w->exec));
  perform_some(w, first, end, repeat, how);
  assert_ok(ek_graph_end(&graph, w->exec));
  for (int k = 0; k < times; k++) assert_ok(ek_graph_launch(graph));
  assert_ok(ek_graph_destroy(graph));
}

static void perform_all(world *w, manner how) {
  const chain *const c = w->chain;
  for (int repeat = 0; repeat < c->repeats; repeat++)
    for (int first = 0, end = 0; first < c->length; first = end) {
      while (end < c->length && is_recordable(&c->operations[end])) end++;
      if (end > first)
        perform_recordable(w, first, end, repeat, how);
      else
        perform_some(w, first, ++end, repeat, how);
    }
}

outcome run_chain(const chain *c, manner how) {
  outcome left = {.arrays = malloc((size_t)(ARRAYS * c->cells) * sizeof(double))};
  assert_non_null(left.arrays);
  assert_ok(ek_scope_begin());
  world w = make_world(c, left.arrays);

  /* For odd seeds the results are read before the end, so that the reading has to start the held work. */
  const bool fusing = how == FUSED || how == AS_GRAPHS_WHILE_FUSING;
  if (fusing) assert_ok(ek_fuse_begin(w.exec));
  perform_all(&w, how);
  if (fusing && c->seed % 2 == 0) assert_ok(ek_fuse_end(w.exec));
  for (int k = 0; k < ARRAYS; k++) assert_ok(ek_copy_any(on_host(c, left.arrays, k), w.arrays[k]));
  download(left.scalars, w.scalars);
  download(left.counts, w.counts);
  if (fusing && c->seed % 2 == 1) assert_ok(ek_fuse_end(w.exec));

  left.seen = w.seen;
  assert_ok(ek_scope_end());
  return left;
}
