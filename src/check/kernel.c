/* Judging an access of a kernel that no permit admits: is that memory within a GPU's reach, and has the kernel declared
 * it so? Each function returns the number of a permit that admits the access, or EK_NO_PERMIT if it has reported a
 * mistake or has done the checking itself. */
#include "check/footprint.h"
#include "check/unwritten.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

enum {
  READS = 1 << EK_PLAIN_READ | 1 << EK_ATOMIC_READ,
  ATOMICS = 1 << EK_ATOMIC_READ | 1 << EK_ATOMIC_WRITE,
  ALL_KINDS = (1 << EK_ACCESS_KINDS) - 1
};

#define FOR_EACH_FIELD(field)                                                                                 \
  for (const ek_field *field = ek_launch.job->plan->fields, *end_ = field + ek_launch.job->plan->field_count; \
       field < end_; field++)

static ek_span span_of(const ek_field *field) {
  ek_packed_view *const view = ek_field_in(ek_launch.job->args, field);
  return ek_field_is_view(field) && view->data ? ek_packed_span(view, field) : (ek_span){0};
}

static uint32_t refuse(const char *mistake, const ek_shadow *shadow, const ek_memory_access *access,
                       const char *because, const char *remedy) {
  if (ek_is_news(mistake, access->pc))
    ek_report_access(mistake, access, ek_name_element(shadow, access).text, because, remedy);
  return EK_NO_PERMIT;
}

/* Memory that is not Einkorn's. */

/* A search for the nearest pointer at or below an address, and at most `distance` below it. */
typedef struct lead {
  uintptr_t address;
  size_t distance;
  const ek_field *field; /* that holds it, or NULL */
  const char *where;
} lead;

static void search(lead *best, const ek_field *field, ek_span bytes) {
  for (size_t k = 0; k + sizeof(uintptr_t) <= bytes.size; k += sizeof(uintptr_t)) {
    uintptr_t word;
    memcpy(&word, bytes.start + k, sizeof word);
    if (word && best->address - word <= best->distance)
      *best = (lead){best->address, best->address - word, field, bytes.start + k};
  }
}

static lead search_values(uintptr_t address, size_t distance) {
  lead best = {address, distance, NULL, NULL};
  FOR_EACH_FIELD(field) {
    if (field->kind == EK_PARAM_VALUE_ || field->kind == EK_PARAM_CONSTANT_)
      search(&best, field, (ek_span){ek_field_in(ek_launch.job->args, field), field->size});
  }
  return best;
}

/* Names host memory by the value or the element that most likely led there. */
static ek_phrase name_host_memory(const ek_memory_access *access) {
  enum { LIKELY_DISTANCE = 1 << 24 };
  lead best = search_values(access->address, LIKELY_DISTANCE);
  FOR_EACH_FIELD(field) {
    if (field->type == EK_TYPE_OTHER) search(&best, field, span_of(field));
  }
  if (!best.field) return ek_phrase_of("address %#zx", (size_t)access->address);
  const ek_memory_access holder = {.address = (uintptr_t)best.where, .size = sizeof(uintptr_t)};
  const ek_shadow *const shadow = ek_shadow_near(holder.address);
  const ek_phrase name = shadow ? ek_name_element(shadow, &holder) : ek_phrase_of("its argument %s", best.field->name);
  return ek_phrase_of("what %s points to, at (%zu)", name.text, best.distance / access->size);
}

static uint32_t refuse_host_memory(const ek_shadow *shadow, const ek_memory_access *access) {
  enum { NULL_PAGE = 4096 };
  const char *const mistake = access->address < NULL_PAGE ? "null pointer" : "host memory reached";
  if (!ek_is_news(mistake, access->pc)) return EK_NO_PERMIT;
  if (access->address < NULL_PAGE)
    ek_report_access(mistake, access, ek_phrase_of("address %#zx", (size_t)access->address).text, "",
                     "Allocate the view or the memory first.");
  else
    ek_report_access(
        mistake, access, (shadow ? ek_name_element(shadow, access) : name_host_memory(access)).text,
        ek_phrase_of(", but it is in host memory, which %s cannot reach", ek_launch.exec->device->name).text,
        "Copy it to a view on that queue, and pass the view as a parameter or in an EK_STRUCT.");
  return EK_NO_PERMIT;
}

/* The C library's macros for what a kernel may call read these. */
static bool is_of_the_c_library(uintptr_t address) {
  return address == (uintptr_t)__ctype_b_loc() || address == (uintptr_t)__ctype_tolower_loc() ||
         address == (uintptr_t)__ctype_toupper_loc() || address == (uintptr_t)&stdout;
}

static uint32_t judge_global(const ek_mark_ *mark, const ek_memory_access *access) {
  static const char mistake[] = "write to an EK_GLOBAL";
  if (!ek_writes(access->kind)) return ek_permit_open_plain(EK_NO_PERMIT, (ek_span){mark->address, mark->size}, false);
  if (ek_is_news(mistake, access->pc))
    ek_report_access(mistake, access, ek_phrase_of("global \"%s\"", mark->name).text, ", but a GPU has only a copy",
                     "Keep the value in a view, or make it the result of a reduction.");
  return EK_NO_PERMIT;
}

