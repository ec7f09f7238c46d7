#!/usr/bin/env bash
# Runs on every back end. A kernel takes helpers and const tables from other files, archives and shared libraries, and
# takes the ones that the host's linkers chose.
set -euo pipefail

# A library with a sanitizer needs that sanitizer's flags in the program.
if grep -qs '^EINKORN_SANITIZE:STRING=.' "$EK_BUILD_DIR/CMakeCache.txt"; then exit 77; fi

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

fail() { printf '%s\n' "$1" >&2 && exit 1; }
compile() { "${CC:-cc}" -Wall -Wextra -Werror -fPIC -I"$EK_SOURCE_DIR/include" -c "$@"; }

cat >main.c <<'END'
#include <einkorn/einkorn.h>
#include <stdio.h>
EK_KERNELS_BEGIN
typedef struct pair { int base, step; } pair;
extern const int table[];
int helper(pair p);
static int own(void) { return 1; }
EK_REDUCE(add, (i), (ek_sum(int, total))) { *total += helper((pair){table[i], own()}); }
EK_KERNELS_END
int main(void) {
  ek_init(NULL, NULL);
  int total = 0;
  add(ek_range(ek_default_exec(), 0, 2), &total);
  printf("%d %d\n", total, helper((pair){table[0], 1}) + helper((pair){table[1], 1}));
  return ek_finalize();
}
END
compile main.c

# define NAME NUMBER ATTRIBUTE makes NAME.o and libNAME.so. With it the total is 2 * NUMBER + 30 + 2.
define() {
  cat >"$1.c" <<END
#include <einkorn/regions.h>
EK_KERNELS_BEGIN
typedef struct pair { int base, step; } pair;
static int own(void) { return $2; }
$3 const int table[] = {10, 20};
$3 int helper(pair p) { return p.base + p.step + own(); }
EK_KERNELS_END
END
  compile "$1.c"
  "${CC:-cc}" -shared "$1.o" -o "lib$1.so"
}
define first 7100 ''
define second 7200 ''
define weak 7300 '__attribute__((weak))'
define weaker 7400 '__attribute__((weak))'
ar rcs both.a first.o second.o

link() {
  "${CC:-cc}" main.o -Wl,--no-as-needed "$@" "$EK_BUILD_DIR/libeinkorn.so.1" -L. -Wl,-rpath,"$EK_BUILD_DIR:$work" -o program
}

# chooses NUMBER INPUT... holds the kernel's total, and the text for a device if there is one, against the host's.
chooses() {
  link "${@:2}"
  rm -rf dump
  local printed total=$((2 * $1 + 32))
  printed=$(EINKORN_DUMP_DIR=dump ./program)
  [[ $printed == "$total $total" ]] || fail "With ${*:2} the kernel and the host gave $printed, not $total."
  if [[ -n ${EINKORN_VERIFY:-} || ${EINKORN_BACKEND:-} =~ ^(cuda|hip|opencl)$ ]]; then
    [[ $(grep -Iho 'return 7[1-4]00' dump/add-* | sort -u) == "return $1" ]] ||
      fail "With ${*:2} the device took another helper."
  fi
}

chooses 7100 first.o
chooses 7100 both.a
chooses 7200 second.o both.a
chooses 7100 weak.o first.o
chooses 7100 first.o weak.o
chooses 7400 weaker.o weak.o
chooses 7300 weak.o both.a
chooses 7200 -lsecond -lfirst
chooses 7300 -lweak -lfirst
chooses 7300 weak.o -lfirst

# The host takes a definition outside any region, so the device may not take a library's in its place.
if [[ -n ${EINKORN_VERIFY:-} ]]; then
  grep -v EK_KERNELS_ second.c >plain.c && compile plain.c
  link plain.o -lfirst
  if (./program || exit) &>log; then fail "The device took a helper that the host did not."; fi
  grep -q "main.c:8: 'helper' is declared in a region but defined in none" log || fail "$(<log)"

  # Within one link nothing tells whether a weak definition was kept.
  link plain.o weak.o && ./program &>log
  grep -q "weak.c:6: the device takes this weak definition of 'helper'" log || fail "$(<log)"
fi
