/* The table of operations behind sundials.h. Most of them cannot return a status. If one fails and the error handler
 * returns, its result is NaN or false. */
#ifndef EK_HOST_NVECTOR_H
#define EK_HOST_NVECTOR_H

#include <einkorn/host/library.h>
#include <einkorn/host/nvector_kernels.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* A vector's content. Each file that includes this has its own copy of the operations, so `mark` is what tells ours. */
typedef struct ek_nvector_ {
  uint32_t mark;
  ek_exec *exec;
  ek_any_view view; /* borrows from `owner`, unless N_VSetArrayPointer has pointed it elsewhere */
  ek_object owner;
} ek_nvector_;
enum { EK_NVECTOR_MARK_ = 0x454B4E56 };

typedef ek_view(EK_SUNREAL_, 1) ek_nvector_line_;

static inline ek_nvector_ *ek_nvector_of_(N_Vector x) { return (ek_nvector_ *)x->content; }

static inline bool ek_nvector_is_ours_(N_Vector x) {
  return x && x->content && N_VGetVectorID(x) == SUNDIALS_NVEC_CUSTOM && ek_nvector_of_(x)->mark == EK_NVECTOR_MARK_;
}

static inline N_Vector_ID ek_nvector_id_(N_Vector x) {
  (void)x;
  return SUNDIALS_NVEC_CUSTOM;
}

static inline sunindextype ek_nvector_length_(N_Vector x) {
  return (sunindextype)ek_product_(ek_nvector_of_(x)->view.extent, ek_nvector_of_(x)->view.rank);
}

/* One operation: its range, the view that all its vectors must resemble, and its first failure. */
typedef struct ek_nvector_call_ {
  ek_policy1 all;
  const ek_any_view *model;
  ek_nvector_line_ lines[5];
  ek_status status;
} ek_nvector_call_;

/* Whether the two have their elements in the same places. */
static inline bool ek_nvector_resembles_(const ek_any_view *a, const ek_any_view *b) {
  bool same = a->rank == b->rank;
  for (int d = 0; same && d < a->rank; d++)
    same = a->extent[d] == b->extent[d] && (a->extent[d] < 2 || a->stride[d] == b->stride[d]);
  return same;
}

/* Starts an operation on the queue of the first vector, with each one's elements as a line. */
static inline ek_nvector_call_ ek_nvector_begin_(const N_Vector *vectors, int count) {
  ek_nvector_call_ call;
  memset(&call, 0, sizeof call);
  for (int k = 0; !call.status && k < count; k++) {
    if (!ek_nvector_is_ours_(vectors[k])) {
      call.status = ek_fail(EK_ERROR_ARGUMENT, "an N_Vector from ek_to_nvector has met one of another kind.");
      break;
    }
    const ek_nvector_ *const own = ek_nvector_of_(vectors[k]);
    if (!k) call.model = &own->view, call.all = ek_range(own->exec, 0, ek_nvector_length_(vectors[k]));
    if (!ek_nvector_resembles_(call.model, &own->view))
      call.status =
          ek_fail(EK_ERROR_ARGUMENT,
                  "the N_Vectors on views \"%s\" and \"%s\" differ in extents or layout. Make one with N_VClone.",
                  ek_label(*call.model), ek_label(own->view));
    call.lines[k].data = (sunrealtype *)own->view.data, call.lines[k].handle = own->view.handle;
    call.lines[k].extent[0] = call.all.hi[0], call.lines[k].stride[0] = 1;
  }
  return call;
}

/* Launches `kernel` unless the vectors are refused, and gives the status. EK_NVECTOR_AT_(k) reads vector k. */
#define EK_NVECTOR_RUN_(vectors, kernel, ...)                                               \
  EK_BLOCK_(const N_Vector ek_vectors_[] = {EK_UNWRAP_ vectors};                            \
            const ek_nvector_call_ ek_call_ =                                               \
                ek_nvector_begin_(ek_vectors_, EK_CALL_(EK_COUNT_, ~, EK_UNWRAP_ vectors)); \
            EK_YIELD_ ek_call_.status ? ek_call_.status : kernel(ek_call_.all, __VA_ARGS__);)
#define EK_NVECTOR_AT_(k) ek_const(ek_call_.lines[k])
#define EK_NVECTOR_TO_ ek_call_.lines[0]

