/* Atomics on the host: a function for each operation and type, over the compiler's built-ins. C chooses among them with
 * _Generic, and C++ by overloading. Included by kernel/atomic.h. */
#ifndef EK_HOST_ATOMIC_H
#define EK_HOST_ATOMIC_H

#ifndef __clang__
#pragma GCC system_header /* see preprocessor.h */
#endif

/* Lists in the manner of EK_REAL_TYPES_. */
#define EK_INTEGER_TYPES_(X, c)   \
  X(c, char, char, ~)             \
  X(c, signed char, schar, ~)     \
  X(c, unsigned char, uchar, ~)   \
  X(c, short, short, ~)           \
  X(c, unsigned short, ushort, ~) \
  X(c, int, int, ~)               \
  X(c, unsigned, unsigned, ~)     \
  X(c, long, long, ~)             \
  X(c, unsigned long, ulong, ~)   \
  X(c, long long, llong, ~)       \
  X(c, unsigned long long, ullong, ~)
#define EK_FLOAT_TYPES_(X, c) X(c, float, float, ~) X(c, double, double, ~)
#define EK_COMPLEX_TYPES_(X, c) X(c, ek_complex_float, cfloat, float) X(c, ek_complex_double, cdouble, double)
#define EK_NUMBER_TYPES_(X, c) EK_INTEGER_TYPES_(X, c) EK_FLOAT_TYPES_(X, c)
#define EK_ADDEND_TYPES_(X, c) EK_NUMBER_TYPES_(X, c) EK_COMPLEX_TYPES_(X, c)

#ifdef __cplusplus
#define EK_ATOMIC_NAME_(operation, tag) ek_atomic_##operation##_
#define EK_ATOMIC_(kinds, operation, p) ek_atomic##operation
#else
#define EK_ATOMIC_NAME_(operation, tag) ek_atomic_##operation##_##tag##_
#define EK_ATOMIC_CASE_(prefix, T, tag, code) , T : prefix##tag##_
#define EK_ATOMIC_(kinds, operation, p) _Generic(*(p)kinds(EK_ATOMIC_CASE_, ek_atomic##operation))
#endif

/* Orders the caller's earlier reads and writes before its later ones. */
EK_INLINE_ void ek_memory_fence(void) {
#ifdef EK_CHECKER_
  ek_checker_fence_();
#elif defined(__SANITIZE_THREAD__)
  /* GCC's ThreadSanitizer refuses fences. It does follow this. */
  static int meeting;
  (void)__atomic_fetch_add(&meeting, 0, __ATOMIC_SEQ_CST);
#else
  __atomic_thread_fence(__ATOMIC_SEQ_CST);
#endif
}

/* Asks for a cache line in order to write it. A load alone would fetch it shared, and the write would do so again. */
EK_INLINE_ void ek_claim_line_(const volatile void *p) {
#ifdef __x86_64__
  __asm__("prefetchw {(%0)|[%0]}" : : "r"(p)); /* without -mprfchw the built-in prefetches for reading */
#else
  __builtin_prefetch((const void *)(uintptr_t)p, 1);
#endif
}

/* Waits after a compare-and-swap has lost a race, and returns the length of the next wait. To retry at once would take
 * the cache line from the winner, which can make many updates in the time that one transfer takes. */
EK_INLINE_ int ek_lose_race_(int pauses) {
  for (int k = 0; k < pauses; k++) {
#if defined(__x86_64__)
    __asm__ volatile("pause");
#elif defined(__aarch64__)
    __asm__ volatile("isb");
#endif
  }
  return pauses < 64 ? 4 * pauses : pauses;
}

/* clang-format off */
#define EK_DEFINE_LOAD_STORE_(T, load, load_order, store, store_order)                                                 \
  EK_INLINE_ T load(const volatile T *p) {                                                                             \
    T value;                                                                                                           \
    __atomic_load(p, &value, load_order);                                                                              \
    return value;                                                                                                      \
  }                                                                                                                    \
  EK_INLINE_ void store(volatile T *p, T value) { __atomic_store(p, &value, store_order); }

#define EK_DEFINE_ACCESS_(c, T, tag, code)                                                                             \
  EK_DEFINE_LOAD_STORE_(T, EK_ATOMIC_NAME_(load, tag), __ATOMIC_RELAXED, EK_ATOMIC_NAME_(store, tag), __ATOMIC_RELAXED)\
  EK_DEFINE_LOAD_STORE_(T, EK_ATOMIC_NAME_(load_acquire, tag), __ATOMIC_ACQUIRE,                                       \
                        EK_ATOMIC_NAME_(store_release, tag), __ATOMIC_RELEASE)                                         \
  EK_INLINE_ T EK_ATOMIC_NAME_(exchange, tag)(volatile T *p, T value) {                                                \
    T old;                                                                                                             \
    __atomic_exchange(p, &value, &old, __ATOMIC_RELAXED);                                                              \
    return old;                                                                                                        \
  }                                                                                                                    \
  EK_INLINE_ T EK_ATOMIC_NAME_(cas, tag)(volatile T *p, T expected, T desired) {                                       \
    (void)__atomic_compare_exchange(p, &expected, &desired, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED);                \
    return expected;                                                                                                   \
  }

