/* The sanitizers' hooks. They are weak, and so NULL without a sanitizer, because a program may be built with one while
 * the library is not. */
#ifndef EK_BASE_SANITIZERS_H
#define EK_BASE_SANITIZERS_H

#include <stddef.h>

#define EK_HOOK(symbol) __asm__(#symbol) __attribute__((weak, visibility("default")))

void ek_asan_forbid(const volatile void *data, size_t size) EK_HOOK(__asan_poison_memory_region);
void ek_asan_allow(const volatile void *data, size_t size) EK_HOOK(__asan_unpoison_memory_region);
void ek_asan_leave(void **frames, const void *bottom, size_t size) EK_HOOK(__sanitizer_start_switch_fiber);
void ek_asan_arrive(void *frames, const void **old_bottom, size_t *old_size) EK_HOOK(__sanitizer_finish_switch_fiber);

void *ek_tsan_current(void) EK_HOOK(__tsan_get_current_fiber);
void *ek_tsan_create(unsigned flags) EK_HOOK(__tsan_create_fiber);
void ek_tsan_destroy(void *fiber) EK_HOOK(__tsan_destroy_fiber);
void ek_tsan_switch(void *fiber, unsigned flags) EK_HOOK(__tsan_switch_to_fiber);

#endif
