/* From any library's array to a view, with no copy. Host arrays come through the buffer protocol where they have it,
 * which is the quickest, and all others through DLPack. A tensor is only borrowed: its capsule stays unused, and calls
 * the deleter when it goes. */
#include "core.h"

#include "io/dlpack_abi.h"

/* The members of a _producers.Producer. */
enum { EXPORT, CURRENT_STREAM, BASE_ATTRIBUTE };

/* A borrowed reference to the Producer for the object's type. */
static PyObject *producer_of(PyObject *source) {
  static PyObject *producers;
  if (!producers && !(producers = PyDict_New())) return NULL;
  PyObject *const type = (PyObject *)Py_TYPE(source);
  PyObject *const known = PyDict_GetItemWithError(producers, type);
  if (known || PyErr_Occurred()) return known;
  PyObject *const made = call_hook("producer_for", "(O)", type);
  if (!made) return NULL;
  /* Another thread may have come first, and be using its own. */
  const bool stored = PyDict_GetItemWithError(producers, type) || PyDict_SetItem(producers, type, made) == 0;
  Py_DECREF(made);
  return stored ? PyDict_GetItemWithError(producers, type) : NULL;
}

/* Turns the error of another library into one that names the argument. */
static bool refuse_for_producer(const operand *self) {
  if (!PyErr_ExceptionMatches(PyExc_Exception)) return false;
  PyObject *type = NULL, *error = NULL, *traceback = NULL;
  PyErr_Fetch(&type, &error, &traceback);
  PyErr_NormalizeException(&type, &error, &traceback);
  refuse(self->what, EK_ERROR_ARGUMENT, "cannot be shared: %S", error);
  Py_XDECREF(type);
  Py_XDECREF(error);
  Py_XDECREF(traceback);
  return false;
}

/* The buffer protocol. */

static ek_type type_for_format(const char *code, size_t size) {
  static const ek_type signed_types[] = {EK_TYPE_INT8, EK_TYPE_INT16, EK_TYPE_INT32, EK_TYPE_INT64};
  static const ek_type unsigned_types[] = {EK_TYPE_UINT8, EK_TYPE_UINT16, EK_TYPE_UINT32, EK_TYPE_UINT64};
  code += strspn(code, "@=<>!^");
  if (!strcmp(code, "Zf")) return EK_TYPE_COMPLEX_FLOAT;
  if (!strcmp(code, "Zd")) return EK_TYPE_COMPLEX_DOUBLE;
  if (!code[0] || code[1] || size > 8) return EK_TYPE_OTHER;
  switch (*code) {
  case 'd': return EK_TYPE_DOUBLE;
  case 'f': return EK_TYPE_FLOAT;
  case 'e': return EK_TYPE_HALF;
  case '?': return EK_TYPE_BOOL;
  default:
    if (strchr("bhilqn", *code)) return signed_types[__builtin_ctzl(size)];
    return strchr("BHILQN", *code) ? unsigned_types[__builtin_ctzl(size)] : EK_TYPE_OTHER;
  }
}

/* Whether a format has one of the codes. The names of a struct's members stand between colons. */
static bool format_has(const char *format, const char *codes) {
  for (bool in_name = false; *format; format++) {
    in_name ^= *format == ':';
    if (!in_name && strchr(codes, *format)) return true;
  }
  return false;
}

static bool read_buffer(operand *self) {
  const Py_buffer *const buffer = &self->buffer;
  const char *const format = buffer->format ? buffer->format : "B";
  const Py_ssize_t size = buffer->itemsize;
  if (size < 1 || format_has(format, "O"))
    return refuse(self->what, EK_ERROR_ARGUMENT, "holds Python objects or nothing, where a kernel needs numbers.");
  if (size > 1 && format_has(format, ">!"))
    return refuse(self->what, EK_ERROR_ARGUMENT,
                  "has its bytes swapped. Convert it with a.astype(a.dtype.newbyteorder('=')).");
  if (buffer->ndim > EK_MAX_RANK)
    return refuse(self->what, EK_ERROR_ARGUMENT, "has rank %d, and the most is %d.", buffer->ndim, EK_MAX_RANK);

  ek_any_view *const view = &self->view;
  view->data = buffer->buf, view->rank = buffer->ndim, view->read_only = buffer->readonly;
  view->type = type_for_format(format, (size_t)size), view->element_size = (size_t)size;
  Py_ssize_t packed = size;
  for (int d = view->rank - 1; d >= 0; packed *= buffer->shape[d--]) {
    const Py_ssize_t stride = buffer->strides ? buffer->strides[d] : packed;
    view->extent[d] = buffer->shape[d], view->stride[d] = stride / size;
    if (stride % size && buffer->shape[d] > 1 && buffer->len)
      return refuse(self->what, EK_ERROR_ARGUMENT,
                    "is not aligned: its elements have %zd bytes, and a stride of %zd. Copy it first.", size, stride);
  }
  return succeeded(QUIETLY(ek_wrapped_handle_(&view->handle, NULL, EK_HOST, "einkorn")));
}

static bool open_buffer(operand *self) {
  if (!PyObject_CheckBuffer(self->source)) return refuse_type(self->what, "an array", self->source);
  return PyObject_GetBuffer(self->source, &self->buffer, PyBUF_RECORDS_RO) ? refuse_for_producer(self)
                                                                           : read_buffer(self);
}

/* DLPack. */

