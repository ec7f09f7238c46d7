/* Advice: findings in words, each with its remedy. */
#ifndef EK_PROFILE_ADVICE_H
#define EK_PROFILE_ADVICE_H

#include "base/text.h"
#include "profile/findings.h"

/* Appends one line, about a finding that is among these. */
void ek_advice_write(ek_text *text, const ek_findings *findings, ek_finding kind);

/* For the setting 'verify': calls `verify`, and if that succeeds prints whatever would hold the job back on a GPU and
 * has not yet been said of its kernel. */
ek_status ek_advice_verify(const ek_job *job, const ek_exec *exec,
                           ek_status (*verify)(const ek_job *, const ek_exec *));

#endif