/* Each launch takes four terms, of which the first is the sum so far. z may be x[0]. */
static inline int ek_nvector_linear_combination_(int count, sunrealtype *c, N_Vector *x, N_Vector z) {
  if (count < 1) return -1;
  for (int first = 0; first == 0 || first + 1 < count; first += 3) {
    const int terms = count - first < 4 ? count - first : 4;
    const int p = first + (terms > 1), q = p + (terms > 2), r = q + (terms > 3);
    if (EK_NVECTOR_RUN_((z, first ? z : x[0], x[p], x[q], x[r]), ek_nvector_combine_, EK_NVECTOR_TO_, terms,
                        first ? 1 : c[0], EK_NVECTOR_AT_(1), c[p], EK_NVECTOR_AT_(2), c[q], EK_NVECTOR_AT_(3), c[r],
                        EK_NVECTOR_AT_(4)))
      return -1;
  }
  return 0;
}

static inline void ek_nvector_linear_sum_(sunrealtype a, N_Vector x, sunrealtype b, N_Vector y, N_Vector z) {
  sunrealtype factors[] = {a, b};
  N_Vector terms[] = {x, y};
  ek_nvector_linear_combination_(2, factors, terms, z);
}

static inline void ek_nvector_scale_(sunrealtype c, N_Vector x, N_Vector z) {
  ek_nvector_linear_combination_(1, &c, &x, z);
}

static inline void ek_nvector_const_(sunrealtype c, N_Vector z) {
  ek_fill_on_any(ek_nvector_of_(z)->exec, ek_nvector_of_(z)->view, &c);
}

static inline void ek_nvector_prod_(N_Vector x, N_Vector y, N_Vector z) {
  EK_NVECTOR_RUN_((z, x, y), ek_nvector_multiply_, EK_NVECTOR_TO_, EK_NVECTOR_AT_(1), EK_NVECTOR_AT_(2));
}

static inline void ek_nvector_div_(N_Vector x, N_Vector y, N_Vector z) {
  EK_NVECTOR_RUN_((z, x, y), ek_nvector_divide_, EK_NVECTOR_TO_, EK_NVECTOR_AT_(1), EK_NVECTOR_AT_(2));
}

static inline void ek_nvector_abs_(N_Vector x, N_Vector z) {
  EK_NVECTOR_RUN_((z, x), ek_nvector_absolute_, EK_NVECTOR_TO_, EK_NVECTOR_AT_(1));
}

static inline void ek_nvector_inv_(N_Vector x, N_Vector z) {
  EK_NVECTOR_RUN_((z, x), ek_nvector_invert_, EK_NVECTOR_TO_, EK_NVECTOR_AT_(1));
}

static inline void ek_nvector_add_const_(N_Vector x, sunrealtype b, N_Vector z) {
  EK_NVECTOR_RUN_((z, x), ek_nvector_shift_, EK_NVECTOR_TO_, EK_NVECTOR_AT_(1), b);
}

static inline void ek_nvector_compare_(sunrealtype c, N_Vector x, N_Vector z) {
  EK_NVECTOR_RUN_((z, x), ek_nvector_threshold_, EK_NVECTOR_TO_, EK_NVECTOR_AT_(1), c);
}

static inline sunrealtype ek_nvector_dot_prod_(N_Vector x, N_Vector y) {
  sunrealtype sum = NAN;
  EK_NVECTOR_RUN_((x, y), ek_nvector_dot_, &sum, EK_NVECTOR_AT_(0), EK_NVECTOR_AT_(1));
  return sum;
}

/* A last launch with fewer than four repeats its last vector. */
static inline int ek_nvector_dot_prod_multi_(int count, N_Vector x, N_Vector *y, sunrealtype *dots) {
  for (int k = 0; k < count; k += 4) {
    const int p = k + (k + 1 < count), q = p + (k + 2 < count), r = q + (k + 3 < count);
    if (EK_NVECTOR_RUN_((x, y[k], y[p], y[q], y[r]), ek_nvector_four_dots_, &dots[k], &dots[p], &dots[q], &dots[r],
                        EK_NVECTOR_AT_(0), EK_NVECTOR_AT_(1), EK_NVECTOR_AT_(2), EK_NVECTOR_AT_(3), EK_NVECTOR_AT_(4)))
      return -1;
  }
  return count < 1 ? -1 : 0;
}

/* `mask` may be NULL. */
static inline sunrealtype ek_nvector_masked_squares_(N_Vector x, N_Vector w, N_Vector mask) {
  sunrealtype sum = NAN;
  EK_NVECTOR_RUN_((x, w, mask ? mask : w), ek_nvector_squares_, &sum, EK_NVECTOR_AT_(0), EK_NVECTOR_AT_(1),
                  EK_NVECTOR_AT_(2), mask != NULL);
  return sum;
}

static inline sunrealtype ek_nvector_all_squares_(N_Vector x, N_Vector w) {
  return ek_nvector_masked_squares_(x, w, NULL);
}

