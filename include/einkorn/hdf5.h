/* Views to and from HDF5 datasets, with the types that h5py uses. docs/files.md is the manual.
 *
 * HDF5's binary interface changes with each release. So all of this is compiled in the caller's file, and the program
 * links HDF5 itself. Einkorn's libraries do not. */
#ifndef EK_HDF5_H
#define EK_HDF5_H

#include <einkorn/error.h>
#include <einkorn/memory.h>
#include <einkorn/view.h>
#include <hdf5.h>

/* Waits for every queue, and writes any view as a new dataset under `location`, which is a file or a group. It makes
 * the groups that `name` leads through. `properties` is H5P_DEFAULT, or a list for creating datasets, as with chunks
 * and compression. A name that is taken is EK_ERROR_CONFLICT, and a failure leaves no dataset. */
#define ek_save_hdf5(location, name, properties, v) ek_save_hdf5_any(location, name, properties, ek_any(v))

/* Allocates the view in the queue's memory, with the dataset's name as the label. The dataset must have the view's
 * rank. For ek_load_hdf5 it must have the view's type too, and ek_load_hdf5_as converts by the rules of ek_convert. */
#define ek_load_hdf5(pointer, location, name, exec) \
  EK_OUTPUT_(pointer, , EK_ALLOCATING_(ek_load_hdf5_any), location, name, exec, EK_SHAPE_FOR_(*ek_target_, NULL))
#define ek_load_hdf5_as(pointer, location, name, exec) \
  EK_OUTPUT_(pointer, , EK_ALLOCATING_(ek_load_hdf5_as_any), location, name, exec, EK_SHAPE_FOR_(*ek_target_, NULL))

#include <einkorn/host/hdf5_calls.h>

static inline ek_status ek_save_hdf5_any(hid_t location, const char *name, hid_t properties, ek_any_view view) {
  ek_hdf5_call_ call;
  if (!ek_hdf5_begin_(&call, "save", name)) return call.status;
  ek_hdf5_write_(&call, location, properties, view);
  return ek_hdf5_end_(&call);
}

/* `expected` gives the type and the rank. An element size of 0 takes any type, and a rank of -1 any rank. */
static inline ek_status ek_load_hdf5_any(ek_any_view *view, hid_t location, const char *name, ek_exec *exec,
                                         ek_any_view expected) {
  return ek_hdf5_load_(view, location, name, exec, expected, false);
}
static inline ek_status ek_load_hdf5_as_any(ek_any_view *view, hid_t location, const char *name, ek_exec *exec,
                                            ek_any_view expected) {
  return ek_hdf5_load_(view, location, name, exec, expected, true);
}

#endif
