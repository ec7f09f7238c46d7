/* The type View, which is the base of einkorn.Array: memory that Einkorn allocated, or a slice of it. */
#include "core.h"

#include <einkorn/dlpack.h>

PyTypeObject *array_type;

static array_object *wrap_view(PyTypeObject *type, const ek_any_view *view, queue_object *queue, PyObject *base) {
  array_object *const self = (array_object *)PyType_GenericAlloc(type, 0);
  if (!self) return NULL;
  Py_INCREF((PyObject *)queue);
  Py_XINCREF(base);
  self->view = *view, self->queue = queue, self->base = base;
  return self;
}

/* A scope that C code has left open on this thread must not release it. */
static ek_status allocate(ek_any_view *view, const char *label, ek_options options) {
  const ek_status status = ek_alloc_any(view, label, options, *view);
  return status ? status : ek_scope_keep(*view);
}

static PyObject *new_array(PyTypeObject *type, PyObject *arguments, PyObject *keywords) {
  (void)keywords;
  PyObject *shape = NULL;
  queue_object *queue = NULL;
  int element_type = 0, layout = 0, zeroed = 0;
  Py_ssize_t element_size = 0;
  const char *label = NULL;
  ek_any_view view = {0};
  if (!PyArg_ParseTuple(arguments, "OinipO!s", &shape, &element_type, &element_size, &layout, &zeroed, queue_type,
                        &queue, &label) ||
      !shape_from_object(&view, shape, (subject){NULL, "the shape"}))
    return NULL;
  view.type = (ek_type)element_type, view.element_size = (size_t)element_size;
  const ek_options options = {.exec = queue->exec, .layout = (ek_layout)layout, .no_zero = !zeroed};
  if (!succeeded(WITHOUT_GIL(allocate(&view, label, options)))) return NULL;
  array_object *const self = wrap_view(type, &view, queue, NULL);
  if (!self) WITHOUT_GIL(ek_release(view));
  return (PyObject *)self;
}

static void free_array(array_object *self) {
  if (!self->base) WITHOUT_GIL(ek_release(self->view));
  Py_XDECREF(self->base);
  Py_DECREF((PyObject *)self->queue);
  free_object((PyObject *)self);
}

/* Takes an offset and strides in elements, which the caller has kept within the array. */
static PyObject *part(array_object *self, PyObject *arguments) {
  long offset = 0;
  PyObject *shape = NULL, *strides = NULL;
  ek_any_view view = self->view, steps = {0};
  const subject what = {NULL, "the slice"};
  memset(view.extent, 0, sizeof view.extent);
  if (!PyArg_ParseTuple(arguments, "lOO", &offset, &shape, &strides) || !shape_from_object(&view, shape, what) ||
      !shape_from_object(&steps, strides, what))
    return NULL;
  memcpy(view.stride, steps.extent, sizeof view.stride);
  if (offset) view.data = (char *)view.data + offset * (long)view.element_size;
  view.handle = EK_BORROWED_(view.handle);
  return (PyObject *)wrap_view(Py_TYPE((PyObject *)self), &view, self->queue,
                               self->base ? self->base : (PyObject *)self);
}

static PyObject *tuple_of(const ek_index *numbers, int count, size_t factor) {
  PyObject *tuple = PyTuple_New(count);
  for (int d = 0; tuple && d < count; d++) {
    PyObject *const number = PyLong_FromLong(numbers[d] * (long)factor);
    if (!number || PyTuple_SetItem(tuple, d, number) < 0) Py_CLEAR(tuple);
  }
  return tuple;
}

static PyObject *get_shape(array_object *self, void *unused) {
  (void)unused;
  return tuple_of(self->view.extent, self->view.rank, 1);
}

static PyObject *get_strides(array_object *self, void *unused) {
  (void)unused;
  return tuple_of(self->view.stride, self->view.rank, self->view.element_size);
}

static PyObject *get_queue(array_object *self, void *unused) {
  (void)unused;
  Py_INCREF((PyObject *)self->queue);
  return (PyObject *)self->queue;
}

/* DLPack. A consumer renames the capsule when it takes the tensor. */

static void free_capsule(PyObject *capsule) {
  if (PyCapsule_IsValid(capsule, "dltensor")) ek_dlpack_delete_legacy(PyCapsule_GetPointer(capsule, "dltensor"));
  if (PyCapsule_IsValid(capsule, "dltensor_versioned"))
    ek_dlpack_delete(PyCapsule_GetPointer(capsule, "dltensor_versioned"));
}

