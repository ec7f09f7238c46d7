#!/usr/bin/env bash
# The markers embed the right bytes with each compiler, as C and as C++, from a path as awkward as users have.
set -euo pipefail

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
folder="$work/my codes, ü #1 (100%)"
mkdir -p "$folder/sub"
printf 'typedef int beside;\r\n' >"$folder/sub/types.h"
printf '\xEF\xBB\xBF#include <einkorn/regions.h>\r\n' >"$folder/main.c"
cat >>"$folder/main.c" <<'END'
#include <stdio.h>
EK_KERNELS_INCLUDE("sub/types.h")
EK_KERNELS_BEGIN
EK_GLOBAL(double, dt)
EK_KERNELS_END
int main(void) {
  for (const ek_mark_ *mark = ek_unit_; mark; mark = mark->next)
    if (mark->text) fputs(mark->text, stdout);
  return dt > 0;
}
END
cat "$folder/sub/types.h" "$folder/main.c" >"$work/expected"

tried=0
check() { # compiler, source, flags...
  command -v "$1" >/dev/null || return 0
  echo "$*"
  "$1" "${@:3}" -O2 -Wall -Wextra -pedantic -Werror -I"$EK_SOURCE_DIR/include" "$2" -o "$work/program"
  "$work/program" | cmp - "$work/expected"
  tried=$((tried + 1))
}

cd "$work"
for compiler in gcc clang; do
  check $compiler "$folder/main.c" -std=c11
  (cd "$folder" && check $compiler main.c -std=c11)
done
check g++ "$folder/main.c" -x c++ -std=c++17
check clang++ "$folder/main.c" -x c++ -std=c++17
check gcc "$folder/main.c" -flto
check gcc "$folder/main.c" -ffile-prefix-map="$folder"=. -Xassembler -I"$folder"
[ $tried -gt 0 ] || exit 77
