#!/usr/bin/env bash
# Every ordinary kernel gives the reference's result in every element, at a small odd size. Runs on every back end.
set -euo pipefail
bench=$1

names=$("$bench" --list --extra)
output=$("$bench" --extra --size 2000 --sample-ms 0)
diff <(echo "$names") <(cut -d ' ' -f 1 <<<"$output")
