/* The ordinary kernels in Einkorn: EK_FOR and EK_REDUCE over views, on the default queue, with no hints. */
#include <einkorn/einkorn.h>

#include "notation.h"
#include "suite.h"

#include <math.h>

EK_IMPORT(BENCH_INLINE)
EK_KERNELS_INCLUDE("../data.h")
EK_KERNELS_INCLUDE("array.h")
EK_KERNELS_INCLUDE("notation.h")

EK_KERNELS_BEGIN

#define AT ek_at
#define ATOMIC_ADD(target, value) ek_atomic_add(&(target), value)

#define FOR(name, indices, range, layout, ...) \
  RUNNER(name, indices, (), (), __VA_ARGS__)   \
  CALL(EK_FOR, name, indices, PARAMETERS(__VA_ARGS__))
#define INT_FOR(name, indices, ...) FOR(name, JOIN(INTS_, COUNT indices) indices, __VA_ARGS__)
#define INTS_2(i, j) (int i, int j)
#define INTS_3(i, j, k) (int i, int j, int k)
#define SUM(name, indices, range, layout, ...)                          \
  RUNNER(name, indices, (, double *), (, &problem->total), __VA_ARGS__) \
  CALL(EK_REDUCE, name, indices, (ek_sum(double, total)), PARAMETERS(__VA_ARGS__))

#define PARAMETERS(...) ek_value(int, n), ek_value(int, m) EACH(DECLARE, __VA_ARGS__)
#define DECLARE_ARRAY(access, T, name, extents, recipe) , DECLARE_##access(T, COUNT extents, name)
#define DECLARE_VALUE(access, T, name, extents, value) , ek_value(T, name)
#define DECLARE_in ek_in
#define DECLARE_out ek_out
#define DECLARE_inout ek_inout
#define DECLARE_shared ek_inout

#if EK_ON_DEVICE
#define RUNNER(...)
#else
/* The body has to come last, so the runner stands before the kernel, and declares the function that launches it. */
#define RUNNER(name, indices, result_type, result, ...)                                                       \
  static ek_status name(JOIN(ek_policy, COUNT indices) UNWRAP result_type, int, int EACH(TYPE, __VA_ARGS__)); \
  static void run_##name(ordinary_problem *problem) {                                                         \
    const int n = problem->n, m = problem->m;                                                                 \
    const ek_options options = EK_OPTIONS(.layout = problem->layout == NATIVE ? EK_NATIVE : EK_RIGHT);        \
    EACH(ALLOCATE, __VA_ARGS__)                                                                               \
    while (ordinary_repeat(problem))                                                                          \
      name(JOIN(RANGE_, COUNT indices)(problem->bounds) UNWRAP result, n, m EACH(PASS, __VA_ARGS__));         \
    EACH(RELEASE, __VA_ARGS__)                                                                                \
  }
#endif

EK_FOR(fill_array, (i), ek_pointer(char, bytes), ek_value(ordinary_array, array)) {
  ordinary_fill(bytes, &array, (int)i);
}

EK_KERNELS_END

#define RANGE_1(b) ek_range(ek_default_exec(), (b)[0], (b)[1])
#define RANGE_2(b) ek_range2(ek_default_exec(), (b)[0], (b)[1], (b)[2], (b)[3])
#define RANGE_3(b) ek_range3(ek_default_exec(), (b)[0], (b)[1], (b)[2], (b)[3], (b)[4], (b)[5])

#define TYPE_ARRAY(access, T, name, extents, recipe) , TYPE_##access(T, COUNT extents)
#define TYPE_VALUE(access, T, ...) , T
#define TYPE_in(T, rank) ek_const_view(T, rank)
#define TYPE_out(T, rank) ek_view(T, rank)
#define TYPE_inout TYPE_out
#define TYPE_shared TYPE_out
#define ALLOCATE_ARRAY(access, T, name, extents, recipe)  \
  TYPE_out(T, COUNT extents) name;                        \
  ek_alloc_with(&(name), #name, options, UNWRAP extents); \
  ordinary_attach(problem, (name).data, (name).stride[0] == 1);
#define ALLOCATE_VALUE(...)
#define PASS_ARRAY(access, T, name, ...) , name
#define PASS_VALUE(access, T, name, extents, value) , value
#define RELEASE_ARRAY(access, T, name, ...) ek_release(name);
#define RELEASE_VALUE(...)

#include "held_aside.h"
#include "kernels.h"

static void run_copy(ordinary_problem *problem) {
  ek_view(double, 1) to, from;
  ek_alloc(&to, "to", ek_default_exec(), problem->n);
  ek_alloc(&from, "from", ek_default_exec(), problem->n);
  ordinary_attach(problem, to.data, false);
  ordinary_attach(problem, from.data, false);
  while (ordinary_repeat(problem)) ek_copy_on(ek_default_exec(), to, from);
  ek_release(to, from);
}

static void fence(void) { ek_fence(ek_default_exec()); }

static void fill(void *data, ordinary_array array) {
  fill_array(ek_range(ek_default_exec(), 0, ordinary_size(&array)), data, array);
}

static void download(void *host, void *data, size_t bytes) {
  ek_view(char, 1) to, from;
  ek_wrap(&to, (char *)host, EK_HOST, EK_RIGHT, (ek_index)bytes);
  ek_wrap(&from, (char *)data, EK_DEFAULT_SPACE, EK_RIGHT, (ek_index)bytes);
  ek_copy(to, from);
  ek_release(to, from);
}

int main(int argc, char **argv) {
  ek_init(&argc, argv);
  static ordinary_runner *const kernels[] = {ORDINARY_RUNNERS};
  const ordinary_side side = {ek_exec_is_device(ek_default_exec()), fence, fill, download, run_copy, kernels};
  const int status = ordinary_main(&side, argc, argv);
  ek_finalize();
  return status;
}
