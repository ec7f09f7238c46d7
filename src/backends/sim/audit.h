/* Finding writes that a GPU would lose or misread: to an EK_GLOBAL, to a read-only view, or just past a block's end. */
#ifndef EK_SIM_AUDIT_H
#define EK_SIM_AUDIT_H

#include "runtime/job.h"

/* Digests of what a job must leave alone. Views of over a megabyte, and any after the first few, are left out. */
enum { EK_SIM_AUDITED_VIEWS = 64 };
typedef struct ek_audit {
  uint64_t globals;
  int count;
  struct {
    const ek_field *field;
    ek_span bytes; /* a read-only view, or what follows the block of one that is written */
    uint64_t digest;
  } views[EK_SIM_AUDITED_VIEWS];
} ek_audit;

/* Call these around the run of a clone, outside ek_job_swap_globals. The error is set, not raised. */
void ek_audit_begin(ek_audit *audit, const ek_job *job);
ek_status ek_audit_end(const ek_audit *audit, const ek_job *job);

/* Warns, once for each kernel, of what the front end has found against the rules of a team's loops. */
void ek_audit_team_rules(const ek_job *job);

/* False only if the parameters show that nothing which the kernel reads is something that it writes. */
bool ek_audit_may_read_its_writes(const ek_job *job);

#endif