/* Replaces `old` with `result`, either `always` or if it is `due`. The expressions may use `old` and `value`. */
#define EK_DEFINE_UPDATE_(T, name, always, due, result)                                                                \
  EK_INLINE_ T name(volatile T *p, T value) {                                                                          \
    T old, next;                                                                                                       \
    for (int pauses = 4;; pauses = ek_lose_race_(pauses)) {                                                            \
      if (always) ek_claim_line_(p);                                                                                   \
      __atomic_load(p, &old, __ATOMIC_RELAXED);                                                                        \
      next = (result);                                                                                                 \
      if (!(due) || __builtin_expect(__atomic_compare_exchange(p, &old, &next, false, __ATOMIC_RELAXED,                \
                                                               __ATOMIC_RELAXED), 1))                                  \
        return old;                                                                                                    \
    }                                                                                                                  \
  }
#define EK_DEFINE_FETCH_(T, tag, operation)                                                                            \
  EK_INLINE_ T EK_ATOMIC_NAME_(operation, tag)(volatile T *p, T value) {                                               \
    return __atomic_##operation(p, value, __ATOMIC_RELAXED);                                                           \
  }

#define EK_DEFINE_INTEGER_(c, T, tag, code)                                                                            \
  EK_DEFINE_FETCH_(T, tag, fetch_add)                                                                                  \
  EK_DEFINE_FETCH_(T, tag, fetch_sub)                                                                                  \
  EK_DEFINE_FETCH_(T, tag, fetch_and)                                                                                  \
  EK_DEFINE_FETCH_(T, tag, fetch_or)                                                                                   \
  EK_DEFINE_FETCH_(T, tag, fetch_xor)                                                                                  \
  EK_DEFINE_UPDATE_(T, EK_ATOMIC_NAME_(fetch_min, tag), false, value < old, value)                                     \
  EK_DEFINE_UPDATE_(T, EK_ATOMIC_NAME_(fetch_max, tag), false, old < value, value)

#define EK_FLOAT_BELOW_(a, b) ((a) < (b) || ((a) <= (b) && __builtin_signbit(a) && !__builtin_signbit(b)))
#define EK_DEFINE_FLOAT_(c, T, tag, code)                                                                              \
  EK_DEFINE_UPDATE_(T, EK_ATOMIC_NAME_(fetch_add, tag), true, true, old + value)                                       \
  EK_DEFINE_UPDATE_(T, EK_ATOMIC_NAME_(fetch_sub, tag), true, true, old - value)                                       \
  EK_DEFINE_UPDATE_(T, EK_ATOMIC_NAME_(fetch_min, tag), false, EK_FLOAT_BELOW_(value, old), value)                     \
  EK_DEFINE_UPDATE_(T, EK_ATOMIC_NAME_(fetch_max, tag), false, EK_FLOAT_BELOW_(old, value), value)

#define EK_DEFINE_REAL_ADD_(operation, T, tag, code)                                                                   \
  EK_INLINE_ void EK_ATOMIC_NAME_(operation, tag)(volatile T *p, T value) {                                            \
    (void)EK_ATOMIC_NAME_(fetch_##operation, tag)(p, value);                                                           \
  }
#define EK_DEFINE_COMPLEX_ADD_(operation, T, tag, Part)                                                                \
  EK_INLINE_ void EK_ATOMIC_NAME_(operation, tag)(volatile T *p, T value) {                                            \
    EK_ATOMIC_NAME_(operation, Part)((volatile Part *)p, __real__ value);                                              \
    EK_ATOMIC_NAME_(operation, Part)((volatile Part *)p + 1, __imag__ value);                                          \
  }

EK_REAL_TYPES_(EK_DEFINE_ACCESS_, ~)
EK_INTEGER_TYPES_(EK_DEFINE_INTEGER_, ~)
EK_FLOAT_TYPES_(EK_DEFINE_FLOAT_, ~)
EK_NUMBER_TYPES_(EK_DEFINE_REAL_ADD_, add)
EK_NUMBER_TYPES_(EK_DEFINE_REAL_ADD_, sub)
EK_COMPLEX_TYPES_(EK_DEFINE_COMPLEX_ADD_, add)
EK_COMPLEX_TYPES_(EK_DEFINE_COMPLEX_ADD_, sub)
/* clang-format on */

#endif
