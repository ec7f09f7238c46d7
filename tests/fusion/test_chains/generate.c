/* Makes chains. Some are tame, with whole arrays and one range, so that long runs of launches fuse. Others are wild. */
#include "chain.h"

#include <math.h>

#define KIND_FACTS(name, ...) {#name, __VA_ARGS__},
const kind_facts facts[KIND_COUNT] = {KINDS(KIND_FACTS)};

typedef struct generator {
  ek_test_rng rng;
  chain *chain;
  double slices, odd_ranges; /* how likely each is in an operation */
  int weight[KIND_COUNT], total_weight;
} generator;

static int below(generator *g, ek_index count) { return (int)ek_test_between(&g->rng, 0, count); }
static bool chance(generator *g, double likelihood) { return ek_test_real(&g->rng) < likelihood; }
#define ONE_OF(g, T, ...) (((const T[]){__VA_ARGS__})[below(g, sizeof((const T[]){__VA_ARGS__}) / sizeof(T))])

static void choose_arrays(generator *g, ek_index cells) {
  chain *const c = g->chain;
  c->rank = ONE_OF(g, int, 1, 2, 2, 2, 3);
  c->cells = 1;
  const bool bounded = chance(g, 0.3);
  for (int d = 0; d < c->rank; d++) {
    const double even = pow((double)cells / (double)c->cells, 1.0 / (c->rank - d));
    const double spread = d < c->rank - 1 ? 0.4 + 1.6 * ek_test_real(&g->rng) : 1;
    c->extent[d] = (ek_index)fmax(even * spread, 3 * HALO) + below(g, 4);
    c->begin[d] = bounded ? ONE_OF(g, int, -HALO, -HALO, -1, 1, 2) : 0;
    c->cells *= c->extent[d];
  }
  const ek_layout usual = chance(g, 0.35) ? EK_LEFT : EK_RIGHT;
  const bool mixed = chance(g, 0.1);
  for (int k = 0; k < ARRAYS; k++) c->layout[k] = mixed && chance(g, 0.5) ? EK_LEFT + EK_RIGHT - usual : usual;
  c->padded = chance(g, 0.15);
  c->dual = chance(g, 0.15);
}

static bool is_possible(const chain *c, kind k) {
  if ((facts[k].family == PLANE || facts[k].family == EDGE) && c->rank == 1) return false;
  if (facts[k].family == FLAT && c->padded) return false;
  return c->dual ? !(facts[k].flags & UNTRACKED) : k != do_touch_on_host;
}

/* A chain keeps to some of the kinds, so that a rare one meets the others often where it appears at all. */
static void choose_kinds(generator *g) {
  const double plain = ONE_OF(g, double, 0.2, 0.5, 1), unusual = ONE_OF(g, double, 0, 0.1, 0.3, 1);
  const bool elementwise = chance(g, 0.1);
  for (kind k = 0; k < KIND_COUNT; k++) {
    const bool common = facts[k].family == BOX || facts[k].family == EDGE;
    const bool wanted =
        elementwise ? facts[k].family == BOX && facts[k].reach == 0 : chance(g, common ? plain : unusual);
    g->weight[k] = (wanted || k == do_blend) && is_possible(g->chain, k) ? facts[k].weight : 0;
    g->total_weight += g->weight[k];
  }
}

static kind choose_kind(generator *g) {
  kind k = 0;
  for (int left = below(g, g->total_weight); left >= g->weight[k]; k++) left -= g->weight[k];
  return k;
}

static ek_cut choose_span(generator *g, ek_index begin, ek_index end) {
  const ek_index middle = (begin + end) / 2, lo = begin + below(g, HALO), hi = end - below(g, HALO);
  switch (below(g, 8)) {
  case 0: return (ek_cut){EK_CUT_SPAN, begin, middle, 1};
  case 1: return (ek_cut){EK_CUT_SPAN, middle, end, 1};
  case 2: return (ek_cut){EK_CUT_SPAN, lo, end, 2};
  case 3:
  case 4: return (ek_cut){EK_CUT_SPAN, begin, end, 1};
  default: return (ek_cut){EK_CUT_SPAN, lo, hi, 1};
  }
}

