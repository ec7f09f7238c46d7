/* A snapshot holds the variables of one translation unit, and several units may declare the same one. */
#include "fuse/host/globals.h"

#include <string.h>

static bool agrees_on(const ek_job *job, const ek_mark_ *variable, const char *value) {
  const char *own = job->globals;
  for (const ek_mark_ *mark = job->plan->site.unit; mark; mark = mark->next) {
    if (mark->kind != EK_MARK_GLOBAL_) continue;
    if (mark->address == variable->address && memcmp(own, value, ek_min_size(mark->size, variable->size)) != 0)
      return false;
    own += mark->size;
  }
  return true;
}

static bool agree(const ek_job *a, const ek_job *b) {
  const char *value = b->globals;
  for (const ek_mark_ *mark = b->plan->site.unit; mark; mark = mark->next) {
    if (mark->kind != EK_MARK_GLOBAL_) continue;
    if (!agrees_on(a, mark, value)) return false;
    value += mark->size;
  }
  return true;
}

int ek_globals_agree_until(const ek_window *window, int first, int end) {
  const ek_job *units[EK_WINDOW_LIMIT]; /* the first job from each */
  int count = 0;
  for (int k = first; k < end; k++) {
    const ek_job *const job = window->commands[k].job;
    if (!job || !job->plan->globals_size) continue;
    int same = 0;
    while (same < count && units[same]->plan->site.unit != job->plan->site.unit) same++;
    if (same < count) {
      if (memcmp(units[same]->globals, job->globals, job->plan->globals_size) != 0) return k;
      continue;
    }
    for (int unit = 0; unit < count; unit++)
      if (!agree(units[unit], job)) return k;
    units[count++] = job;
  }
  return end;
}
