/* Unique tokens on the host. By default there is one for each thread that can run at once, so none waits. */
#include "containers/container.h"

#include <einkorn/host/library.h>
#include <einkorn/tokens.h>
#include <limits.h>
#include <stdatomic.h>

ek_status ek_tokens_alloc(ek_tokens *tokens, const char *label, ek_exec *exec, ek_index count) {
  ek_status status = ek_container_check_request(tokens, "ek_tokens_alloc", "count", count, INT_MAX);
  if (!status) status = ek_check_exec_(exec, "ek_tokens_alloc");
  if (status) return status;

  /* CPU threads want a cache line each, and a warp wants its tokens side by side. */
  ek_tokens made = {.ek_size_ = count ? (int)count : ek_exec_concurrency(exec),
                    .ek_spacing_ = ek_exec_is_device(exec) ? 1 : 8};
  status = ek_alloc(&made.words, label, exec, (ek_index)made.ek_size_ * made.ek_spacing_ + 1);
  if (!status) *tokens = made;
  return status;
}

unsigned ek_worker_number_(void) {
  static atomic_uint workers;
  static _Thread_local unsigned ordinal;
  if (!ordinal) ordinal = atomic_fetch_add_explicit(&workers, 1, memory_order_relaxed) + 1;
  return ordinal - 1;
}
