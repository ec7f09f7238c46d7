/* Reading the log of a GPU's printf calls, which device/print.cuh writes. It needs no driver and takes no lock. */
#ifndef EK_BACKENDS_GPU_PRINT_LOG_H
#define EK_BACKENDS_GPU_PRINT_LOG_H

#include "backends/gpu/device/protocol.cuh"

#include <stdio.h>

typedef struct ek_log_reader {
  ek_print_log_ *log;
  uint64_t position; /* of the next record */
  uint64_t *record;  /* room for EK_PRINT_WORDS_, in which a record that wraps round is made whole */
} ek_log_reader;

/* Prints the next record and frees its words, if it is complete. */
bool ek_log_print_next(ek_log_reader *reader, FILE *out);

/* For when no thread of the device will write again: prints every complete record, and returns whether any other had
 * been begun. */
bool ek_log_salvage(ek_log_reader *reader, FILE *out);

#endif
