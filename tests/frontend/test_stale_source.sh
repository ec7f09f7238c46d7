#!/usr/bin/env bash
# A source that is edited after it was compiled into an archive never reaches a GPU's compiler unannounced.
set -euo pipefail

export EINKORN_BACKEND=serial EINKORN_VERIFY=1
"$EK_BUILD_DIR/tests/probe" || exit
# A library with a sanitizer needs that sanitizer's flags in the program.
if grep -qs '^EINKORN_SANITIZE:STRING=.' "$EK_BUILD_DIR/CMakeCache.txt" || ! command -v gcc-ar >/dev/null; then exit 77; fi

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
cat >main.c <<'END'
#include <einkorn/einkorn.h>
int answer(void);
int main(void) {
  ek_init(NULL, NULL);
  const int first = answer(), second = answer();
  return ek_finalize() || first != 1111 || second != 1111;
}
END

# run FLAG compiles the archive, edits its source, links, and runs. It leaves the device's source in dump/.
run() {
  cat >answer.c <<'END'
#include <einkorn/einkorn.h>
EK_KERNELS_BEGIN
EK_REDUCE(constant, (i), (ek_sum(int, total))) { *total += 1111; }
EK_KERNELS_END
int answer(void) {
  int total = 0;
  constant(ek_range(ek_default_exec(), 0, 1), &total);
  return total;
}
END
  rm -rf dump answer.a && mkdir dump
  gcc -O1 "$1" -I"$EK_SOURCE_DIR/include" -c answer.c && gcc-ar rcs answer.a answer.o
  sed -i s/1111/2222/ answer.c
  gcc -O1 "$1" -I"$EK_SOURCE_DIR/include" main.c answer.a "$EK_BUILD_DIR/libeinkorn.so.1" -Wl,-rpath,"$EK_BUILD_DIR" -o program
  EINKORN_DUMP_DIR=dump ./program 2>log
  cat log
}

run -fno-lto
grep -rqF '+= 1111' dump
[[ ! -s log ]]

run -flto
[[ $(grep -c "kernel 'constant' (answer.c) was built with -flto" log) == 1 ]]
