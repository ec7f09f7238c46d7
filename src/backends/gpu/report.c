/* A device has no snprintf, so it sends a format and its values, and the host puts the text together. */
#include "backends/gpu/report.h"

#include "backends/gpu/format.h"
#include "runtime/running.h"

_Static_assert((int)EK_REPORT_STRING_ >= (int)EK_REPORT_TEXT_SIZE, "one string can fill the text");

static const void *string_in(void *box, int value, bool wide) {
  return wide ? NULL : ((const ek_report_box_ *)box)->strings[value];
}

ek_status ek_report_take(ek_report_box_ *box) {
  if (!ek_report_is_waiting(box) || !__atomic_exchange_n(&box->written, 0, __ATOMIC_ACQUIRE)) return EK_OK;
  char text[EK_REPORT_TEXT_SIZE + 1] = "";
  FILE *const out = fmemopen(text, sizeof text, "w");
  if (out) {
    ek_format_print(out, box->format, (ek_values_){.bits = box->values, .count = box->count}, string_in, box);
    (void)fclose(out);
  }
  text[EK_REPORT_TEXT_SIZE - 1] = '\0';
  const ek_status status = ek_report_set_error(box->kernel, box->file, box->line, out ? text : box->format);
  __atomic_store_n(&box->claimed, 0, __ATOMIC_RELEASE);
  return status;
}
