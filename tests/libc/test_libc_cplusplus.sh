#!/usr/bin/env bash
# A kernel in a file built as C++ may use std:: maths and the like. Runs on every back end.
libraries=${LD_LIBRARY_PATH:-}
# shellcheck source=tests/package/common.sh
source "$EK_SOURCE_DIR/tests/package/common.sh"
require_plain_build
require c++

cat >main.cpp <<'END'
#include <algorithm>
#include <cctype>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <cstring>
#include <einkorn/einkorn.h>
#include <limits>
EK_KERNELS_BEGIN
static_assert(std::numeric_limits<std::int64_t>::min() == INT64_MIN && std::numeric_limits<unsigned>::digits10 == 9, "");
static_assert(std::numeric_limits<std::uint8_t>::max() == 255 && std::numeric_limits<float>::digits == 24, "");
static double measure(int i) {
  static_assert(sizeof std::sqrt(2.0F) == 4 && sizeof std::sqrt(2) == 8 && sizeof std::pow(2.0F, 2) == 8, "");
  double x = 0.37 * i - 9, y = std::sqrt(i);
  if (i % 3) std::swap(x, y);
  const std::size_t length = std::strlen(&"einkorn"[i % 7]) + !std::isalpha(i + 40) + div(i, 5).rem;
  const double sum = std::abs(x) + 2 * std::clamp(y, 1.0, 3.0) + std::max({x, y, 2.0}) + std::pow(y, 2) + jn(-3, x);
  using namespace std;
  return sum + length + min(i, 7) + std::isnan(std::log(x)) + std::signbit(x) + std::isfinite(i) +
         std::isinf(x * std::numeric_limits<double>::max());
}
EK_REDUCE(total, (i), (ek_sum(double, sum))) { *sum += (i + 1) * measure((int)i); }
EK_KERNELS_END
int main() {
  if (ek_init(NULL, NULL)) return 1;
  double got = 0, want = 0;
  total(ek_range(ek_default_exec(), 0, 50), &got);
  ek_fence_all();
  for (int i = 0; i < 50; i++) want += (i + 1) * measure(i);
  std::printf("%.17g in the kernel, %.17g on the host\n", got, want);
  return ek_finalize() || !(std::abs(got - want) < 1e-11 * want);
}
END
# SPIR-V has no Bessel functions.
if [[ ${EINKORN_BACKEND:-} == opencl || -n ${EK_STAND_IN_LANES:-} ]]; then sed -i 's/ + jn(-3, x)//' main.cpp; fi
c++ -std=c++17 -I"$EK_SOURCE_DIR/include" main.cpp -L"$EK_BUILD_DIR" -Wl,-rpath,"$EK_BUILD_DIR" -leinkorn -o main
LD_LIBRARY_PATH=$libraries ./main # where a GPU's runtime may be
