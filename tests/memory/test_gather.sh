#!/usr/bin/env bash
# The gather example checks itself, moves its inputs once, and refuses bad sizes. Runs on every back end.
set -eu
gather=$EK_BUILD_DIR/examples/gather
[ -x "$gather" ] || exit 77
"$gather" --help | grep -q "^usage"

case ${EINKORN_BACKEND:-} in sim | cuda | hip | opencl) uploaded=1.3 ;; *) uploaded=0.0 ;; esac
output=$("$gather" 5001)
echo "$output"
grep -q '^results are right$' <<<"$output"
[ "$(grep -c "^device .* $uploaded\$" <<<"$output")" = 2 ]
[ "$(grep -c '^host .* 0.0$' <<<"$output")" = 2 ]

for bad in 0 -3 12x '' 99999999999999999999; do
  status=0
  "$gather" "$bad" 2>/dev/null || status=$?
  [ $status = 2 ]
done
