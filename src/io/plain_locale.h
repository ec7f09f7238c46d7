/* Numbers in files have C's decimal point, whatever the program's locale. */
#ifndef EK_IO_PLAIN_LOCALE_H
#define EK_IO_PLAIN_LOCALE_H

#include <locale.h>

/* Changes this thread's locale, and returns what to pass to ek_restore_locale. */
static inline locale_t ek_use_plain_locale(void) {
  const locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
  return plain ? uselocale(plain) : plain;
}

static inline void ek_restore_locale(locale_t previous) {
  if (previous) freelocale(uselocale(previous));
}

#endif
