#!/usr/bin/env bash
# A C++ exception that leaves a kernel ends in std::terminate, from any item and whether the kernel is C or C++.
# shellcheck source=tests/package/common.sh
source "$EK_SOURCE_DIR/tests/package/common.sh"
require_plain_build
require c++

cat >kernels.c <<'END'
#include <einkorn/einkorn.h>
void visit(ek_index i);
EK_KERNELS_BEGIN
EK_FOR(flat, (i)) { visit(i); }
EK_SCAN(scan, (i), (ek_sum(int, sum)), final) { visit(i); }
EK_TEAM_FOR(teams, team) { visit(team.league_rank); }
EK_KERNELS_END
void launch(char pattern, ek_index count) {
  if (pattern == 'f') flat(ek_range(ek_default_exec(), 0, count));
  if (pattern == 's') scan(ek_range(ek_default_exec(), 0, count), NULL);
  if (pattern == 't') teams(ek_teams(ek_default_exec(), count, EK_AUTO, 1));
  ek_fence_all();
}
END
cat >main.cpp <<'END'
#include <einkorn/einkorn.h>
#include <cstdlib>
#include <exception>
#include <unistd.h>
static ek_index bad;
extern "C" void visit(ek_index i) {
  if (i == bad) throw 42;
}
extern "C" void launch(char pattern, ek_index count);
EK_KERNELS_BEGIN
EK_FOR(in_cpp, (i)) { visit(i); }
EK_KERNELS_END
int main(int, char **argv) {
  alarm(60);
  bad = std::atol(argv[2]);
  std::set_terminate([] {
    try {
      throw;
    } catch (int thrown) {
      _exit(thrown);
    }
  });
  ek_init(nullptr, nullptr);
  try {
    if (argv[1][0] == 'c') in_cpp(ek_range(ek_default_exec(), 0, 20000));
    launch(argv[1][0], 20000);
  } catch (...) {
    _exit(3);
  }
}
END
"${CC:-cc}" -DEK_NO_EMBED -I"$EK_SOURCE_DIR/include" -c kernels.c
c++ -std=c++17 -DEK_NO_EMBED -I"$EK_SOURCE_DIR/include" -o main main.cpp kernels.o -L"$EK_BUILD_DIR" \
  "-Wl,-rpath,$EK_BUILD_DIR" -leinkorn

backends=(serial threads sim)
grep -qiE '^EINKORN_OPENMP:BOOL=(ON|TRUE|1)' "$EK_BUILD_DIR/CMakeCache.txt" && backends+=(openmp)
for backend in "${backends[@]}"; do
  for pattern in flat scan teams cpp; do
    for item in 0 19999; do
      status=0
      EINKORN_BACKEND=$backend EINKORN_THREADS=3 ./main $pattern $item || status=$?
      ((status == 42)) || fail "A throw from item $item of $pattern on $backend gave status $status, not std::terminate."
    done
  done
done
