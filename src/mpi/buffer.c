/* Packing is one ek_copy, which already knows every layout, space and dual view. Buffers come from the block cache, so
 * a message of a size seen before pins no new memory. */
#include "buffer.h"

#include <limits.h>

MPI_Datatype ek_mpi_type_of(ek_type type) {
  switch (type) {
  case EK_TYPE_BOOL: return MPI_C_BOOL;
  case EK_TYPE_INT8: return MPI_INT8_T;
  case EK_TYPE_UINT8: return MPI_UINT8_T;
  case EK_TYPE_INT16: return MPI_INT16_T;
  case EK_TYPE_UINT16: return MPI_UINT16_T;
  case EK_TYPE_INT32: return MPI_INT32_T;
  case EK_TYPE_UINT32: return MPI_UINT32_T;
  case EK_TYPE_INT64: return MPI_INT64_T;
  case EK_TYPE_UINT64: return MPI_UINT64_T;
  case EK_TYPE_FLOAT: return MPI_FLOAT;
  case EK_TYPE_DOUBLE: return MPI_DOUBLE;
  case EK_TYPE_COMPLEX_FLOAT: return MPI_C_FLOAT_COMPLEX;
  case EK_TYPE_COMPLEX_DOUBLE: return MPI_C_DOUBLE_COMPLEX;
  default: return MPI_BYTE;
  }
}

/* Sets the count and datatype. MPI's counts are ints, so a longer view is sent as one item of a derived type, which
 * consists of blocks of 2^30 values and a remainder. */
static ek_status describe(ek_mpi_buffer *buffer) {
  enum { BLOCK = 1 << 30 };
  MPI_Datatype basic = ek_mpi_type_of(buffer->view.type), block = MPI_DATATYPE_NULL;
  const ek_index element_size = (ek_index)buffer->view.element_size, basic_size = basic == MPI_BYTE ? 1 : element_size;
  const ek_index values = ek_mpi_count_of(&buffer->view) * element_size / basic_size;
  buffer->type = basic;
  buffer->count = values <= INT_MAX ? (int)values : 1;
  if (values <= INT_MAX) return EK_OK;

  ek_status status = ek_mpi_check(MPI_Type_contiguous(BLOCK, basic, &block));
  if (status) return status;
  const int lengths[] = {(int)(values / BLOCK), (int)(values % BLOCK)};
  const MPI_Aint offsets[] = {0, values / BLOCK * BLOCK * basic_size};
  const MPI_Datatype types[] = {block, basic};
  status = ek_mpi_check(MPI_Type_create_struct(2, lengths, offsets, types, &buffer->type));
  buffer->owns_type = !status;
  MPI_Type_free(&block);
  return status ? status : ek_mpi_check(MPI_Type_commit(&buffer->type));
}

static bool is_in_c_order(const ek_any_view *view) {
  ek_index stride = 1;
  for (int d = view->rank - 1; d >= 0; stride *= view->extent[d--])
    if (view->extent[d] > 1 && view->stride[d] != stride) return false;
  return true;
}

/* Chooses between the view's own memory and a staging copy, and fills the copy if it is to be sent. Shared memory is
 * always staged, because a network card cannot follow pages that migrate. */
static ek_status pack(ek_mpi_buffer *buffer, int use) {
  const ek_any_view *const view = &buffer->view;
  const ek_space space = ek_space_of(*view);
  ek_exec *const exec = ek_home_exec_(view->handle);
  const bool on_host = space == EK_HOST || space == EK_PINNED;
  const bool stays_on_device =
      !on_host && !(use & EK_BUFFER_ON_HOST) && ek_exec_is_device(exec) && ek_mpi_reaches(exec);
  const bool usable = (on_host || (stays_on_device && space == EK_DEVICE)) && !ek_is_dual(*view);
  buffer->data = view->data;
  buffer->gpu = stays_on_device ? exec : NULL;
  if (!ek_mpi_count_of(view) || (usable && is_in_c_order(view))) return ek_fence_all();

  const ek_space staging_space = stays_on_device ? EK_DEVICE : space == EK_HOST ? EK_HOST : EK_PINNED;
  const ek_status status = ek_mpi_alloc(&buffer->staging, view, stays_on_device ? exec : ek_host_exec(), staging_space);
  buffer->data = buffer->staging.data;
  if (status) return status;
  return use & EK_BUFFER_SENT ? ek_copy_any(buffer->staging, *view) : ek_fence_all();
}

ek_status ek_mpi_buffer_open(ek_mpi_buffer *buffer, const ek_any_view *view, int use) {
  *buffer = (ek_mpi_buffer){0};
  ek_status status = ek_mpi_check_view(view, use & EK_BUFFER_RECEIVED);
  if (!status) status = ek_mpi_retain(&buffer->view, view);
  if (!status) status = describe(buffer);
  return status ? status : pack(buffer, use);
}

ek_status ek_mpi_buffer_unpack(const ek_mpi_buffer *buffer) {
  return buffer->staging.handle ? ek_copy_any(buffer->view, buffer->staging) : EK_OK;
}

void ek_mpi_buffer_close(ek_mpi_buffer *buffer) {
  if (buffer->owns_type) MPI_Type_free(&buffer->type);
  if (buffer->view.handle) ek_release(buffer->view, buffer->staging);
}
