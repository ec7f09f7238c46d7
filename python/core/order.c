/* Ordering work with the queues and streams of its operands, and keeping those alive while it is held.
 *
 * Work runs where its operands' library would run its own, so that usually nothing needs ordering, and that library's
 * memory pool cannot reuse the memory too early. Each other queue among the operands is a partner: the work waits for
 * it, and it then waits for the work. In a fused block that second wait is put off until the flush. */
#include "core.h"

enum {
  MOST_KEPT = 1024,          /* objects that a block keeps alive */
  MOST_ABANDONED = 64 << 20, /* bytes that only the block still refers to */
};

typedef struct kept {
  PyObject *object;
  size_t bytes;
  bool is_partner; /* it is a queue that must wait for the held work */
} kept;

/* A thread's `with einkorn.fuse()`. It fuses one queue at a time: that of its latest launch. */
typedef struct block {
  int depth;
  queue_object *queue; /* between ek_fuse_begin and ek_fuse_end; else NULL, and nothing is kept */
  bool waits;
  size_t fresh_bytes; /* kept since the last search for abandoned ones */
  int count;
  kept kept[];
} block;

static _Thread_local block *current;

queue_object *queue_for_operands(const operand *operands, int count) {
  queue_object *chosen = NULL;
  bool on_host = false;
  for (const operand *each = operands; each < operands + count; each++) {
    queue_object *const queue = each->queue;
    on_host |= each->source && !queue;
    if (queue && (!chosen || queue->is_device + queue->foreign > chosen->is_device + chosen->foreign)) chosen = queue;
  }
  return chosen ? chosen : on_host ? host_queue() : shared_queue(ek_default_exec());
}

/* The first error wins. Its message must outlive the calls that follow it, which succeed or repeat it. */
static ek_status first_of(ek_status earlier, ek_status later) { return earlier ? earlier : later; }

static ek_status end_fusion(const block *self, const kept *objects, int count, ek_exec *exec) {
  ek_status status = ek_fuse_end(exec);
  for (const kept *each = objects; each < objects + count; each++)
    if (each->is_partner) status = first_of(status, ek_wait_for(((queue_object *)each->object)->exec, exec));
  return self->waits ? first_of(status, ek_fence(exec)) : status;
}

bool flush_block(void) {
  block *const self = current;
  queue_object *const queue = self ? self->queue : NULL;
  if (!queue) return true;
  const int count = self->count;
  kept objects[MOST_KEPT]; /* a copy, since letting go of one may run any code, and so launch */
  memcpy(objects, self->kept, (size_t)count * sizeof *objects);
  const ek_status status = WITHOUT_GIL(end_fusion(self, objects, count, queue->exec));
  *self = (block){.depth = self->depth};
  const bool ok = succeeded(status);

  PyObject *type = NULL, *error = NULL, *traceback = NULL;
  PyErr_Fetch(&type, &error, &traceback);
  for (int k = 0; k < count; k++) Py_DECREF(objects[k].object);
  Py_DECREF((PyObject *)queue);
  PyErr_Restore(type, error, traceback);
  return ok;
}

static void keep(block *self, PyObject *object, size_t bytes, bool is_partner) {
  for (int k = self->count - 1; k >= 0; k--)
    if (self->kept[k].object == object) return;
  Py_INCREF(object);
  self->kept[self->count++] = (kept){object, bytes, is_partner};
  self->fresh_bytes += bytes;
}

/* Whether temporary arrays have piled up. */
static bool keeps_too_much(block *self) {
  if (self->fresh_bytes <= MOST_ABANDONED) return false;
  size_t abandoned = 0;
  for (int k = 0; k < self->count; k++) abandoned += Py_REFCNT(self->kept[k].object) == 1 ? self->kept[k].bytes : 0;
  self->fresh_bytes = abandoned;
  return abandoned > MOST_ABANDONED;
}

