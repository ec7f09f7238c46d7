/* The input is read as a kernel file, and then as one's members under a true header, since a fuzzer cannot find a
 * checksum. What is read must be written again at the same size, and read again. */
#include "backends/gpu/archive.h"

#include <stdlib.h>

static void check(const void *file, size_t size) {
  ek_archive archive = {0}, again = {0};
  if (ek_archive_decode(&archive, file, size)) {
    if (archive.first) abort();
    return;
  }
  ek_text bytes = {0};
  ek_archive_encode(&bytes, &archive);
  if (bytes.length != size || ek_archive_decode(&again, bytes.data, bytes.length)) abort();
  for (const ek_archive_member *member = archive.first; member; member = member->next)
    if (!ek_archive_has(&again, member)) abort();
  ek_text_free(&bytes);
  ek_archive_free(&archive);
  ek_archive_free(&again);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  check(data, size);
  if (!size) return 0;
  const uint64_t numbers[] = {1, size - 1, data[0] % 8}; /* the version, the size and the count */
  const ek_digest checksum = ek_digest_bytes(EK_DIGEST_START, data + 1, size - 1);
  ek_text file = {0};
  ek_text_printf(&file, "EKKERNEL");
  ek_text_append(&file, (const char *)numbers, sizeof numbers);
  ek_text_append(&file, (const char *)&checksum, sizeof checksum);
  ek_text_append(&file, (const char *)data + 1, size - 1);
  void *const exact = memcpy(malloc(file.length), file.data, file.length); /* so that reading past the end shows */
  check(exact, file.length);
  free(exact);
  ek_text_free(&file);
  return 0;
}