static operand choose_operand(generator *g, int rank, bool reshaped, bool sliced) {
  const chain *const c = g->chain;
  operand o = {.array = below(g, ARRAYS), .form = reshaped ? RESHAPED : WHOLE, .reversed = -1};
  if (reshaped || (rank == c->rank && !(sliced && chance(g, 0.7)))) return o;

  o.form = SLICE;
  for (int d = 0, to_drop = c->rank - rank; d < c->rank; d++) {
    const ek_index begin = c->begin[d], end = begin + c->extent[d];
    if (below(g, c->rank - d) < to_drop) {
      const ek_index anywhere = begin + below(g, c->extent[d]);
      o.cut[d] = (ek_cut){EK_CUT_INDEX, ONE_OF(g, ek_index, begin, begin + HALO, end - 1, anywhere), 0, 1};
      to_drop--;
    } else {
      o.cut[d] = choose_span(g, begin, end);
    }
  }
  o.permuted = rank > 1 && chance(g, 0.15);
  if (!c->dual && chance(g, 0.2)) o.reversed = below(g, rank);
  return o;
}

static ek_index end_of(ek_cut cut) { return cut.kind == EK_CUT_INDEX ? cut.lo + 1 : cut.hi; }

static bool are_disjoint(const chain *c, const operand *a, const operand *b) {
  if (a->array != b->array) return true;
  for (int d = 0; d < c->rank && a->form == SLICE && b->form == SLICE; d++) {
    const ek_cut p = a->cut[d], q = b->cut[d];
    if (end_of(p) <= q.lo || end_of(q) <= p.lo || (p.step == 2 && q.step == 2 && (p.lo - q.lo) % 2)) return true;
  }
  return false;
}

/* An operand that the operation may read while it writes `to`. */
static operand choose_source(generator *g, const operation *op, bool sliced) {
  if (facts[op->kind].flags & IN_PLACE && chance(g, op->kind == do_boundary ? 0.8 : 0.2)) return op->to;
  for (;;) {
    operand o = choose_operand(g, op->rank, op->to.form == RESHAPED, sliced);
    if (op->kind == do_move) o.array = op->to.array;
    if (op->kind == do_copy && o.array == op->to.array) continue;
    if (op->kind == do_move || are_disjoint(g->chain, &o, &op->to)) return o;
  }
}

/* Narrows the operation's range to the operand's indices. */
static void fit_range(const chain *c, operation *op, const operand *o) {
  for (int d = 0, kept = 0; d < (o->form == RESHAPED ? 1 : c->rank); d++) {
    const ek_cut cut = o->cut[d];
    if (cut.kind == EK_CUT_INDEX) continue;
    const ek_index lo = o->form == WHOLE ? c->begin[d] : 0;
    const ek_index hi = o->form == WHOLE      ? lo + c->extent[d]
                        : o->form == RESHAPED ? c->cells
                                              : (cut.hi - cut.lo + cut.step - 1) / cut.step;
    const int axis = o->permuted && kept < 2 ? 1 - kept : kept;
    kept++;
    if (op->lo[axis] < lo) op->lo[axis] = lo;
    if (op->hi[axis] > hi) op->hi[axis] = hi;
  }
}

static void fit_to_operands(const chain *c, operation *op) {
  for (int d = 0; d < op->rank; d++) op->lo[d] = -HALO, op->hi[d] = c->cells + HALO;
  fit_range(c, op, &op->to);
  fit_range(c, op, &op->x);
  fit_range(c, op, &op->y);
  if (op->kind != do_transpose) return;
  const ek_index lo = op->lo[op->lo[1] > op->lo[0]], hi = op->hi[op->hi[1] < op->hi[0]];
  op->lo[0] = op->lo[1] = lo;
  op->hi[0] = op->hi[1] = hi;
}

/* The usual range leaves out the halo. */
static void choose_range(generator *g, operation *op) {
  fit_to_operands(g->chain, op);
  const bool odd = chance(g, g->odd_ranges);
  const int reach = facts[op->kind].reach;
  for (int d = 0; d < op->rank; d++) {
    const int margin = op->hi[d] - op->lo[d] > 2 * HALO ? HALO : reach;
    op->lo[d] += odd ? reach + below(g, 3) : margin;
    op->hi[d] -= odd ? reach + below(g, 3) : margin;
    const ek_index length = op->hi[d] - op->lo[d];
    if (!odd || length <= 0) continue;
    switch (below(g, 16)) {
    case 0: op->hi[d] = op->lo[d] - below(g, 2); break;
    case 1: op->hi[d] = op->lo[d] + 1; break;
    case 2: op->lo[d] = op->hi[d] - 1; break;
    case 3: op->lo[d] += below(g, length); break;
    case 4: op->hi[d] -= below(g, length); break;
    default: break;
    }
  }
}

