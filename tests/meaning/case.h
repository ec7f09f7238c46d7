/* A case is a C file with a kernel `EK_FOR(probe, (i), ek_out(double, 1, got))` and a macro PROBE_COUNT. Each of the
 * items from 0 to PROBE_COUNT writes got(i). This is how the driver sees it. */
#ifndef EK_TESTS_MEANING_CASE_H
#define EK_TESTS_MEANING_CASE_H

#include <einkorn/einkorn.h>

typedef ek_view(double, 1) ek_case_values;

ek_index ek_case_count(void);
ek_status ek_case_launch(ek_exec *exec, ek_index begin, ek_index end, ek_case_values got);

#endif
