/* A view whose element type and rank are values: how the typed macros reach the library's functions, and how a
 * function of your own can take any view. */
#ifndef EK_ANY_VIEW_H
#define EK_ANY_VIEW_H

#include <einkorn/api.h>
#include <einkorn/kernel/status.h>
#include <einkorn/kernel/view.h>

EK_C_BEGIN_

/* Where memory lies. */
typedef enum ek_space {
  EK_DEFAULT_SPACE = 0, /* the queue's own memory */
  EK_HOST,
  EK_DEVICE,
  EK_PINNED, /* host memory that a GPU can reach, and copies at full speed */
  EK_SHARED, /* memory that migrates to whichever side touches it */
  EK_SPACE_WIDTH_ = EK_AS_WIDE_AS_INT_
} ek_space;

/* The order of the dimensions in memory, or of the indices in a loop. */
typedef enum ek_layout {
  EK_DEFAULT_LAYOUT = 0, /* EK_RIGHT for a view; for a loop order, that of the first view written */
  EK_RIGHT,              /* C's: the last index is contiguous */
  EK_LEFT,               /* Fortran's: the first is */
  EK_NATIVE,             /* left on a GPU, right on a CPU */
  EK_LAYOUT_WIDTH_ = EK_AS_WIDE_AS_INT_
} ek_layout;

/* As in a typed view, `data` is the first element and strides count elements. ek_release takes one. */
typedef struct ek_any_view {
  void *data;
  uint64_t handle;
  size_t element_size;
  ek_type type;
  int rank;
  bool read_only;
  ek_index extent[EK_MAX_RANK], stride[EK_MAX_RANK], begin[EK_MAX_RANK]; /* zero from `rank` on */
} ek_any_view;

/* A view with no memory, to tell an _any function a type, a rank and extents. NULL extents are zeros. */
EK_API ek_any_view ek_any_shape(ek_type type, size_t element_size, int rank, const ek_index *extent);

/* ek_any(v) forgets a view's type, and ek_view_from_any(&v, any) recalls it. That gives an ek_status, and refuses
 * another type or rank, and a read-only view for a writable one. Neither makes a new owner. */
#define ek_any(v) EK_WITH_NAME_(EK_ANY_, v)
#define ek_view_from_any(pointer, any) ek_view_store_(EK_REF_(pointer), any)

/* The rest is how those work: EK_REF_(&v) describes a typed view variable, for a function to read or fill in. */
typedef struct ek_view_ref_ {
  void *address;
  size_t element_size;
  ek_type type;
  int rank;
  bool read_only;
} ek_view_ref_;

EK_API ek_any_view ek_view_load_(ek_view_ref_ from);
EK_API ek_status ek_view_store_(ek_view_ref_ to, ek_any_view view);

/* Stands before a call that allocates elements of type T, and refuses in its place if their alignment is more than
 * `most` bytes. */
#define EK_IF_ALIGNED_WITHIN_(T, most) \
  EK_ALIGNOF_(T) > (most) ? ek_refuse_alignment_(EK_ALIGNOF_(T), most, __FILE__, __LINE__):
EK_API ek_status ek_refuse_alignment_(size_t alignment, size_t most, const char *file, int line) __attribute__((cold));

EK_INLINE_ ek_view_ref_ ek_make_ref_(uintptr_t address, size_t element_size, ek_type type, int rank, bool writable) {
  const ek_view_ref_ ref = {(void *)address, element_size, type, rank, !writable};
  return ref;
}

EK_C_END_

#define EK_REF_(pointer)                                                                           \
  ek_make_ref_((uintptr_t)(pointer), sizeof *(pointer)->data, ek_type_of(EK_ELEMENT_(*(pointer))), \
               ek_rank(*(pointer)), EK_IS_WRITABLE_(*(pointer)))
#define EK_ANY_(name, v) EK_BLOCK_(EK_DECLARE_VIEW_(name, v) EK_YIELD_ ek_view_load_(EK_REF_(&name));)

#endif
