/* Starting and stopping. A failed ek_init leaves nothing started, and may be tried again. */
#include "base/error.h"
#include "base/settings.h"
#include "fuse/fuse.h"
#include "memory/block.h"
#include "profile/tools.h"
#include "runtime/checker.h"
#include "runtime/device.h"
#include "runtime/lifecycle.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static int depth;

/* The `backend` setting's device. With "auto" it stays NULL unless there is a GPU that works. */
static ek_status open_chosen_device(ek_device **chosen) {
  if (strcmp(ek_config.backend, "auto") != 0) return ek_device_open(chosen, ek_config.backend);
  int count = 0;
  const bool started = !ek_backend_start(ek_automatic_gpu, &count);
  if (started && !ek_device_open(chosen, ek_automatic_gpu->name)) return EK_OK;
  /* Having no working GPU is no error, but asking a working back end for a device that it lacks is. */
  if (started && ek_config.device) return EK_ERROR_UNAVAILABLE;
  if (count) ek_warn("kernels will run on the CPU although there is a GPU, because %s", ek_last_error());
  return EK_OK;
}

/* Instrumented code gains little from threads, which would contend for the checker's lock. */
static const char *host_backend(void) { return ek_checking ? "serial" : ek_automatic_cpu->name; }

static ek_status open_default_queues(ek_exec **chosen_exec, ek_exec **host_exec) {
  ek_device *chosen = NULL;
  ek_status status = open_chosen_device(&chosen);
  ek_device *host = chosen;
  if (!status && (!chosen || chosen->backend->discrete)) status = ek_device_open(&host, host_backend());
  if (status) return status;
  *host_exec = host->exec;
  *chosen_exec = (chosen ? chosen : host)->exec;

  /* They are two queues even on one processor, because they name the two sides of a dual view. */
  return *host_exec == *chosen_exec ? ek_queue_open(host_exec, host, false, NULL) : EK_OK;
}

/* `status` is that of what went before, whose error stays the one that is reported. */
static ek_status close_everything(ek_status status) {
  ek_queues_close();
  ek_tools_stop();
  ek_devices_close();
  if (status) ek_config.record = "";
  const ek_status saved = ek_device_code_stop();
  if (ek_checking) ek_checking->stop();
  ek_plans_clear();
  ek_fuse_stop();
  ek_settings_reset();
  return status ? status : saved;
}

/* The program has not begun, so its exit handlers do not run: one might use the library, which never started. */
static _Noreturn void compile_all_and_exit(void) {
  const int status = ek_device_code_compile_all();
  (void)fflush(NULL);
  _Exit(status);
}

static ek_status prepare(ek_exec *exec) { return exec->backend->prepare ? exec->backend->prepare(exec) : EK_OK; }

static ek_status start(int *argc, char **argv, ek_sharing sharing) {
  ek_exec *chosen = NULL, *host = NULL;
  ek_status status = ek_settings_load(argc, argv);
  if (!status) ek_settings_share(sharing);
  if (!status && (ek_config.verify == EK_VERIFY_ALL || *ek_config.precompile)) compile_all_and_exit();
  if (!status && ek_checking) status = ek_checking->start();
  if (!status) status = ek_device_code_start();
  if (!status) status = open_default_queues(&chosen, &host);
  if (!status) ek_memory_start();
  if (!status) status = ek_tools_start();
  if (!status && ek_config.fuse == EK_FUSE_ALL) status = ek_fuse_always(chosen);
  if (status) return close_everything(status);
  ek_mark_initialized(chosen, host);
  if (ek_config.prepare && prepare(chosen)) ek_warn("the kernels are not all prepared, because %s", ek_last_error());
  return EK_OK;
}

static ek_status stop(void) {
  const ek_status status = ek_queues_wait();
  if (status == EK_ERROR_STATE) return status;
  ek_tools_wind_down();
  ek_memory_stop();
  ek_mark_finalized();
  return close_everything(status);
}

ek_status(ek_init)(int *argc, char **argv) { return ek_init_shared(argc, argv, (ek_sharing){0}); }

ek_status ek_init_shared(int *argc, char **argv, ek_sharing sharing) {
  if (sharing.local_rank < 0 || sharing.sharers < 0)
    return ek_fail(EK_ERROR_ARGUMENT, "ek_init_shared: the local rank %d and the sharers %d cannot be negative.",
                   sharing.local_rank, sharing.sharers);
  pthread_mutex_lock(&lock);
  const ek_status status = depth ? ek_settings_confirm(argc, argv) : start(argc, argv, sharing);
  depth += !status;
  pthread_mutex_unlock(&lock);
  return ek_error_raise(status);
}

ek_status ek_finalize(void) {
  if (ek_now_running.job)
    return ek_fail(EK_ERROR_STATE,
                   "ek_finalize was called from inside a kernel. Call it once the launch has returned.");
  pthread_mutex_lock(&lock);
  ek_status status = ek_require_init("ek_finalize");
  if (!status && depth == 1) status = stop();
  if (!ek_is_initialized())
    depth = 0;
  else if (!status)
    depth--;
  pthread_mutex_unlock(&lock);
  return ek_error_raise(status);
}

ek_status ek_prepare(ek_exec *exec) {
  const ek_status status = ek_require_exec(exec, "ek_prepare");
  return ek_error_raise(status ? status : prepare(exec));
}
