/* Transforms by cuFFT. The few declarations here stand in for cufft.h, so building needs no CUDA. */
#include "engine.h"

#include <dlfcn.h>
#include <einkorn/error.h>
#include <einkorn/host/library.h>
#include <einkorn/memory.h>
#include <pthread.h>
#include <stdlib.h>

enum { ALLOC_FAILED = 2, FORWARD = -1, INVERSE = 1 };
enum { R2C = 0x2A, C2R = 0x2C, C2C = 0x29, D2Z = 0x6A, Z2D = 0x6C, Z2Z = 0x69 };

/* A plan is an int, and every function returns 0 for success. */
#define FUNCTIONS(X)                                                                                                  \
  X(Create, int *plan)                                                                                                \
  X(SetAutoAllocation, int plan, int automatic)                                                                       \
  X(MakePlanMany64, int plan, int rank, long long *n, long long *in_room, long long in_stride, long long in_distance, \
    long long *out_room, long long out_stride, long long out_distance, int type, long long batch, size_t *work_size)  \
  X(SetWorkArea, int plan, void *area)                                                                                \
  X(SetStream, int plan, void *stream)                                                                                \
  X(ExecC2C, int plan, void *in, void *out, int direction)                                                            \
  X(ExecZ2Z, int plan, void *in, void *out, int direction)                                                            \
  X(ExecR2C, int plan, void *in, void *out)                                                                           \
  X(ExecD2Z, int plan, void *in, void *out)                                                                           \
  X(ExecC2R, int plan, void *in, void *out)                                                                           \
  X(ExecZ2D, int plan, void *in, void *out)                                                                           \
  X(Destroy, int plan)

#define DECLARE(name, ...) int (*name)(__VA_ARGS__);
typedef struct library {
  FUNCTIONS(DECLARE)
} library;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; /* for loading */
static library cufft;

static ek_status load(void) {
  if (cufft.Create) return EK_OK;
  void *handle = dlopen("libcufft.so.12", RTLD_LAZY);
  if (!handle) handle = dlopen("libcufft.so.11", RTLD_LAZY);
  library found = {0};
  bool whole = handle;
#define FIND(name, ...) whole = whole && (found.name = (__typeof__(found.name))dlsym(handle, "cufft" #name));
  FUNCTIONS(FIND)
  if (!whole)
    return ek_fail(EK_ERROR_UNAVAILABLE,
                   "cuFFT cannot be loaded: %s. Install that of CUDA 12 or 13, or add its folder to LD_LIBRARY_PATH.",
                   dlerror());
  cufft = found;
  return EK_OK;
}

static const char *explain(int result) {
  switch (result) {
  case ALLOC_FAILED: return "CUFFT_ALLOC_FAILED";
  case 4: return "CUFFT_INVALID_VALUE";
  case 5: return "CUFFT_INTERNAL_ERROR, as when it is too new for the driver";
  case 6: return "CUFFT_EXEC_FAILED";
  case 7: return "CUFFT_SETUP_FAILED";
  case 8: return "CUFFT_INVALID_SIZE";
  case 16: return "CUFFT_NOT_SUPPORTED";
  default: return "an unexpected cufftResult";
  }
}

/* One complex plan serves both directions. Two real ones share their work area, since they share a queue. */
typedef struct plans {
  ek_fft_problem problem;
  int count, handle[2];
  ek_view(char, 1) work;
} plans;

static int add_plan(size_t *work_size, plans *made, int type) {
  const ek_fft_problem *const problem = &made->problem;
  long long n[EK_FFT_MOST_AXES] = {0};
  for (int d = 0; d < problem->rank; d++) n[d] = problem->n[d];
  long long *const room = problem->interleaved ? n : NULL; /* NULL stands for packed, and voids the strides */
  const long long stride = problem->interleaved ? problem->batch : 1;
  int result = cufft.Create(&made->handle[made->count]);
  if (result) return result;
  const int plan = made->handle[made->count++];
  size_t size = 0;
  result = cufft.SetAutoAllocation(plan, 0);
  if (!result)
    result =
        cufft.MakePlanMany64(plan, problem->rank, n, room, stride, 1, room, stride, 1, type, problem->batch, &size);
  if (size > *work_size) *work_size = size;
  return result;
}

static ek_status make_plans(plans *made) {
  const bool real = made->problem.real, single = made->problem.single;
  size_t size = 0;
  int result = add_plan(&size, made, real ? (single ? R2C : D2Z) : (single ? C2C : Z2Z));
  if (!result && real) result = add_plan(&size, made, single ? C2R : Z2D);
  if (!result && size) {
    const ek_options options = {.exec = made->problem.exec, .no_zero = true};
    ek_status status = ek_alloc_with(&made->work, "cuFFT work area", options, size);
    if (!status) status = ek_scope_keep(made->work);
    if (status) return status;
    for (int k = 0; !result && k < made->count; k++) result = cufft.SetWorkArea(made->handle[k], made->work.data);
  }
  if (!result) return EK_OK;
  return ek_fail(result == ALLOC_FAILED ? EK_ERROR_MEMORY : EK_ERROR_DEVICE, "cuFFT made no plan: %s (%d).",
                 explain(result), result);
}

static ek_status open_plans(void **state, const ek_fft_problem *problem) {
  pthread_mutex_lock(&lock);
  ek_status status = load();
  pthread_mutex_unlock(&lock);
  if (status) return status;
  plans *const made = *state = calloc(1, sizeof *made);
  if (!made) return ek_fail(EK_ERROR_MEMORY, "there is no host memory for the plan.");
  made->problem = *problem;
  void *const previous = ek_enter_device_(problem->exec);
  status = make_plans(made);
  ek_leave_device_(problem->exec, previous);
  return status;
}

static void close_plans(void *state) {
  plans *const made = state;
  void *const previous = ek_enter_device_(made->problem.exec);
  while (made->count) cufft.Destroy(made->handle[--made->count]);
  ek_leave_device_(made->problem.exec, previous);
  ek_release(made->work);
  free(made);
}

static const char *run(void *state, bool inverse, void *to, void *from, void *stream) {
  const plans *const made = state;
  const bool real = made->problem.real, single = made->problem.single;
  const int plan = made->handle[real && inverse];
  int result = cufft.SetStream(plan, stream);
  if (!result && !real) result = (single ? cufft.ExecC2C : cufft.ExecZ2Z)(plan, from, to, inverse ? INVERSE : FORWARD);
  if (!result && real && inverse) result = (single ? cufft.ExecC2R : cufft.ExecZ2D)(plan, from, to);
  if (!result && real && !inverse) result = (single ? cufft.ExecR2C : cufft.ExecD2Z)(plan, from, to);
  return result ? explain(result) : NULL;
}

const ek_fft_engine ek_cufft_engine = {open_plans, close_plans, run};
