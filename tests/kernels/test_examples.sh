#!/usr/bin/env bash
# Runs on every back end. The examples that check themselves, and einkorn-info.
set -euo pipefail
info=$("$EK_BUILD_DIR/einkorn-info")
grep "the default is $EINKORN_BACKEND" <<<"$info"
for vendor in cuda hip opencl; do grep -E "^  $vendor(:0 | +unavailable: .)" <<<"$info"; done

"$EK_BUILD_DIR/examples/matmul" 77 | grep ' 0 entries wrong'
"$EK_BUILD_DIR/examples/pinned" | grep 'finds 0 of 100000 elements wrong after 10 turns'
message=$("$EK_BUILD_DIR/examples/matmul" 7x 2>&1) && exit 1
grep usage <<<"$message"
