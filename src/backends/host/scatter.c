/* A private copy covers the whole span of its view, gaps included, so it keeps the view's strides whatever they are.
 * Merging reads only the blocks that a worker has marked as changed. It skips the elements that still hold the
 * identity, and so never writes to a gap. */
#include "backends/host/scatter.h"

#include "base/error.h"

#include <einkorn/kernel/scatter.h>
#include <string.h>

enum {
  FREE_BYTES = 4096,    /* copies this small are always worth making */
  BYTES_PER_ITEM = 64,  /* clearing and merging this much takes about as long as one atomic */
  BYTES_PER_TICK = 2,   /* and about this much is done in a tick */
  MOST_BYTES = 1 << 30, /* for all the copies of a launch */
  BLOCK = 4096,         /* bytes that have one mark */
  MERGE_BYTES_PER_WORKER = 32 << 10,
};

/* One scatter view's memory. A complex number counts as two elements. */
typedef struct target {
  char *first;
  size_t size;
  ek_type type;
  int op;
} target;

static target target_of(const ek_job *job, const ek_field *field) {
  ek_packed_view *const view = ek_field_in(job->args, field);
  if (field->kind != EK_PARAM_SCATTER_ || !(field->access & EK_SCATTER_OPS_) || !view->data) return (target){0};
  const ek_span span = ek_packed_span(view, field);
  const ek_type type = field->type == EK_TYPE_COMPLEX_FLOAT    ? EK_TYPE_FLOAT
                       : field->type == EK_TYPE_COMPLEX_DOUBLE ? EK_TYPE_DOUBLE
                                                               : field->type;
  return (target){span.start, span.size, type, field->access & EK_SCATTER_OPS_};
}

static size_t blocks_in(target each) { return (each.size + BLOCK - 1) / BLOCK; }

/* For any worker but 0. */
static char *copies_of(const ek_scatter_copies *copies, int worker) {
  return (char *)copies->memory->data + (size_t)(worker - 1) * copies->worker_size;
}
static char *marks_of(const ek_scatter_copies *copies, int worker) {
  return copies_of(copies, worker + 1) - copies->marks_size;
}

typedef struct merge {
  target target;
  const ek_scatter_copies *copies;
  size_t offset, first_mark; /* of the target, within a worker's copies and its marks */
} merge;

/* clang-format off */
#define MERGE_WITH(update)                                                                                             \
  for (size_t k = 0; k < size / sizeof *to; k++)                                                                       \
    if (from[k] != identity) update(to[k], from[k])

#define DEFINE_FOR_TYPE(T, code)                                                                                       \
  static T identity_##T(int op) {                                                                                      \
    return op == EK_SCATTER_OP_sum_ ? (T)0 : op == EK_SCATTER_OP_min_ ? ek_highest(T) : ek_lowest(T);                  \
  }                                                                                                                    \
  static void clear_##T(void *copy, size_t size, int op) {                                                             \
    const T identity = identity_##T(op);                                                                               \
    if (op == EK_SCATTER_OP_sum_) memset(copy, 0, size);                                                               \
    else for (size_t k = 0; k < size / sizeof(T); k++) ((T *)copy)[k] = identity;                                      \
  }                                                                                                                    \
  static void merge_##T(void *view, const void *copy, size_t size, int op) {                                           \
    const T identity = identity_##T(op), *const from = copy;                                                           \
    T *const to = view;                                                                                                \
    if (op == EK_SCATTER_OP_sum_) { MERGE_WITH(EK_PLAIN_ADD_); }                                                       \
    else if (op == EK_SCATTER_OP_min_) { MERGE_WITH(EK_PLAIN_MIN_); }                                                  \
    else { MERGE_WITH(EK_PLAIN_MAX_); }                                                                                \
  }

#define FOR_EACH_TYPE(X)                                                                                               \
  X(int8_t, EK_TYPE_INT8)   X(uint8_t, EK_TYPE_UINT8)   X(int16_t, EK_TYPE_INT16) X(uint16_t, EK_TYPE_UINT16)          \
  X(int32_t, EK_TYPE_INT32) X(uint32_t, EK_TYPE_UINT32) X(int64_t, EK_TYPE_INT64) X(uint64_t, EK_TYPE_UINT64)          \
  X(float, EK_TYPE_FLOAT)   X(double, EK_TYPE_DOUBLE)
FOR_EACH_TYPE(DEFINE_FOR_TYPE)

#define LIST_TYPE(T, code) [code] = {clear_##T, merge_##T},
static const struct {
  void (*clear)(void *copy, size_t size, int op);
  void (*merge)(void *view, const void *copy, size_t size, int op);
} by_type[] = {FOR_EACH_TYPE(LIST_TYPE)};
/* clang-format on */

static bool can_merge(ek_type type) { return (size_t)type < sizeof by_type / sizeof *by_type && by_type[type].merge; }

