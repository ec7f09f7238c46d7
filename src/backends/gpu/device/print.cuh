/* Device: supplies printf* puts* putchar* */
/* The device's side of printf. Each call appends a record to its queue's log, which protocol.cuh describes, and the
 * host formats it. A thread that finds the log full waits until the host has read enough. */
#ifndef EK_DEVICE_PRINT_CUH
#define EK_DEVICE_PRINT_CUH

#include <device/format.cuh>
#include <device/intrinsics.cuh>
#include <device/pack.cuh>
#include <device/protocol.cuh>

__shared__ ek_print_log_ *ek_print_to_; /* set by the entry point */

/* Counts a record's words, and writes those that lie before `end`. */
struct ek_print_writer_ {
  uint64_t at, end;

  void put(uint64_t word) {
    if (at < end) ek_print_to_->words[at % EK_PRINT_WORDS_] = word;
    at++;
  }

  /* At most `most` characters of `size` bytes each: with a precision, a string need not be terminated. */
  void put_string(const char *text, int size, size_t most) {
    size_t bytes = 0;
    while (bytes / size < most && (size == 1 ? text[bytes] : *(const int *)(text + bytes))) bytes += size;
    put(bytes / 8 + 1);
    for (size_t first = 0; first <= bytes; first += 8) {
      uint64_t word = 0;
#pragma unroll 1
      for (size_t k = first; k < first + 8 && k < bytes; k++) word |= (uint64_t)(unsigned char)text[k] << k % 8 * 8;
      put(word);
    }
  }

  __noinline__ void put_record(const char *format, ek_values_ values) {
    at++; /* the header comes last */
    put(values.count);
    for (int k = 0; k < values.count; k++) put(values.bits[k]);
    put_string(format, 1, ~(size_t)0);
    while (*format) {
      if (*format++ != '%') continue;
      if (*format == '%') {
        format++;
        continue;
      }
      const ek_conversion_ found = ek_format_read_(format, &values);
      format = found.end;
      if (found.letter != 's') continue;
      if (const char *const text = (const char *)values.bits[found.value])
        put_string(text, *found.modifier == 'l' ? 4 : 1, found.precision < 0 ? ~(size_t)0 : found.precision);
      else
        put(0);
    }
  }
};

static __noinline__ void ek_print_write_(const char *format, int count, const uint64_t *bits) {
  ek_print_log_ &log = *ek_print_to_;
  ek_print_writer_ writer = {0, 0};
  writer.put_record(format, {bits, count, 0});
  const uint64_t words = writer.at;
  if (words > EK_PRINT_WORDS_) {
    ek_store_for_host_(&log.too_long, (uint64_t)1);
  } else {
    const uint64_t first = ek_add_on_host_(&log.reserved, words);
    /* A lane that has room writes at once, since the others of its wave may be waiting for the host to read that. */
    for (bool written = false; ek_any_(!written);) {
      if (written) continue;
      if (first + words > ek_load_from_host_(&log.consumed) + EK_PRINT_WORDS_) {
        ek_sleep_();
        continue;
      }
      writer = {first, first + words};
      writer.put_record(format, {bits, count, 0});
      __threadfence_system();
      ek_store_for_host_(&log.words[first % EK_PRINT_WORDS_], EK_PRINT_HEADER_ | words);
      written = true;
    }
  }
  __threadfence_system(); /* before this kernel's result, or its failed assertion */
}

/* The characters are only counted on the host, so this returns 1. */
template <class... T> EK_INLINE_ int ek_printf_(const char *format, T... values) {
  const uint64_t bits[] = {ek_pack_(values)..., 0};
  ek_print_write_(format, sizeof...(T), bits);
  return 1;
}

EK_INLINE_ int ek_puts_(const char *text) { return ek_printf_("%s\n", text); }
EK_INLINE_ int ek_putchar_(int character) { return ek_printf_("%c", character), (unsigned char)character; }

namespace std {
using ::ek_printf_, ::ek_putchar_, ::ek_puts_;
}

/* The device compiler has a printf of its own. */
#define printf ek_printf_
#define puts ek_puts_
#define putchar ek_putchar_

#endif
