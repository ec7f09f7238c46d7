/* Shapes and element types as text, for messages and file headers. */
#include "base/describe.h"

#include <inttypes.h>
#include <stdio.h>

ek_description ek_describe_tuple(const ek_index *numbers, int count) {
  ek_description out = {"("};
  size_t used = 1;
  for (int d = 0; d < count; d++)
    used += (size_t)snprintf(out.text + used, sizeof out.text - used, "%s%" PRId64, d ? ", " : "", numbers[d]);
  out.text[used] = ')';
  return out;
}

ek_description ek_describe_type(ek_type type, size_t element_size) {
  static const char *const names[] = {
      NULL,    "bool",   "int8",    "uint8",    "int16",   "uint16",  "int32",     "uint32",
      "int64", "uint64", "float16", "bfloat16", "float32", "float64", "complex64", "complex128",
  };
  ek_description out;
  if ((size_t)type < sizeof names / sizeof *names && names[type])
    snprintf(out.text, sizeof out.text, "%s", names[type]);
  else
    snprintf(out.text, sizeof out.text, "%zu-byte struct", element_size);
  return out;
}
