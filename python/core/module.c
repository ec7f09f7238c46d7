/* The module einkorn._core: its errors, its start, and the profile. */
#include "core.h"

static PyObject *decode(const char *text) { return PyUnicode_DecodeUTF8(text, (Py_ssize_t)strlen(text), "replace"); }

PyObject *call_hook(const char *name, const char *format, ...) {
  static PyObject *hooks;
  va_list values;
  va_start(values, format);
  PyObject *const arguments = Py_VaBuildValue(format, values);
  va_end(values);
  if (arguments && !hooks) hooks = PyImport_ImportModule("einkorn._hooks");
  PyObject *const function = arguments && hooks ? PyObject_GetAttrString(hooks, name) : NULL;
  PyObject *const result = function ? PyObject_CallObject(function, arguments) : NULL;
  Py_XDECREF(function);
  Py_XDECREF(arguments);
  return result;
}

/* Takes the reference to the message. */
static bool raise_message(ek_status status, PyObject *message) {
  PyObject *const error = message ? call_hook("error_for", "(sN)", ek_status_name(status), message) : NULL;
  if (error) PyErr_SetObject((PyObject *)Py_TYPE(error), error);
  Py_XDECREF(error);
  return false;
}

bool succeeded(ek_status status) { return !status || raise_message(status, decode(ek_last_error())); }

PyObject *none_if(bool ok) {
  if (!ok) return NULL;
  Py_INCREF(Py_None);
  return Py_None;
}

/* A refusal takes the place of the error that led to it, but not of a KeyboardInterrupt or a SystemExit. */
static bool clear_error(void) {
  if (PyErr_ExceptionMatches(PyExc_Exception)) PyErr_Clear();
  return !PyErr_Occurred();
}

bool refuse(subject what, ek_status status, const char *format, ...) {
  if (!clear_error()) return false;
  va_list values;
  va_start(values, format);
  PyObject *const words = PyUnicode_FromFormatV(format, values);
  va_end(values);
  if (!words) return false;
  PyObject *message = NULL;
  if (!what.owner)
    message = PyUnicode_FromFormat("%s %U", what.name, words);
  else if (what.name)
    message = PyUnicode_FromFormat("argument %s of kernel '%s' %U", what.name, what.owner, words);
  else
    message = PyUnicode_FromFormat("kernel '%s' %U", what.owner, words);
  Py_DECREF(words);
  return raise_message(status, message);
}

bool refuse_type(subject what, const char *expected, PyObject *given) {
  if (!clear_error()) return false;
  PyObject *const name = PyObject_GetAttrString((PyObject *)Py_TYPE(given), "__name__");
  if (name) refuse(what, EK_ERROR_ARGUMENT, "takes %s, not %S.", expected, name);
  Py_XDECREF(name);
  return false;
}

void free_object(PyObject *self) {
  PyTypeObject *const type = Py_TYPE(self);
  (__extension__(freefunc) PyType_GetSlot(type, Py_tp_free))(self);
  Py_DECREF(type);
}

/* The package holds a start of its own, so that no other code's ek_finalize stops the library under it. */
static bool started;

bool ensure_started(void) { return started || (started = succeeded(WITHOUT_GIL(ek_init(NULL, NULL)))); }

static PyObject *start(PyObject *module, PyObject *flags) {
  (void)module;
  enum { MOST_FLAGS = 64 };
  static char program[] = "python";
  char *argv[MOST_FLAGS + 2] = {program};
  const Py_ssize_t count = PyTuple_Size(flags);
  if (count < 0) return NULL;
  if (count > MOST_FLAGS) return PyErr_Format(PyExc_ValueError, "there are not %zd settings.", count);
  for (Py_ssize_t k = 0; k < count; k++)
    if (PyBytes_AsStringAndSize(PyTuple_GetItem(flags, k), &argv[k + 1], NULL) < 0) return NULL;
  int argc = (int)count + 1;
  const bool ok = succeeded(WITHOUT_GIL(ek_init(&argc, argv)));
  started |= ok;
  return none_if(ok);
}

static PyObject *is_started(PyObject *module, PyObject *unused) {
  (void)module, (void)unused;
  return PyBool_FromLong(started);
}

static PyObject *begin_region(PyObject *self, PyObject *unused) {
  (void)unused;
  PyObject *const name = PyObject_GetAttrString(self, "name");
  const char *text = NULL;
  const bool ok =
      name && PyArg_Parse(name, "s", &text) && ensure_started() && succeeded(QUIETLY(ek_profile_begin(text)));
  Py_XDECREF(name);
  return none_if(ok);
}

static PyObject *end_region(PyObject *self, PyObject *unused) {
  (void)self, (void)unused;
  return none_if(succeeded(QUIETLY(ek_profile_end())));
}

static PyMethodDef region_methods[] = {{"__enter__", begin_region, METH_NOARGS, NULL},
                                       {"__exit__", end_region, METH_VARARGS, NULL},
                                       {NULL, NULL, 0, NULL}};

static PyType_Slot region_slots[] = {{Py_tp_methods, region_methods}, {0, NULL}};

static PyType_Spec region_spec = {"einkorn._core.Region", sizeof(PyObject), 0, Py_TPFLAGS_DEFAULT | Py_TPFLAGS_BASETYPE,
                                  region_slots};

static PyObject *profile_text(PyObject *module, PyObject *unused) {
  (void)module, (void)unused;
  char *text = NULL;
  PyObject *const result = succeeded(WITHOUT_GIL(ek_profile_text_(&text))) ? decode(text) : NULL;
  free(text);
  return result;
}

static PyMethodDef functions[] = {{"start", start, METH_O, NULL},
                                  {"is_started", is_started, METH_NOARGS, NULL},
                                  {"profile_text", profile_text, METH_NOARGS, NULL},
                                  {NULL, NULL, 0, NULL}};

/* The reference that this returns is never given up. */
static PyTypeObject *add_type(PyObject *module, PyType_Spec *spec) {
  PyObject *const type = PyType_FromSpec(spec);
  return type && PyObject_SetAttrString(module, strrchr(spec->name, '.') + 1, type) == 0 ? (PyTypeObject *)type : NULL;
}

static bool fill_module(PyObject *module) {
  PyMethodDef *const tables[] = {queue_functions, array_functions, kernel_functions};
  for (size_t k = 0; k < sizeof tables / sizeof *tables; k++)
    if (PyModule_AddFunctions(module, tables[k]) < 0) return false;
  const char *const version =
      EK_QUOTE_(EK_VERSION_MAJOR) "." EK_QUOTE_(EK_VERSION_MINOR) "." EK_QUOTE_(EK_VERSION_PATCH);
  return PyModule_AddStringConstant(module, "version", version) == 0 && (queue_type = add_type(module, &queue_spec)) &&
         (array_type = add_type(module, &array_spec)) && add_type(module, &launcher_spec) &&
         add_type(module, &fusion_spec) && add_type(module, &region_spec);
}

PyMODINIT_FUNC PyInit__core(void);
PyMODINIT_FUNC PyInit__core(void) {
  static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "einkorn._core", .m_size = -1,
                                   .m_methods = functions};
  PyObject *module = PyModule_Create(&definition);
  if (module && !fill_module(module)) Py_CLEAR(module);
  return module;
}
