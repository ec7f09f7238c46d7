/* A kernel whose name and parameters are values: how another language, or a program with plugins, lists the kernels
 * that are loaded and launches one. There are no macros here, and no struct is passed by value. */
#ifndef EK_ANY_KERNEL_H
#define EK_ANY_KERNEL_H

#include <einkorn/range.h>

EK_C_BEGIN_

/* What a parameter is. A container is a value whose type is EK_TYPE_OTHER. */
typedef enum ek_parameter_kind {
  EK_VIEW_PARAMETER = 0, /* ek_in, ek_out, ek_inout or ek_scatter */
  EK_VALUE_PARAMETER,    /* ek_value or ek_constant */
  EK_POINTER_PARAMETER,  /* ek_pointer, with the type that it points to; the size is 0 for a struct or void */
  EK_SCRATCH_PARAMETER,  /* ek_scratch */
  EK_RESULT_PARAMETER,   /* a reducer of one value */
  EK_ARRAY_PARAMETER,    /* an array reducer */
  EK_LOC_PARAMETER,      /* a reducer of an ek_loc(T), with the type of T and the size of the pair */
  EK_BOUNDS_PARAMETER,   /* the same for an ek_bounds(T) */
  EK_PARAMETER_WIDTH_ = EK_AS_WIDE_AS_INT_
} ek_parameter_kind;

/* A bundle counts as its members, whose names are paths such as "mesh.x". */
typedef struct ek_parameter {
  const char *name;
  ek_parameter_kind kind;
  ek_type type;
  size_t element_size, alignment;
  int rank;
  bool read_only; /* the kernel does not write to this view, or through this pointer */
  uint64_t ek_reserved_[2];
} ek_parameter;

/* The library makes these, and each lasts as long as its kernel is loaded. */
typedef struct ek_any_kernel {
  const char *name, *file;
  int line;
  int indices; /* 0 for a team kernel */
  int parameter_count;
  const ek_parameter *parameters; /* in the launcher's order, so reducers come first */
} ek_any_kernel;

/* Both look in `library`, a handle from dlopen, or with NULL in all that is loaded, and work before ek_init. The list
 * sets *count to the number of kernels, and stores the first `capacity`. To find a name that several kernels have is an
 * error. Kernels that were built with the headers of 1.0 are not seen. */
EK_API ek_status ek_kernel_list(const ek_any_kernel **kernels, int capacity, int *count, void *library);
EK_API ek_status ek_kernel_find(const ek_any_kernel **kernel, const char *name, void *library);

/* A range of any rank, or teams. Zero is the default for all but the first three. */
typedef struct ek_any_policy {
  ek_exec *exec;
  ek_index lo[EK_MAX_INDICES], hi[EK_MAX_INDICES]; /* for teams, hi[0] is the league's size */
  int team_size, vector_size;
  ek_hints hints;

  /* A promise that other code leaves the arguments' memory alone, and alive, until the queue is flushed. A fused queue
   * can then hold the launch even if that memory is wrapped or mirrored, or the stream is in other hands. */
  bool exclusive;
  uint64_t ek_reserved_[2];
} ek_any_policy;

/* One argument. Set the members that its kind of parameter reads:
 *
 *   a view       `view`; in a bundle, NULL leaves it all zeros
 *   a value      `data` and `size`, its address and bytes
 *   a pointer    `data`, which is the pointer itself
 *   scratch      `view`, of which only the rank and extents count; and `per_thread`, as in ek_thread_shape
 *   a reducer    `view`, as in ek_into; or `data` and `size` of a host variable or array */
typedef struct ek_argument {
  const ek_any_view *view;
  void *data;
  size_t size;
  bool per_thread;
  uint64_t ek_reserved_[2];
} ek_argument;

/* Launches as the kernel's own launcher does, with one argument for each parameter. It checks their types, ranks and
 * sizes. It also refuses, with EK_ERROR_BOUNDS, a range over which the kernel is certain to index past a view.
 *
 * A shared library keeps the host code of all its kernels for this. A program's files need -DEK_BY_NAME. */
EK_API ek_status ek_kernel_launch(const ek_any_kernel *kernel, const ek_any_policy *policy,
                                  const ek_argument *arguments, int count);

EK_C_END_

#endif
