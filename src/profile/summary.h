/* The report of EINKORN_PROFILE. */
#ifndef EK_PROFILE_SUMMARY_H
#define EK_PROFILE_SUMMARY_H

/* Prints the totals to stderr, for a run that has lasted `seconds`. */
void ek_summary_print(double seconds);

#endif
