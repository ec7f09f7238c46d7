/* Following sim through a launch. */
#include "check/launch.h"

#include "base/arithmetic.h"
#include "base/describe.h"
#include "check/footprint.h"
#include "check/order.h"
#include "check/permits.h"
#include "check/strands.h"
#include "check/unwritten.h"

#include <string.h>

enum { MOST_LOANS = 16 };

ek_checked_launch ek_launch;

static ek_span loans[MOST_LOANS]; /* a ring, in which the first few stay: a later one replaces a table that has grown */
static size_t loan_count;
static uintptr_t stack_top; /* of the thread that runs the job */
static const char *thread_args;

/* Each reason to doubt concerns one item, or one turn of a member. */
static inline void end_doubts(void) {
  if (!(ek_this_thread.doubts & (EK_DOUBT_FIRST_WRITE | EK_DOUBT_INDEX))) return;
  ek_first_write_end();
  ek_index_end();
}

ek_any_view ek_view_in(const void *args, const ek_field *field) {
  ek_packed_view *const packed = ek_field_in((void *)args, field);
  ek_any_view view = {
      .data = packed->data, .element_size = field->element_size, .type = field->type, .rank = field->rank};
  for (int d = 0; d < view.rank; d++) {
    view.extent[d] = ek_packed_extents(packed)[d];
    view.stride[d] = ek_packed_strides(packed, view.rank)[d];
    view.begin[d] = ek_packed_begins(packed, view.rank)[d];
  }
  return view;
}

bool ek_is_private(const ek_shadow *shadow, const ek_exec *exec) {
  return shadow->place.space == EK_DEVICE && ek_queue_is_alone(exec);
}

void ek_shadow_use(ek_shadow *shadow, const ek_exec *exec) {
  if (shadow == &ek_launch.scratch) return;
  shadow->used = ek_running_work->began;
  shadow->expired = ek_is_private(shadow, exec) ? ek_clock.began[EK_STEP_PASS] : ek_waited_until;
  ek_unwritten_settle(shadow);
}

void ek_launch_begin(const ek_job *job, const ek_exec *exec, bool own) {
  const char *const name = job->plan->site.name;
  ek_launch =
      (ek_checked_launch){.job = job,
                          .exec = exec,
                          .facts = &ek_translate(&job->plan->site, ek_automatic_gpu->dialect, "")->facts,
                          .has_teams = job->plan->kernel->pattern == EK_TEAM_,
                          .own = own,
                          .copies = own && (ek_starts_with(name, "ek_copy_") || ek_starts_with(name, "ek_transpose_"))};
  loan_count = 0, thread_args = NULL;
  ek_launch_lend(EK_LOAN_BOOKKEEPING, (ek_span){job->args, job->plan->kernel->args_size});
  ek_set_in_kernel(true);
}

void ek_launch_end(void) {
  end_doubts();
  ek_make_held_report();
  const ek_plan *const plan = ek_launch.job->plan;
  for (int k = 0; ek_launch.copied_unwritten && k < plan->field_count; k++) {
    const ek_field *const field = &plan->fields[k];
    if (!ek_field_is_view(field) || !(field->access & EK_WRITE)) continue;
    const ek_span bytes = ek_packed_span(ek_field_in(ek_launch.job->args, field), field);
    ek_shadow *const shadow = bytes.size ? ek_shadow_near((uintptr_t)bytes.start) : NULL;
    if (shadow) ek_unwritten_recover(shadow, bytes);
  }
  ek_shadow_clear(&ek_launch.scratch);
  ek_permits_close(EK_NO_PERMIT + 1);
  ek_set_doubt(EK_DOUBT_FOOTPRINT, false);
  ek_set_in_kernel(false);
}

static void begin_team(const ek_task_ *task) {
  ek_launch.row[0] = task->lo[0];
  ek_clock.column = 0;
  ek_permits_move();
  ek_footprint_sample();
  if (ek_launch.scratch.size) ek_unwritten_poison(&ek_launch.scratch);
}

void ek_launch_step(ek_step step, const ek_task_ *task) {
  end_doubts();
  ek_strands_step(step, task);
  if (step == EK_STEP_LANE) {
    ek_launch.member = task;
    if (ek_launch.scratch.size && task->args != thread_args) ek_permits_bind_scratch(thread_args = task->args);
    ek_team_rules_resume(&task->team);
  } else if (step == EK_STEP_PHASE) {
    ek_launch.scratch.expired = ek_clock.now; /* since no other team sees it */
  } else if (step == EK_STEP_TEAM) {
    begin_team(task);
  } else if (step == EK_STEP_PASS || step == EK_STEP_DELIVER) {
    ek_launch.member = NULL;
    ek_launch.provisional = false;
    ek_launch.delivering = step == EK_STEP_DELIVER;
    ek_set_doubt(EK_DOUBT_FOOTPRINT, false);
    ek_permits_close(EK_FIRST_FREE_PERMIT);
  }
}

/* Another library's code has no instrumentation, so it is taken to use the whole of each view as that is declared. It
 * goes word by word, since a read counts as unwritten only if all its bytes are. */
static void use_views(const ek_job *job, bool writes) {
  const uintptr_t pc = (uintptr_t)job->plan->kernel->run;
  ek_site_at(pc)->has_written_first = true; /* no store follows these writes, so its value must not be judged */
  for (const ek_field *field = job->plan->fields; field < job->plan->fields + job->plan->field_count; field++) {
    if (!ek_field_is_view(field) || !(field->access & (writes ? EK_WRITE : EK_READ))) continue;
    const ek_span bytes = ek_packed_span(ek_field_in(job->args, field), field);
    for (size_t k = 0; k < bytes.size; k += sizeof(uint64_t))
      ek_check_kernel_access(&(ek_memory_access){.address = (uintptr_t)bytes.start + k,
                                                 .size = ek_min_size(bytes.size - k, sizeof(uint64_t)),
                                                 .pc = pc,
                                                 .kind = writes ? EK_PLAIN_WRITE : EK_PLAIN_READ});
  }
}

