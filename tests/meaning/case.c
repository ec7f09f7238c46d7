/* Compiled once for each case, with the case's flags. The case comes first, so that it may set feature macros. */
#include EK_CASE_FILE /* NOLINT(bugprone-suspicious-include) */

#include "case.h"

ek_index ek_case_count(void) { return PROBE_COUNT; }

ek_status ek_case_launch(ek_exec *ek_queue, ek_index ek_from, ek_index ek_to, ek_case_values ek_got) {
  return probe(ek_range(ek_queue, ek_from, ek_to), ek_got);
}
