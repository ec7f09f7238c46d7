/* Broadcasts and reductions. Each first checks that all ranks have passed matching arguments. A reduction always works
 * in host memory, because few MPI libraries reduce well in device memory. */
#include "buffer.h"

#include <einkorn/kernel/exact.h>
#include <inttypes.h>
#include <stdlib.h>

enum { REDUCED = EK_BUFFER_SENT | EK_BUFFER_RECEIVED | EK_BUFFER_ON_HOST };

/* About the most that one MPI_Allreduce is given. */
enum { BATCH_BYTES = 1 << 30, EXACT_BATCH = 2048 };

static ek_index smaller(ek_index a, ek_index b) { return a < b ? a : b; }

/* What must be the same on every rank. A broadcast only moves bytes, so it leaves the type out. */
enum { BYTES, TYPE, ELEMENT_SIZE, ROOT, FIELDS };
typedef struct signature {
  int64_t field[FIELDS];
} signature;

static signature signature_of_reduction(ek_type type, size_t element_size, ek_index count) {
  const int64_t bytes = (int64_t)((size_t)count * element_size);
  return (signature){{[BYTES] = bytes, [TYPE] = type, [ELEMENT_SIZE] = (int64_t)element_size}};
}

static ek_status compare_with_rank_0(signature own, signature first, const char *label) {
  const int64_t *const here = own.field, *const there = first.field;
  if (here[ROOT] != there[ROOT])
    return ek_fail(EK_ERROR_ARGUMENT,
                   "the root is %" PRId64 ", but on rank 0 it is %" PRId64 ". Give all ranks the same.", here[ROOT],
                   there[ROOT]);
  if (here[TYPE] != there[TYPE] || here[ELEMENT_SIZE] != there[ELEMENT_SIZE])
    return ek_fail(EK_ERROR_ARGUMENT,
                   "\"%s\" has elements of ek_type %" PRId64 " and %" PRId64 " bytes, but rank 0 has ek_type %" PRId64
                   " and %" PRId64 " bytes. Give all ranks the same type.",
                   label, here[TYPE], here[ELEMENT_SIZE], there[TYPE], there[ELEMENT_SIZE]);
  if (here[BYTES] == there[BYTES]) return EK_OK;
  return ek_fail(EK_ERROR_ARGUMENT,
                 "\"%s\" holds %" PRId64 " bytes, but rank 0 has %" PRId64 ". Give all ranks the same size.", label,
                 here[BYTES], there[BYTES]);
}

/* Collective. Fails on all ranks if any has failed so far, or if their signatures differ: MPI itself would hang, or
 * deliver part of the data. When all is well this costs one small MPI_Allreduce, which finds the greatest and the least
 * value of each field at once, the least as the greatest complement. */
static ek_status match_ranks(ek_status status, signature own, const char *label, MPI_Comm comm) {
  if (ek_switch_setting_("mpi-check") == 0 || ek_mpi_size(comm) == 1) return status;
  enum { FAILED = 2 * FIELDS };
  int64_t greatest[FAILED + 1] = {[FAILED] = status != EK_OK};
  for (int k = 0; k < FIELDS; k++) greatest[k] = own.field[k], greatest[FIELDS + k] = ~own.field[k];
  ek_status sent = ek_mpi_check(MPI_Allreduce(MPI_IN_PLACE, greatest, FAILED + 1, MPI_INT64_T, MPI_MAX, comm));
  if (sent) return sent;
  if (greatest[FAILED]) return ek_mpi_agree(status, comm);
  bool same = true;
  for (int k = 0; k < FIELDS; k++) same &= greatest[k] == ~greatest[FIELDS + k];
  if (same) return EK_OK;

  signature first = own;
  sent = ek_mpi_check(MPI_Bcast(first.field, FIELDS, MPI_INT64_T, 0, comm));
  return sent ? sent : ek_mpi_agree(compare_with_rank_0(own, first, label), comm);
}

