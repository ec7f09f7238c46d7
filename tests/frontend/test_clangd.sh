#!/usr/bin/env bash
# clangd reports nothing in a file that has regions and includes a header with regions, even on the same lines.
set -euo pipefail
command -v clangd >/dev/null || exit 77

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
printf '%s\n' "-I$EK_SOURCE_DIR/include" -std=c11 >compile_flags.txt
cat >twice.h <<'END'
#include <einkorn/einkorn.h>
EK_KERNELS_BEGIN
static inline int twice(int x) { return 2 * x; }
EK_KERNELS_END
END
cat >main.c <<'END'
#include "twice.h"
EK_KERNELS_BEGIN
EK_GLOBAL(int, offset) EK_FOR(fill, (i), ek_out(int, 1, v)) { ek_at(v, i) = twice(offset); }
EK_KERNELS_END
END
clangd --check=main.c --check-lines=1 --log=error
