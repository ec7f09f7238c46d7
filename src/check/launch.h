/* The kernel that is running on sim: its views, and what else it may touch. Only the thread that runs it uses these. */
#ifndef EK_CHECK_LAUNCH_H
#define EK_CHECK_LAUNCH_H

#include "check/shadow.h"
#include "runtime/checker.h"

typedef struct ek_checked_launch {
  const ek_job *job;
  const ek_exec *exec;
  const ek_facts *facts;
  const ek_task_ *member;       /* of a team, that is running; or NULL */
  ek_index row[EK_MAX_INDICES]; /* the row's first item, or the team, in the order of the job's loops */
  bool has_teams;
  bool own;                      /* it is one of Einkorn's kernels */
  bool copies, copied_unwritten; /* it is one that only moves elements, which need not have been written */
  bool provisional;              /* this is a pass of a scan in which `final` is false */
  bool delivering;               /* the items have run, and the results are being stored */
  bool has_bad_index;            /* one has been reported, and so an access outside the footprint is no news */
  bool has_sampled;
  int unsampled; /* items until ek_footprint_choose is next called */
  ek_shadow scratch;
} ek_checked_launch;
extern EK_INTERNAL ek_checked_launch ek_launch;

/* As in ek_checker. */
void ek_launch_begin(const ek_job *job, const ek_exec *exec, bool own);
void ek_launch_end(void);
void ek_launch_step(ek_step step, const ek_task_ *task);
void ek_launch_lend(ek_loan loan, ek_span bytes);
void ek_launch_row(const ek_task_ *task, ek_index number);

/* Whether the address is in something that sim has lent for its bookkeeping, or on the stack; and if so, that. */
bool ek_find_loan(ek_span *loan, uintptr_t address);

/* A field that is a view, or scratch, in these arguments. */
ek_any_view ek_view_in(const void *args, const ek_field *field);

/* ek_shadow_near, which in a kernel finds the scratch too. */
ek_shadow *ek_launch_shadow_near(uintptr_t address);

/* The scratch view, of any thread, that is nearest to the address; and its field. */
const ek_field *ek_find_scratch(ek_any_view *view, uintptr_t address);

/* ek_name_place, in terms of the running kernel's own view of the element if it has one. */
ek_phrase ek_name_element(const ek_shadow *shadow, const ek_memory_access *access);

/* Whether nothing but one queue's commands can reach the block, so that no record outlasts its kernel. */
bool ek_is_private(const ek_shadow *shadow, const ek_exec *exec);

/* Readies a shadow for the running command's records. */
void ek_shadow_use(ek_shadow *shadow, const ek_exec *exec);

/* indices.c */

/* An index just past the end may only be making an end pointer, so it is a mistake once that element is used. The first
 * call is for each later access, and the second for when the item ends. */
void ek_index_follow(const ek_memory_access *access);
void ek_index_end(void);

/* teams.c */

/* A member is about to be resumed, is at the start of the body, or has reached a barrier or a collective. */
void ek_team_rules_resume(const ek_team *team);
void ek_team_rules_begin_member(void);
void ek_team_rules_meet(ek_level_ level, const char *file, int line);

/* For a write to a partial from a vector or spread loop. */
void ek_report_result_update(const ek_memory_access *access);

#endif
