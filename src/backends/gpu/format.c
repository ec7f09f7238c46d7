/* Each conversion is given to the host's own fprintf in turn, which makes the text the same as on a CPU. */
#include "backends/gpu/format.h"

#include <string.h>

enum { SPEC_SIZE = 16 };

/* Spells the conversion with each flag once, and with a `*` for its width and its precision. */
static bool respell(char spec[static SPEC_SIZE], const ek_conversion_ *found) {
  const size_t tail = (size_t)(found->end - found->modifier);
  if (!found->letter || tail > strlen("lld")) return false;
  *spec++ = '%';
  for (const char *flag = "-+ #0'"; *flag; flag++)
    if (memchr(found->flags, *flag, (size_t)found->flag_count)) *spec++ = *flag;
  spec = stpcpy(spec, "*.*");
  memcpy(spec, found->modifier, tail);
  spec[tail] = '\0';
  return true;
}

static bool print_value(FILE *out, const ek_conversion_ *found, uint64_t bits, const void *string) {
  char spec[SPEC_SIZE];
  if (!respell(spec, found)) return false;
  const char letter = found->letter, modifier = *found->modifier;
  const bool is_integer = strchr("bBdiouxX", letter), is_real = strchr("aAeEfFgG", letter);
  const int width = found->width, precision = found->precision;
  double real = 0;
  memcpy(&real, &bits, sizeof real);
  if (is_integer && strchr("lLjzt", modifier))
    (void)fprintf(out, spec, width, precision, bits);
  else if (is_integer || letter == 'c')
    (void)fprintf(out, spec, width, precision, (int)bits);
  else if (is_real && strpbrk(spec, "L"))
    (void)fprintf(out, spec, width, precision, (long double)real);
  else if (is_real && (modifier == letter || found->modifier[1] == letter))
    (void)fprintf(out, spec, width, precision, real);
  else if (letter == 'p') /* NOLINTNEXTLINE(performance-no-int-to-ptr): it is only printed */
    (void)fprintf(out, spec, width, precision, (void *)bits);
  else if (string && (modifier == letter || modifier == 'l'))
    (void)fprintf(out, spec, width, precision, string);
  else
    return false;
  return true;
}

void ek_format_print(FILE *out, const char *format, ek_values_ values, ek_string_source *string_of, void *context) {
  while (*format) {
    const size_t plain = strcspn(format, "%");
    if (plain || format[1] == '%') {
      (void)fwrite(format, 1, plain ? plain : 1, out);
      format += plain ? plain : 2;
      continue;
    }
    const ek_conversion_ found = ek_format_read_(format + 1, &values);
    const void *const string = found.letter == 's' ? string_of(context, found.value, *found.modifier == 'l') : NULL;
    if (!found.letter || !print_value(out, &found, values.bits[found.value], string))
      (void)fwrite(format, 1, (size_t)(found.end - format), out);
    format = found.end;
  }
}
