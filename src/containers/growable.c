/* Growable views on the host. Both counts live in the view's own memory, so all copies of a struct agree. */
#include "base/arithmetic.h"
#include "base/error.h"
#include "containers/container.h"

#include <einkorn/growable.h>
#include <string.h>

/* The bytes of every growable view's struct. */
typedef struct any_growable {
  ek_word_view words;
  ek_index capacity;
} any_growable;

/* One that nothing is appending to, and its counts. */
typedef struct idle_growable {
  any_growable self;
  ek_container_location where;
  uint64_t count[2];
} idle_growable;

static any_growable load(const void *growable) {
  any_growable loaded;
  memcpy(&loaded, growable, sizeof loaded);
  return loaded;
}

static ek_word_view part_of(ek_word_view words, ek_index first, ek_index count) {
  if (words.data) words.data += first;
  words.extent[0] = count, words.handle = EK_BORROWED_(words.handle);
  return words;
}

static ek_word_view counts_of(any_growable self) { return part_of(self.words, 0, self.words.data ? 2 : 0); }
static ek_index most_elements(size_t element_size) { return INT64_MAX / 4 / (ek_index)element_size; }
static ek_index words_for(ek_index count, size_t element_size) {
  return EK_GROWABLE_HEAD_ + ek_divide_up(count * (ek_index)element_size, 8);
}

static ek_status copy_counts(any_growable self, uint64_t *count, bool store) {
  ek_word_view here;
  const ek_status status = ek_wrap(&here, count, EK_HOST, EK_RIGHT, 2);
  if (status) return status;
  return store ? ek_copy(counts_of(self), here) : ek_copy(here, counts_of(self));
}

static ek_status read_counts(idle_growable *idle, const void *growable, const char *call) {
  *idle = (idle_growable){.self = load(growable)};
  const ek_status status = ek_container_wait(&idle->where, idle->self.words, call);
  return status ? status : copy_counts(idle->self, idle->count, false);
}

static bool has_overflowed(const idle_growable *idle) {
  return idle->count[EK_GROWABLE_ASKED_] > (uint64_t)idle->self.capacity;
}

static ek_status read_counts_strictly(idle_growable *idle, const void *growable, const char *call) {
  const ek_status status = read_counts(idle, growable, call);
  if (status || !has_overflowed(idle)) return status;
  return ek_fail(EK_ERROR_BOUNDS,
                 "%s: growable view \"%s\" has room for %ld elements, and kernels tried to make it hold %lu.\n"
                 "Call ek_growable_commit and launch again, or start with a larger capacity.",
                 call, idle->where.label, idle->self.capacity, idle->count[EK_GROWABLE_ASKED_]);
}

/* The elements are left as they come, since none is read before it is written. */
static ek_status create(any_growable *made, ek_container_location where, ek_index capacity, size_t element_size,
                        uint64_t *count) {
  where.options.no_zero = true;
  made->capacity = capacity;
  ek_status status = ek_alloc_with(&made->words, where.label, where.options, words_for(capacity, element_size));
  if (!status && (status = copy_counts(*made, count, true))) ek_release(made->words);
  return status;
}

/* Moves to new memory, with the counts in `idle` and as many elements as they say. */
static ek_status grow(void *growable, idle_growable *idle, ek_index capacity, size_t element_size) {
  any_growable fresh;
  ek_status status = create(&fresh, idle->where, capacity, element_size, idle->count);
  if (status) return status;
  const ek_index used = words_for((ek_index)idle->count[EK_GROWABLE_ASKED_], element_size) - EK_GROWABLE_HEAD_;
  status = ek_copy(part_of(fresh.words, EK_GROWABLE_HEAD_, used), part_of(idle->self.words, EK_GROWABLE_HEAD_, used));
  if (status)
    ek_release(fresh.words);
  else if (!(status = ek_container_replace(idle->self.words, fresh.words)))
    memcpy(growable, &fresh, sizeof fresh);
  return status;
}

ek_status ek_growable_alloc_(void *growable, size_t element_size, const char *label, ek_exec *exec, ek_index capacity) {
  any_growable made;
  uint64_t count[2] = {0};
  ek_status status =
      ek_container_check_request(growable, "ek_growable_alloc", "capacity", capacity, most_elements(element_size));
  if (!status) status = create(&made, (ek_container_location){{.exec = exec}, label}, capacity, element_size, count);
  if (!status) memcpy(growable, &made, sizeof made);
  return status;
}

ek_status ek_growable_commit_(void *growable, size_t element_size, bool *again) {
  if (!again) return ek_fail_null("ek_growable_commit", "the flag");
  *again = false; /* so that a loop which ignores the status still ends */
  if (!growable) return ek_fail_null("ek_growable_commit", "the growable view");
  idle_growable idle;
  ek_status status = read_counts(&idle, growable, "ek_growable_commit");
  if (status) return status;
  const uint64_t asked = idle.count[EK_GROWABLE_ASKED_];
  if (!has_overflowed(&idle)) {
    idle.count[EK_GROWABLE_COMMITTED_] = asked;
    return copy_counts(idle.self, idle.count, true);
  }
  if (asked > (uint64_t)most_elements(element_size))
    return ek_fail(EK_ERROR_MEMORY,
                   "kernels tried to make growable view \"%s\" hold %lu elements, which no memory can.",
                   idle.where.label, asked);

  /* Growing by at least half keeps the cost of many small overflows linear. */
  const ek_index capacity = ek_max_index((ek_index)asked, idle.self.capacity + idle.self.capacity / 2);
  idle.count[EK_GROWABLE_ASKED_] = idle.count[EK_GROWABLE_COMMITTED_];
  status = grow(growable, &idle, capacity, element_size);
  *again = !status;
  return status;
}

ek_status ek_growable_reserve_(void *growable, size_t element_size, ek_index capacity) {
  idle_growable idle;
  ek_status status =
      ek_container_check_request(growable, "ek_growable_reserve", "capacity", capacity, most_elements(element_size));
  if (!status) status = read_counts_strictly(&idle, growable, "ek_growable_reserve");
  return status || capacity <= idle.self.capacity ? status : grow(growable, &idle, capacity, element_size);
}

ek_index ek_growable_size_(const void *growable) {
  idle_growable idle;
  return read_counts_strictly(&idle, growable, "ek_growable_size") ? -1 : (ek_index)idle.count[EK_GROWABLE_ASKED_];
}

ek_status ek_growable_view_(ek_view_ref_ view, const void *growable) {
  if (!view.address) return ek_fail_null("ek_growable_view", "the view");
  idle_growable idle;
  const ek_status status = read_counts_strictly(&idle, growable, "ek_growable_view");
  if (status) return status;
  ek_any_view elements = ek_any(part_of(idle.self.words, EK_GROWABLE_HEAD_, (ek_index)idle.count[EK_GROWABLE_ASKED_]));
  elements.type = view.type, elements.element_size = view.element_size;
  return ek_view_store_(view, elements);
}

ek_status ek_growable_clear_(const void *growable) {
  return ek_container_zero(counts_of(load(growable)), "ek_growable_clear");
}
ek_status ek_growable_clear_on_(const void *growable, ek_exec *exec) {
  return ek_container_zero_on(exec, counts_of(load(growable)), "ek_growable_clear_on");
}