/* A GPU has its own copy of each constant that a kernel names, but not of one that the host points it to. So there is
 * no permit for a segment that an argument points into. */
static uint32_t judge_constant(uintptr_t start, size_t size, const ek_memory_access *access) {
  if (!search_values(start + size - 1, size - 1).field)
    return ek_permit_open_plain(EK_NO_PERMIT, (ek_span){(char *)start, size}, false);
  return search_values(access->address, 0).field ? refuse_host_memory(NULL, access) : EK_NO_PERMIT;
}

static uint32_t judge_other_memory(const ek_memory_access *access) {
  const ek_permit *const partials = &ek_permits[EK_PARTIALS_PERMIT];
  if (ek_within(partials->start, partials->limit[EK_PLAIN_READ], access)) {
    ek_report_result_update(access);
    return EK_NO_PERMIT;
  }
  ek_span loan;
  if (ek_find_loan(&loan, access->address)) return ek_permit_open_plain(EK_NO_PERMIT, loan, true);
  if (ek_launch.delivering) return EK_NO_PERMIT;
  for (const ek_mark_ *mark = ek_launch.job->plan->site.unit; mark; mark = mark->next)
    if (mark->kind == EK_MARK_GLOBAL_ && ek_within((uintptr_t)mark->address, mark->size, access))
      return judge_global(mark, access);
  if (ek_writes(access->kind)) return refuse_host_memory(NULL, access);
  if (is_of_the_c_library(access->address))
    return ek_permit_open_plain(EK_NO_PERMIT, (ek_span){(char *)access->address, access->size}, false);
  uintptr_t start;
  size_t size;
  return ek_find_constants(&start, &size, access->address) ? judge_constant(start, size, access)
                                                           : refuse_host_memory(NULL, access);
}

/* Scratch. */

static uint32_t judge_scratch(const ek_memory_access *access) {
  ek_any_view view;
  const ek_field *const field = ek_find_scratch(&view, access->address);
  const ek_span bytes = ek_span_of(&view);
  if (!ek_within((uintptr_t)bytes.start, bytes.size, access))
    return refuse("out of bounds", &ek_launch.scratch, access,
                  ek_phrase_of(", but it has %zu elements", bytes.size / view.element_size).text,
                  "Check the index, and the launch's ek_shape.");
  ek_permit permit = ek_permit_over(bytes, ALL_KINDS);
  permit.shadow = &ek_launch.scratch, permit.records = true, permit.field = field;
  if (ek_view_in(ek_launch.member->args, field).data == view.data) return ek_permit_open(&permit);
  ek_check_in_permit(&permit, access); /* it is another thread's */
  return EK_NO_PERMIT;
}

/* Blocks. */

static unsigned kinds_declared(const ek_field *field) {
  return !(field->access & EK_WRITE) ? READS : field->kind == EK_PARAM_SCATTER_ ? ATOMICS : ALL_KINDS;
}

static unsigned kinds_allowed_now(void) { return ek_launch.provisional ? READS : ALL_KINDS; }

/* An ek_pointer declares all of the block that it points into. */
static bool has_pointer_into(const ek_shadow *shadow) {
  FOR_EACH_FIELD(field) {
    uintptr_t pointer = 0;
    if (field->kind == EK_PARAM_POINTER_) memcpy(&pointer, ek_field_in(ek_launch.job->args, field), sizeof pointer);
    if (pointer - shadow->start <= shadow->size) return true;
  }
  return false;
}

static bool may_be_written(const ek_shadow *shadow, ek_span bytes) {
  FOR_EACH_FIELD(field) {
    if (field->access & EK_WRITE && ek_spans_overlap(bytes, span_of(field))) return true;
  }
  return has_pointer_into(shadow);
}

/* Reads need no records where any write would be a mistake of its own, and nothing outside the kernel can write. */
static uint32_t open_view(ek_shadow *shadow, const ek_field *field) {
  const uint32_t open = ek_permit_of(field);
  if (open) return open;
  const ek_span bytes = span_of(field);
  const uintptr_t start = ek_max_size((uintptr_t)bytes.start, shadow->start),
                  end = ek_min_size((uintptr_t)bytes.start + bytes.size, shadow->start + shadow->size);
  ek_permit permit = ek_permit_over((ek_span){(char *)start, end - start}, kinds_declared(field) & kinds_allowed_now());
  permit.field = field;
  permit.records = !ek_is_private(shadow, ek_launch.exec) || may_be_written(shadow, bytes);
  permit.shadow = permit.records || shadow->unwritten ? shadow : NULL;
  ek_footprint_confine(&permit);
  return ek_permit_open(&permit);
}

