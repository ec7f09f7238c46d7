/* The sanitizers' entry points. They are weak symbols, and so NULL without a sanitizer, because a program may be built
 * with one while the library is not. */
#ifndef EK_BASE_SANITIZERS_H
#define EK_BASE_SANITIZERS_H

#include <stdbool.h>
#include <stddef.h>

#define EK_HOOK(symbol) __asm__(#symbol) __attribute__((weak, visibility("default")))

void ek_asan_forbid(const volatile void *data, size_t size) EK_HOOK(__asan_poison_memory_region);
void ek_asan_allow(const volatile void *data, size_t size) EK_HOOK(__asan_unpoison_memory_region);
void ek_asan_leave(void **frames, const void *bottom, size_t size) EK_HOOK(__sanitizer_start_switch_fiber);
void ek_asan_arrive(void *frames, const void **old_bottom, size_t *old_size) EK_HOOK(__sanitizer_finish_switch_fiber);

void ek_lsan_add_root(const void *data, size_t size) EK_HOOK(__lsan_register_root_region);

void *ek_tsan_current(void) EK_HOOK(__tsan_get_current_fiber);
void *ek_tsan_create(unsigned flags) EK_HOOK(__tsan_create_fiber);
void ek_tsan_destroy(void *fiber) EK_HOOK(__tsan_destroy_fiber);
void ek_tsan_switch(void *fiber, unsigned flags) EK_HOOK(__tsan_switch_to_fiber);
void ek_tsan_release(void *address) EK_HOOK(__tsan_release);
void ek_tsan_acquire(void *address) EK_HOOK(__tsan_acquire);

static inline bool ek_under_tsan(void) { return __builtin_expect(ek_tsan_release != NULL, 0); }

/* TSan sees mutexes in any code, but atomics only in code that it instruments. So wherever the library orders two
 * threads with an atomic, it says so: ek_happens_before just before the release, and ek_happens_after just after the
 * acquire, both with the same address. */
static inline void ek_happens_before(const volatile void *address) {
  if (ek_under_tsan()) ek_tsan_release((void *)address);
}
static inline void ek_happens_after(const volatile void *address) {
  if (ek_under_tsan()) ek_tsan_acquire((void *)address);
}

#endif
