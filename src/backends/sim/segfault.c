/* The handler of SIGSEGV. It takes no lock and allocates nothing. */
#include "backends/sim/segfault.h"

#include "backends/sim/memory.h"
#include "memory/block.h"
#include "runtime/running.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static struct sigaction previous;

/* Writes the strings up to a NULL. */
static void say(const char *const *strings) {
  for (; *strings; strings++)
    if (write(STDERR_FILENO, *strings, strlen(*strings)) < 0) return;
}
#define SAY(...) say((const char *const[]){__VA_ARGS__, NULL})

static _Noreturn void report(const void *address, int ordinal) {
  const char *const label = ek_block_label_at(address);
  const ek_running culprit = ek_now_running;
  const char number[] = {(char)('0' + ordinal), '\0'};

  if (culprit.job)
    SAY("einkorn: kernel '", culprit.job->plan->kernel->name, "' runs on ", culprit.exec->device->name, ", but");
  else
    SAY("einkorn: host code");
  if (label)
    SAY(" touched view \"", label, "\", which is in the memory of sim:", number, ".\n");
  else
    SAY(" touched the memory of sim:", number, ", outside any live view.\n");
  SAY(culprit.job ? "Copy it to the kernel's processor with ek_mirror_to, and pass that view as an argument.\n"
                  : "Copy it with ek_mirror_copy or ek_get, or allocate it with ek_alloc_dual or in EK_SHARED.\n");
  abort();
}

static void on_fault(int number, siginfo_t *info, void *context) {
  const bool sent = info->si_code <= 0; /* by kill or raise, so it has no address and will not recur */
  int ordinal;
  if (!sent && ek_sim_locate(info->si_addr, &ordinal) == EK_DEVICE) report(info->si_addr, ordinal);

  if (previous.sa_handler == SIG_DFL || previous.sa_handler == SIG_IGN) {
    (void)sigaction(number, &previous, NULL);
    if (sent) (void)raise(number);
    return;
  }
  const struct sigaction next = previous;
  if ((unsigned)next.sa_flags & SA_RESETHAND) previous.sa_handler = SIG_DFL;
  if (next.sa_flags & SA_SIGINFO)
    next.sa_sigaction(number, info, context);
  else
    next.sa_handler(number);
}

void ek_sim_segfault_start(void) {
  struct sigaction ours = {.sa_sigaction = on_fault, .sa_flags = SA_SIGINFO | SA_ONSTACK}, found;
  sigemptyset(&ours.sa_mask);
  if (!sigaction(SIGSEGV, &ours, &found) && found.sa_sigaction != on_fault) previous = found;
}

void ek_sim_segfault_stop(void) {
  struct sigaction found;
  if (!sigaction(SIGSEGV, NULL, &found) && found.sa_sigaction == on_fault) (void)sigaction(SIGSEGV, &previous, NULL);
}