/* For memory that the kernel reaches by a pointer, or by a view that is hidden in a value or an element. */
static uint32_t open_block(ek_shadow *shadow, const ek_memory_access *access) {
  const ek_span bytes = {(char *)shadow->start, shadow->size};
  unsigned kinds = kinds_allowed_now();
  if (!ek_launch.delivering && !has_pointer_into(shadow)) {
    FOR_EACH_FIELD(field) {
      if (ek_spans_overlap(bytes, span_of(field))) kinds &= kinds_declared(field);
    }
  }
  ek_permit permit = ek_permit_over(bytes, kinds);
  permit.shadow = shadow, permit.records = true;
  if (kinds >> access->kind & 1) return ek_permit_open(&permit);
  ek_check_in_permit(&permit, access);
  return EK_NO_PERMIT;
}

static uint32_t refuse_declared(const ek_shadow *shadow, const ek_field *field, const ek_memory_access *access) {
  if (field->access & EK_WRITE)
    return refuse("plain access to a scatter view", shadow, access,
                  ek_phrase_of(", but its parameter %s may only be contributed to", field->name).text,
                  "Use ek_scatter_add, and read the view in a later kernel.");
  return refuse("write to a read-only view", shadow, access,
                ek_phrase_of(", but its parameter %s is read-only", field->name).text,
                strchr(field->name, '.') ? "Declare the member with ek_inout, and pass the bundle with ek_struct."
                                         : "Declare it with ek_inout, in place of ek_in.");
}

static uint32_t refuse_footprint(const ek_shadow *shadow, const ek_memory_access *access) {
  if (ek_launch.has_bad_index) return EK_NO_PERMIT;
  return refuse("access outside the footprint", shadow, access,
                ", but the kernel's source gives no view that element, and fusion relies on that",
                "Stay within the views that are passed, and reach them by ek_at or a pointer. Do not hide an address "
                "in an integer, or let code under #if EK_ON_DEVICE use other elements than the host's.");
}

static uint32_t judge_block(ek_shadow *shadow, const ek_memory_access *access) {
  if (!ek_launch.delivering && !ek_exec_reaches(ek_launch.exec, shadow->place)) {
    if (shadow->place.space == EK_HOST) return refuse_host_memory(shadow, access);
    return refuse("another device's memory reached", shadow, access,
                  ek_phrase_of(", but it is in %s", ek_place_name(shadow->place)).text,
                  "Copy it to the kernel's processor with ek_mirror_to, and pass that view as an argument.");
  }
  ek_shadow_use(shadow, ek_launch.exec);
  if (ek_launch.delivering) return open_block(shadow, access);
  if (ek_launch.provisional && ek_writes(access->kind))
    return refuse("write before a scan's final pass", shadow, access, ", while its final flag is false",
                  "A scan's body runs more than once. Write only under `if (final)`.");

  const ek_field *forbidding = NULL;
  bool is_declared = false;
  FOR_EACH_FIELD(field) {
    const ek_span bytes = span_of(field);
    if (!ek_within((uintptr_t)bytes.start, bytes.size, access)) continue;
    const bool allows = kinds_declared(field) >> access->kind & 1;
    if (allows && ek_footprint_covers(field, access)) return open_view(shadow, field);
    const ek_any_view view = ek_view_in(ek_launch.job->args, field);
    ek_index subscripts[EK_MAX_RANK];
    if (!allows && ek_find_element(subscripts, &view, access->address)) forbidding = field;
    is_declared |= allows;
  }
  if (forbidding && !has_pointer_into(shadow) && !(is_declared && ek_launch.facts->footprint.known))
    return refuse_declared(shadow, forbidding, access);
  return ek_launch.facts->footprint.known ? refuse_footprint(shadow, access) : open_block(shadow, access);
}

static uint32_t judge(const ek_memory_access *access) {
  if (ek_is_in_arena(access->address, NULL)) {
    ek_shadow *const shadow = ek_shadow_of(access);
    return shadow ? judge_block(shadow, access) : EK_NO_PERMIT;
  }
  ek_span loan;
  const bool in_scratch = ek_launch.member && ek_launch_shadow_near(access->address) == &ek_launch.scratch;
  return in_scratch && !ek_find_loan(&loan, access->address) ? judge_scratch(access) : judge_other_memory(access);
}

void ek_check_kernel_access(const ek_memory_access *access) {
  const unsigned doubts = ek_this_thread.doubts;
  if (doubts & EK_DOUBT_FIRST_WRITE) ek_first_write_follow(access);
  if (doubts & EK_DOUBT_INDEX) ek_index_follow(access);

  uint32_t number = ek_permit_for(access->address, access->size, access->kind);
  const ek_field *const field = ek_permits[number].field;
  if (!number ||
      (doubts & EK_DOUBT_FOOTPRINT && field && ek_field_is_view(field) && !ek_footprint_covers(field, access)))
    number = judge(access);
  if (!number) return;
  ek_shortcuts[access->pc % EK_SHORTCUTS].permit = number * (uint32_t)sizeof(ek_permit);
  ek_check_in_permit(&ek_permits[number], access);
}