static const ek_dl_tensor *tensor_in(operand *self, bool *read_only) {
  enum { IS_COPY = 2 };
  if (PyCapsule_IsValid(self->capsule, "dltensor"))
    return &((const ek_dl_legacy *)PyCapsule_GetPointer(self->capsule, "dltensor"))->tensor;
  const ek_dl_versioned *const managed = PyCapsule_GetPointer(self->capsule, "dltensor_versioned");
  if (!managed || managed->major != EK_DL_MAJOR) {
    refuse(self->what, EK_ERROR_ARGUMENT, "gave no tensor of DLPack 0.x or 1.x from its __dlpack__.");
    return NULL;
  }
  *read_only = managed->flags & (EK_DL_READ_ONLY | IS_COPY);
  return &managed->tensor;
}

static queue_object *queue_on_stream(const queue_object *device, unsigned long long handle, PyObject *stream) {
  return (queue_object *)call_hook("queue_on_stream", "(sKO)", ek_exec_name(device->exec), handle, stream);
}

/* CUDA has a handle for that stream, whatever flags the process was compiled with. */
queue_object *legacy_stream_queue(const queue_object *device) {
  return queue_on_stream(device, strncmp(ek_exec_name(device->exec), "cuda", 4) == 0, Py_None);
}

/* A producer whose stream is unknown was given none, and so has ordered its work before the default stream's. */
static bool find_stream(operand *self, queue_object *device, PyObject *current_stream, int ordinal) {
  PyObject *const found =
      current_stream == Py_None ? none_if(true) : PyObject_CallFunction(current_stream, "i", ordinal);
  if (!found) return false;
  unsigned long long handle = 0;
  PyObject *stream = NULL;
  self->needs_fence = found == Py_None;
  if (self->needs_fence || PyArg_ParseTuple(found, "KO", &handle, &stream)) {
    if (handle > 1) {
      self->queue = queue_on_stream(device, handle, stream);
    } else {
      Py_INCREF((PyObject *)device);
      self->queue = device, self->legacy_stream = strncmp(ek_exec_name(device->exec), "sim", 3) != 0;
    }
  }
  Py_DECREF(found);
  return self->queue != NULL;
}

static bool open_tensor(operand *self, PyObject *producer, const operand *earlier) {
  self->capsule = PyObject_CallFunctionObjArgs(PyTuple_GetItem(producer, EXPORT), self->source, NULL);
  if (!self->capsule) return refuse_for_producer(self);
  bool read_only = false;
  const ek_dl_tensor *const tensor = tensor_in(self, &read_only);
  if (!tensor) return false;
  static ek_dl_device last_device;
  static uint64_t last_handle;
  const bool is_repeat = tensor->device.type == last_device.type && tensor->device.id == last_device.id;
  const ek_status status =
      QUIETLY(ek_wrap_dlpack_(&self->view, tensor, is_repeat ? last_handle : 0, "cannot be shared"));
  if (status) return refuse(self->what, status, "%s", ek_last_error());
  last_device = tensor->device, last_handle = self->view.handle;
  self->view.read_only = read_only;

  ek_exec *const home = ek_home_exec_(self->view.handle);
  if (home == ek_host_exec()) return true;
  if (earlier && earlier->capsule && Py_TYPE(earlier->source) == Py_TYPE(self->source) &&
      earlier->view.handle == self->view.handle) {
    Py_INCREF((PyObject *)earlier->queue);
    self->queue = earlier->queue;
    self->legacy_stream = earlier->legacy_stream, self->needs_fence = earlier->needs_fence;
    return true;
  }
  queue_object *const device = shared_queue(home);
  const char *const ordinal = strchr(ek_exec_name(home), ':') + 1;
  return device && find_stream(self, device, PyTuple_GetItem(producer, CURRENT_STREAM), (int)strtol(ordinal, NULL, 10));
}

bool operand_open(operand *self, PyObject *source, subject what, const operand *earlier) {
  Py_INCREF(source);
  self->what = what, self->source = source;
  if (PyObject_TypeCheck(source, array_type)) {
    const array_object *const array = (const array_object *)source;
    Py_INCREF((PyObject *)array->queue);
    self->view = array->view, self->queue = array->queue;
    return true;
  }
  PyObject *const producer = producer_of(source);
  if (!producer) return refuse_for_producer(self);
  self->base_attribute = PyTuple_GetItem(producer, BASE_ATTRIBUTE);
  return PyTuple_GetItem(producer, EXPORT) == Py_None ? open_buffer(self) : open_tensor(self, producer, earlier);
}

void operand_close(operand *self) {
  if (!self->source) return;
  /* A capsule's destructor may run Python code, which must not meet the call's own error. */
  PyObject *type = NULL, *error = NULL, *traceback = NULL;
  PyErr_Fetch(&type, &error, &traceback);
  if (self->buffer.obj) PyBuffer_Release(&self->buffer);
  Py_CLEAR(self->capsule);
  Py_CLEAR(self->queue);
  Py_CLEAR(self->source);
  PyErr_Restore(type, error, traceback);
}

PyObject *operand_owner(const operand *self) {
  PyObject *owner = self->source;
  if (!self->base_attribute) {
    if (((array_object *)owner)->base) owner = ((array_object *)owner)->base;
  } else if (self->base_attribute != Py_None) {
    PyObject *const base = PyObject_GetAttr(owner, self->base_attribute);
    if (base != Py_None) return base;
    Py_DECREF(base);
  } else if (self->capsule) {
    owner = self->capsule;
  }
  Py_INCREF(owner);
  return owner;
}
