#!/usr/bin/env bash
# The maths functions give the same bits from every compiler, processor and set of flags at hand, and loops over them
# vectorise. Builds that this machine cannot make or run are named and left out.
set -euo pipefail
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
cd "$folder"

source=$EK_SOURCE_DIR/tests/numerics/math_digests.c
common=(-Wall -Wextra -Werror -I"$EK_SOURCE_DIR/include")
vector=(-O3 -fno-math-errno -fno-trapping-math -ffp-contract=fast)
has() { command -v "$1" >/dev/null || { echo "Left out: $1 is not installed." && return 1; }; }
runs() { grep -qw "$1" /proc/cpuinfo || { echo "Left out: this processor lacks $1." && return 1; }; }

has "$CC" || exit 77
"$CC" "${common[@]}" -O0 -ffp-contract=off "$source" -o program -lm
./program >wanted

# agrees COMPILER FLAG... builds the program, leaves its assembly in program.s, and compares what it prints.
emulator=()
agrees() {
  echo "$*"
  "$@" "${common[@]}" -S "$source" -o program.s
  "$1" program.s -o program -lm
  "${emulator[@]}" ./program | diff wanted -
}

# vectorised PATTERN checks that each plain loop in program.s has an instruction that matches.
vectorised() {
  awk -v packed="$1" '
    /^[a-z_0-9.]+:/ { name = $1; sub(/[.:].*/, "", name); if (name ~ /^plain_/) found[name] += 0 }
    name in found && $0 ~ packed { found[name]++ }
    END { for (name in found) { loops++; if (!found[name]) { print name " is not vectorised."; failed = 1 } }
          exit failed || loops != 46 }' program.s
}

# Without an fma instruction the C library emulates it.
GLIBC_TUNABLES=glibc.cpu.hwcaps=-FMA,-FMA4,-AVX2 ./program | diff wanted -

agrees "$CC" -O2 -DEK_VECTOR
for compiler in gcc clang; do
  has $compiler || continue
  if [[ $(uname -m) != x86_64 ]]; then
    agrees $compiler "${vector[@]}"
    continue
  fi
  if runs fma && runs avx2; then
    agrees $compiler -O2 -mfma -ffp-contract=fast -DEK_MATH_BRANCHES_
    agrees $compiler "${vector[@]}" -mavx2 -mfma
    vectorised 'v(fn?madd[0-9]+|sqrt)p[sd].*ymm'
  fi
  if runs avx512dq; then
    agrees $compiler "${vector[@]}" -march=skylake-avx512 -mprefer-vector-width=512
    vectorised 'v(fn?madd[0-9]+|sqrt)p[sd].*zmm'
  fi
done
if has g++; then agrees g++ -x c++ -std=c++17 -O1; fi

if has aarch64-linux-gnu-gcc && has qemu-aarch64; then
  emulator=(qemu-aarch64 -L /usr/aarch64-linux-gnu)
  agrees aarch64-linux-gnu-gcc "${vector[@]}"
  vectorised '(fml[as]|fsqrt)[ \t]+v[0-9]+[.](2d|4s)'
fi
