/* The type Launcher, whose call is a launch, and the listing of a library's kernels. */
#include "core.h"

#include <dlfcn.h>

typedef struct launcher {
  PyObject_HEAD const ek_any_kernel *kernel;
  PyObject *names;     /* of the Python parameters after the range: the kernel's own, and then its reducers */
  PyObject *positions; /* of each among those, by every spelling that a call may use */
  PyObject *routes;    /* for each of the C parameters: a position among those, and the members that lead on from it */
  Py_ssize_t inputs;
} launcher;

/* What one parameter needs until the launch returns, besides an operand. */
typedef struct holder {
  scalar value;
  PyObject *result; /* the array or bytes that a reducer delivers to */
} holder;

typedef struct call {
  const ek_any_kernel *kernel;
  ek_any_policy policy;
  holder *holders;
  operand *operands;
  ek_argument *arguments;
  const operand *latest;
} call;

static bool is_reducer(const ek_parameter *parameter) { return parameter->kind >= EK_RESULT_PARAMETER; }

/* Sorts the call's arguments by position. The references are borrowed, and a reducer that was not named gets NULL. */
static bool bind(PyObject **given, const launcher *self, PyObject *positional, PyObject *keywords) {
  const subject kernel = {self->kernel->name, NULL};
  const Py_ssize_t count = PyTuple_Size(positional) - 1;
  if (count > self->inputs || count < 0)
    return refuse(kernel, EK_ERROR_ARGUMENT, "takes %s and then %zd arguments, and was given %zd in all.",
                  self->kernel->indices ? "a range" : "its teams", self->inputs, count + 1);
  for (Py_ssize_t k = 0; k < count; k++) given[k] = PyTuple_GetItem(positional, k + 1);
  PyObject *name = NULL, *value = NULL;
  for (Py_ssize_t next = 0; keywords && PyDict_Next(keywords, &next, &name, &value);) {
    PyObject *const position = PyDict_GetItem(self->positions, name);
    if (!position) return refuse(kernel, EK_ERROR_ARGUMENT, "has no parameter %R. It has %R.", name, self->names);
    const Py_ssize_t k = PyLong_AsSsize_t(position);
    if (given[k]) return refuse(kernel, EK_ERROR_ARGUMENT, "was given %R twice.", name);
    given[k] = value;
  }
  for (Py_ssize_t k = count; k < self->inputs; k++)
    if (!given[k])
      return refuse(kernel, EK_ERROR_ARGUMENT, "was not given %R. The %s first, and then each parameter.",
                    PyTuple_GetItem(self->names, k), self->kernel->indices ? "range comes" : "teams come");
  return true;
}

/* A new reference to a member of a bundle, which is a dict or any object with attributes. */
static PyObject *follow(PyObject *from, PyObject *route, subject what) {
  Py_INCREF(from);
  for (Py_ssize_t k = 1; from && k < PyTuple_Size(route); k++) {
    PyObject *const name = PyTuple_GetItem(route, k);
    PyObject *const member = PyDict_Check(from) ? PyObject_GetItem(from, name) : PyObject_GetAttr(from, name);
    if (!member && (PyErr_ExceptionMatches(PyExc_KeyError) || PyErr_ExceptionMatches(PyExc_AttributeError)))
      refuse(what, EK_ERROR_ARGUMENT, "is missing. A bundle is a dict or an object, with %R among its members.", name);
    Py_DECREF(from);
    from = member;
  }
  return from;
}

static bool take_view(call *self, int k, PyObject *given, subject what) {
  operand *const array = &self->operands[k];
  if (!operand_open(array, given, what, self->latest)) return false;
  self->latest = array;
  self->arguments[k].view = &array->view;
  if (self->kernel->parameters[k].read_only || array->view.read_only) return true;
  for (int d = 0; d < array->view.rank; d++)
    if (!array->view.stride[d] && array->view.extent[d] > 1 && ek_product_(array->view.extent, array->view.rank))
      return refuse(what, EK_ERROR_ARGUMENT, "is broadcast in dimension %d, and the kernel writes to it.", d);
  return true;
}