static PyObject *export_tensor(array_object *self, PyObject *versioned) {
  struct DLManagedTensorVersioned *tensor = NULL;
  struct DLManagedTensor *legacy = NULL;
  ek_exec *const exec = self->queue->exec;
  if (!flush_block() ||
      !succeeded(WITHOUT_GIL(versioned == Py_True ? ek_to_dlpack_any(&tensor, exec, self->view)
                                                  : ek_to_dlpack_legacy_any(&legacy, exec, self->view))))
    return NULL;
  PyObject *const capsule = tensor ? PyCapsule_New(tensor, "dltensor_versioned", free_capsule)
                                   : PyCapsule_New(legacy, "dltensor", free_capsule);
  if (!capsule) ek_dlpack_delete(tensor), ek_dlpack_delete_legacy(legacy);
  return capsule;
}

static PyObject *dlpack_device(array_object *self, PyObject *unused) {
  (void)unused;
  int type = 0, id = 0;
  return succeeded(QUIETLY(ek_dlpack_device_any(&type, &id, self->view))) ? Py_BuildValue("(ii)", type, id) : NULL;
}

static PyMethodDef methods[] = {
    {"_part", (PyCFunction)part, METH_VARARGS, NULL},
    {"_export", (PyCFunction)export_tensor, METH_O, NULL},
    {"__dlpack_device__", (PyCFunction)dlpack_device, METH_NOARGS, "DLPack's device type and number."},
    {NULL, NULL, 0, NULL}};

static PyGetSetDef properties[] = {
    {"shape", (getter)get_shape, NULL, "The extents.", NULL},
    {"strides", (getter)get_strides, NULL, "The strides, in bytes.", NULL},
    {"queue", (getter)get_queue, NULL, "The queue that orders work on it, whose processor has the memory.", NULL},
    {NULL, NULL, NULL, NULL, NULL}};

static PyType_Slot slots[] = {SLOT(Py_tp_new, new_array),
                              SLOT(Py_tp_dealloc, free_array),
                              {Py_tp_methods, methods},
                              {Py_tp_getset, properties},
                              {0, NULL}};

PyType_Spec array_spec = {"einkorn._core.View", sizeof(array_object), 0, Py_TPFLAGS_DEFAULT | Py_TPFLAGS_BASETYPE,
                          slots};

/* Copying and filling. */

static ek_status run_copy(work *task, bool fused) {
  (void)fused;
  return ek_copy_on_any(task->queue->exec, task->operands[0].view, task->operands[1].view);
}

static ek_status run_fill(work *task, bool fused) {
  (void)fused;
  return ek_fill_on_any(task->queue->exec, task->operands[0].view, task->context);
}

/* Only work within one queue's own arrays is held, or left running. */
static PyObject *run_on_arrays(work task, PyObject *to, PyObject *from) {
  operand operands[2] = {0};
  task.operands = operands, task.count = 2;
  bool ok = ensure_started() && operand_open(&operands[0], to, (subject){NULL, "the target"}, NULL) &&
            (!from || operand_open(&operands[1], from, (subject){NULL, "the source"}, NULL)) &&
            (task.queue = queue_for_operands(operands, 2));
  if (ok) {
    task.fusable = !operands[0].base_attribute &&
                   (!from || (!operands[1].base_attribute && operands[1].queue == operands[0].queue));
    task.waits = !task.fusable;
    ok = run_in_order(&task);
  }
  operand_close(&operands[0]);
  operand_close(&operands[1]);
  return none_if(ok);
}

static PyObject *copy(PyObject *module, PyObject *arguments) {
  (void)module;
  PyObject *to = NULL, *from = NULL;
  return PyArg_ParseTuple(arguments, "OO", &to, &from) ? run_on_arrays((work){.run = run_copy}, to, from) : NULL;
}

static PyObject *fill(PyObject *module, PyObject *arguments) {
  (void)module;
  array_object *to = NULL;
  const char *element = NULL;
  Py_ssize_t size = 0;
  if (!PyArg_ParseTuple(arguments, "O!y#", array_type, &to, &element, &size)) return NULL;
  if ((size_t)size != to->view.element_size)
    return PyErr_Format(PyExc_ValueError, "an element is not %zd bytes.", size);
  return run_on_arrays((work){.run = run_fill, .context = (void *)(uintptr_t)element}, (PyObject *)to, NULL);
}

/* The type, element size and shape of any library's array. */
static PyObject *examine(PyObject *module, PyObject *source) {
  (void)module;
  operand array = {0};
  PyObject *const result = ensure_started() && operand_open(&array, source, (subject){NULL, "the source"}, NULL)
                               ? Py_BuildValue("(inN)", (int)array.view.type, (Py_ssize_t)array.view.element_size,
                                               tuple_of(array.view.extent, array.view.rank, 1))
                               : NULL;
  operand_close(&array);
  return result;
}

PyMethodDef array_functions[] = {{"copy", copy, METH_VARARGS, NULL},
                                 {"fill", fill, METH_VARARGS, NULL},
                                 {"examine", examine, METH_O, NULL},
                                 {NULL, NULL, 0, NULL}};