static inline sunrealtype ek_nvector_wl2_norm_(N_Vector x, N_Vector w) {
  return (sunrealtype)sqrt(ek_nvector_all_squares_(x, w));
}

static inline sunrealtype ek_nvector_wrms_norm_mask_(N_Vector x, N_Vector w, N_Vector mask) {
  return (sunrealtype)sqrt(ek_nvector_masked_squares_(x, w, mask) / (sunrealtype)ek_nvector_length_(x));
}

static inline sunrealtype ek_nvector_wrms_norm_(N_Vector x, N_Vector w) {
  return ek_nvector_wrms_norm_mask_(x, w, NULL);
}

static inline sunrealtype ek_nvector_l1_norm_(N_Vector x) {
  sunrealtype sizes = NAN;
  EK_NVECTOR_RUN_((x), ek_nvector_survey_, &sizes, NULL, NULL, EK_NVECTOR_AT_(0));
  return sizes;
}

static inline sunrealtype ek_nvector_max_norm_(N_Vector x) {
  sunrealtype largest = NAN;
  EK_NVECTOR_RUN_((x), ek_nvector_survey_, NULL, &largest, NULL, EK_NVECTOR_AT_(0));
  return largest < 0 ? 0 : largest;
}

static inline sunrealtype ek_nvector_min_(N_Vector x) {
  sunrealtype least = NAN;
  EK_NVECTOR_RUN_((x), ek_nvector_survey_, NULL, NULL, &least, EK_NVECTOR_AT_(0));
  return least;
}

/* With no quotient at all, SUNDIALS expects its greatest finite number. */
static inline sunrealtype ek_nvector_min_quotient_(N_Vector x, N_Vector y) {
  sunrealtype least = NAN;
  EK_NVECTOR_RUN_((x, y), ek_nvector_least_quotient_, &least, EK_NVECTOR_AT_(0), EK_NVECTOR_AT_(1));
  return least > SUN_BIG_REAL ? SUN_BIG_REAL : least;
}

static inline int ek_nvector_inv_test_(N_Vector x, N_Vector z) {
  int failed = 1;
  EK_NVECTOR_RUN_((z, x), ek_nvector_try_invert_, &failed, EK_NVECTOR_TO_, EK_NVECTOR_AT_(1));
  return !failed;
}

static inline int ek_nvector_constr_mask_(N_Vector c, N_Vector x, N_Vector mask) {
  int failed = 1;
  EK_NVECTOR_RUN_((mask, c, x), ek_nvector_constrain_, &failed, EK_NVECTOR_TO_, EK_NVECTOR_AT_(1), EK_NVECTOR_AT_(2));
  return !failed;
}

/* The elements on the queue's processor, once its work is done. The caller may write them. */
static inline sunrealtype *ek_nvector_pointer_(N_Vector x) {
  const ek_nvector_ *const own = ek_nvector_of_(x);
  ek_any_view side = own->view;
  ek_status status = ek_fence(own->exec);
  if (!status && ek_is_dual(side)) status = ek_access_(&side, own->exec, EK_READ | EK_WRITE);
  return status ? NULL : (sunrealtype *)side.data;
}

static inline void ek_nvector_set_pointer_(sunrealtype *data, N_Vector x) {
  ek_any_view *const view = &ek_nvector_of_(x)->view;
  if (data)
    ek_wrap_strided_any(view, data, EK_HOST, *view, view->stride);
  else
    view->data = NULL, view->handle = 0;
}

static inline int ek_nvector_buffer_size_(N_Vector x, sunindextype *size) {
  *size = ek_nvector_length_(x) * (sunindextype)sizeof(sunrealtype);
  return 0;
}

/* Copies the elements to a buffer on the host, or from it. */
static inline int ek_nvector_exchange_(N_Vector x, void *buffer, bool packs) {
  const ek_any_view own = ek_nvector_of_(x)->view;
  ek_any_view packed;
  if (ek_wrap_strided_any(&packed, buffer, EK_HOST, own, own.stride)) return -1;
  return ek_copy_any(packs ? packed : own, packs ? own : packed) ? -1 : 0;
}

static inline int ek_nvector_pack_(N_Vector x, void *buffer) { return ek_nvector_exchange_(x, buffer, true); }
static inline int ek_nvector_unpack_(N_Vector x, void *buffer) { return ek_nvector_exchange_(x, buffer, false); }

static inline void ek_nvector_destroy_(N_Vector x) {
  if (!x) return;
  if (ek_nvector_of_(x)->owner.handle) ek_release(ek_nvector_of_(x)->owner);
  free(x->content);
  N_VFreeEmpty(x);
}

static inline ek_status ek_nvector_create_(N_Vector *vector, ek_exec *exec, ek_any_view owner, SUNContext context);

