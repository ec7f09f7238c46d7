#!/usr/bin/env bash
# What the markers leave to the linker, with each compiler: which files share an EK_GLOBAL, that two types for one are
# refused, and that a region knows when -flto delayed the reading of its source.
set -euo pipefail

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
ulimit -c 0

fail() { printf '%s\n' "$cc: $1" >&2 && exit 1; }
build() { "$cc" -O2 -Wall -Wextra -Werror -I"$EK_SOURCE_DIR/include" "$@"; }

cat >library.c <<'END'
#include <einkorn/regions.h>
typedef REAL real;
EK_KERNELS_BEGIN
#ifdef SHARED_ON_PURPOSE
#pragma GCC visibility push(default)
#endif
EK_GLOBAL(real, dt)
EK_KERNELS_END
#pragma GCC visibility push(default)
void set(void) { dt = 1; }
double get(void) { return (double)dt; }
int read_at_link(void) { return ek_unit_->read_at_link != 0; }
END
cat >main.c <<'END'
#include <einkorn/regions.h>
#include <stdio.h>
void set(void);
double get(void);
int read_at_link(void);
typedef double real;
EK_KERNELS_BEGIN
EK_GLOBAL(real, dt)
EK_KERNELS_END
int main(void) {
  set();
  dt = 5;
  printf("dt=%g library=%d main=%d\n", get(), read_at_link(), ek_unit_->read_at_link != 0);
}
END

# prints TEXT ARGUMENT... links main.c with the arguments, and checks the start of what it prints.
prints() {
  build main.c "${@:2}" -Wl,-rpath,"$work" -o program
  [[ $(./program) == "$1"* ]] || fail "With ${*:2} the program printed '$(./program)', not '$1'."
}
library() { build -shared -fPIC library.c "$@" -o "$work/library.so"; }

check_globals() {
  prints dt=5 library.c -DREAL=double
  library -DREAL=double && prints dt=5 "$work/library.so"
  prints dt=5 "$work/library.so" -fvisibility=hidden
  library -DREAL=double -fvisibility=hidden && prints dt=1 "$work/library.so"
  library -DREAL=float -fvisibility=hidden && prints dt=1 "$work/library.so"
  library -DREAL=double -fvisibility=hidden -DSHARED_ON_PURPOSE && prints dt=5 "$work/library.so"

  for real in float long; do
    if build main.c library.c -DREAL=$real -o program 2>log; then fail "A double and a $real were linked as one."; fi
    grep -q 'EK_GLOBAL real dt has different types' log || fail "$(<log)"
  done
  library -DREAL=float && build main.c "$work/library.so" -o program
  if (./program || exit) &>log; then fail "A double and a library's float were loaded as one."; fi
  grep -q 'EK_GLOBAL real dt has different types in library.c (4 bytes) and main.c (8 bytes)' log || fail "$(<log)"
}

check_lto() {
  prints 'dt=5 library=0 main=0' library.c -DREAL=double -ffunction-sections -fdata-sections -Wl,--gc-sections
  echo 'int main(void) { return 0; }' | "$cc" -flto -x c - -o program 2>/dev/null || return 0 # no linker plugin
  for level in -O0 -O2; do
    build $level -flto -DREAL=double -c library.c
    prints 'dt=5 library=1 main=1' library.o $level -flto
    build -c main.c && build $level -flto main.o library.o -o program
    [[ $(./program) == 'dt=5 library=1 main=0' ]] || fail "A mixed link printed '$(./program)'."
  done
  prints 'dt=5 library=0 main=0' library.c -DREAL=double -flto -DEK_ALLOW_LTO
}

tried=0
for cc in gcc clang; do
  command -v $cc >/dev/null || continue
  check_globals
  check_lto
  tried=$((tried + 1))
done
[ $tried -gt 0 ] || exit 77
