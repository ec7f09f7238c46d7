#!/usr/bin/env bash
# With only the program built for TSan, a correct one gets no report, and a real race still does.
# shellcheck source=tests/package/common.sh
source "$EK_SOURCE_DIR/tests/package/common.sh"
require_plain_build

# Older TSan runtimes cannot start where the kernel randomises addresses widely.
run() { if setarch -R true 2>/dev/null; then setarch -R "$@"; else "$@"; fi; }

echo 'int main(void) { return 0; }' >empty.c
{ "${CC:-cc}" -fsanitize=thread -o empty empty.c && run ./empty; } || skip "TSan does not work here"
"${CC:-cc}" -O1 -g -fsanitize=thread -DEK_NO_EMBED -I"$EK_SOURCE_DIR/include" -o program \
  "$EK_SOURCE_DIR/tests/threads/tsan/program.c" -L"$EK_BUILD_DIR" "-Wl,-rpath,$EK_BUILD_DIR" -leinkorn -pthread

export EINKORN_THREADS=3 TSAN_OPTIONS=atexit_sleep_ms=0
parallel=(threads)
grep -qiE '^EINKORN_OPENMP:BOOL=(ON|TRUE|1)' "$EK_BUILD_DIR/CMakeCache.txt" && parallel+=(openmp)
for backend in serial sim "${parallel[@]}"; do
  run ./program --einkorn-backend="$backend" 2>report || fail "A correct program failed on $backend:" "$(cat report)"
done
for backend in "${parallel[@]}"; do
  for race in items fence; do
    run ./program --einkorn-backend="$backend" $race 2>report || true
    grep -q 'ThreadSanitizer: data race' report || fail "The race '$race' went unseen on $backend."
  done
done
