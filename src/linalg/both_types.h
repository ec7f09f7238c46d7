/* Includes the file that TYPED_FILE names twice, with REAL as float and then as double. */
#include "call.h"

#define REAL float
EK_IMPORT(REAL)
#include TYPED_FILE
#undef REAL

#define REAL double
EK_IMPORT(REAL)
#include TYPED_FILE /* NOLINT(readability-duplicate-include) */
#undef REAL

#undef TYPED_FILE
