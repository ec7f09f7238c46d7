# cmake -DOUTPUT=embedded.c -DFILES=a;b -P Embed.cmake writes the table that src/frontend/embedded.h declares.

set(arrays "")
set(rows "")
set(count 0)
foreach(path IN LISTS FILES)
  string(REGEX MATCH "(einkorn/kernel|device)/[^/]+$" name "${path}")
  file(READ "${path}" bytes HEX)
  string(REGEX REPLACE "(..)" "0x\\1," bytes "${bytes}")
  string(REPLACE "0x0a," "0x0a,\n" bytes "${bytes}")
  string(APPEND arrays "static const unsigned char text${count}[] = {\n${bytes}0};\n\n")
  string(APPEND rows "    {\"${name}\", (const char *)text${count}, sizeof text${count} - 1},\n")
  math(EXPR count "${count} + 1")
endforeach()

file(WRITE "${OUTPUT}" "/* Written by cmake/Embed.cmake. */\n#include \"frontend/embedded.h\"\n\n${arrays}"
                       "const ek_embedded_file ek_embedded_files[] = {\n${rows}    {NULL, NULL, 0}};\n")
