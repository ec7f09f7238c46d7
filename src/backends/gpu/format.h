/* Printing a format and values that a device has sent, for printf and for ek_report_error. */
#ifndef EK_BACKENDS_GPU_FORMAT_H
#define EK_BACKENDS_GPU_FORMAT_H

#include "backends/gpu/device/format.cuh"

#include <stdio.h>

/* Gives the host's copy of the string of a %s or a %ls, or NULL if there is none. It is asked in the format's order. */
typedef const void *ek_string_source(void *context, int value, bool wide);

/* Whatever cannot be converted, such as %n or a conversion with no value, is copied as it stands. */
void ek_format_print(FILE *out, const char *format, ek_values_ values, ek_string_source *string_of, void *context);

#endif
