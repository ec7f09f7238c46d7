#!/usr/bin/env bash
# verify=all finds the kernels that nothing launches, wherever they are linked, and reports all refusals in one run.
source "$(dirname "$0")/common.sh"
require_plain_build
require ar

# write_kernel NAME VALUE writes NAME.c, with a kernel that nothing launches.
write_kernel() {
  cat >"$1.c" <<END
#include <einkorn/einkorn.h>
#include <stdlib.h>
EK_KERNELS_BEGIN
EK_FOR($1, (i), ek_out(int, 1, v)) { ek_at(v, i) = $2; }
EK_KERNELS_END
void use_$1(void) {}
END
}
for name in archived shared opened closed; do write_kernel $name 'rand()'; done
write_kernel sound 1
cat >forms.c <<'END'
#include <einkorn/einkorn.h>
#include <stdlib.h>
EK_KERNELS_BEGIN
#define DEFINE(T) EK_FOR(fill_##T, (i), ek_out(T, 1, v)) { ek_at(v, i) = (T)rand(); }
DEFINE(float)
EK_COMPARISON(shuffled, int, (a, b)) { return a + rand() < b; }
EK_PREDICATE(lucky, int, x) { return x == rand(); }
EK_KERNELS_END
END
cat >main.c <<'END'
#include <dlfcn.h>
#include <einkorn/einkorn.h>
#include <stdlib.h>
EK_FOR(outside, (i), ek_out(int, 1, v)) { ek_at(v, i) = rand(); }
EK_KERNELS_BEGIN
#if !EK_ON_DEVICE
EK_FOR(hidden, (i), ek_out(int, 1, v)) { ek_at(v, i) = rand(); }
#endif
EK_KERNELS_END
int main(int argc, char **argv) {
  if (getenv("PLUGINS")) {
    void *const closed = dlopen("./libclosed.so", RTLD_NOW);
    if (!closed || !dlopen("./libopened.so", RTLD_NOW) || dlclose(closed)) return 8;
  }
  ek_init(&argc, argv);
  return 9;
}
END
compile=("${CC:-cc}" -O1 -ffunction-sections -fdata-sections -I"$EK_SOURCE_DIR/include")
link=("-Wl,--gc-sections,-rpath,$EK_BUILD_DIR,-rpath,$work" -L"$EK_BUILD_DIR" -L. -leinkorn -ldl)
"${compile[@]}" -c main.c sound.c forms.c archived.c
ar rc libarchived.a archived.o
for name in shared opened closed; do "${compile[@]}" -shared -fPIC -o lib$name.so $name.c "${link[@]}"; done
"${CC:-cc}" -o good main.o sound.o "${link[@]}"
"${CC:-cc}" -o bad main.o sound.o forms.o -Wl,-u,use_archived,--no-as-needed -larchived -lshared "${link[@]}"

# expect STATUS COMMAND... leaves what the command printed in `report`.
expect() {
  local status=0
  "${@:2}" 2>report || status=$?
  [[ $status == "$1" ]] || fail "${*:2} ended with $status, not $1:" "$(cat report)"
}
said() { grep -qF "$1" report || fail "The report lacks \"$1\":" "$(cat report)"; }

expect 9 ./good
expect 2 ./good --einkorn-verify=all --einkorn-nvrtc=/nowhere
said "NVRTC is not at"

mkdir release
tar -xzf "$EK_SOURCE_DIR/tests/release/headers-1.0.0.tar.gz" -C release
"${CC:-cc}" -I"$(dirname "$(find release -type d -name einkorn)")" -o old main.c sound.c "${link[@]}"
expect 2 ./old --einkorn-verify=all
said "headers of Einkorn 1.0"

[[ $("$EK_BUILD_DIR/einkorn-info") =~ NVRTC\ [0-9] ]] || skip "there is no NVRTC"
expect 0 ./good --einkorn-verify=all
said "1 compiled, 0 refused, 2 for the host only"
expect 1 env PLUGINS=1 EINKORN_VERIFY=all ./bad
for name in archived shared opened fill_float shuffled_ek_runs shuffled_ek_merge lucky_ek_judge; do said "kernel '$name'"; done
said "1 compiled, 7 refused, 2 for the host only"