static ek_status broadcast(const ek_any_view *view, int root, MPI_Comm comm) {
  const bool sends = ek_mpi_rank(comm) == root;
  ek_mpi_buffer buffer = {0};
  ek_status status =
      root >= 0 && root < ek_mpi_size(comm)
          ? ek_mpi_buffer_open(&buffer, view, sends ? EK_BUFFER_SENT : EK_BUFFER_RECEIVED)
          : ek_fail(EK_ERROR_ARGUMENT, "the root is %d, but the communicator has %d ranks.", root, ek_mpi_size(comm));
  const int64_t bytes = ek_mpi_count_of(&buffer.view) * (int64_t)buffer.view.element_size;
  status = match_ranks(status, (signature){{[BYTES] = bytes, [ROOT] = root}}, ek_last_label_(view->handle), comm);
  if (!status)
    status = EK_MPI_ON_GPU(buffer.gpu, ek_mpi_check(MPI_Bcast(buffer.data, buffer.count, buffer.type, root, comm)));
  if (!status && !sends) status = ek_mpi_buffer_unpack(&buffer);
  ek_mpi_buffer_close(&buffer);
  return status;
}

/* Collective. Opens the buffer of a reduction unless `status` is a failure already, and matches it among the ranks. */
static ek_status open_reduction(ek_mpi_buffer *buffer, const ek_any_view *view, ek_status status, MPI_Comm comm) {
  *buffer = (ek_mpi_buffer){0};
  if (!status) status = ek_mpi_buffer_open(buffer, view, REDUCED);
  const signature own = signature_of_reduction(view->type, view->element_size, ek_mpi_count_of(&buffer->view));
  const ek_status matched = match_ranks(status, own, ek_last_label_(view->handle), comm);
  return matched ? matched : status;
}

/* MPI_Allreduce in place, in batches whose counts fit an int. If `type` is MPI_BYTE, it is replaced by a derived type
 * for a whole element, so that MPI never splits one between two calls of a user's `op`. */
static ek_status reduce_in_place(void *data, ek_index count, size_t size, MPI_Datatype type, MPI_Op op, MPI_Comm comm) {
  const bool opaque = type == MPI_BYTE;
  ek_status status = opaque ? ek_mpi_check(MPI_Type_contiguous((int)size, MPI_BYTE, &type)) : EK_OK;
  if (status) return status;
  if (opaque) status = ek_mpi_check(MPI_Type_commit(&type));
  const ek_index batch = BATCH_BYTES / (ek_index)size + 1;
  for (ek_index first = 0; first < count && !status; first += batch)
    status = ek_mpi_check(MPI_Allreduce(MPI_IN_PLACE, (char *)data + (size_t)first * size,
                                        (int)smaller(batch, count - first), type, op, comm));
  if (opaque) MPI_Type_free(&type);
  return status;
}

/* MPI defines each of its own operations for some types only, and for no type that is built from bytes. */
static bool applies(MPI_Op op, MPI_Datatype type) {
  const bool real = type == MPI_FLOAT || type == MPI_DOUBLE;
  const bool two_parts = type == MPI_C_FLOAT_COMPLEX || type == MPI_C_DOUBLE_COMPLEX;
  const bool integer = !real && !two_parts && type != MPI_C_BOOL && type != MPI_BYTE;
  if (op == MPI_SUM || op == MPI_PROD) return integer || real || two_parts;
  if (op == MPI_MIN || op == MPI_MAX) return integer || real;
  if (op == MPI_LAND || op == MPI_LOR || op == MPI_LXOR) return integer || type == MPI_C_BOOL;
  if (op == MPI_BAND || op == MPI_BOR || op == MPI_BXOR) return integer;
  return op != MPI_MINLOC && op != MPI_MAXLOC && op != MPI_REPLACE && op != MPI_NO_OP && op != MPI_OP_NULL;
}

static ek_status reduce(const ek_any_view *view, MPI_Op op, MPI_Comm comm) {
  MPI_Datatype type = ek_mpi_type_of(view->type);
  ek_status status = EK_OK;
  if (!applies(op, type))
    status = ek_fail(EK_ERROR_ARGUMENT, "MPI has no such operation for the elements of view \"%s\". Use MPI_Op_create.",
                     ek_label(*view));
  ek_mpi_buffer buffer;
  status = open_reduction(&buffer, view, status, comm);
  if (!status) status = reduce_in_place(buffer.data, ek_mpi_count_of(view), view->element_size, type, op, comm);
  if (!status) status = ek_mpi_buffer_unpack(&buffer);
  ek_mpi_buffer_close(&buffer);
  return status;
}