static inline N_Vector ek_nvector_clone_empty_(N_Vector x) {
  ek_any_view shape = ek_nvector_of_(x)->view;
  N_Vector clone = NULL;
  shape.data = NULL, shape.handle = 0;
  ek_nvector_create_(&clone, ek_nvector_of_(x)->exec, shape, x->sunctx);
  return clone;
}

static inline N_Vector ek_nvector_clone_(N_Vector x) {
  const ek_nvector_ *const own = ek_nvector_of_(x);
  ek_options options = ek_options_for_(own->exec, false);
  ek_any_view fresh = own->view;
  N_Vector clone = NULL;
  memcpy(options.begin, own->view.begin, sizeof options.begin);
  if (ek_alloc_any(&fresh, "N_VClone", options, own->view)) return NULL;
  memcpy(fresh.stride, own->view.stride, sizeof fresh.stride);
  ek_nvector_create_(&clone, own->exec, fresh, x->sunctx);
  return clone;
}

/* SUNDIALS makes the operations on arrays of vectors out of these. */
static inline void ek_nvector_fill_table_(N_Vector_Ops ops, bool on_device) {
  ops->nvgetvectorid = ek_nvector_id_;
  ops->nvclone = ek_nvector_clone_;
  ops->nvcloneempty = ek_nvector_clone_empty_;
  ops->nvdestroy = ek_nvector_destroy_;
  ops->nvgetlength = ek_nvector_length_;
  ops->nvgetarraypointer = on_device ? NULL : ek_nvector_pointer_;
  ops->nvsetarraypointer = on_device ? NULL : ek_nvector_set_pointer_;
  ops->nvgetdevicearraypointer = on_device ? ek_nvector_pointer_ : NULL;
  ops->nvlinearsum = ek_nvector_linear_sum_;
  ops->nvconst = ek_nvector_const_;
  ops->nvprod = ek_nvector_prod_;
  ops->nvdiv = ek_nvector_div_;
  ops->nvscale = ek_nvector_scale_;
  ops->nvabs = ek_nvector_abs_;
  ops->nvinv = ek_nvector_inv_;
  ops->nvaddconst = ek_nvector_add_const_;
  ops->nvcompare = ek_nvector_compare_;
  ops->nvwrmsnorm = ek_nvector_wrms_norm_;
  ops->nvwrmsnormmask = ek_nvector_wrms_norm_mask_;
  ops->nvwl2norm = ek_nvector_wl2_norm_;
  ops->nvlinearcombination = ek_nvector_linear_combination_;
  ops->nvdotprod = ops->nvdotprodlocal = ek_nvector_dot_prod_;
  ops->nvdotprodmulti = ops->nvdotprodmultilocal = ek_nvector_dot_prod_multi_;
  ops->nvmaxnorm = ops->nvmaxnormlocal = ek_nvector_max_norm_;
  ops->nvmin = ops->nvminlocal = ek_nvector_min_;
  ops->nvl1norm = ops->nvl1normlocal = ek_nvector_l1_norm_;
  ops->nvinvtest = ops->nvinvtestlocal = ek_nvector_inv_test_;
  ops->nvconstrmask = ops->nvconstrmasklocal = ek_nvector_constr_mask_;
  ops->nvminquotient = ops->nvminquotientlocal = ek_nvector_min_quotient_;
  ops->nvwsqrsumlocal = ek_nvector_all_squares_;
  ops->nvwsqrsummasklocal = ek_nvector_masked_squares_;
  ops->nvbufsize = ek_nvector_buffer_size_;
  ops->nvbufpack = ek_nvector_pack_;
  ops->nvbufunpack = ek_nvector_unpack_;
}

/* Takes over `owner`, even if it fails. No scope of the caller's may release what a solver still holds. */
static inline ek_status ek_nvector_create_(N_Vector *vector, ek_exec *exec, ek_any_view owner, SUNContext context) {
  ek_nvector_ *const own = (ek_nvector_ *)malloc(sizeof *own);
  N_Vector made = own ? N_VNewEmpty(context) : NULL;
  if (!made) {
    free(own);
    ek_release(owner);
    return ek_fail(EK_ERROR_MEMORY, "there is no host memory for an N_Vector.");
  }
  const bool owns = owner.handle != EK_BORROWED_(owner.handle);
  own->mark = EK_NVECTOR_MARK_, own->exec = exec, own->view = owner, own->owner.handle = owns ? owner.handle : 0;
  own->view.handle = EK_BORROWED_(owner.handle);
  if (owns) ek_scope_keep(owner);
  made->content = own;
  ek_nvector_fill_table_(made->ops, ek_exec_is_device(exec));
  *vector = made;
  return EK_OK;
}

#endif
