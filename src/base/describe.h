/* Shapes and element types as text. The result is returned by value, so it can be an argument of printf. */
#ifndef EK_BASE_DESCRIBE_H
#define EK_BASE_DESCRIBE_H

#include <einkorn/any_view.h>

typedef struct ek_description {
  char text[200];
} ek_description;

/* Up to EK_MAX_RANK numbers, as in "(3, 4)". */
ek_description ek_describe_tuple(const ek_index *numbers, int count);

/* NumPy's name for the type, as in "float64", or else "24-byte struct". */
ek_description ek_describe_type(ek_type type, size_t element_size);

#endif