/* The layers from number[0] upward take those from number[1] downward: a mirror, or the far side. */
static void choose_boundary(generator *g, operation *op, int dimension) {
  const int begin = (int)g->chain->begin[dimension], end = begin + (int)g->chain->extent[dimension];
  const bool low = chance(g, 0.5), periodic = chance(g, 0.25);
  op->number[0] = low ? begin : end - HALO;
  op->number[1] = low != periodic ? begin + 2 * HALO - 1 : end - HALO - 1;
  op->number[2] = dimension;
}

/* The first index i takes number[0] - i: within the halo of one array, or across the range of another. */
static void choose_mirror(generator *g, operation *op) {
  if (op->to.form == WHOLE && chance(g, 0.7)) {
    choose_boundary(g, op, 0);
    op->x = op->to;
    op->lo[0] = op->number[0], op->hi[0] = op->lo[0] + HALO;
    op->number[0] += op->number[1];
  } else {
    op->number[0] = (int)(op->lo[0] + op->hi[0] - 1);
  }
}

static operation choose_operation(generator *g) {
  const chain *const c = g->chain;
  operation op = {.kind = choose_kind(g)};
  const family group = facts[op.kind].family;
  const bool sliced = group != EDGE && chance(g, g->slices);
  const bool reshaped = group == FLAT || (group == BOX && sliced && !c->padded && chance(g, 0.15));
  op.rank = reshaped ? 1 : group == PLANE ? 2 : sliced && chance(g, 0.3) ? 1 + below(g, c->rank) : c->rank;
  op.to = choose_operand(g, op.rank, reshaped, sliced);
  op.x = choose_source(g, &op, sliced);
  op.y = chance(g, 0.2) ? op.x : choose_source(g, &op, sliced);
  choose_range(g, &op);

  op.a = chance(g, 0.5) ? 1 : -1;
  op.a *= 0.2 + 0.4 * ek_test_real(&g->rng);
  for (int d = 0; d < MOST_RANK; d++) op.number[d] = below(g, 2 * HALO + 1) - HALO;
  if (op.kind == do_boundary) choose_boundary(g, &op, below(g, c->rank));
  if (op.kind == do_mirror) choose_mirror(g, &op);
  op.scalar = below(g, SCALARS);
  op.result = ONE_OF(g, destination, TO_SCALAR, TO_SCALAR, TO_SCALAR, TO_ELEMENT, TO_HOST, TO_HOST, TO_NOWHERE);
  if (chance(g, g->odd_ranges / 8)) op.hints.order = ONE_OF(g, ek_layout, EK_LEFT, EK_RIGHT);
  if (chance(g, g->odd_ranges / 8)) op.hints.schedule = EK_DYNAMIC, op.hints.chunk = 1 + below(g, 500);
  if (chance(g, g->odd_ranges / 16)) op.hints.tile[0] = 4, op.hints.tile[1] = 16;
  op.nesting = chance(g, 0.1) ? ONE_OF(g, int, 1, -1) : 0;
  return op;
}

chain make_chain(uint64_t seed, ek_index cells) {
  chain c = {.seed = seed};
  generator g = {.rng = {seed}, .chain = &c};
  choose_arrays(&g, cells);
  choose_kinds(&g);
  g.slices = ONE_OF(&g, double, 0, 0, 0.15, 0.6);
  g.odd_ranges = ONE_OF(&g, double, 0, 0.3, 1);

  c.length = 2 + below(&g, MOST_OPERATIONS - 1);
  c.repeats = 1 + below(&g, 2 + 32 / c.length);
  if (cells < 1000 && chance(&g, 0.2)) c.repeats = 150 / c.length; /* more than a queue holds, and enough to replay */
  c.rotation = ONE_OF(&g, int, 0, 0, 1, ARRAYS / 2);
  c.drifts = chance(&g, 0.25);
  c.twice = chance(&g, 0.25);
  for (int k = 0; k < c.length; k++) c.operations[k] = choose_operation(&g);
  return c;
}
