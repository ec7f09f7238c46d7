#!/usr/bin/env bash
# Ranks take the devices in turn and share the processors, unless the user chooses; and one's fatal error ends them all.
unset EINKORN_THREADS EINKORN_DEVICE
export EINKORN_BACKEND=sim
source "$(dirname "$0")/common.sh"

# expect FIELD VALUES RANKS ARGUMENT... holds one field of what each rank prints against a list.
expect() {
  local got
  got=$(launch "${@:3}" | sort | cut -d ' ' -f "$1" | xargs)
  [[ $got == "$2" ]] || fail "${*:3} gave \"$got\", not \"$2\"."
}

all=$(launch 1 "$checks" where | cut -d ' ' -f 3)
third=$((all < 3 ? 1 : all / 3))
expect 2,3 "sim:0 $third sim:1 $third sim:0 $third" 3 "$checks" where
expect 2-4 "sim:0 5 1 sim:0 5 1" 2 "$checks" where --einkorn-device=0 kept --einkorn-threads=5
EINKORN_DEVICE=1 EINKORN_THREADS=3 expect 2,3 "sim:1 3 sim:1 3" 2 "$checks" where
expect 2 "sim:0 sim:0" 2 "$checks" where --einkorn-backend=sim:0

# The first rank has every processor, and shares one of them with the second.
first=$(awk '/^Cpus_allowed_list/ { print $2 + 0 }' /proc/self/status)
cat >second_on_one <<END
if ((\${OMPI_COMM_WORLD_RANK:-\$PMI_RANK})); then exec taskset -c $first "\$@"; fi
exec "\$@"
END
expect 3 "$((all < 2 ? 1 : all / 2)) 1" 2 bash second_on_one "$checks" where

expect_failure "einkorn: rank 2: ek_alloc" launch 3 "$checks" fatal
