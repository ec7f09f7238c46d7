/* The functions that instrumented code calls: those of ThreadSanitizer's runtime, and wrappers of the C library's,
 * which the linker puts in their place. The common cases of a kernel's access are decided here, with no further
 * call. */
#include "check/host.h"
#include "check/permits.h"
#include "check/unwritten.h"

#include <stdio.h>
#include <string.h>

#define CALLER ((uintptr_t)__builtin_return_address(0))

#define ALWAYS_INLINE static inline __attribute__((always_inline))

/* The slower paths take an access in registers, so that the hooks end in jumps to them. */
__attribute__((noinline)) static void check_shadow(uintptr_t address, size_t size, uintptr_t pc, ek_access_kind kind,
                                                   bool updates, const ek_permit *permit) {
  if (size) ek_check_in_permit(permit, &(ek_memory_access){address, size, pc, kind, updates});
}

/* Records an access of one granule whose record has expired or is the strand's own, or finds that a concurrent record
 * of this pass stands for it. False for any other. races.c has the whole rule. */
ALWAYS_INLINE bool record_quickly(const ek_shadow *shadow, size_t k, uint32_t site, ek_access_kind kind) {
  const ek_cell old = shadow->cells[k];
  const bool is_alone = !(old & EK_CELL_SECOND);
  if (is_alone && (old < shadow->expired || (kind == EK_PLAIN_WRITE && old >= ek_clock.now))) {
    shadow->cells[k] = ek_cell_of(ek_clock.now, site, kind);
    return true;
  }
  if (kind == EK_PLAIN_WRITE) return false;
  if (old >= ek_clock.now) return ek_cell_kind(old) == kind || ek_cell_kind(old) == EK_PLAIN_WRITE;
  const ek_time pass = ek_clock.began[EK_STEP_PASS];
  const bool is_alike = ek_cell_kind(old) == kind || (kind == EK_ATOMIC_READ && ek_cell_kind(old) == EK_ATOMIC_WRITE);
  return is_alike && old >= pass && ek_concurrent_as(old) != EK_NO_SIBLING && (is_alone || shadow->seconds[k] < pass);
}

ALWAYS_INLINE void check_admitted(uintptr_t address, size_t size, uintptr_t pc, ek_access_kind kind, bool updates,
                                  const ek_shortcut *shortcut, const ek_permit *permit) {
  const ek_shadow *const shadow = permit->shadow;
  if (!shadow) return;
  const size_t offset = address - shadow->start;
  if (ek_is_surely_written(shadow->unwritten, offset, size)) {
    if (!permit->records) return;
    if (size && size == shadow->granule && !(offset & (size - 1)) && shortcut->pc == pc &&
        record_quickly(shadow, offset >> __builtin_ctzl(size), shortcut->site, kind))
      return;
  }
  check_shadow(address, size, pc, kind, updates, permit);
}

__attribute__((noinline)) static void check_closely(uintptr_t address, size_t size, uintptr_t pc, ek_access_kind kind,
                                                    bool updates) {
  const ek_memory_access access = {address, size, pc, kind, updates};
  if (size) (ek_this_thread.in_kernel ? ek_check_kernel_access : ek_check_host_access)(&access);
}

/* A helper that is not inlined may serve several views in turn, and so miss its shortcut every time. */
__attribute__((noinline)) static void find_permit(uintptr_t address, size_t size, uintptr_t pc, ek_access_kind kind,
                                                  bool updates) {
  ek_shortcut *const shortcut = &ek_shortcuts[pc % EK_SHORTCUTS];
  const uint32_t number = ek_permit_for(address, size, kind);
  if (!number) {
    check_closely(address, size, pc, kind, updates);
    return;
  }
  shortcut->permit = number * (uint32_t)sizeof(ek_permit);
  check_admitted(address, size, pc, kind, updates, shortcut, &ek_permits[number]);
}

