/* Python's numbers, shapes and ranges as C values. A number that does not fit its type is refused, never wrapped. */
#include "core.h"

#include <math.h>

/* An integer type's bytes, and whether it has a sign. The host is little-endian. */
static const struct {
  unsigned char size;
  bool is_signed;
} integers[] = {
    [EK_TYPE_BOOL] = {1, false},   [EK_TYPE_INT8] = {1, true},    [EK_TYPE_UINT8] = {1, false},
    [EK_TYPE_INT16] = {2, true},   [EK_TYPE_UINT16] = {2, false}, [EK_TYPE_INT32] = {4, true},
    [EK_TYPE_UINT32] = {4, false}, [EK_TYPE_INT64] = {8, true},   [EK_TYPE_UINT64] = {8, false},
};

static bool refuse_value(subject what, PyObject *value, const char *limits) {
  return refuse(what, EK_ERROR_BOUNDS, "cannot be %S: it holds %s.", value, limits);
}

static bool refuse_integer(subject what, PyObject *value, long long low, unsigned long long high) {
  char limits[64];
  (void)snprintf(limits, sizeof limits, "%lld to %llu", low, high);
  return refuse_value(what, value, limits);
}

static bool read_integer(void *to, ek_type type, PyObject *from, subject what) {
  PyObject *const number = PyLong_Check(from) ? PyNumber_Index(from) : call_hook("as_integer", "(O)", from);
  if (!number) return refuse_type(what, type == EK_TYPE_BOOL ? "a bool" : "an integer", from);
  const bool is_signed = integers[type].is_signed;
  const unsigned long long high = type == EK_TYPE_BOOL ? 1 : ~0ULL >> (64 - 8 * integers[type].size + is_signed);
  const long long low = is_signed ? -(long long)high - 1 : 0;
  const unsigned long long bits =
      is_signed ? (unsigned long long)PyLong_AsLongLong(number) : PyLong_AsUnsignedLongLong(number);
  const bool fits = !PyErr_Occurred() && bits - (unsigned long long)low <= high - (unsigned long long)low;
  if (fits)
    memcpy(to, &bits, integers[type].size);
  else
    refuse_integer(what, number, low, high);
  Py_DECREF(number);
  return fits;
}

static double widen(const void *from, ek_type type) {
  union {
    double wide;
    float narrow;
    ek_half half;
    ek_bfloat16 brain;
  } value;
  memcpy(&value, from, type == EK_TYPE_DOUBLE ? 8 : type == EK_TYPE_FLOAT ? 4 : 2);
  if (type == EK_TYPE_DOUBLE) return value.wide;
  if (type == EK_TYPE_FLOAT) return value.narrow;
  return type == EK_TYPE_HALF ? ek_half_to_float(value.half) : ek_bfloat16_to_float(value.brain);
}

/* False if a finite value overflows. */
static bool narrow(void *to, ek_type type, double value) {
  if (type == EK_TYPE_DOUBLE) memcpy(to, &value, sizeof value);
  if (type == EK_TYPE_FLOAT) memcpy(to, &(float){(float)value}, sizeof(float));
  if (type == EK_TYPE_HALF) memcpy(to, &(uint16_t){ek_half_from_double(value).bits}, 2);
  if (type == EK_TYPE_BFLOAT16) memcpy(to, &(uint16_t){ek_bfloat16_from_double(value).bits}, 2);
  return !isfinite(value) || isfinite(widen(to, type));
}

static ek_type part_of(ek_type complex_type) {
  return complex_type == EK_TYPE_COMPLEX_FLOAT ? EK_TYPE_FLOAT : EK_TYPE_DOUBLE;
}

static bool read_floating(scalar *to, ek_type type, PyObject *from, subject what) {
  const bool is_complex = EK_IS_COMPLEX_TYPE_(type);
  double real = 0, imaginary = 0;
  if (PyFloat_Check(from) || PyLong_Check(from)) {
    real = PyFloat_AsDouble(from);
  } else {
    PyObject *const number = call_hook("as_complex", "(Oi)", from, is_complex);
    if (!number) return refuse_type(what, is_complex ? "a number" : "a real number", from);
    real = PyComplex_RealAsDouble(number), imaginary = PyComplex_ImagAsDouble(number);
    Py_DECREF(number);
  }
  const ek_type part = is_complex ? part_of(type) : type;
  const bool fits = !PyErr_Occurred() && narrow(to->bytes, part, real) &&
                    (!is_complex || narrow(to->bytes + (part == EK_TYPE_FLOAT ? 4 : 8), part, imaginary));
  return fits || refuse_value(what, from, "no number that large");
}

bool scalar_from_object(scalar *to, ek_type type, PyObject *from, subject what) {
  return EK_IS_INTEGER_TYPE_(type) ? read_integer(to, type, from, what) : read_floating(to, type, from, what);
}

