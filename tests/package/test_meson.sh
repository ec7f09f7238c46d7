#!/usr/bin/env bash
# Meson finds an install through pkg-config. It compiles by relative paths, so a region must find its file that way too.
source "$(dirname "$0")/common.sh"
require meson ninja pkg-config

install_to prefix
cp -r "$consumer" project
meson setup meson-build project --pkg-config-path "$work/$(dirname "$(find prefix -name einkorn.pc)")"
meson compile -C meson-build
check_yax meson-build/yax
meson-build/vector
rm -r prefix
check_yax meson-build/yax_static
