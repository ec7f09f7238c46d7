/* The table of open devices. Entries are only added while the library runs, so readers need no lock. */
#include "runtime/device.h"

#include "base/error.h"
#include "base/settings.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_BACKENDS = 16 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static _Atomic int device_counts[MAX_BACKENDS]; /* by position in ek_backends; 0 until started */
static ek_device devices[EK_MAX_DEVICES];
static _Atomic int open_count;

const ek_backend *ek_backend_named(const char *name) {
  const size_t length = strcspn(name, ":");
  for (const ek_backend *const *backend = ek_backends; *backend; backend++)
    if (strlen((*backend)->name) == length && !strncmp((*backend)->name, name, length)) return *backend;
  return NULL;
}

static ek_status start_locked(const ek_backend *backend, int *device_count) {
  int position = 0;
  while (ek_backends[position] != backend) position++;
  int count = device_counts[position];
  if (!count) {
    const ek_status status = backend->start(&count);
    *device_count = count;
    if (status) return ek_error_set(status, "the %s back end cannot start: %s", backend->name, ek_last_error());
    device_counts[position] = count;
  }
  *device_count = count;
  return EK_OK;
}

ek_status ek_backend_start(const ek_backend *backend, int *device_count) {
  pthread_mutex_lock(&lock);
  const ek_status status = start_locked(backend, device_count);
  pthread_mutex_unlock(&lock);
  return status;
}

static ek_status open_locked(ek_device **out, const ek_backend *backend, long ordinal) {
  int count = 0;
  ek_status status = start_locked(backend, &count);
  if (status) return status;
  if (ordinal < 0) ordinal = backend->discrete ? ek_config.device + ek_config.sharing.local_rank % count : 0;
  if (ordinal >= count)
    return ek_error_set(EK_ERROR_UNAVAILABLE, "there is no device %s:%ld. That back end has %d, numbered from 0.",
                        backend->name, ordinal, count);
  const int number = open_count;
  for (*out = devices; *out < devices + number; ++*out)
    if ((*out)->backend == backend && (*out)->ordinal == ordinal) return EK_OK;
  if (number == EK_MAX_DEVICES) return ek_error_set(EK_ERROR_UNAVAILABLE, "at most %d devices can be open.", number);

  ek_device *const device = *out;
  *device = (ek_device){.backend = backend, .ordinal = (int)ordinal, .number = number};
  if (backend->discrete)
    (void)snprintf(device->name, sizeof device->name, "%s:%d", backend->name, device->ordinal);
  else
    (void)snprintf(device->name, sizeof device->name, "%s", backend->name);
  status = backend->open_device(device);
  if (status) return status;
  status = ek_queue_open(&device->exec, device, false, NULL);
  if (!status)
    open_count = number + 1;
  else if (backend->close_device)
    backend->close_device(device);
  return status;
}

static ek_status refuse_name(const char *name) {
  if (!strcmp(name, "openmp"))
    return ek_error_set(EK_ERROR_UNAVAILABLE, "this build has no openmp back end. Build with -DEINKORN_OPENMP=ON.");
  ek_text known = {0};
  for (const ek_backend *const *backend = ek_backends; *backend; backend++)
    ek_text_printf(&known, "%s%s", known.length ? ", " : "", (*backend)->name);
  ek_error_set(EK_ERROR_ARGUMENT, "there is no back end \"%s\". Choose from %s, with a device number as in \"cuda:1\".",
               name, ek_text_string(&known));
  ek_text_free(&known);
  return EK_ERROR_ARGUMENT;
}

ek_status ek_device_open(ek_device **device, const char *name) {
  const ek_backend *const backend = ek_backend_named(name);
  if (!backend) return refuse_name(name);
  long ordinal = -1; /* the default one */
  const char *const colon = strchr(name, ':');
  if (colon) {
    if (!colon[1] || colon[1 + strspn(colon + 1, "0123456789")]) return refuse_name(name);
    ordinal = strtol(colon + 1, NULL, 10);
  }
  ek_device *opened = NULL;
  pthread_mutex_lock(&lock);
  const ek_status status = open_locked(&opened, backend, ordinal);
  pthread_mutex_unlock(&lock);
  if (!status) *device = opened;
  return status;
}

ek_device *ek_device_numbered(int number) { return number >= 0 && number < open_count ? &devices[number] : NULL; }

void ek_devices_close(void) {
  while (open_count) {
    ek_device *const device = &devices[--open_count];
    if (device->backend->close_device) device->backend->close_device(device);
  }
  for (int position = 0; ek_backends[position]; position++)
    if (atomic_exchange(&device_counts[position], 0) && ek_backends[position]->stop) ek_backends[position]->stop();
}

int ek_device_count(const char *backend) {
  if (ek_error_raise(ek_require_init("ek_device_count"))) return 0;
  const ek_backend *const named = backend ? ek_backend_named(backend) : NULL;
  int count = 0;
  return named && !ek_backend_start(named, &count) ? count : 0;
}
