#!/usr/bin/env bash
# The installed pretty-printer shows the shape and elements of each kind of view, in C and in C++.
source "$(dirname "$0")/common.sh"
require gdb pkg-config c++
gdb -batch -nx -ex 'python import gdb' &>/dev/null || skip "this gdb has no Python"
gdb -batch -nx -return-child-result -ex run true &>/dev/null || skip "gdb may not run programs here"

install_to prefix
PKG_CONFIG_PATH=$(dirname "$(find prefix -name einkorn.pc)")
export PKG_CONFIG_PATH
read -ra flags < <(pkg-config --cflags --libs einkorn)
"$CC" -gdwarf-4 "$consumer/views.c" "${flags[@]}" -o in_c
c++ -gdwarf-4 -std=c++17 -x c++ "$consumer/views.c" "${flags[@]}" -o in_cpp

commands=(-ex 'source prefix/share/einkorn/einkorn_gdb.py' -ex 'break stop_here' -ex run -ex up -ex 'set print elements 5')
for name in part constant any points shifted huge unset elsewhere part.extent; do commands+=(-ex "print $name"); done

part='over [0, 2) x [0, 2) with strides 1, 6 at ADDRESS = {[0, 0] = 1, [0, 1] = 49, [1, 0] = 4, [1, 1] = 64}'
cat >expected <<END
ek_view(int, 2) $part
ek_const_view(int, 2) $part
ek_any_view(EK_TYPE_INT32, 2) $part
ek_view(point, 1) over [0, 2) with strides 1 at ADDRESS = {[0] = {x = 1, y = 2}, [1] = {x = 3, y = 4}}
ek_view(double, 1) over [-1, 1) with strides 1 at ADDRESS = {[-1] = 0.5, [0] = 0}
ek_view(double, 1) over [-1, 1099511627775) with strides 0 at ADDRESS = {[-1] = 0.5, [0] = 0.5, [1] = 0.5, [2] = 0.5, [3] = 0.5...}
ek_view(double, 1), not allocated
ek_view(double, 1) over [-1, 1) with strides 1 at ADDRESS, which gdb cannot read
{2, 2}
END
for program in in_c in_cpp; do
  EINKORN_BACKEND=serial gdb -batch -nx "${commands[@]}" "./$program" &>output || fail "$(<output)"
  sed -n 's/0x[0-9a-f]*/ADDRESS/; s/^\$[0-9]* = //p' output | diff expected - || fail "$(<output)" "That is $program."
done
