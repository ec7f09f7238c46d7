/* The checker's table for the library, and what it does about each command. docs/architecture.md describes the whole.
 */
#include "base/error.h"
#include "base/settings.h"
#include "check/host.h"
#include "check/launch.h"
#include "check/order.h"
#include "check/races.h"
#include "check/strands.h"
#include "check/unwritten.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static ek_status start(void) {
  if (strcmp(ek_config.backend, "auto") != 0 && strncmp(ek_config.backend, "sim", 3) != 0)
    ek_warn("this program was built with einkorn-check, so it runs on sim and not on %s.", ek_config.backend);
  if (strncmp(ek_config.backend, "sim", 3) != 0) ek_config.backend = "sim";
  ek_config.fuse = false;
  return ek_shadows_start();
}

static void stop(void) {
  ek_checker_lock();
  ek_set_doubt(EK_DOUBT_FIRST_WRITE, false);
  ek_index_end();
  ek_shadows_stop();
  ek_strands_stop();
  ek_order_reset();
  ek_checker_unlock();
}

static void waited(int queue) {
  ek_checker_lock();
  ek_order_waited(queue);
  ek_checker_unlock();
}

static void wait_for(int later, int earlier) {
  ek_checker_lock();
  ek_order_wait_for(later, earlier);
  ek_checker_unlock();
}

/* One end of a copy or a fill, on a queue of sim or, for NULL, of the CPU. Host memory is done with when the call
 * returns, so it needs no record. Gives its shadow, or NULL. */
static ek_shadow *check_operand(const ek_exec *exec, const ek_memory_access *access) {
  ek_shadow *const shadow = ek_shadow_of(access);
  if (shadow && !exec) ek_check_pending(shadow, access);
  if (!shadow || !exec || shadow->place.space == EK_HOST) return shadow;
  ek_shadow_use(shadow, exec);
  if (!ek_is_private(shadow, exec)) ek_record_access(shadow, access, ek_site_at(access->pc)->number);
  return shadow;
}

/* A block's first contents are set before it has a shadow. */
static void check_transfer(const ek_exec *exec, const ek_command *command, uintptr_t caller) {
  if (!command->size || command->unordered) return;
  const ek_memory_access read = {(uintptr_t)command->from.data, command->size, caller, EK_PLAIN_READ, false},
                         write = {(uintptr_t)command->to.data, command->size, caller, EK_PLAIN_WRITE, false};
  ek_shadow *const from = command->kind == EK_COMMAND_COPY ? check_operand(exec, &read) : NULL;
  ek_unwritten_copy(check_operand(exec, &write), write.address, from, &read);
}

/* The lock is held until `end`. */
static void begin(int queue, const ek_exec *exec, const ek_command *command) {
  const ek_job *const job = command->job;
  const bool own = !job || ek_is_in_library((uintptr_t)job->plan->kernel->run);
  ek_checker_lock();
  ek_first_write_end();
  ek_index_end();
  ek_forget_host_permits();
  ek_strands_step(EK_STEP_PASS, NULL);
  ek_order_begin((ek_work){.began = ek_clock.now,
                           .queue = queue,
                           .kernel = job ? job->plan->site.name : NULL,
                           .device = exec->device->name,
                           .caller = own ? ek_library_caller() : 0});
  if (job)
    ek_launch_begin(job, exec, own);
  else
    check_transfer(exec, command, ek_running_work->caller);
}

static void end(void) {
  if (ek_this_thread.in_kernel) ek_launch_end();
  ek_order_end();
  ek_checker_unlock();
}

static void host_transfer(const ek_command *command) {
  ek_checker_lock();
  check_transfer(NULL, command, ek_library_caller());
  ek_forget_host_permits();
  ek_checker_unlock();
}

static const ek_checker checker = {
    .start = start,
    .stop = stop,
    .allocate = ek_host_block_allocate,
    .deallocate = ek_host_block_deallocate,
    .created = ek_shadow_create,
    .released = ek_shadow_release,
    .host_transfer = host_transfer,
    .waited = waited,
    .wait_for = wait_for,
    .begin = begin,
    .end = end,
    .step = ek_launch_step,
    .lend = ek_launch_lend,
    .row = ek_launch_row,
    .meet = ek_team_rules_meet,
};

/* The plain libraries may be on the link line too, and einkorn-mpi brings the core along. That is harmless unless one
 * comes first. Each is known by one of its functions. */
__attribute__((constructor(101))) static void install(void) {
  static const char *const plain[][2] = {
      {"einkorn", "ek_launch_range_"}, {"einkorn-fft", "ek_fft_create_any"}, {"einkorn-linalg", "ek_dot_any"}};
  ek_checking = &checker;
  for (size_t k = 0; k < sizeof plain / sizeof *plain; k++) {
    if (ek_is_in_library((uintptr_t)dlsym(RTLD_DEFAULT, plain[k][1]))) continue;
    (void)fprintf(stderr,
                  "einkorn: this program has %s before einkorn-check, so its work would not be checked.\n"
                  "Put einkorn-check first among Einkorn's libraries, for the linker, pkg-config or CMake.\n",
                  plain[k][0]);
    _Exit(EXIT_FAILURE);
  }
}