static bool take_pointer(call *self, int k, PyObject *given, subject what) {
  if (given == Py_None) return true;
  const ek_parameter *const parameter = &self->kernel->parameters[k];
  if (!take_view(self, k, given, what)) return false;
  const ek_any_view *const view = &self->operands[k].view;
  if (parameter->type && view->type != parameter->type) {
    PyObject *const name = call_hook("type_name", "(i)", (int)parameter->type);
    if (name) refuse(what, EK_ERROR_ARGUMENT, "must hold %S.", name);
    Py_XDECREF(name);
    return false;
  }
  if (view->read_only && !parameter->read_only)
    return refuse(what, EK_ERROR_ARGUMENT, "is read-only, and the kernel's pointer is not to a const built-in type.");
  if (!ek_is_contiguous_any(*view) || (uintptr_t)view->data % parameter->alignment)
    return refuse(what, EK_ERROR_ARGUMENT, "is a pointer, so its array must be contiguous and aligned.");
  self->arguments[k].data = view->data;
  return true;
}

static bool take_value(call *self, int k, PyObject *given, subject what) {
  const ek_parameter *const parameter = &self->kernel->parameters[k];
  holder *const held = &self->holders[k];
  if (parameter->type) {
    self->arguments[k] = (ek_argument){.data = &held->value, .size = parameter->element_size};
    return scalar_from_object(&held->value, parameter->type, given, what);
  }
  if (!PyObject_CheckBuffer(given))
    return refuse_type(what, "a struct: a NumPy record, a ctypes.Structure or bytes", given);
  if (!(held->result = PyBytes_FromObject(given))) return false;
  self->arguments[k] =
      (ek_argument){.data = PyBytes_AsString(held->result), .size = (size_t)PyBytes_Size(held->result)};
  return true;
}

/* A PerThread of _policy.py is a tuple of an Ellipsis and a shape. */
static bool take_scratch(call *self, int k, PyObject *given, subject what) {
  const bool per_thread = PyTuple_Check(given) && PyTuple_Size(given) == 2 && PyTuple_GetItem(given, 0) == Py_Ellipsis;
  self->arguments[k] = (ek_argument){.view = &self->operands[k].view, .per_thread = per_thread};
  return shape_from_object(&self->operands[k].view, per_thread ? PyTuple_GetItem(given, 1) : given, what);
}

/* Points the argument at a new NumPy array of `length` elements. */
static bool make_result(call *self, int k, PyObject *length) {
  const ek_parameter *const parameter = &self->kernel->parameters[k];
  const ek_type type = parameter->kind == EK_ARRAY_PARAMETER ? parameter->type : EK_TYPE_OTHER;
  PyObject *const array = call_hook("new_result", "(inO)", (int)type, (Py_ssize_t)parameter->element_size, length);
  Py_buffer buffer;
  self->holders[k].result = array;
  if (!array || PyObject_GetBuffer(array, &buffer, PyBUF_WRITABLE) < 0) return false;
  self->arguments[k] = (ek_argument){.data = buffer.buf, .size = (size_t)buffer.len};
  PyBuffer_Release(&buffer);
  return true;
}

/* `given` is an array to deliver to, the length of an array reducer, or NULL. */
static bool take_reducer(call *self, int k, PyObject *given, subject what) {
  const ek_parameter *const parameter = &self->kernel->parameters[k];
  const bool is_array = parameter->kind == EK_ARRAY_PARAMETER;
  if (given && given != Py_None) {
    if (is_array && PyIndex_Check(given) && !PyObject_HasAttrString(given, "__len__"))
      return make_result(self, k, given);
    Py_INCREF(given);
    self->holders[k].result = given;
    return take_view(self, k, given, what);
  }
  if (is_array)
    return refuse(what, EK_ERROR_ARGUMENT, "is an array reducer. Pass %s=length, or an array to fill.", what.name);
  if (!parameter->type) return make_result(self, k, Py_None);
  self->arguments[k] = (ek_argument){.data = &self->holders[k].value, .size = parameter->element_size};
  return true;
}

static bool take(call *self, int k, PyObject *given, bool is_member, subject what) {
  switch (self->kernel->parameters[k].kind) {
  case EK_VIEW_PARAMETER: return (is_member && given == Py_None) || take_view(self, k, given, what);
  case EK_VALUE_PARAMETER: return take_value(self, k, given, what);
  case EK_POINTER_PARAMETER: return take_pointer(self, k, given, what);
  case EK_SCRATCH_PARAMETER: return take_scratch(self, k, given, what);
  default: return take_reducer(self, k, given, what);
  }
}