ALWAYS_INLINE void check(const volatile void *pointer, size_t size, uintptr_t pc, ek_access_kind kind, bool updates) {
  const uintptr_t address = (uintptr_t)pointer;
  if (__builtin_expect(!ek_this_thread.takes_shortcuts, 0)) {
    if (ek_this_thread.doubts || !ek_host_permit_admits(address, size, pc))
      check_closely(address, size, pc, kind, updates);
    return;
  }
  const ek_shortcut *const shortcut = &ek_shortcuts[pc % EK_SHORTCUTS];
  const ek_permit *const permit = (const ek_permit *)(const void *)((const char *)ek_permits + shortcut->permit);
  if (__builtin_expect(ek_permit_admits(permit, address, size, kind), 1))
    check_admitted(address, size, pc, kind, updates, shortcut, permit);
  else
    find_permit(address, size, pc, kind, updates);
}

/* Loads and stores. */

/* clang-format off */
#define PLAIN(name, size, kind) EK_API void __tsan_##name(void *address) { check(address, size, CALLER, kind, false); }
#define ALIAS(name, of) EK_API void __tsan_##name(void *address) __attribute__((alias("__tsan_" #of)));
#define PLAIN_OF(size)                                                                                                 \
  PLAIN(read##size, size, EK_PLAIN_READ)                                                                               \
  PLAIN(write##size, size, EK_PLAIN_WRITE)                                                                             \
  ALIAS(unaligned_read##size, read##size)                                                                              \
  ALIAS(unaligned_write##size, write##size)
PLAIN_OF(1) PLAIN_OF(2) PLAIN_OF(4) PLAIN_OF(8) PLAIN_OF(16)
ALIAS(vptr_read, read8)
ALIAS(vptr_update, write8)
    /* clang-format on */

    EK_API void __tsan_read_range(void *address, size_t size) {
  check(address, size, CALLER, EK_PLAIN_READ, false);
}
EK_API void __tsan_write_range(void *address, size_t size) { check(address, size, CALLER, EK_PLAIN_WRITE, false); }

EK_API void __tsan_init(void) {}
EK_API void __tsan_func_entry(void *caller) { (void)caller; }
EK_API void __tsan_func_exit(void) {}

/* Atomics. `order` is as in the compiler's built-ins. A compare-and-swap counts as a write whether or not it fails. */

ALWAYS_INLINE void check_atomic(const volatile void *address, size_t size, uintptr_t pc, int order, bool reads,
                                bool writes) {
  const bool acquires = order != __ATOMIC_RELAXED && order != __ATOMIC_RELEASE;
  const bool releases = order >= __ATOMIC_RELEASE;
  if (reads && ek_this_thread.in_kernel && ek_clock.has_releases) ek_strands_observe((uintptr_t)address, acquires);
  check(address, size, pc, writes ? EK_ATOMIC_WRITE : EK_ATOMIC_READ, reads && writes);
  if (writes && ek_this_thread.in_kernel && (releases || ek_clock.fenced))
    ek_strands_publish((uintptr_t)address, releases);
}

/* clang-format off */
#define UPDATE(bits, T, name, operation)                                                                               \
  EK_API T __tsan_atomic##bits##_##name(volatile T *address, T value, int order) {                                     \
    check_atomic(address, sizeof(T), CALLER, order, true, true);                                                       \
    return operation(address, value, __ATOMIC_SEQ_CST);                                                                \
  }
#define COMPARE(bits, T, name)                                                                                         \
  EK_API int __tsan_atomic##bits##_##name(volatile T *address, T *expected, T value, int order, int failure_order) {   \
    (void)failure_order;                                                                                               \
    check_atomic(address, sizeof(T), CALLER, order, true, true);                                                       \
    return __atomic_compare_exchange_n(address, expected, value, false, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST);           \
  }
#define ATOMICS_OF(bits, T)                                                                                            \
  EK_API T __tsan_atomic##bits##_load(const volatile T *address, int order) {                                          \
    check_atomic(address, sizeof(T), CALLER, order, true, false);                                                      \
    return __atomic_load_n(address, __ATOMIC_SEQ_CST);                                                                 \
  }                                                                                                                    \
  EK_API void __tsan_atomic##bits##_store(volatile T *address, T value, int order) {                                   \
    check_atomic(address, sizeof(T), CALLER, order, false, true);                                                      \
    __atomic_store_n(address, value, __ATOMIC_SEQ_CST);                                                                \
  }                                                                                                                    \
  EK_API T __tsan_atomic##bits##_compare_exchange_val(volatile T *address, T expected, T value, int order,             \
                                                      int failure_order) {                                             \
    (void)failure_order;                                                                                               \
    check_atomic(address, sizeof(T), CALLER, order, true, true);                                                       \
    (void)__atomic_compare_exchange_n(address, &expected, value, false, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST);           \
    return expected;                                                                                                   \
  }                                                                                                                    \
  COMPARE(bits, T, compare_exchange_strong)                                                                            \
  COMPARE(bits, T, compare_exchange_weak)                                                                              \
  UPDATE(bits, T, exchange, __atomic_exchange_n)                                                                       \
  UPDATE(bits, T, fetch_add, __atomic_fetch_add)                                                                       \
  UPDATE(bits, T, fetch_sub, __atomic_fetch_sub)                                                                       \
  UPDATE(bits, T, fetch_and, __atomic_fetch_and)                                                                       \
  UPDATE(bits, T, fetch_or, __atomic_fetch_or)                                                                         \
  UPDATE(bits, T, fetch_xor, __atomic_fetch_xor)                                                                       \
  UPDATE(bits, T, fetch_nand, __atomic_fetch_nand)
