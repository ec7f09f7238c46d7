#!/usr/bin/env bash
# The Debian package and the source archive each serve a program. The package needs no MPI; the archive holds no build.
source "$(dirname "$0")/common.sh"
require cpack dpkg-deb dpkg-shlibdeps file pkg-config
require_plain_build

# build_yax PC_FILE OPTION... builds the program with the flags that pkg-config gives.
build_yax() {
  local flags
  read -ra flags < <(pkg-config --cflags --libs "$@")
  "$CC" -O3 "$consumer/yax.c" "${flags[@]}" -o yax
}

cpack --config "$EK_BUILD_DIR/CPackConfig.cmake" -B "$work"
depends=$(dpkg-deb --field einkorn_*.deb Depends)
[[ $depends == *libc6* ]] || fail "The package does not depend on the C library: $depends"
[[ $depends != *mpi* ]] || fail "The core package depends on MPI: $depends"
dpkg-deb --extract einkorn_*.deb root
[[ -z $(find root -name '*einkorn-mpi*' -o -name mpi.h) ]] || fail "The core package holds a part of the MPI library."
pc=$(find root -name einkorn.pc)
grep -qx prefix=/usr "$pc" || fail "$(<"$pc")" "The prefix is not /usr."
build_yax "$pc" --define-variable=prefix="$work/root/usr"
LD_LIBRARY_PATH=$work/${pc%/pkgconfig/*} check_yax ./yax # it is unpacked, not installed
if [[ -e $EK_BUILD_DIR/libeinkorn-check.so ]]; then
  for name in libeinkorn-check.so einkorn-check.pc; do
    [[ -n $(find root -name $name) ]] || fail "The core package lacks $name."
  done
fi

if grep -qE '^EINKORN_MPI:BOOL=(ON|TRUE)' "$EK_BUILD_DIR/CMakeCache.txt"; then
  depends=$(dpkg-deb --field einkorn-mpi_*.deb Depends)
  [[ $depends == *"einkorn (="* && $depends == *lib*mpi* ]] || fail "einkorn-mpi needs the core and MPI, not: $depends"
  dpkg-deb --extract einkorn-mpi_*.deb root
  for name in mpi.h libeinkorn-mpi.so einkorn-mpi.pc einkorn-mpi-targets.cmake; do
    [[ -n $(find root -name $name) ]] || fail "einkorn-mpi lacks $name."
  done
fi

cpack --config "$EK_BUILD_DIR/CPackSourceConfig.cmake" -B "$work"
mkdir source
tar --extract --file einkorn-*.tar.gz --directory source --strip-components 1
for path in CMakeLists.txt Makefile LICENSE cmake scripts include src; do
  diff -r --exclude __pycache__ "$EK_SOURCE_DIR/$path" "source/$path"
done
strays=$(find source -name .git -o -name CMakeCache.txt -o -name CMakeFiles -o -path 'source/build*' -prune)
[[ -z $strays ]] || fail "$strays" "The archive holds a repository or a build."

# The build is unoptimised, to be quick. Its folder and the sources are gone before the program is compiled.
cmake -S source -B source-build -DCMAKE_BUILD_TYPE=None -DEINKORN_{TESTS,EXAMPLES,BENCH,CHECKER}=OFF >/dev/null
cmake --build source-build --parallel 2 >/dev/null
cmake --install source-build --prefix "$work/prefix" >/dev/null
rm -r source source-build
build_yax "$(find prefix -name einkorn.pc)"
check_yax ./yax
