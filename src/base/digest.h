/* FNV-1a in 128 bits: wide enough to name things by their contents, and no defence against a forger. */
#ifndef EK_BASE_DIGEST_H
#define EK_BASE_DIGEST_H

#include <stddef.h>
#include <string.h>

__extension__ typedef unsigned __int128 ek_digest;

#define EK_DIGEST_START ((ek_digest)0x6c62272e07bb0142 << 64 | 0x62b821756295c58d)

static inline ek_digest ek_digest_bytes(ek_digest digest, const void *bytes, size_t count) {
  const ek_digest prime = (ek_digest)1 << 88 | 0x13b;
  // NOLINTNEXTLINE(clang-analyzer-core.UndefinedBinaryOperatorResult): it knows only the first byte of a word
  for (size_t i = 0; i < count; i++) digest = (digest ^ ((const unsigned char *)bytes)[i]) * prime;
  return digest;
}

/* Takes the terminator too, so that "ab", "c" differs from "a", "bc". NULL counts as "". */
static inline ek_digest ek_digest_string(ek_digest digest, const char *string) {
  return string ? ek_digest_bytes(digest, string, strlen(string) + 1) : ek_digest_bytes(digest, "", 1);
}

#endif
