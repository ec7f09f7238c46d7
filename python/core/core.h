/* The compiled half of the Python package: all that a launch does, and the few calls that arrays and queues need.
 * Whatever is slow or rare is in einkorn/_hooks.py, which this calls by name.
 *
 * A function that returns bool or a pointer has set a Python exception if it gives false or NULL. The GIL is held
 * everywhere, except within WITHOUT_GIL. */
#ifndef EK_PYTHON_CORE_H
#define EK_PYTHON_CORE_H

#define PY_SSIZE_T_CLEAN
#include <Python.h>

#include <einkorn/einkorn.h>
#include <einkorn/host/library.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The status of a call of the library, whatever handler other code in the process has chosen. */
#define QUIETLY(call)                                                   \
  __extension__({                                                       \
    const bool pushed = !ek_push_error_handler(ek_errors_return, NULL); \
    const ek_status outcome = (call);                                   \
    if (pushed) ek_pop_error_handler();                                 \
    outcome;                                                            \
  })

/* The same for one that may wait, while other threads run. */
#define WITHOUT_GIL(call)                             \
  __extension__({                                     \
    PyThreadState *const state = PyEval_SaveThread(); \
    const ek_status unlocked_outcome = QUIETLY(call); \
    PyEval_RestoreThread(state);                      \
    unlocked_outcome;                                 \
  })

/* ISO C has no cast between a function's address and a slot's void *. */
#define SLOT(number, function) \
  { number, __extension__(void *)(function) }

/* module.c */

/* Whether the status is EK_OK. If not, it raises this thread's message. */
bool succeeded(ek_status status);

/* None, or NULL if `ok` is false. */
PyObject *none_if(bool ok);

/* Names an argument in a message. `owner` is a kernel, or NULL for one of the package's own functions. */
typedef struct subject {
  const char *owner, *name;
} subject;

/* Raises an error that starts with the subject, and gives false. The format is that of PyUnicode_FromFormat. */
bool refuse(subject what, ek_status status, const char *format, ...);

/* Refuses `given` for not being `expected`, such as "an integer". */
bool refuse_type(subject what, const char *expected, PyObject *given);

/* Calls a function of einkorn._hooks. The format is that of Py_BuildValue, and makes a tuple. */
PyObject *call_hook(const char *name, const char *format, ...);

/* Starts the library with its default settings, unless it is running. */
bool ensure_started(void);

/* The last step of a type's deallocator. */
void free_object(PyObject *self);

/* queue.c */

typedef struct queue_object {
  PyObject_HEAD ek_exec *exec;
  PyObject *stream; /* what keeps a foreign stream alive, or NULL */
  bool created, is_device;
  bool foreign; /* it runs on another library's stream */
  bool lent;    /* the library has been told that other code shares its stream */
} queue_object;

extern PyTypeObject *queue_type;
extern PyType_Spec queue_spec;
extern PyMethodDef queue_functions[];

/* The object for one of the library's own queues. It is never freed, and the reference is borrowed. */
queue_object *shared_queue(ek_exec *exec);

/* The queue for host memory, likewise. */
queue_object *host_queue(void);

/* array.c */

typedef struct array_object {
  PyObject_HEAD ek_any_view view;
  queue_object *queue;
  PyObject *base; /* the array that owns the memory, or NULL if this does */
} array_object;

extern PyTypeObject *array_type;
extern PyType_Spec array_spec;
extern PyMethodDef array_functions[];

/* operand.c */

/* Any library's array, for the length of one call. All zeros is none. */
typedef struct operand {
  subject what;
  ek_any_view view;
  queue_object *queue; /* on which its library orders work on it; NULL for another library's host memory */
  bool legacy_stream;  /* that is a device's own queue, standing for the default stream that it keeps in step with */
  bool needs_fence;    /* its library has no way to wait for ours */

  PyObject *source, *base_attribute; /* the second is borrowed */
  PyObject *capsule;
  Py_buffer buffer;
} operand;

/* `earlier` is another operand of the same call, or NULL. Close an operand even if it failed to open. */
bool operand_open(operand *self, PyObject *source, subject what, const operand *earlier);
void operand_close(operand *self);

/* A new reference to an object that keeps the memory alive, and that slices of one array have in common. */
PyObject *operand_owner(const operand *self);

/* A new reference to the queue on the default stream of a queue's device. */
queue_object *legacy_stream_queue(const queue_object *device);

/* order.c */

/* Work on some operands. `run` is called without the GIL. */
typedef struct work {
  operand *operands; /* those without a source are passed over */
  int count;
  queue_object *queue;
  bool fusable; /* it may join this thread's fused block */
  bool waits;   /* it is complete on return, or at the end of that block; `run` may set this */
  ek_status (*run)(struct work *self, bool fused);
  void *context;
} work;

/* The queue where the operands live, preferring a device to the host. Borrowed. */
queue_object *queue_for_operands(const operand *operands, int count);

/* Runs the work after all that the operands' libraries have queued on them, and before all that they queue next. */
bool run_in_order(work *self);

/* Hands over the work that this thread's fused block holds. The block stays open. */
bool flush_block(void);

extern PyType_Spec fusion_spec;

/* values.c */

/* Room for any built-in type, or a pair of them. */
typedef struct scalar {
  _Alignas(16) char bytes[16];
} scalar;

/* Convert between Python's numbers and a built-in type. */
bool scalar_from_object(scalar *to, ek_type type, PyObject *from, subject what);
PyObject *object_from_scalar(const void *from, ek_type type);

/* Reads an integer, or a tuple or list of at most EK_MAX_RANK of them, into the view's rank and extents. */
bool shape_from_object(ek_any_view *to, PyObject *from, subject what);

/* Reads a launch's first argument. *queue is a borrowed reference, or NULL if it names none. */
bool policy_from_object(ek_any_policy *to, queue_object **queue, PyObject *from, const ek_any_kernel *kernel);

/* kernel.c */

extern PyType_Spec launcher_spec;
extern PyMethodDef kernel_functions[];

#endif
