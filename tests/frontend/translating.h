/* Translating a sample in a test. It needs no device compiler. */
#ifndef EK_TESTS_FRONTEND_TRANSLATING_H
#define EK_TESTS_FRONTEND_TRANSLATING_H

#include "sample.h"
#include "support.h"

#define COUNT(array) (sizeof(array) / sizeof *(array))

/* The result lasts until the next call. */
static inline const ek_translation *translate(const char *text) {
  static sample s;
  ek_translations_clear();
  return translation_of(sample_of(&s, text));
}

static inline const ek_translation *accept_text(const char *text) {
  const ek_translation *const translation = translate(text);
  if (translation->status) fail_msg("%.1000s\nis refused:\n%s", text, translation->refusals);
  return translation;
}

/* Returns the refusals, which must hold these words. */
static inline const char *refuse_text(const char *text, const char *words) {
  const ek_translation *const translation = translate(text);
  if (translation->status != EK_ERROR_COMPILE || translation->code) fail_msg("%.1000s\nis accepted", text);
  assert_contains(translation->refusals, words);
  return translation->refusals;
}

#endif
