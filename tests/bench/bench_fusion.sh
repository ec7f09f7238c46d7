#!/usr/bin/env bash
# Every row of einkorn-bench-fusion gives the same bits fused and unfused, at a small odd size. Runs on every back end.
set -euo pipefail
bench=$1

output=$("$bench" --most 75 --sample-ms 0 --warm-ms 0)
[[ $(grep -c 'x$' <<<"$output") == 8 ]]
