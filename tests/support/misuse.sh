#!/usr/bin/env bash
# misuse.sh COMPILER FILE passes when FILE compiles with -DCORRECT, and otherwise fails with a short message that holds
# the words of each of its "/* Expect: words */" comments. "/* Lines: N */" sets the bound on the message's length.
set -euo pipefail
compiler=$1 file=$2
command -v "$compiler" >/dev/null || { echo "$compiler is not installed"; exit 77; }

compile() { LC_ALL=C "$compiler" -std=gnu11 -fsyntax-only -I"$EK_SOURCE_DIR/include" "$@" "$file" 2>&1; }
comments() { sed -n "s|.*/\* $1: \(.*\) \*/.*|\1|p" "$file"; }
fail() { printf '%s\n' "$@"; exit 1; }

message=$(compile -DCORRECT) || fail "$message" "The correct form does not compile."
message=$(compile) && fail "The misuse compiles."

mapfile -t expected < <(comments Expect)
((${#expected[@]})) || fail "There is no Expect comment."
# Only the diagnostics count: the source lines that they quote could hold any words.
diagnostics=$(grep -E '(error|warning|note): ' <<<"$message")
for words in "${expected[@]}"; do
  [[ $diagnostics == *"$words"* ]] || fail "$message" "The message lacks: $words"
done

limit=$(comments Lines)
lines=$(wc -l <<<"$message")
((lines <= ${limit:=40})) || fail "$message" "The message has $lines lines; the limit is $limit."
