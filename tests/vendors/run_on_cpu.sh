#!/usr/bin/env bash
# run_on_cpu.sh BUILD [all] runs tests on Intel's OpenCL runtime for CPUs: as opencl, and as hip over the stand-in for
# ROCm. It takes those that are quick to compile, or all. It fails if one fails, or has a skip that skips.txt lacks.
set -euo pipefail
here=$(dirname "$0") build=$(realpath "$1") all=${2:-}
log=$build/vendors.log

# These cover the device loops and the host's side of each back end. The lockstep tests add teams, maps and tokens.
both='report|queues|order|graph|dual|init|destroyed|dlpack|params|profile.py|npy|vtk|fast_math'
opencl_tests="$both|reduce|scan|print|math|libc_maths|half|bits|complex|atomics|alignment|bitset|growable|scatter"
opencl_tests+='|few_counters|int_indices|listed|vector|view_calls|view_chains|holding|cg.py|gather.sh|cpp.cpp'
hip_tests="$both|large_globals|specialise|owners|collector|block_cache|memory_threads|series|heat.sh"
if [[ $all ]]; then opencl_tests='.*' hip_tests='.*'; fi

# These expect AMD's own compiler, which has Bessel functions and aligns variables to 256 bytes.
beyond_the_stand_in='^test_(libc_maths|alignment)\.'

# A launch takes a hundred times as long as on a GPU, and the runtime's compiler is told to hurry.
export EK_TEST_LAUNCHES=${EK_TEST_LAUNCHES:-4000} EK_TEST_SEEDS=${EK_TEST_SEEDS:-10}
export EK_TEST_HURRY=${EK_TEST_HURRY-1}
export CL_CONFIG_LLVM_OPTIONS='-regalloc=fast -optimize-regalloc=0 -enable-misched=0 -unroll-threshold=0'

status=0
run() { ctest --test-dir "$build" --parallel "$(nproc)" --no-tests=error --verbose "$@" >>"$log" || status=1; }
: >"$log"
run --label-regex '^opencl$' --tests-regex "^(test|bench)_($opencl_tests)\.opencl"
EINKORN_HIPRTC=$build/tests/stand-in LD_LIBRARY_PATH=$build/tests/stand-in${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH} \
  EK_STAND_IN_LANES=${EK_STAND_IN_LANES:-64} \
  run --label-regex '^hip$' --tests-regex "^(test|bench)_($hip_tests)\.hip" --exclude-regex "$beyond_the_stand_in"
EK_TEST_HURRY='' run --tests-regex '^(lockstep\.|test_vendor_)'

# Each line of a test's output starts with its number. This gives "test case" for a case, and "test" for a whole one.
skips() {
  awk '$1 == "Start" { name[$2] = $3 } /\*\*\*Skipped/ { print $4 }
       $3 == "SKIPPED" && NF == 5 { print name[$1], $5 }' "$log" | sort -u
}

grep -E '^ *[0-9]+/[0-9]+ +Test' "$log"
if skips | grep -vxEf <(grep '^[^#]' "$here/skips.txt"); then
  echo "Those were skipped, and $here/skips.txt does not expect it." >&2
  status=1
fi
((!status)) || echo "The whole output is in $log." >&2
exit $status
