/* The headers that the device compiler reads, copied into the library by the build. */
#ifndef EK_FRONTEND_EMBEDDED_H
#define EK_FRONTEND_EMBEDDED_H

#include <stddef.h>

typedef struct ek_embedded_file {
  const char *name; /* "einkorn/kernel/x.h" or "device/x.cuh" */
  const char *text; /* terminated */
  size_t size;      /* without the terminator */
} ek_embedded_file;

/* Ends with a NULL name. */
extern const ek_embedded_file ek_embedded_files[];

#endif
