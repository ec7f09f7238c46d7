#!/usr/bin/env bash
# Runs on every back end. A chaotic simulation prints the very digits of its serial run, whether or not a GPU may fuse.
set -euo pipefail
program=$EK_BUILD_DIR/examples/pendulums
serial=$(EINKORN_BACKEND=serial "$program")
echo "$serial"
for fma in on off; do "$program" --einkorn-fma=$fma | diff <(echo "$serial") -; done

# The pendulums swing, and keep their energy.
awk 'NR == 1 { first = $4 } $4 < 0.99 * first || $4 > 1.01 * first || (NR > 1 && $6 < 100) { wrong = 1 }
     END { exit wrong || NR != 7 }' <<<"$serial"
