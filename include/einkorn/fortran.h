/* Fortran arrays as views, with no copy. docs/interop.md is the manual.
 *
 * Each Fortran compiler lays out its descriptors in its own way. So all of this is compiled in the caller's file, and
 * ISO_Fortran_binding.h must be the one that came with the compiler of the Fortran side. */
#ifndef EK_FORTRAN_H
#define EK_FORTRAN_H

#include <ISO_Fortran_binding.h>
#include <einkorn/error.h>
#include <einkorn/view.h>

/* Wraps the array that a BIND(C) procedure received: ek_at(v, i, j) is a(i, j), with the descriptor's lower bounds.
 * Those are the array's own for a pointer or an allocatable, and 0 for an assumed-shape argument. */
#define ek_from_fortran(pointer, array) \
  EK_OUTPUT_(pointer, , ek_from_fortran_any, array, EK_SHAPE_FOR_(*ek_target_, NULL))

/* Several of these names may stand for one code. */
static inline bool ek_fortran_holds_(CFI_type_t code, ek_type type) {
#if defined(__cplusplus) && !defined(_Bool)
  EK_UNUSED_ typedef bool _Bool; /* gfortran's CFI_type_Bool names it */
#endif
  switch (type) {
  case EK_TYPE_OTHER: return code == CFI_type_struct;
  case EK_TYPE_BOOL: return code == CFI_type_Bool;
  case EK_TYPE_FLOAT: return code == CFI_type_float;
  case EK_TYPE_DOUBLE: return code == CFI_type_double;
  case EK_TYPE_COMPLEX_FLOAT: return code == CFI_type_float_Complex;
  case EK_TYPE_COMPLEX_DOUBLE: return code == CFI_type_double_Complex;
  case EK_TYPE_INT8:
  case EK_TYPE_INT16:
  case EK_TYPE_INT32:
  case EK_TYPE_INT64: break;
  default: return false;
  }
  const CFI_type_t integers[] = {CFI_type_signed_char, CFI_type_short,     CFI_type_int,
                                 CFI_type_long,        CFI_type_long_long, CFI_type_int8_t,
                                 CFI_type_int16_t,     CFI_type_int32_t,   CFI_type_int64_t};
  for (size_t k = 0; k < sizeof integers / sizeof *integers; k++)
    if (code == integers[k]) return true;
  return false;
}

/* `expected` gives the type and the rank. */
static inline ek_status ek_from_fortran_any(ek_any_view *view, const CFI_cdesc_t *array, ek_any_view expected) {
  if (!view) return ek_fail(EK_ERROR_ARGUMENT, "ek_from_fortran: the pointer to the view is NULL.");
  if (!array || !array->base_addr)
    return ek_fail(EK_ERROR_ARGUMENT, "ek_from_fortran: the array is absent, unallocated or not associated.");
  if (array->rank != expected.rank)
    return ek_fail(EK_ERROR_ARGUMENT, "ek_from_fortran: the array has rank %d, and the view has rank %d.", array->rank,
                   expected.rank);
  if (array->elem_len != expected.element_size || !ek_fortran_holds_(array->type, expected.type))
    return ek_fail(EK_ERROR_ARGUMENT,
                   "ek_from_fortran: the array's elements (CFI type %d, %zu bytes) are not of the view's type (%zu "
                   "bytes). Declare them with the matching kind from iso_c_binding.",
                   array->type, array->elem_len, expected.element_size);

  const ek_index size = (ek_index)array->elem_len;
  for (int d = 0; d < expected.rank; d++) {
    const CFI_dim_t dim = array->dim[d];
    if (dim.extent == -1 && d == expected.rank - 1 && array->attribute == CFI_attribute_other)
      return ek_fail(EK_ERROR_ARGUMENT, "ek_from_fortran: an assumed-size array has no last extent. Pass a section.");
    if (dim.extent > 1 && dim.sm % size)
      return ek_fail(EK_ERROR_ARGUMENT,
                     "ek_from_fortran: dimension %d steps by %td bytes, which is no multiple of an element's %zu. "
                     "Declare the argument contiguous.",
                     d + 1, dim.sm, array->elem_len);
    expected.begin[d] = dim.lower_bound;
    expected.extent[d] = dim.extent > 0 ? dim.extent : 0; /* gfortran gives a(5:1) a negative one */
    expected.stride[d] = dim.sm / size;
  }
  return ek_wrap_strided_any(view, array->base_addr, EK_DEFAULT_SPACE, expected, expected.stride);
}

#endif
