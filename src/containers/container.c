/* A container is one block of memory, which is empty when it is zero. So these serve every kind of container. */
#include "containers/container.h"

#include "base/error.h"

#include <einkorn/bitset.h>
#include <einkorn/host/container_calls.h>
#include <einkorn/host/library.h>
#include <sched.h>
#include <string.h>

ek_status ek_container_check(ek_word_view words, const char *call) {
  if (ek_is_live(words)) return EK_OK;
  if (!ek_is_initialized()) return ek_check_view_(ek_any(words), call);
  if (!words.handle)
    return ek_fail(EK_ERROR_ARGUMENT,
                   "%s was given a container that was never allocated. Allocate it first; it may be empty.", call);
  return ek_fail(EK_ERROR_STALE,
                 "%s was given a stale container (\"%s\"): it has been released, or has moved to more memory.\n"
                 "Pass the struct that replaced it.",
                 call, ek_last_label_(words.handle));
}

ek_status ek_container_wait(ek_container_location *where, ek_word_view words, const char *call) {
  *where = (ek_container_location){{.space = ek_space_of(words)}, ek_label(words)};
  const ek_status status = ek_container_check(words, call);
  if (status) return status;
  where->options.exec = ek_home_exec_(words.handle);
  return ek_access_(NULL, NULL, EK_READ);
}

ek_status ek_container_check_request(const void *output, const char *call, const char *what, ek_index count,
                                     ek_index most) {
  if (!output) return ek_fail(EK_ERROR_ARGUMENT, "%s was given NULL for its output.", call);
  if (count >= 0 && count <= most) return EK_OK;
  return ek_fail(EK_ERROR_ARGUMENT, "%s was given the %s %ld, which must be from 0 to %ld.", call, what, count, most);
}

ek_status ek_container_replace(ek_word_view old, ek_word_view fresh) {
  const ek_status status = ek_replace_owner_(fresh.handle, old.handle);
  if (status) ek_release(fresh);
  return status;
}

static ek_word_view words_of(const void *container) {
  ek_word_view words;
  memcpy(&words, container, sizeof words);
  return words;
}

ek_status ek_container_zero(ek_word_view words, const char *call) {
  const ek_status status = ek_container_check(words, call);
  return status ? status : ek_fill(words, 0);
}

ek_status ek_container_zero_on(ek_exec *exec, ek_word_view words, const char *call) {
  const ek_status status = ek_container_check(words, call);
  return status ? status : ek_fill_on(exec, words, 0);
}

ek_status ek_container_clear_(const void *container) { return ek_container_zero(words_of(container), "ek_map_clear"); }
ek_status ek_container_clear_on_(const void *container, ek_exec *exec) {
  return ek_container_zero_on(exec, words_of(container), "ek_map_clear_on");
}

ek_status ek_container_mirror_(void *mirror, const void *container, size_t size, ek_mirror_kind_ kind, ek_exec *exec) {
  static const char *const calls[2][3] = {{"ek_map_mirror", "ek_map_mirror_copy", "ek_map_mirror_to"},
                                          {"ek_bitset_mirror", "ek_bitset_mirror_copy", "ek_bitset_mirror_to"}};
  const char *const call = calls[size == sizeof(ek_bitset)][kind];
  if (!mirror) return ek_fail_null(call, "the mirror");
  const ek_word_view words = words_of(container);
  ek_status status = ek_container_check(words, call);
  if (status) return status;
  ek_word_view made;
  status = kind == EK_MIRROR_TO_     ? ek_mirror_to(&made, exec, words)
           : kind == EK_MIRROR_COPY_ ? ek_mirror_copy(&made, words)
                                     : ek_mirror(&made, words);
  if (status) return status;
  memcpy(mirror, container, size);
  memcpy(mirror, &made, sizeof made);
  return EK_OK;
}

/* The item that is waited for may belong to a thread that has no core. */
void ek_back_off_(void) { sched_yield(); }
