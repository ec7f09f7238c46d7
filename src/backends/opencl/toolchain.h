/* Making SPIR-V with two installed programs: Clang, and the translator llvm-spirv of the same release. Any number of
 * threads may do so at once. Errors are set, not raised. */
#ifndef EK_BACKENDS_OPENCL_TOOLCHAIN_H
#define EK_BACKENDS_OPENCL_TOOLCHAIN_H

#include "backends/gpu/target.h"

/* Adds the two programs and their fixed options to `key`, and runs neither. */
ek_status ek_toolchain_identify(ek_digest *key);

/* Appends their paths. */
ek_status ek_toolchain_probe(ek_text *description);

/* Compiles for sub-groups of `lanes`. `headers` ends with a NULL name. If a program refuses the source, this appends
 * what it said to `log`, and returns EK_ERROR_COMPILE with no error set. */
ek_status ek_toolchain_compile(ek_image *image, ek_text *log, const ek_device_source *source,
                               const ek_embedded_file *headers, unsigned lanes);

#endif
