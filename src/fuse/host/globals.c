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

static bool touches_unit(const ek_effects *effects, const ek_mark_ *unit) {
  for (const ek_mark_ *mark = unit; mark; mark = mark->next) {
    if (mark->kind != EK_MARK_GLOBAL_) continue;
    const int64_t low = (int64_t)(uintptr_t)mark->address, high = low + (int64_t)mark->size;
    for (const ek_touch *touch = effects->touches; touch < effects->touches + effects->touch_count; touch++)
      if (touch->low < high && low < touch->high) return true;
  }
  return false;
}

bool ek_touches_globals(const ek_effects *effects, const ek_effects *const *others, int count) {
  const ek_mark_ *units[EK_WINDOW_LIMIT];
  for (int k = 0, seen = 0; k < count; k++) {
    const ek_plan *const plan = others[k]->plan;
    if (!plan || !plan->globals_size) continue;
    int same = 0;
    while (same < seen && units[same] != plan->site.unit) same++;
    if (same == seen && touches_unit(effects, units[seen++] = plan->site.unit)) return true;
  }
  return false;
}
