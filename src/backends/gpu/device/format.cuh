/* Reading a printf format. The device does so to find the strings that it must copy, and the host to print. This file
 * is C as well as C++. */
#ifndef EK_DEVICE_FORMAT_CUH
#define EK_DEVICE_FORMAT_CUH

#include <einkorn/kernel/view_types.h>

/* The values after a format, each in 64 bits: integers and pointers widened, and reals as doubles. */
typedef struct ek_values_ {
  const uint64_t *bits;
  int count, next;
} ek_values_;

typedef struct ek_conversion_ {
  const char *flags, *modifier, *end; /* places in the format */
  int flag_count, width, precision;   /* a negative precision is none */
  int value;                          /* its place among the values */
  char letter;                        /* 0 if the conversion is incomplete, or lacks a value */
} ek_conversion_;

static inline int ek_format_number_(const char **at) {
  int number = 0;
  for (; **at >= '0' && **at <= '9'; ++*at) number = number < 200000000 ? 10 * number + (**at - '0') : number;
  return number;
}

/* Reads "3$" as 2. Where there is no such position, it reads nothing and returns -1. */
static inline int ek_format_position_(const char **at) {
  const char *end = *at;
  const int number = ek_format_number_(&end);
  if (!number || *end != '$') return -1;
  *at = end + 1;
  return number - 1;
}

/* A width or a precision: digits, or a `*` that takes a value. */
static inline int ek_format_amount_(const char **at, ek_values_ *values, bool *missing) {
  if (**at != '*') return ek_format_number_(at);
  ++*at;
  int place = ek_format_position_(at);
  if (place < 0) place = values->next++;
  *missing |= place >= values->count;
  return *missing ? 0 : (int)values->bits[place];
}

static inline const char *ek_format_skip_(const char *at, const char *characters) {
  for (const char *one = characters; *one;)
    if (*at == *one++) at++, one = characters;
  return at;
}

/* `at` is just after a '%', and is not another. */
static inline ek_conversion_ ek_format_read_(const char *at, ek_values_ *values) {
  ek_conversion_ found;
  bool missing = false;
  found.value = ek_format_position_(&at);
  found.flags = at;
  at = ek_format_skip_(at, "-+ #0'");
  found.flag_count = (int)(at - found.flags);
  found.width = ek_format_amount_(&at, values, &missing);
  found.precision = -1;
  if (*at == '.') at++, found.precision = ek_format_amount_(&at, values, &missing);
  found.modifier = at;
  at = ek_format_skip_(at, "hlLjzt");
  if (found.value < 0) found.value = values->next++;
  found.letter = *at;
  if (missing || found.value >= values->count) found.letter = 0;
  found.end = *at ? at + 1 : at;
  return found;
}

#endif
