/* The host's side of printf on a GPU. A queue gets a log when it is first given a kernel that prints, and with it a
 * thread that empties the log while kernels run. Any thread may call these. Errors are set, not raised. */
#ifndef EK_BACKENDS_GPU_PRINTER_H
#define EK_BACKENDS_GPU_PRINTER_H

#include "backends/gpu/gpu.h"
#include "backends/gpu/print_log.h"

#include <pthread.h>

/* It begins as zeros, but for the first three members. */
typedef struct ek_printer {
  ek_device *device;
  pthread_mutex_t lock;
  pthread_cond_t wake;
  ek_driver_stream *stream; /* the queue's, or NULL if that is the user's to destroy */
  atomic_bool open;
  bool reading; /* the thread runs */
  pthread_t thread;
  ek_log_reader reader;
  struct ek_printer *next;
} ek_printer;

/* Does nothing if it is open already. */
ek_status ek_printer_open(ek_printer *printer);
void ek_printer_close(ek_printer *printer);

/* Prints what has arrived, and warns of what was lost. `waited` is what the driver has just said of the queue. */
void ek_printer_flush_open(ek_printer *printer, ek_driver_result waited);

static inline void ek_printer_flush(ek_printer *printer, ek_driver_result waited) {
  if (atomic_load_explicit(&printer->open, memory_order_acquire)) ek_printer_flush_open(printer, waited);
}

#endif
