/* A chain as text, with slices as NumPy writes them. */
#include "chain.h"

#include <inttypes.h>
#include <stdio.h>

static void print_operand(const chain *c, const char *role, const operand *o) {
  fprintf(stderr, " %s=%c%s", role, 'A' + o->array, o->form == RESHAPED ? ".flat" : "");
  for (int d = 0; d < c->rank && o->form == SLICE; d++) {
    fprintf(stderr, "%s%" PRId64, d ? ", " : "[", o->cut[d].lo);
    if (o->cut[d].kind == EK_CUT_SPAN) fprintf(stderr, ":%" PRId64 "%s", o->cut[d].hi, o->cut[d].step > 1 ? ":2" : "");
    if (d == c->rank - 1) fputc(']', stderr);
  }
  if (o->permuted) fputs(".swapaxes(0, 1)", stderr);
  if (o->reversed >= 0) fprintf(stderr, ".flip(%d)", o->reversed);
}

static void print_operation(const chain *c, const operation *op) {
  static const char *const destinations[] = {"the next scalar", "an element", "the host", "nowhere"};
  if (op->nesting) fprintf(stderr, "  %s\n", op->nesting > 0 ? "ek_fuse_begin" : "ek_fuse_end");
  fprintf(stderr, "  %-14s", facts[op->kind].name);
  for (int d = 0; d < op->rank; d++) fprintf(stderr, " %" PRId64 ":%" PRId64, op->lo[d], op->hi[d]);
  print_operand(c, "to", &op->to);
  print_operand(c, "x", &op->x);
  print_operand(c, "y", &op->y);
  fprintf(stderr, " numbers=%d,%d,%d scalar=%d", op->number[0], op->number[1], op->number[2], op->scalar);
  if (facts[op->kind].flags & REDUCES) fprintf(stderr, " into %s", destinations[op->result]);
  if (op->hints.order) fprintf(stderr, " order=%s", op->hints.order == EK_LEFT ? "left" : "right");
  if (op->hints.chunk) fprintf(stderr, " chunk=%" PRId64, op->hints.chunk);
  fputs(op->hints.tile[0] ? " tiled\n" : "\n", stderr);
}

void print_chain(const chain *c) {
  fprintf(stderr, "The chain of EK_TEST_SEED=%" PRIu64 " has arrays", c->seed);
  for (int d = 0; d < c->rank; d++) fprintf(stderr, " %" PRId64 ":%" PRId64, c->begin[d], c->begin[d] + c->extent[d]);
  for (int k = 0; k < ARRAYS; k++) fprintf(stderr, ", %c %s", 'A' + k, c->layout[k] == EK_LEFT ? "left" : "right");
  fprintf(stderr, "%s%s.\nRepeats: %d, rotating the arrays by %d%s%s.\n", c->padded ? ", padded" : "",
          c->dual ? ", dual" : "", c->repeats, c->rotation, c->drifts ? ", with drifting shifts and ranges" : "",
          c->twice ? ", with each recordable run done twice" : "");
  for (int k = 0; k < c->length; k++) print_operation(c, &c->operations[k]);
}
