/* What a device compiler has and C lacks. The front end knows no vendor, so each back end passes it one of these. */
#ifndef EK_FRONTEND_DIALECT_H
#define EK_FRONTEND_DIALECT_H

#include <stddef.h>

/* A header that the device compiler reads, copied into the library by the build. */
typedef struct ek_embedded_file {
  const char *name;     /* "einkorn/kernel/x.h" or "device/x.cuh" */
  const char *text;     /* terminated */
  size_t size;          /* without the terminator */
  const char *checksum; /* of the text, in hexadecimal */
} ek_embedded_file;

/* Single spaces separate the words of each list. */
typedef struct ek_dialect {
  const char *macros;              /* predefined, so a condition on one is left to the device compiler */
  const char *pragmas;             /* that it obeys, and is given */
  const char *names;               /* built in where no namespace can hide them, so a region's own are renamed */
  const ek_embedded_file *headers; /* ends with a NULL name */
} ek_dialect;

#endif
