/* What a device compiler has and C lacks. The front end knows no vendor, so each back end passes it one of these. */
#ifndef EK_FRONTEND_DIALECT_H
#define EK_FRONTEND_DIALECT_H

#include <stdbool.h>
#include <stddef.h>

/* A header for the device, copied into the library by the build. A comment near its top may say when it is wanted, with
 * words in which a final '*' matches any ending:
 *
 *   "Device: included for" words that a region may hold. The front end then reads the header.
 *   "Device: supplies" names that a translation may hold. The device compiler then reads it. */
typedef struct ek_embedded_file {
  const char *name;     /* "einkorn/kernel/x.h", "device/x.cuh", or "x.h" for one of frontend/libc/ */
  const char *text;     /* terminated */
  size_t size;          /* without the terminator */
  const char *checksum; /* of the text, in hexadecimal */
} ek_embedded_file;

typedef struct ek_dialect {
  const char *names;               /* built in where no namespace can hide them, with single spaces between */
  const ek_embedded_file *headers; /* ends with a NULL name */
  size_t stack_limit;              /* in bytes, for one thread */
} ek_dialect;

/* The header of this name, or NULL. */
const ek_embedded_file *ek_dialect_header(const ek_dialect *dialect, const char *name);

/* Calls `wanted` for each word that follows `lead` in the header's first comments, until it returns true. The word is
 * not terminated. */
bool ek_header_is_wanted(const ek_embedded_file *header, const char *lead,
                         bool (*wanted)(const void *context, const char *word, size_t length, bool is_prefix),
                         const void *context);

#endif
