/* An N_Vector on a view, so that CVODE and the other solvers of SUNDIALS 6 and 7 run on any queue. SUNDIALS itself
 * needs no support for a GPU. docs/sundials.md is the manual.
 *
 * Each build of SUNDIALS chooses its own types, and each release its own table of operations. So all of this is
 * compiled in the caller's file, kernels included, and the program links SUNDIALS itself. */
#ifndef EK_SUNDIALS_H
#define EK_SUNDIALS_H

#include <einkorn/host/nvector.h>

/* Makes a vector of the view's own elements, whose operations run on `exec`. The view has any rank, holds sunrealtype
 * and is contiguous. The vector is one more owner of it until N_VDestroy, and its clones have the same bounds and
 * layout. */
#define ek_to_nvector(vector, exec, v, context) ek_to_nvector_any(vector, exec, ek_any(v), context)

/* The view in such a vector or in a clone of one, as for a right-hand side. It borrows. */
#define ek_from_nvector(pointer, vector) \
  EK_OUTPUT_(pointer, , ek_from_nvector_any, vector, EK_SHAPE_FOR_(*ek_target_, NULL))

static inline ek_status ek_to_nvector_any(N_Vector *vector, ek_exec *exec, ek_any_view view, SUNContext context) {
  if (!vector || !exec || !context)
    return ek_fail(EK_ERROR_ARGUMENT, "ek_to_nvector: the %s is NULL.",
                   !vector ? "pointer to the vector"
                   : !exec ? "queue"
                           : "context");
  if (view.type != ek_type_of(sunrealtype) || view.read_only)
    return ek_fail(EK_ERROR_ARGUMENT,
                   "ek_to_nvector: view \"%s\" must be writable, and hold SUNDIALS's sunrealtype, %s.", ek_label(view),
                   sizeof(sunrealtype) == sizeof(double) ? "double" : "float");
  if (!ek_is_contiguous_any(view))
    return ek_fail(EK_ERROR_ARGUMENT, "ek_to_nvector: view \"%s\" has gaps. Copy it to one from ek_alloc_like.",
                   ek_label(view));
  const ek_index length = ek_product_(view.extent, view.rank);
  if ((sunindextype)length != length)
    return ek_fail(EK_ERROR_ARGUMENT, "ek_to_nvector: view \"%s\" has %ld elements, too many for this sunindextype.",
                   ek_label(view), length);
  ek_any_view owner;
  const ek_status status = ek_retain(&owner, view);
  return status ? status : ek_nvector_create_(vector, exec, owner, context);
}

/* `expected` gives the type and the rank. */
static inline ek_status ek_from_nvector_any(ek_any_view *view, N_Vector vector, ek_any_view expected) {
  if (!view) return ek_fail(EK_ERROR_ARGUMENT, "ek_from_nvector: the pointer to the view is NULL.");
  if (!ek_nvector_is_ours_(vector))
    return ek_fail(EK_ERROR_ARGUMENT, "ek_from_nvector: the vector is not from ek_to_nvector, or a clone of one.");
  const ek_any_view held = ek_nvector_of_(vector)->view;
  if (expected.type != held.type || expected.rank != held.rank)
    return ek_fail(EK_ERROR_ARGUMENT,
                   "ek_from_nvector: the view must hold sunrealtype, and have rank %d as \"%s\" has.", held.rank,
                   ek_label(held));
  *view = held;
  return EK_OK;
}

#endif