static bool take_all(call *self, PyObject *routes, PyObject *const *given) {
  bool ok = true;
  for (int k = 0; ok && k < self->kernel->parameter_count; k++) {
    const subject what = {self->kernel->name, self->kernel->parameters[k].name};
    PyObject *const route = PyTuple_GetItem(routes, k);
    PyObject *const argument = given[PyLong_AsSsize_t(PyTuple_GetItem(route, 0))];
    if (PyTuple_Size(route) == 1) {
      ok = take(self, k, argument, false, what);
    } else {
      PyObject *const member = follow(argument, route, what);
      ok = member && take(self, k, member, true, what);
      Py_XDECREF(member);
    }
  }
  return ok;
}

static bool check_reach(const call *self, const queue_object *queue) {
  for (const operand *each = self->operands; each < self->operands + self->kernel->parameter_count; each++) {
    const char *const place = each->source ? ek_out_of_reach_(queue->exec, each->view.handle) : NULL;
    if (place)
      return refuse(each->what, EK_ERROR_SPACE,
                    "is in %s, and the launch is on %s. Put all of its arrays on one device, as with einkorn.array.",
                    place, ek_exec_name(queue->exec));
  }
  return true;
}

/* A caller who never waits through Einkorn would not hear of an item's error, so a kernel that can report one waits. */
static ek_status launch(work *task, bool fused) {
  call *const self = task->context;
  self->policy.exec = task->queue->exec, self->policy.exclusive = fused;
  const ek_status status =
      ek_kernel_launch(self->kernel, &self->policy, self->arguments, self->kernel->parameter_count);
  task->waits |= task->queue->is_device && ek_kernel_reports_(self->kernel);
  return status;
}

static PyObject *result_of(const call *self, int k) {
  const ek_parameter *const parameter = &self->kernel->parameters[k];
  const holder *const held = &self->holders[k];
  if (held->result) {
    const bool is_struct = !self->operands[k].source && parameter->kind != EK_ARRAY_PARAMETER;
    if (is_struct) return PyBytes_FromStringAndSize(self->arguments[k].data, (Py_ssize_t)parameter->element_size);
    Py_INCREF(held->result);
    return held->result;
  }
  PyObject *const first = object_from_scalar(&held->value, parameter->type);
  if (parameter->kind == EK_RESULT_PARAMETER) return first;
  const bool is_loc = parameter->kind == EK_LOC_PARAMETER;
  const char *const second = held->value.bytes + parameter->element_size / 2;
  return call_hook(is_loc ? "Loc" : "Bounds", "(NN)", first,
                   object_from_scalar(second, is_loc ? EK_TYPE_INT64 : parameter->type));
}

static PyObject *results_of(const call *self) {
  int count = 0;
  while (count < self->kernel->parameter_count && is_reducer(&self->kernel->parameters[count])) count++;
  if (count < 2) return count ? result_of(self, 0) : none_if(true);
  PyObject *results = PyTuple_New(count);
  for (int k = 0; results && k < count; k++) {
    PyObject *const result = result_of(self, k);
    if (!result || PyTuple_SetItem(results, k, result) < 0) Py_CLEAR(results);
  }
  return results;
}

static PyObject *make_call(call *self, const launcher *from, PyObject **given, PyObject *positional,
                           PyObject *keywords) {
  const int count = self->kernel->parameter_count;
  work task = {.operands = self->operands, .count = count, .fusable = true, .run = launch, .context = self};
  if (!ensure_started() || !bind(given, from, positional, keywords) ||
      !policy_from_object(&self->policy, &task.queue, PyTuple_GetItem(positional, 0), self->kernel) ||
      !take_all(self, from->routes, given))
    return NULL;
  if (!task.queue) task.queue = queue_for_operands(self->operands, count);
  return task.queue && check_reach(self, task.queue) && run_in_order(&task) ? results_of(self) : NULL;
}

static PyObject *call_launcher(launcher *self, PyObject *positional, PyObject *keywords) {
  const size_t count = (size_t)self->kernel->parameter_count, names = (size_t)PyTuple_Size(self->names);
  holder *const holders =
      calloc(1, count * (sizeof(holder) + sizeof(operand) + sizeof(ek_argument)) + (names + 1) * sizeof(PyObject *));
  if (!holders) return PyErr_NoMemory();
  call state = {.kernel = self->kernel, .holders = holders, .operands = (operand *)(holders + count)};
  state.arguments = (ek_argument *)(state.operands + count);
  PyObject *const result = make_call(&state, self, (PyObject **)(state.arguments + count), positional, keywords);
  for (size_t k = 0; k < count; k++) {
    operand_close(&state.operands[k]);
    Py_XDECREF(holders[k].result);
  }
  free(holders);
  return result;
}

