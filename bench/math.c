/* einkorn-bench-math: the speed of ek_exp and its kin beside their namesakes in <math.h>. On one CPU thread those are
 * the C library's scalar functions, and on a GPU they are CUDA's own. Each ratio is their time over Einkorn's. */
#include <einkorn/einkorn.h>
#include <math.h>
#include <stdio.h>

EK_KERNELS_BEGIN

/* X(name, arguments, the least x, the greatest). y is from -4 to 4. */
/* clang-format off */
#define FUNCTIONS(X)                                                                                                   \
  X(exp, (x), -9, 9)     X(exp2, (x), -9, 9)    X(expm1, (x), -9, 9)                                                   \
  X(log, (x), 0, 9)      X(log2, (x), 0, 9)     X(log10, (x), 0, 9)    X(log1p, (x), 0, 9)                             \
  X(pow, (x, y), 0, 9)   X(sqrt, (x), 0, 9)     X(cbrt, (x), -9, 9)    X(hypot, (x, y), -9, 9)                         \
  X(sin, (x), -9, 9)     X(cos, (x), -9, 9)     X(tan, (x), -9, 9)                                                     \
  X(asin, (x), -1, 1)    X(acos, (x), -1, 1)    X(atan, (x), -4, 4)    X(atan2, (x, y), -4, 4)                         \
  X(sinh, (x), -4, 4)    X(cosh, (x), -4, 4)    X(tanh, (x), -4, 4)    X(erf, (x), -4, 4)       X(erfc, (x), -4, 4)
/* clang-format on */

/* One call for each item would measure a GPU's memory, so there each item makes many, on arguments that shrink.
 * Naming ek_fma also has the device read math.h, which the pasted names alone would not. */
enum { DEVICE_CALLS = 32 };

#define KERNEL(kernel, T, call)                                              \
  EK_FOR(kernel, (i), ek_out(T, 1, out), ek_in(T, 1, xs), ek_in(T, 1, ys)) { \
    T x = ek_at(xs, i), y = ek_at(ys, i), sum = call;                        \
    for (int k = 1; k < (EK_ON_DEVICE ? DEVICE_CALLS : 1); k++)              \
      x *= (T)0.99, y *= (T)0.99, sum = ek_fma(sum, (T)0.5, call);           \
    ek_at(out, i) = sum;                                                     \
  }
#define KERNELS(name, arguments, low, high)                \
  KERNEL(our_##name##_double, double, ek_##name arguments) \
  KERNEL(our_##name##_float, float, ek_##name arguments)   \
  KERNEL(their_##name##_double, double, name arguments)    \
  KERNEL(their_##name##_float, float, name##f arguments)
FUNCTIONS(KERNELS)

EK_KERNELS_END

/* Prints our nanoseconds for each call, and the ratio. Each time is the least of several, taken in turn. */
#define DEFINE_COMPARE(T)                                                                                        \
  typedef ek_status kernel_##T(ek_policy1, ek_view(T, 1), ek_const_view(T, 1), ek_const_view(T, 1));             \
  static void compare_##T(ek_exec *exec, kernel_##T *ours, kernel_##T *theirs, double low, double high) {        \
    const bool device = ek_exec_is_device(exec);                                                                 \
    const ek_index count = device ? 1 << 23 : 1 << 15;                                                           \
    ek_view(T, 1) out, xs, ys;                                                                                   \
    ek_alloc(&out, "out", exec, count), ek_alloc(&xs, "xs", exec, count), ek_alloc(&ys, "ys", exec, count);      \
    ek_fill_random(exec, xs, 1, low, high), ek_fill_random(exec, ys, 2, -4, 4);                                  \
    double least[2] = {INFINITY, INFINITY};                                                                      \
    for (int run = 0; run < (device ? 12 : 60); run++) {                                                         \
      ek_fence(exec);                                                                                            \
      const double start = ek_seconds();                                                                         \
      (run % 2 ? theirs : ours)(ek_range(exec, 0, count), out, ek_const(xs), ek_const(ys));                      \
      ek_fence(exec);                                                                                            \
      least[run % 2] = fmin(least[run % 2], ek_seconds() - start);                                               \
    }                                                                                                            \
    printf("  %9.4g %6.2fx", 1e9 * least[0] / (double)count / (device ? DEVICE_CALLS : 1), least[1] / least[0]); \
    ek_release(out, xs, ys);                                                                                     \
  }
DEFINE_COMPARE(double)
DEFINE_COMPARE(float)

static void compare_all(ek_exec *exec) {
  printf("%-8s  double ns   ratio   float ns   ratio\n", ek_exec_name(exec));
#define ROW(name, arguments, low, high)                                        \
  printf("%-8s", #name);                                                       \
  compare_double(exec, our_##name##_double, their_##name##_double, low, high); \
  compare_float(exec, our_##name##_float, their_##name##_float, low, high);    \
  printf("\n");
  FUNCTIONS(ROW)
}

int main(int argc, char **argv) {
  ek_init(&argc, argv);
  ek_exec *serial;
  ek_exec_create(&serial, "serial");
  compare_all(serial);
  ek_exec_destroy(serial);
  if (ek_exec_is_device(ek_default_exec())) compare_all(ek_default_exec());
  return ek_finalize();
}
