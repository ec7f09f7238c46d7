/* Clang's log, as an error in terms of the user's kernel. */
#ifndef EK_BACKENDS_CLANG_DIAGNOSTICS_H
#define EK_BACKENDS_CLANG_DIAGNOSTICS_H

#include "backends/gpu/target.h"

/* Sets EK_ERROR_COMPILE, with the first few errors of the log. */
ek_status ek_clang_refuse(const ek_kernel_site *kernel, const ek_target *target, const char *log);

#endif