static const char capsule_name[] = "einkorn.kernel";

static PyObject *new_launcher(PyTypeObject *type, PyObject *arguments, PyObject *keywords) {
  (void)keywords;
  PyObject *capsule = NULL, *names = NULL, *positions = NULL, *routes = NULL;
  Py_ssize_t inputs = 0;
  if (!PyArg_ParseTuple(arguments, "OO!O!nO!", &capsule, &PyTuple_Type, &names, &PyDict_Type, &positions, &inputs,
                        &PyTuple_Type, &routes))
    return NULL;
  const ek_any_kernel *const kernel = PyCapsule_GetPointer(capsule, capsule_name);
  launcher *const self = kernel ? (launcher *)PyType_GenericAlloc(type, 0) : NULL;
  if (!self) return NULL;
  Py_INCREF(names);
  Py_INCREF(positions);
  Py_INCREF(routes);
  self->kernel = kernel, self->names = names, self->positions = positions, self->inputs = inputs, self->routes = routes;
  return (PyObject *)self;
}

static void free_launcher(launcher *self) {
  Py_DECREF(self->names);
  Py_DECREF(self->positions);
  Py_DECREF(self->routes);
  free_object((PyObject *)self);
}

static PyType_Slot slots[] = {
    SLOT(Py_tp_new, new_launcher), SLOT(Py_tp_dealloc, free_launcher), SLOT(Py_tp_call, call_launcher), {0, NULL}};

PyType_Spec launcher_spec = {"einkorn._core.Launcher", sizeof(launcher), 0, Py_TPFLAGS_DEFAULT | Py_TPFLAGS_BASETYPE,
                             slots};

static PyObject *describe(const ek_any_kernel *kernel) {
  PyObject *parameters = PyTuple_New(kernel->parameter_count);
  for (int k = 0; parameters && k < kernel->parameter_count; k++) {
    const ek_parameter *const each = &kernel->parameters[k];
    PyObject *const row = Py_BuildValue("(siiniN)", each->name, (int)each->kind, (int)each->type,
                                        (Py_ssize_t)each->element_size, each->rank, PyBool_FromLong(each->read_only));
    if (!row || PyTuple_SetItem(parameters, k, row) < 0) Py_CLEAR(parameters);
  }
  if (!parameters) return NULL;
  return Py_BuildValue("(NsNiiN)", PyCapsule_New((void *)(uintptr_t)kernel, capsule_name, NULL), kernel->name,
                       PyUnicode_DecodeFSDefault(kernel->file), kernel->line, kernel->indices, parameters);
}

/* dlsym searches the library and those that it needs. */
static bool has_another_copy(void *library) {
  void *const theirs = dlsym(library, "ek_list_kernel_");
  return theirs && theirs != __extension__(void *) ek_list_kernel_;
}

static PyObject *kernels_in(PyObject *module, PyObject *handle) {
  (void)module;
  void *const library = PyLong_AsVoidPtr(handle);
  int count = 0;
  if (PyErr_Occurred()) return NULL;
  if (has_another_copy(library)) return none_if(true);
  if (!succeeded(QUIETLY(ek_kernel_list(NULL, 0, &count, library)))) return NULL;
  const ek_any_kernel **const kernels = (const ek_any_kernel **)calloc((size_t)count + 1, sizeof *kernels);
  if (!kernels) return PyErr_NoMemory();
  PyObject *rows = succeeded(QUIETLY(ek_kernel_list(kernels, count, &count, library))) ? PyTuple_New(count) : NULL;
  for (int k = 0; rows && k < count; k++) {
    PyObject *const row = describe(kernels[k]);
    if (!row || PyTuple_SetItem(rows, k, row) < 0) Py_CLEAR(rows);
  }
  free((void *)kernels);
  return rows;
}

PyMethodDef kernel_functions[] = {{"kernels_in", kernels_in, METH_O, NULL}, {NULL, NULL, 0, NULL}};