PyObject *object_from_scalar(const void *from, ek_type type) {
  if (EK_IS_COMPLEX_TYPE_(type)) {
    const ek_type part = part_of(type);
    return PyComplex_FromDoubles(widen(from, part), widen((const char *)from + (part == EK_TYPE_FLOAT ? 4 : 8), part));
  }
  if (!EK_IS_INTEGER_TYPE_(type)) return PyFloat_FromDouble(widen(from, type));
  unsigned long long bits = 0;
  memcpy(&bits, from, integers[type].size);
  if (type == EK_TYPE_BOOL) return PyBool_FromLong(bits != 0);
  const int unused = 64 - 8 * integers[type].size;
  return integers[type].is_signed ? PyLong_FromLongLong((long long)(bits << unused) >> unused)
                                  : PyLong_FromUnsignedLongLong(bits);
}

static bool read_index(ek_index *to, PyObject *from, subject what) {
  return read_integer(to, EK_TYPE_INT64, from, what);
}

/* A new tuple: the items of a tuple or list, or else the object alone. */
static PyObject *as_tuple(PyObject *from) {
  return PyTuple_Check(from) || PyList_Check(from) ? PySequence_Tuple(from) : PyTuple_Pack(1, from);
}

bool shape_from_object(ek_any_view *to, PyObject *from, subject what) {
  PyObject *const items = as_tuple(from);
  if (!items) return false;
  const Py_ssize_t rank = PyTuple_Size(items);
  bool ok =
      rank <= EK_MAX_RANK || refuse(what, EK_ERROR_ARGUMENT, "has rank %zd, and the most is %d.", rank, EK_MAX_RANK);
  for (Py_ssize_t d = 0; ok && d < rank; d++) ok = read_index(&to->extent[d], PyTuple_GetItem(items, d), what);
  to->rank = (int)rank;
  Py_DECREF(items);
  return ok;
}

static bool read_attribute(ek_index *to, PyObject *from, int which, subject what) {
  static const char *const texts[] = {"start", "stop", "step"};
  static PyObject *names[3];
  if (!names[which]) names[which] = PyUnicode_InternFromString(texts[which]);
  PyObject *const value = names[which] ? PyObject_GetAttr(from, names[which]) : NULL;
  const bool ok = value && read_index(to, value, what);
  Py_XDECREF(value);
  return ok;
}

static bool read_bounds(ek_index *lo, ek_index *hi, PyObject *from, subject what) {
  if (Py_TYPE(from) != &PyRange_Type)
    return PyIndex_Check(from) ? read_index(hi, from, what)
                               : refuse_type(what, "an int or a range for each index", from);
  ek_index step = 0;
  if (!read_attribute(lo, from, 0, what) || !read_attribute(hi, from, 1, what) || !read_attribute(&step, from, 2, what))
    return false;
  return step == 1 || refuse(what, EK_ERROR_ARGUMENT, "has a step of %lld. Slice the arrays instead.", (long long)step);
}

static bool read_box(ek_any_policy *to, PyObject *from, const ek_any_kernel *kernel) {
  const subject what = {kernel->name, kernel->indices ? "'range'" : "'teams'"};
  if (!kernel->indices) return read_index(&to->hi[0], from, what);
  PyObject *const items = as_tuple(from);
  if (!items) return false;
  const Py_ssize_t count = PyTuple_Size(items);
  bool ok = count == kernel->indices ||
            refuse((subject){kernel->name, NULL}, EK_ERROR_ARGUMENT,
                   "has %d %s, and its range has %zd. The first argument gives an int or a range for each.",
                   kernel->indices, kernel->indices == 1 ? "index" : "indices", count);
  for (Py_ssize_t d = 0; ok && d < count; d++)
    ok = read_bounds(&to->lo[d], &to->hi[d], PyTuple_GetItem(items, d), what);
  Py_DECREF(items);
  return ok;
}

/* A Range or Teams of _policy.py is a tuple that starts with an Ellipsis. */
static bool is_policy(PyObject *from) {
  return PyTuple_Check(from) && PyTuple_Size(from) == 5 && PyTuple_GetItem(from, 0) == Py_Ellipsis;
}

bool policy_from_object(ek_any_policy *to, queue_object **queue, PyObject *from, const ek_any_kernel *kernel) {
  if (!is_policy(from)) return read_box(to, from, kernel);
  PyObject *mark = NULL, *box = NULL, *on = NULL;
  int for_teams = 0, schedule = 0, order = 0;
  ek_hints *const hints = &to->hints;
  ek_index *const tile = hints->tile;
  if (!PyArg_ParseTuple(from, "OpOO(iiiiliii(llllll))", &mark, &for_teams, &box, &on, &to->team_size, &to->vector_size,
                        &schedule, &order, &hints->chunk, &hints->max_threads, &hints->min_blocks, &hints->fast_math,
                        tile, tile + 1, tile + 2, tile + 3, tile + 4, tile + 5))
    return false;
  hints->schedule = (ek_schedule)schedule, hints->order = (ek_layout)order;
  if (for_teams != !kernel->indices)
    return refuse((subject){kernel->name, NULL}, EK_ERROR_ARGUMENT, "is launched with %s.",
                  for_teams ? "a range, not with Teams" : "Teams, not with a Range");
  if (Py_TYPE(on) == queue_type) *queue = (queue_object *)on;
  return read_box(to, box, kernel);
}