ATOMICS_OF(8, uint8_t) ATOMICS_OF(16, uint16_t) ATOMICS_OF(32, uint32_t) ATOMICS_OF(64, uint64_t)
    /* clang-format on */

    void ek_checker_fence_(void) {
  if (ek_this_thread.in_kernel) ek_strands_fence();
  __atomic_thread_fence(__ATOMIC_SEQ_CST);
}

EK_API void __tsan_atomic_thread_fence(int order) {
  if (order != __ATOMIC_RELAXED) ek_checker_fence_();
}

EK_API void __tsan_atomic_signal_fence(int order) { (void)order; }

/* The C library. From version 16, Clang calls the first three by TSan's names for them. */

EK_API void *__wrap_memmove(void *to, const void *from, size_t size) {
  check(from, size, CALLER, EK_PLAIN_READ, false);
  check(to, size, CALLER, EK_PLAIN_WRITE, false);
  return memmove(to, from, size);
}

EK_API void *__wrap_memset(void *to, int byte, size_t size) {
  check(to, size, CALLER, EK_PLAIN_WRITE, false);
  return memset(to, byte, size);
}

EK_API void *__wrap_memcpy(void *to, const void *from, size_t size) __attribute__((alias("__wrap_memmove")));
EK_API void *__tsan_memcpy(void *to, const void *from, size_t size) __attribute__((alias("__wrap_memmove")));
EK_API void *__tsan_memmove(void *to, const void *from, size_t size) __attribute__((alias("__wrap_memmove")));
EK_API void *__tsan_memset(void *to, int byte, size_t size) __attribute__((alias("__wrap_memset")));

EK_API int __wrap_memcmp(const void *a, const void *b, size_t size) {
  check(a, size, CALLER, EK_PLAIN_READ, false);
  check(b, size, CALLER, EK_PLAIN_READ, false);
  return memcmp(a, b, size);
}

EK_API size_t __wrap_fwrite(const void *from, size_t size, size_t count, FILE *file) {
  check(from, size * count, CALLER, EK_PLAIN_READ, false);
  return fwrite(from, size, count, file);
}

/* It may be asked for more than the file has, and than there is room for. */
EK_API size_t __wrap_fread(void *to, size_t size, size_t count, FILE *file) {
  const size_t read = fread(to, size, count, file);
  check(to, size * read, CALLER, EK_PLAIN_WRITE, false);
  return read;
}
