#!/usr/bin/env bash
# The archive of released headers holds exactly the files of the release's commit. Skips without the git history.
set -euo pipefail

release=4fe2626
git -C "$EK_SOURCE_DIR" cat-file -e "$release^{commit}" || exit 77

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
mkdir "$work/committed" "$work/archived"
git -C "$EK_SOURCE_DIR" archive "$release" include | tar --extract --directory "$work/committed"
tar --extract --gzip --file "$EK_SOURCE_DIR/tests/release/headers-1.0.0.tar.gz" --directory "$work/archived"
diff -r "$work/committed" "$work/archived"
