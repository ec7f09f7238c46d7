// A file built as C++, whose kernels use templates, references, lambdas and overloads, and a global of the C files.
#include "program.h"

#include <vector>

EK_KERNELS_BEGIN

EK_GLOBAL(long, shift)
EK_MAP_TYPES(long, int)

struct interval {
  int low, high;
  bool holds(const int &x) const { return low <= x && x < high; }
};
template <typename T> static inline T times(const T &x, int by) { return x * by; }

EK_STRUCT(filter, ek_in(int, 1, x), ek_value(interval, wanted))

EK_SCAN(choose, (i), (ek_sum(int, count)), final, ek_out(long, 1, y), ek_struct_in(filter, f),
        ek_map_inout(long, int, seen)) {
  const auto &value = ek_at(f.x, i);
  const auto moved = [&](int by) { return times(static_cast<long>(value), by) + shift; };
  if (!f.wanted.holds(value)) return;
  if (final) ek_at(y, *count) = moved(2), ek_map_insert(seen, moved(0), 1);
  ++*count;
}

EK_KERNELS_END

static void a_scan_in_cpp(void **) {
  std::vector<long> want, got(N);
  for (const int number : numbers)
    if (number >= 200 && number < 500) want.push_back(2 * number + 9);

  ek_view(long, 1) y = {};
  ek_map(long, int) seen = {};
  int count = 0;
  ek_alloc(&y, "y", exec, N);
  ek_map_alloc(&seen, "seen", exec, 10);
  shift = 9;
  choose(ek_range(exec, 0, N), &count, y, filter{input, {200, 500}}, seen);
  DOWNLOAD(long, got.data(), y);
  got.resize(static_cast<size_t>(count));
  assert_true(got == want && ek_map_size(seen) == 1);
}

int test_cpp(void) {
  const CMUnitTest cpp[] = {cmocka_unit_test(a_scan_in_cpp)};
  return cmocka_run_group_tests(cpp, nullptr, nullptr);
}