/* The MPI_Op for ek_exact. MPI sees the accumulators as bytes, so they may not be aligned. */
static void join_each(void *from, void *to, int *count, MPI_Datatype *type) {
  (void)type;
  for (size_t at = 0; at < (size_t)*count * sizeof(ek_exact); at += sizeof(ek_exact)) {
    ek_exact sum, other;
    __builtin_memcpy(&sum, (char *)to + at, sizeof sum);
    __builtin_memcpy(&other, (char *)from + at, sizeof other);
    ek_exact_join(&sum, &other);
    __builtin_memcpy((char *)to + at, &sum, sizeof sum);
  }
}

static ek_status join(ek_exact *sums, ek_index count, MPI_Comm comm) {
  MPI_Op op = MPI_OP_NULL;
  ek_status status = ek_mpi_check(MPI_Op_create(join_each, true, &op));
  if (status) return status;
  status = reduce_in_place(sums, count, sizeof *sums, MPI_BYTE, op, comm);
  MPI_Op_free(&op);
  return status;
}

static ek_status check_and_join(ek_exact *sums, ek_index count, MPI_Comm comm) {
  ek_status status = EK_OK;
  if (count < 0 || (count && !sums))
    status = ek_fail(EK_ERROR_ARGUMENT, "the sums are NULL, or their count, %" PRId64 ", is negative.", count);
  status = match_ranks(status, signature_of_reduction(EK_TYPE_OTHER, sizeof *sums, count), "sums", comm);
  return status ? status : join(sums, count, comm);
}

static ek_status sum_exactly(void *data, ek_index count, bool single, MPI_Comm comm) {
  float *const floats = data;
  double *const doubles = data;
  ek_exact *const sums = malloc((size_t)smaller(count + 1, EXACT_BATCH) * sizeof *sums);
  if (!sums) return ek_mpi_out_of_memory();
  ek_status status = EK_OK;
  for (ek_index first = 0; first < count && !status; first += EXACT_BATCH) {
    const ek_index batch = smaller(EXACT_BATCH, count - first);
    for (ek_index k = 0; k < batch; k++) {
      ek_exact_init(&sums[k]);
      ek_exact_add(&sums[k], single ? floats[first + k] : doubles[first + k]);
    }
    status = join(sums, batch, comm);
    for (ek_index k = 0; k < batch && !status; k++)
      if (single)
        floats[first + k] = ek_exact_float(&sums[k]);
      else
        doubles[first + k] = ek_exact_double(&sums[k]);
  }
  free(sums);
  return status;
}

static ek_status reduce_exactly(const ek_any_view *view, MPI_Comm comm) {
  ek_status status = EK_OK;
  if (view->type != EK_TYPE_FLOAT && view->type != EK_TYPE_DOUBLE)
    status = ek_fail(EK_ERROR_ARGUMENT, "view \"%s\" holds neither float nor double. Use ek_mpi_allreduce.",
                     ek_label(*view));
  ek_mpi_buffer buffer;
  status = open_reduction(&buffer, view, status, comm);
  if (!status) status = sum_exactly(buffer.data, ek_mpi_count_of(view), view->type == EK_TYPE_FLOAT, comm);
  if (!status) status = ek_mpi_buffer_unpack(&buffer);
  ek_mpi_buffer_close(&buffer);
  return status;
}

ek_status ek_mpi_broadcast_any(ek_any_view view, int root, MPI_Comm comm) {
  EK_MPI_COLLECTIVE("ek_mpi_broadcast", comm, broadcast(&view, root, comm));
}

ek_status ek_mpi_allreduce_any(ek_any_view view, MPI_Op op, MPI_Comm comm) {
  EK_MPI_COLLECTIVE("ek_mpi_allreduce", comm, reduce(&view, op, comm));
}

ek_status ek_mpi_allreduce_exact_any(ek_any_view view, MPI_Comm comm) {
  EK_MPI_COLLECTIVE("ek_mpi_allreduce_exact", comm, reduce_exactly(&view, comm));
}

ek_status ek_mpi_join_exact(ek_exact *sums, ek_index count, MPI_Comm comm) {
  EK_MPI_COLLECTIVE("ek_mpi_join_exact", comm, check_and_join(sums, count, comm));
}
