/* A device has no snprintf, so it sends a format and 64 bits for each value. Each conversion is given to the host's own
 * snprintf in turn, which makes the text the same as on a CPU. */
#include "backends/gpu/report.h"

#include "runtime/running.h"

#include <stdio.h>
#include <string.h>

_Static_assert((int)EK_REPORT_STRING_ >= (int)EK_REPORT_TEXT_SIZE, "one string can fill the text");

enum { SPEC_SIZE = 64 };

/* Copies the conversion that starts at `format` to `spec`, with the next value in place of each `*`. Returns its length
 * in the format, or 0 if it is incomplete or too long. */
static size_t read_spec(char spec[static SPEC_SIZE], const char *format, const ek_report_box_ *box, int *next) {
  const size_t length = 2 + strspn(format + 1, "-+ #'0123456789.*hlLjzt");
  if (!format[length - 1]) return 0;
  size_t used = 0;
  for (size_t k = 0; k < length; k++) {
    if (used + sizeof "-2147483648" > SPEC_SIZE || (format[k] == '*' && *next == box->count)) return 0;
    const int number = format[k] == '*' ? (int)box->values[(*next)++] : 0;
    if (format[k] != '*')
      spec[used++] = format[k];
    else if (number < 0 && format[k - 1] == '.')
      used--; /* a negative precision is none */
    else
      used += (size_t)snprintf(spec + used, SPEC_SIZE - used, "%d", number);
  }
  spec[used] = '\0';
  return length;
}

/* Returns what snprintf does, or -1 for a conversion that a device cannot supply, such as %n or %ls. */
static int print_value(char *text, size_t room, const char *spec, uint64_t bits, const char *string) {
  const char conversion = spec[strlen(spec) - 1];
  const bool wide = strpbrk(spec, "lLjzt");
  double real = 0;
  memcpy(&real, &bits, sizeof real);
  if (strchr("diouxX", conversion) && wide) return snprintf(text, room, spec, bits);
  if (strchr("diouxXc", conversion) && !wide) return snprintf(text, room, spec, (int)bits);
  if (strchr("aAeEfFgG", conversion))
    return strchr(spec, 'L') ? snprintf(text, room, spec, (long double)real) : snprintf(text, room, spec, real);
  if (conversion == 's' && !wide) return snprintf(text, room, spec, string);
  /* NOLINTNEXTLINE(performance-no-int-to-ptr): it is only printed */
  return conversion == 'p' ? snprintf(text, room, spec, (void *)bits) : -1;
}

/* Whatever cannot be converted is copied as it stands. */
static void format_text(char text[static EK_REPORT_TEXT_SIZE], const ek_report_box_ *box) {
  size_t used = 0;
  int next = 0;
  for (const char *at = box->format; *at && used < EK_REPORT_TEXT_SIZE - 1;) {
    char spec[SPEC_SIZE];
    const bool escaped = at[0] == '%' && at[1] == '%';
    const size_t length = *at == '%' && !escaped ? read_spec(spec, at, box, &next) : 0;
    int printed = -1;
    if (length && next < box->count) {
      printed = print_value(text + used, EK_REPORT_TEXT_SIZE - used, spec, box->values[next], box->strings[next]);
      next++;
    }
    if (printed < 0) {
      text[used++] = *at;
      at += escaped ? 2 : 1;
    } else {
      used = ek_min_size(used + (size_t)printed, EK_REPORT_TEXT_SIZE - 1);
      at += length;
    }
  }
  text[used] = '\0';
}

ek_status ek_report_take(ek_report_box_ *box) {
  if (!ek_report_is_waiting(box) || !__atomic_exchange_n(&box->written, 0, __ATOMIC_ACQUIRE)) return EK_OK;
  char text[EK_REPORT_TEXT_SIZE];
  format_text(text, box);
  const ek_status status = ek_report_set_error(box->kernel, box->file, box->line, text);
  __atomic_store_n(&box->claimed, 0, __ATOMIC_RELEASE);
  return status;
}
