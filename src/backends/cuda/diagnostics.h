/* NVRTC's log, retold for someone who wrote C. */
#ifndef EK_BACKENDS_CUDA_DIAGNOSTICS_H
#define EK_BACKENDS_CUDA_DIAGNOSTICS_H

#include "base/text.h"

/* Appends the first few errors as "file:line: what", each with its line of source and a remedy where one is known.
 * Every line starts with '\n'. */
void ek_explain_log(ek_text *message, const char *log);

#endif
