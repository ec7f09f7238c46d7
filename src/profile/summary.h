/* The report of EINKORN_PROFILE. */
#ifndef EK_PROFILE_SUMMARY_H
#define EK_PROFILE_SUMMARY_H

#include "base/text.h"

/* The totals of a run that has lasted `seconds`: appended to a text, or printed to stderr. */
void ek_summary_write(ek_text *text, double seconds);
void ek_summary_print(double seconds);

#endif