void ek_launch_row(const ek_task_ *task, ek_index number) {
  end_doubts();
  ek_launch.provisional = ek_launch.job->plan->kernel->pattern == EK_SCAN_ && !task->final;
  memcpy(ek_launch.row, task->lo, sizeof ek_launch.row);
  ek_strands_row(number);
  ek_permits_move();
  if (!ek_launch.job->on_stream) return;
  ek_checker_item_();
  use_views(ek_launch.job, false);
  use_views(ek_launch.job, true);
}

void ek_checker_item_(void) {
  if (!ek_this_thread.in_kernel) return;
  if (ek_launch.has_teams) {
    ek_team_rules_begin_member();
    return;
  }
  end_doubts();
  ek_clock_begin_item();
  ek_footprint_sample();
}

void ek_launch_lend(ek_loan loan, ek_span bytes) {
  enum { STAYING = 4 };
  switch (loan) {
  case EK_LOAN_BOOKKEEPING:
    loans[loan_count < MOST_LOANS ? loan_count : STAYING + loan_count % (MOST_LOANS - STAYING)] = bytes;
    loan_count++;
    break;
  case EK_LOAN_STACK:
    if (!bytes.size) stack_top = (uintptr_t)bytes.start;
    ek_permit_open_plain(EK_STACK_PERMIT, bytes, true);
    break;
  case EK_LOAN_PARTIALS: ek_permit_open_plain(EK_PARTIALS_PERMIT, bytes, true); break;
  case EK_LOAN_SCRATCH: ek_launch.scratch = (ek_shadow){.start = (uintptr_t)bytes.start, .size = bytes.size}; break;
  }
}

/* Between teams, and in a flat kernel, the code runs on the thread's own stack, and all of that below the launch is its
 * own. A member's stack always has a permit. */
bool ek_find_loan(ek_span *loan, uintptr_t address) {
  for (size_t k = 0; k < loan_count && k < MOST_LOANS; k++)
    if (address - (uintptr_t)loans[k].start < loans[k].size) {
      *loan = loans[k];
      return true;
    }
  enum { FURTHER_CALLS = 4096 };
  const uintptr_t here = (uintptr_t)__builtin_frame_address(0);
  const ek_permit *const member_stack = &ek_permits[EK_STACK_PERMIT];
  if (here - member_stack->start < member_stack->limit[EK_PLAIN_READ] || address < here || address >= stack_top)
    return false;
  *loan = (ek_span){(char *)here - FURTHER_CALLS, stack_top - here + FURTHER_CALLS};
  return true;
}

ek_shadow *ek_launch_shadow_near(uintptr_t address) {
  ek_shadow *const scratch = &ek_launch.scratch;
  const bool in_scratch = ek_this_thread.in_kernel && scratch->size &&
                          address - (scratch->start - EK_SCRATCH_MARGIN) < scratch->size + EK_SCRATCH_MARGIN;
  return in_scratch ? scratch : ek_shadow_near(address);
}

/* Picks the view that starts last at or before the address, or else the first. An address in the nearer half of the
 * margin before a view counts as that view's. */
const ek_field *ek_find_scratch(ek_any_view *view, uintptr_t address) {
  const ek_job *const job = ek_launch.job;
  const ek_index offset = (ek_index)(address - ek_launch.scratch.start) + EK_SCRATCH_MARGIN / 2;
  const ek_index into_threads = offset - (ek_index)job->team_scratch;
  const ek_index thread = into_threads > 0 && job->thread_scratch ? into_threads / (ek_index)job->thread_scratch : 0;
  const ek_field *found = job->plan->fields;
  ek_index start = INT64_MAX;
  for (const ek_field *field = job->plan->fields; field < job->plan->fields + job->plan->field_count; field++) {
    if (field->kind != EK_PARAM_SCRATCH_) continue;
    const ek_packed_view *const packed = ek_field_in(job->args, field);
    const ek_index own = (ek_index)(uintptr_t)packed->data +
                         (packed->handle ? (ek_index)job->team_scratch + thread * (ek_index)job->thread_scratch : 0);
    if (own <= offset ? own > start || start > offset : own < start) found = field, start = own;
  }
  *view = ek_view_in(job->args, found);
  view->data = (char *)ek_launch.scratch.start + start;
  return found;
}

ek_phrase ek_name_element(const ek_shadow *shadow, const ek_memory_access *access) {
  ek_index subscripts[EK_MAX_RANK];
  ek_any_view view;
  if (shadow == &ek_launch.scratch) {
    const ek_field *const field = ek_find_scratch(&view, access->address);
    ek_find_element(subscripts, &view, access->address);
    return ek_phrase_of("scratch \"%s\" at %s", field->name, ek_describe_tuple(subscripts, view.rank).text);
  }
  /* Einkorn's kernels see words and bytes where the user has elements. */
  const ek_plan *const plan = ek_this_thread.in_kernel && !ek_launch.own ? ek_launch.job->plan : NULL;
  for (int k = 0; plan && k < plan->field_count; k++) {
    if (!ek_field_is_view(&plan->fields[k])) continue;
    view = ek_view_in(ek_launch.job->args, &plan->fields[k]);
    if (view.data && ek_find_element(subscripts, &view, access->address))
      return ek_name_place(shadow, &view, access->address, access->size);
  }
  return ek_name_place(shadow, NULL, access->address, access->size);
}
