// The ordinary kernels in Kokkos: lambdas over Views in the default layout, with RangePolicy or MDRangePolicy and their
// default tiles. On a GPU that layout and MDRangePolicy both favour the first index. So there a ROW_MAJOR kernel has
// its subscripts and its indices reversed, as a Kokkos user would have written it, and touches the same addresses as on
// the other sides.
#include <Kokkos_Core.hpp>

#include <cmath>
#include <type_traits>

#define BENCH_INLINE KOKKOS_INLINE_FUNCTION
#include "notation.h"
#include "suite.h"

namespace {

constexpr bool gpu = !std::is_same_v<Kokkos::DefaultExecutionSpace, Kokkos::DefaultHostExecutionSpace>;
constexpr bool left = std::is_same_v<Kokkos::DefaultExecutionSpace::array_layout, Kokkos::LayoutLeft>;

// The quicker type on each processor: GCC does not vectorise MDRangePolicy's loops if the lambda narrows their indices.
using Index = std::conditional_t<gpu, int, int64_t>;

template <class T, int rank, bool reversed> struct Array {
  using View = Kokkos::View<std::conditional_t<rank == 1, T *, std::conditional_t<rank == 2, T **, T ***>>>;
  View view;

  Array(ordinary_problem *problem, const char *label, int a, int b, int c) {
    using Writable = typename View::non_const_type;
    Writable allocated;
    if constexpr (rank == 1) allocated = Writable(label, a);
    if constexpr (rank == 2) allocated = reversed ? Writable(label, b, a) : Writable(label, a, b);
    if constexpr (rank == 3) allocated = reversed ? Writable(label, c, b, a) : Writable(label, a, b, c);
    ordinary_attach(problem, allocated.data(), left && !reversed);
    view = allocated;
  }

  template <class I> KOKKOS_FORCEINLINE_FUNCTION T &operator()(I i) const { return view(i); }
  template <class I, class J> KOKKOS_FORCEINLINE_FUNCTION T &operator()(I i, J j) const {
    return reversed ? view(j, i) : view(i, j);
  }
  template <class I, class J, class K> KOKKOS_FORCEINLINE_FUNCTION T &operator()(I i, J j, K k) const {
    return reversed ? view(k, j, i) : view(i, j, k);
  }
};

template <int rank> auto policy(const int *bounds) {
  if constexpr (rank == 1) {
    return Kokkos::RangePolicy<>(bounds[0], bounds[1]);
  } else {
    Kokkos::Array<int64_t, rank> lo, hi;
    for (int d = 0; d < rank; d++) {
      lo[left ? rank - 1 - d : d] = bounds[2 * d];
      hi[left ? rank - 1 - d : d] = bounds[2 * d + 1];
    }
    return Kokkos::MDRangePolicy<Kokkos::Rank<rank>>(lo, hi);
  }
}

#define AT(a, ...) a(__VA_ARGS__)
#define ATOMIC_ADD(target, value) Kokkos::atomic_add(&(target), value)

// A lambda's indices, and the same in the body's order.
#define INDICES_1(I) I i_
#define INDICES_2(I) I i_, I j_
#define INDICES_3(I) I i_, I j_, I k_
#define ORDERED_1 i_, 0, 0
#define ORDERED_2 left ? j_ : i_, left ? i_ : j_, 0
#define ORDERED_3 left ? k_ : i_, j_, left ? i_ : k_

#define ARRAY_TYPE(access, T, extents) Array<CONST_##access T, COUNT extents, reversed>
#define DECLARE_ARRAY(access, T, name, extents, recipe) , const ARRAY_TYPE(access, T, extents) & name
#define DECLARE_VALUE(access, T, name, ...) , T name
#define CREATE_ARRAY(access, T, name, extents, recipe) \
  const ARRAY_TYPE(access, T, extents) name(problem, #name, THREE(extents, 1, 1));
#define CREATE_VALUE(access, T, name, extents, value) const T name = at_run_time<T>(value);
#define PASS_ARRAY(access, T, name, ...) , name
#define PASS_VALUE PASS_ARRAY

template <class T> T at_run_time(T value) {
  const volatile T hidden = value;
  return hidden;
}

#define INT_FOR(...) KERNEL(int, parallel_for, (), nullptr, (), __VA_ARGS__)
#define FOR(...) KERNEL(Index, parallel_for, (), nullptr, (), __VA_ARGS__)
#define SUM(...) KERNEL(Index, parallel_reduce, (, double &sum_), &sum_, (, problem->total), __VA_ARGS__)

#define KERNEL(I, pattern, accumulator, sum, result, name, indices, range, layout, ...)           \
  template <bool reversed>                                                                        \
  KOKKOS_FORCEINLINE_FUNCTION void name##_body(BODY_HEAD(I, indices) EACH(DECLARE, __VA_ARGS__)); \
  void run_##name(ordinary_problem *problem) {                                                    \
    constexpr bool reversed = left && layout == ROW_MAJOR;                                        \
    const int n = problem->n, m = problem->m;                                                     \
    EACH(CREATE, __VA_ARGS__)                                                                     \
    const auto items = policy<COUNT indices>(problem->bounds);                                    \
    const auto body = KOKKOS_LAMBDA(JOIN(INDICES_, COUNT indices)(I) UNWRAP accumulator) {        \
      name##_body(JOIN(ORDERED_, COUNT indices), n, m, sum EACH(PASS, __VA_ARGS__));              \
    };                                                                                            \
    while (ordinary_repeat(problem)) Kokkos::pattern(#name, items, body UNWRAP result);           \
  }                                                                                               \
  template <bool reversed>                                                                        \
  KOKKOS_FORCEINLINE_FUNCTION void name##_body(BODY_HEAD(I, indices) EACH(DECLARE, __VA_ARGS__))

#define EK_KERNELS_BEGIN
#define EK_KERNELS_END
#include "held_aside.h"
#include "kernels.h"

void run_copy(ordinary_problem *problem) {
  const Array<double, 1, false> to(problem, "to", problem->n, 1, 1), from(problem, "from", problem->n, 1, 1);
  while (ordinary_repeat(problem)) Kokkos::deep_copy(Kokkos::DefaultExecutionSpace(), to.view, from.view);
}

void fill(void *data, ordinary_array array) {
  Kokkos::parallel_for(
      "fill", ordinary_size(&array), KOKKOS_LAMBDA(int i) { ordinary_fill(data, &array, i); });
}

void download(void *host, void *data, size_t bytes) {
  Kokkos::deep_copy(Kokkos::View<char *, Kokkos::HostSpace>(static_cast<char *>(host), bytes),
                    Kokkos::View<char *>(static_cast<char *>(data), bytes));
}

} // namespace

int main(int argc, char **argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  static ordinary_runner *const kernels[] = {ORDINARY_RUNNERS};
  const ordinary_side side = {gpu, [] { Kokkos::fence(); }, fill, download, run_copy, kernels};
  return ordinary_main(&side, argc, argv);
}
