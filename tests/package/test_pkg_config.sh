#!/usr/bin/env bash
# One cc line with the flags from pkg-config gives a program that runs, from any prefix.
source "$(dirname "$0")/common.sh"
require pkg-config

install_to prefix
PKG_CONFIG_PATH=$(dirname "$(find prefix -name einkorn.pc)")
export PKG_CONFIG_PATH
cp "$consumer/yax.c" .

read -ra flags < <(pkg-config --cflags --libs einkorn)
"$CC" -O3 yax.c "${flags[@]}" -o yax
"$CC" -O3 -flto yax.c "${flags[@]}" -o yax_lto
read -ra flags < <(pkg-config --static --cflags --libs einkorn)
"$CC" -O3 yax.c "${flags[@]/#-leinkorn/-l:libeinkorn.a}" -o yax_static
read -ra flags < <(pkg-config --cflags --libs einkorn-vector)
"$CC" -O3 "$consumer/vector.c" "${flags[@]}" -o vector
read -ra flags < <(pkg-config --cflags --libs einkorn-linalg)
"$CC" -O1 -D_GNU_SOURCE "$EK_SOURCE_DIR"/examples/poisson/*.c "${flags[@]}" -o poisson
read -ra flags < <(pkg-config --cflags --libs einkorn-fft)
"$CC" -O1 "$EK_SOURCE_DIR/examples/pic/pic.c" "${flags[@]}" -o pic

cd /
"$work/poisson" --rings 8
"$work/pic" --help >/dev/null
"$work/vector"
check_yax "$work/yax"
check_yax "$work/yax_lto"
"$work/prefix/bin/einkorn-info" >/dev/null
rm -r "$work/prefix"
check_yax "$work/yax_static"