/* Readies the block for work, and keeps its operands. `partners` has one for each, or NULL. */
static bool join_block(block *self, const work *next, queue_object *const *partners) {
  if ((self->queue != next->queue || self->count + 2 * next->count > MOST_KEPT || keeps_too_much(self)) &&
      !flush_block())
    return false;
  if (self->queue != next->queue) {
    if (!flush_block() || !succeeded(WITHOUT_GIL(ek_fuse_begin(next->queue->exec)))) return false;
    Py_INCREF((PyObject *)next->queue);
    self->queue = next->queue;
  }
  for (int k = 0; k < next->count; k++) {
    const operand *const each = &next->operands[k];
    if (!each->source) continue;
    PyObject *const owner = operand_owner(each);
    if (!owner) return false;
    keep(self, owner, (size_t)ek_product_(each->view.extent, each->view.rank) * each->view.element_size, false);
    Py_DECREF(owner);
    if (partners[k]) keep(self, (PyObject *)partners[k], 0, true);
  }
  return true;
}

/* Sets new references in `partners`, which starts as NULLs. */
static bool find_partners(queue_object **partners, work *self) {
  for (int k = 0; k < self->count; k++) {
    const operand *const each = &self->operands[k];
    self->waits |= each->needs_fence;
    if (!each->queue) continue;
    if (each->capsule && !each->queue->lent) { /* so that EINKORN_FUSE=all holds nothing on it */
      each->queue->lent = true;
      WITHOUT_GIL(((void)ek_exec_native(each->queue->exec), EK_OK));
    }
    if (each->queue == self->queue) continue;
    bool is_repeat = false;
    for (int j = 0; j < k; j++)
      is_repeat |= self->operands[j].queue == each->queue && self->operands[j].legacy_stream == each->legacy_stream;
    if (is_repeat) continue;
    if (!each->legacy_stream) Py_INCREF((PyObject *)each->queue);
    partners[k] = each->legacy_stream ? legacy_stream_queue(each->queue) : each->queue;
    if (!partners[k]) return false;
  }
  return true;
}

static ek_status run_between_waits(work *self, queue_object *const *partners, bool fused) {
  ek_exec *const exec = self->queue->exec;
  ek_status status = EK_OK;
  for (int k = 0; k < self->count && !status; k++)
    if (partners[k]) status = ek_wait_for(exec, partners[k]->exec);
  if (!status) status = self->run(self, fused);
  if (status || fused) return status;
  for (int k = 0; k < self->count && !status; k++)
    if (partners[k]) status = ek_wait_for(partners[k]->exec, exec);
  return status || !self->waits ? status : ek_fence(exec);
}

bool run_in_order(work *self) {
  const bool fused = current && self->fusable && 2 * self->count <= MOST_KEPT;
  queue_object *partners[self->count + 1];
  memset((void *)partners, 0, sizeof partners);
  bool ok = find_partners(partners, self) && (fused ? join_block(current, self, partners) : flush_block());
  if (ok) {
    const ek_status status = WITHOUT_GIL(run_between_waits(self, partners, fused));
    if (fused) current->waits |= self->waits;
    ok = succeeded(status);
  }
  for (int k = 0; k < self->count; k++) Py_XDECREF((PyObject *)partners[k]);
  return ok;
}

static PyObject *begin_block(PyObject *self, PyObject *unused) {
  (void)self, (void)unused;
  if (!current && (current = PyMem_Malloc(sizeof *current + MOST_KEPT * sizeof(kept)))) *current = (block){0};
  if (!current) return PyErr_NoMemory();
  current->depth++;
  return none_if(true);
}

static PyObject *end_block(PyObject *self, PyObject *unused) {
  (void)self, (void)unused;
  if (!current)
    return none_if(refuse((subject){NULL, "fuse"}, EK_ERROR_STATE, "must end on the thread where it began."));
  bool ok = true;
  while (ok && current->depth == 1 && current->queue) ok = flush_block();
  if (!--current->depth) {
    PyMem_Free(current);
    current = NULL;
  }
  return none_if(ok);
}

/* Were these methods in Python, a Ctrl-C could land inside one and leave the block open for good. */
static PyMethodDef methods[] = {
    {"__enter__", begin_block, METH_NOARGS, NULL}, {"__exit__", end_block, METH_VARARGS, NULL}, {NULL, NULL, 0, NULL}};

static PyType_Slot slots[] = {{Py_tp_methods, methods}, {0, NULL}};

PyType_Spec fusion_spec = {"einkorn._core.Fusion", sizeof(PyObject), 0, Py_TPFLAGS_DEFAULT | Py_TPFLAGS_BASETYPE,
                           slots};
