/* Windows last for one pass over the items. */
#include "check/windows.h"

#include "check/launch.h"
#include "check/races.h"
#include "check/unwritten.h"

ek_window ek_windows[EK_WINDOWS];
ek_shortcut ek_shortcuts[EK_SHORTCUTS];
uint32_t ek_window_count = EK_FIRST_FREE_WINDOW;

static uint32_t replaced;

uint32_t ek_window_of(const ek_field *field) {
  for (uint32_t number = EK_FIRST_FREE_WINDOW; number < ek_window_count; number++)
    if (ek_windows[number].field == field) return number;
  return EK_NO_WINDOW;
}

ek_window ek_window_over(ek_span bytes, unsigned kinds) {
  ek_window window = {.start = (uintptr_t)bytes.start, .reach = {SIZE_MAX, SIZE_MAX}};
  for (int kind = 0; kind < EK_ACCESS_KINDS; kind++) window.limit[kind] = kinds >> kind & 1 ? bytes.size : 0;
  return window;
}

static void move(ek_window *window) {
  const ek_job *const job = ek_launch.job;
  uintptr_t distance = 0;
  for (int d = 0; d < job->rank; d++) distance += window->steps[d] * (uintptr_t)(ek_launch.row[d] - job->lo[d]);
  for (int k = 0; k < 2; k++) window->origin[k] = window->first_origin[k] + distance;
}

uint32_t ek_window_open(const ek_window *window) {
  const uint32_t number = ek_window_count < EK_WINDOWS
                              ? ek_window_count++
                              : EK_FIRST_FREE_WINDOW + replaced++ % (EK_WINDOWS - EK_FIRST_FREE_WINDOW);
  ek_windows[number] = *window;
  if (window->moves) move(&ek_windows[number]);
  return number;
}

uint32_t ek_window_open_plain(uint32_t number, ek_span bytes, bool writable) {
  if (number == EK_NO_WINDOW) number = ek_window_open(&ek_windows[EK_NO_WINDOW]);
  ek_window *const window = &ek_windows[number];
  window->start = (uintptr_t)bytes.start;
  window->limit[EK_PLAIN_READ] = window->limit[EK_ATOMIC_READ] = bytes.size;
  window->limit[EK_PLAIN_WRITE] = window->limit[EK_ATOMIC_WRITE] = writable ? bytes.size : 0;
  window->reach[0] = window->reach[1] = SIZE_MAX;
  return number;
}

void ek_windows_close(uint32_t first) {
  for (uint32_t number = first; number < ek_window_count; number++)
    for (int kind = 0; kind < EK_ACCESS_KINDS; kind++) ek_windows[number].limit[kind] = 0;
  ek_window_count = EK_FIRST_FREE_WINDOW;
}

void ek_windows_move(void) {
  for (ek_window *window = ek_windows + EK_FIRST_FREE_WINDOW; window < ek_windows + ek_window_count; window++)
    if (window->moves) move(window);
}

void ek_windows_bind_scratch(const void *args) {
  for (ek_window *window = ek_windows + EK_FIRST_FREE_WINDOW; window < ek_windows + ek_window_count; window++)
    if (window->field && window->field->kind == EK_PARAM_SCRATCH_)
      window->start = (uintptr_t)((const ek_packed_view *)ek_field_in((void *)args, window->field))->data;
}

void ek_check_in_window(const ek_window *window, const ek_memory_access *access) {
  ek_shadow *const shadow = window->shadow;
  if (!shadow) return;
  ek_shortcut *const shortcut = &ek_shortcuts[access->pc % EK_SHORTCUTS];
  if (shortcut->pc != access->pc) shortcut->pc = access->pc, shortcut->site = ek_site_at(access->pc)->number;

  if (window->records) ek_record_access(shadow, access, shortcut->site);
  if (!ek_is_surely_written(shadow->unwritten, access->address - shadow->start, access->size))
    ek_unwritten_check(shadow, access);
}
