/* Views to and from NumPy's .npy files: format versions 1 to 3, C or Fortran order, either byte order. Only
 * ek_load_npy_as converts to another type, and a file is replaced whole or not at all. */
#ifndef EK_NPY_H
#define EK_NPY_H

#include <einkorn/view.h>

/* Allocates the view in the queue's memory, with the file's order and its path as the label. The file must have the
 * view's rank and element type; a struct matches NumPy's void type of its size. */
#define ek_load_npy(pointer, path, exec) \
  EK_OUTPUT_(pointer, , EK_ALLOCATING_(ek_load_npy_any), path, exec, EK_SHAPE_FOR_(*ek_target_, NULL))

/* The same for a file of any built-in type, whose elements become the view's by the rules of ek_convert. */
#define ek_load_npy_as(pointer, path, exec) \
  EK_OUTPUT_(pointer, , EK_ALLOCATING_(ek_load_npy_as_any), path, exec, EK_SHAPE_FOR_(*ek_target_, NULL))

/* Waits for every queue and writes any view. If that fails, an older file at `path` stays whole. */
#define ek_save_npy(path, v) ek_save_npy_any(path, ek_any(v))

EK_C_BEGIN_

/* `expected` gives the type and the rank. An element size of 0 takes any type, and a rank of -1 any rank. */
EK_API ek_status ek_load_npy_any(ek_any_view *view, const char *path, ek_exec *exec, ek_any_view expected);
EK_API ek_status ek_load_npy_as_any(ek_any_view *view, const char *path, ek_exec *exec, ek_any_view expected);
EK_API ek_status ek_save_npy_any(const char *path, ek_any_view view);

EK_C_END_

#endif
