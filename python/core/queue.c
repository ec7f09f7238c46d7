/* The type Queue. One that was created, on a stream of Einkorn's or another library's, is destroyed with its object. */
#include "core.h"

PyTypeObject *queue_type;

static queue_object *wrap_exec(PyTypeObject *type, ek_exec *exec, bool created) {
  queue_object *const self = (queue_object *)PyType_GenericAlloc(type, 0);
  if (self)
    self->exec = exec, self->created = created, self->is_device = ek_exec_is_device(exec);
  else if (created)
    WITHOUT_GIL(ek_exec_destroy(exec));
  return self;
}

queue_object *shared_queue(ek_exec *exec) {
  static queue_object *known[66]; /* one for each device that can be open, the host's, and the end */
  queue_object **each = known;
  while (*each && (*each)->exec != exec) each++;
  return *each ? *each : (*each = wrap_exec(queue_type, exec, false));
}

queue_object *host_queue(void) {
  queue_object *const chosen = shared_queue(ek_default_exec());
  return chosen && chosen->is_device ? shared_queue(ek_host_exec()) : chosen;
}

static PyObject *new_queue(PyTypeObject *type, PyObject *arguments, PyObject *keywords) {
  static char backend[] = "backend", *names[] = {backend, NULL};
  const char *name = NULL;
  if (!PyArg_ParseTupleAndKeywords(arguments, keywords, "|z:Queue", names, &name) || !ensure_started()) return NULL;
  if (!name) name = ek_exec_name(ek_default_exec());
  if (!strcmp(name, "cpu")) name = ek_exec_name(ek_host_exec());
  ek_exec *exec = NULL;
  return succeeded(WITHOUT_GIL(ek_exec_create(&exec, name))) ? (PyObject *)wrap_exec(type, exec, true) : NULL;
}

/* No caller is left to hear of an error in the queue's last work, so it is printed. The child of a fork cannot destroy
 * a device's queue, which is no error. */
static void free_queue(queue_object *self) {
  const ek_status status = self->created ? WITHOUT_GIL(ek_exec_destroy(self->exec)) : EK_OK;
  if (status && status != EK_ERROR_STATE) PySys_FormatStderr("einkorn: %s\n", ek_last_error());
  Py_XDECREF(self->stream);
  free_object((PyObject *)self);
}

static PyObject *fence(queue_object *self, PyObject *unused) {
  (void)unused;
  return none_if(flush_block() && succeeded(WITHOUT_GIL(ek_fence(self->exec))));
}

static PyObject *get_name(queue_object *self, void *unused) {
  (void)unused;
  return PyUnicode_FromString(ek_exec_name(self->exec));
}

static PyObject *get_is_device(queue_object *self, void *unused) {
  (void)unused;
  return PyBool_FromLong(self->is_device);
}

static PyObject *get_concurrency(queue_object *self, void *unused) {
  (void)unused;
  return PyLong_FromLong(ek_exec_concurrency(self->exec));
}

static PyObject *describe(queue_object *self) {
  return PyUnicode_FromFormat("<einkorn.Queue on %s>", ek_exec_name(self->exec));
}

static PyMethodDef methods[] = {
    {"fence", (PyCFunction)fence, METH_NOARGS, "Wait for the work on this queue, and raise any error in it."},
    {NULL, NULL, 0, NULL}};

static PyGetSetDef properties[] = {
    {"name", (getter)get_name, NULL, "Its processor, as in 'threads' or 'cuda:0'.", NULL},
    {"is_device", (getter)get_is_device, NULL, "Whether the processor has a memory of its own.", NULL},
    {"concurrency", (getter)get_concurrency, NULL, "The most threads that the processor runs at once.", NULL},
    {NULL, NULL, NULL, NULL, NULL}};

static char manual[] = "Queue(backend=None)\n--\n\n"
                       "A new queue, on a back end such as 'serial', 'threads', 'sim' or 'cuda:1'.\n\n"
                       "Work on one queue runs in order. Threads whose work should overlap each need their own.";

static PyType_Slot slots[] = {SLOT(Py_tp_new, new_queue),
                              SLOT(Py_tp_dealloc, free_queue),
                              SLOT(Py_tp_repr, describe),
                              {Py_tp_methods, methods},
                              {Py_tp_getset, properties},
                              {Py_tp_doc, manual},
                              {0, NULL}};

PyType_Spec queue_spec = {"einkorn.Queue", sizeof(queue_object), 0, Py_TPFLAGS_DEFAULT, slots};

/* A device's own queue is the home of its memory. If the device cannot be opened, ek_exec_create says why best. */
static ek_status find_own_exec(ek_exec **exec, const char *name) {
  uint64_t handle = 0;
  if (ek_wrapped_handle_(&handle, name, EK_DEVICE, "einkorn")) return ek_exec_create(exec, name);
  *exec = ek_home_exec_(handle);
  return EK_OK;
}

static PyObject *named_queue(PyObject *module, PyObject *arguments) {
  (void)module;
  const char *name = NULL;
  if (!PyArg_ParseTuple(arguments, "z", &name) || !ensure_started()) return NULL;
  ek_exec *exec = ek_default_exec();
  const bool is_host = name && !strcmp(name, "cpu");
  if (name && !is_host && !succeeded(WITHOUT_GIL(find_own_exec(&exec, name)))) return NULL;
  PyObject *const queue = (PyObject *)(is_host ? host_queue() : shared_queue(exec));
  Py_XINCREF(queue);
  return queue;
}

static PyObject *stream_queue(PyObject *module, PyObject *arguments) {
  (void)module;
  const char *name = NULL;
  unsigned long long handle = 0;
  PyObject *stream = NULL;
  ek_exec *exec = NULL;
  if (!PyArg_ParseTuple(arguments, "sKO", &name, &handle, &stream) ||
      !succeeded(WITHOUT_GIL(ek_exec_from_native(&exec, name, (void *)(uintptr_t)handle))))
    return NULL;
  queue_object *const self = wrap_exec(queue_type, exec, true);
  if (self) {
    Py_INCREF(stream);
    self->stream = stream, self->foreign = true;
  }
  return (PyObject *)self;
}

static PyObject *fence_all(PyObject *module, PyObject *unused) {
  (void)module, (void)unused;
  return none_if(!ek_is_initialized() || (flush_block() && succeeded(WITHOUT_GIL(ek_fence_all()))));
}

static PyObject *device_count(PyObject *module, PyObject *arguments) {
  (void)module;
  const char *name = NULL;
  if (!PyArg_ParseTuple(arguments, "s", &name) || !ensure_started()) return NULL;
  return PyLong_FromLong(ek_device_count(name));
}

PyMethodDef queue_functions[] = {{"named_queue", named_queue, METH_VARARGS, NULL},
                                 {"stream_queue", stream_queue, METH_VARARGS, NULL},
                                 {"fence_all", fence_all, METH_NOARGS, NULL},
                                 {"device_count", device_count, METH_VARARGS, NULL},
                                 {NULL, NULL, 0, NULL}};