/* Works out the size of one worker's copies and marks. If copies are impossible, it comes to more than MOST_BYTES. */
static void measure(ek_scatter_copies *copies, const ek_job *job) {
  for (int k = 0; k < job->plan->field_count; k++) {
    const ek_field *const field = &job->plan->fields[k];
    if (field->kind != EK_PARAM_SCATTER_) continue;
    const target each = target_of(job, field);
    const bool possible = /* ek_struct_in hides the operation */
        field->access & EK_SCATTER_OPS_ && each.size <= MOST_BYTES && (!each.size || can_merge(each.type));
    copies->worker_size += possible ? ek_round_up(each.size, 64) : MOST_BYTES + 1;
    copies->marks_size += possible ? blocks_in(each) : 0;
  }
  copies->marks_size = ek_round_up(copies->marks_size, 64);
  copies->worker_size += copies->marks_size;
}

void ek_scatter_open(ek_scatter_copies *copies, const ek_job *job, int workers, float ticks) {
  *copies = (ek_scatter_copies){.workers = workers};
  measure(copies, job);
  if (workers == 1 || !copies->worker_size) return;
  const float worth =
      (float)FREE_BYTES + ((float)job->count * (float)BYTES_PER_ITEM + ticks * (float)BYTES_PER_TICK) / (float)workers;
  if (!job->plan->kernel->checked && (float)copies->worker_size <= worth &&
      copies->worker_size <= (size_t)(MOST_BYTES / (workers - 1)))
    (void)ek_buffer_acquire(&copies->memory, &(ek_buffer_request){.place = {.space = EK_HOST},
                                                                  .size = copies->worker_size * (size_t)(workers - 1)});
  copies->atomic = !copies->memory;
}

void ek_scatter_bind(const ek_scatter_copies *copies, const ek_job *job, void *args, int worker) {
  /* A checked kernel keeps the handles, for the labels in its messages. */
  if (copies->atomic || job->plan->kernel->checked) return;
  size_t offset = 0;
  for (int k = 0; k < job->plan->field_count; k++) {
    const target each = target_of(job, &job->plan->fields[k]);
    if (!each.size) continue;
    ek_packed_view *const view = ek_field_in(args, &job->plan->fields[k]);
    view->handle = EK_SCRATCH_HANDLE_ | (uint64_t)each.op;
    if (!worker) continue;
    char *const copy = copies_of(copies, worker) + offset;
    by_type[each.type].clear(copy, each.size, each.op);
    view->data = copy + (view->data - each.first);
    offset += ek_round_up(each.size, 64);
  }
}

void ek_scatter_survey(const ek_scatter_copies *copies, const ek_job *job, int worker) {
  if (!worker) return;
  const char *copy = copies_of(copies, worker);
  char *mark = marks_of(copies, worker);
  _Alignas(64) char unchanged[BLOCK];
  for (int k = 0; k < job->plan->field_count; k++) {
    const target each = target_of(job, &job->plan->fields[k]);
    if (!each.size) continue;
    by_type[each.type].clear(unchanged, ek_min_size(each.size, BLOCK), each.op);
    for (size_t at = 0; at < each.size; at += BLOCK)
      *mark++ = (char)(memcmp(copy + at, unchanged, ek_min_size(each.size - at, BLOCK)) != 0);
    copy += ek_round_up(each.size, 64);
  }
}

static void merge_worker(void *context, int worker, int workers) {
  const merge *const self = context;
  const target to = self->target;
  const ek_index blocks = (ek_index)blocks_in(to), end = ek_part_begin(blocks, worker + 1, workers);
  for (ek_index block = ek_part_begin(blocks, worker, workers); block < end; block++) {
    const size_t at = (size_t)block * BLOCK;
    for (int from = 1; from < self->copies->workers; from++)
      if (marks_of(self->copies, from)[self->first_mark + (size_t)block])
        by_type[to.type].merge(to.first + at, copies_of(self->copies, from) + self->offset + at,
                               ek_min_size(to.size - at, BLOCK), to.op);
  }
}

void ek_scatter_close(ek_scatter_copies *copies, const ek_exec *exec, const ek_job *job) {
  if (!copies->memory) return;
  merge self = {.copies = copies};
  for (int k = 0; k < job->plan->field_count; k++) {
    self.target = target_of(job, &job->plan->fields[k]);
    if (!self.target.size) continue;
    const size_t wanted = self.target.size * (size_t)(copies->workers - 1) / MERGE_BYTES_PER_WORKER;
    exec->backend->parallel(merge_worker, &self, (int)ek_clamp_index((ek_index)wanted, 1, copies->workers));
    self.offset += ek_round_up(self.target.size, 64);
    self.first_mark += blocks_in(self.target);
  }
  ek_buffer_release(copies->memory);
}

void ek_scatter_mismatch_(int declared, int used, const char *file, int line) {
  static const char *const calls[] = {"", "add", "min", "max"}, *const ops[] = {"", "sum", "min", "max"};
  ek_error_fatal(EK_ERROR_ARGUMENT,
                 "%s:%d: ek_scatter_%s is used on a view that its kernel declares for %s.\n"
                 "Declare it as ek_scatter_with(T, R, name, %s).",
                 file, line, calls[used / EK_SCATTER_OP_sum_], ops[declared / EK_SCATTER_OP_sum_],
                 ops[used / EK_SCATTER_OP_sum_]);
}
