# cmake -DOUTPUT=embedded.c -DFILES=a;b -P Embed.cmake writes the headers that device compilers read, as C arrays.
# Each back end with a device/ folder gets a table, ek_<back end>_headers, of its own files and of those that all share.
# The files of backends/clang/ go to the back ends whose compiler is Clang.

set(arrays "")
set(shared_rows "")
set(vendors "")
set(count 0)
foreach(path IN LISTS FILES)
  string(REGEX MATCH "(einkorn/kernel/|einkorn/host/|device/)?[^/]+$" name "${path}")
  file(SHA256 "${path}" checksum)
  file(READ "${path}" bytes HEX)
  string(REGEX REPLACE "(..)" "0x\\1," bytes "${bytes}")
  string(REPLACE "0x0a," "0x0a,\n" bytes "${bytes}")
  string(APPEND arrays "static const unsigned char text${count}[] = {\n${bytes}0};\n\n")
  set(row "    {\"${name}\", (const char *)text${count}, sizeof text${count} - 1, \"${checksum}\"},\n")
  if(path MATCHES "/backends/([^/]+)/device/[^/]+$" AND NOT CMAKE_MATCH_1 MATCHES "^gpu$")
    string(REGEX REPLACE ".*/backends/([^/]+)/device/[^/]+$" "\\1" vendor "${path}")
    list(APPEND vendors ${vendor})
    string(APPEND ${vendor}_rows "${row}")
  else()
    string(APPEND shared_rows "${row}")
  endif()
  math(EXPR count "${count} + 1")
endforeach()

set(tables "")
list(REMOVE_DUPLICATES vendors)
list(REMOVE_ITEM vendors clang)
string(APPEND hip_rows "${clang_rows}")
string(APPEND opencl_rows "${clang_rows}")
foreach(vendor IN LISTS vendors)
  string(APPEND tables "const ek_embedded_file ek_${vendor}_headers[] = {\n${shared_rows}${${vendor}_rows}"
         "    {NULL, NULL, 0, NULL}};\n")
endforeach()

file(WRITE "${OUTPUT}" "/* Written by cmake/Embed.cmake. */\n#include \"frontend/dialect.h\"\n\n${arrays}${tables}")
