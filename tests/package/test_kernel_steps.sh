#!/usr/bin/env bash
# The installed CMake functions check a program and its libraries, and put a kernel file where the program finds it.
source "$(dirname "$0")/common.sh"
require_plain_build
cmake --install "$EK_BUILD_DIR" --prefix prefix --component core >/dev/null
mocks=$EK_BUILD_DIR/tests/mock
export EINKORN_NVRTC=$mocks/libmock_nvrtc.so EINKORN_CACHE_DIR=off

mkdir project
cat >project/CMakeLists.txt <<'END'
cmake_minimum_required(VERSION 3.16)
project(steps LANGUAGES C)
find_package(einkorn REQUIRED)
foreach(type STATIC SHARED MODULE)
  add_library(${type}_part ${type} part.c)
  target_link_libraries(${type}_part PRIVATE einkorn::einkorn)
  einkorn_verify_kernels(${type}_part)
endforeach()
add_executable(program main.c)
target_link_libraries(program PRIVATE einkorn::static)
einkorn_verify_kernels(program ARGS "one word" 2)
einkorn_precompile_kernels(program ARCHS sm_80 sm_90 RECORD ARGS "one word" 2)
add_executable(shy EXCLUDE_FROM_ALL main.c)
target_link_libraries(shy PRIVATE einkorn::einkorn)
if(SHY)
  einkorn_verify_kernels(shy)
endif()
END
cat >project/part.c <<'END'
#include <einkorn/einkorn.h>
EK_KERNELS_BEGIN
EK_FOR(unused, (i), ek_out(double, 1, v)) { ek_at(v, i) = 1.0; }
EK_KERNELS_END
END
cat >project/main.c <<'END'
#include <einkorn/einkorn.h>
EK_KERNELS_BEGIN
EK_FOR(count, (i), ek_out(int, 1, v)) { ek_at(v, i) = 41; }
EK_KERNELS_END
int main(int argc, char **argv) {
  if (argc != 3) return 0;
  ek_init(&argc, argv);
  ek_view(int, 1) v;
  ek_alloc(&v, "v", ek_default_exec(), 4);
  count(ek_range(ek_default_exec(), 0, 4), v);
  ek_release(v);
  return ek_finalize();
}
END
cmake -S project -B "the build" -DCMAKE_PREFIX_PATH="$work/prefix" >/dev/null
build() { cmake --build "the build" "$@" >log 2>&1; }
said() { grep -qF "$1" log || fail "The log lacks \"$1\":" "$(cat log)"; }
run() { LD_LIBRARY_PATH=$mocks EINKORN_NVRTC=/nowhere EINKORN_PROFILE=1 "the build/program" a b >log 2>&1; }

build || fail "$(cat log)"
[[ $(grep -c '1 compiled, 0 refused' log) == 5 ]] || fail "$(cat log)"
run || fail "$(cat log)"
said shipped

sed -i s/41/42/ project/main.c
build --target program
if run; then fail "A stale file ran."; fi
said "is stale: kernel 'count'"

truncate -s -1 "the build/program.kernels"
run
said "is damaged"

sed -i 's/1\.0;/(long double)i \/ 3;/' project/part.c
if build --target STATIC_part_verify_kernels; then fail "A refused kernel did not fail the build."; fi
said "kernel 'unused'"

cmake "the build" -DSHY=ON >/dev/null
if build --target shy_verify_kernels; then fail "A program that never started passed."; fi
said "ek_init"
