/* Device: included for ek_atomic_* ek_memory_fence */
/* Atomic operations on naturally aligned integers, floats and doubles, among the items that run on one processor.
 * They are relaxed, and so order nothing else, unless their names say acquire or release. */
#ifndef EK_KERNEL_ATOMIC_H
#define EK_KERNEL_ATOMIC_H

#include <einkorn/kernel/types.h>

#if defined(__GNUC__) && !defined(__clang__)
#pragma GCC system_header /* see preprocessor.h */
#endif

/* Each side supplies ek_memory_fence(), which orders the caller's earlier reads and writes before its later ones, and
 * a function for each operation. EK_FETCH_(kinds, operation, p, values...) calls one that gives an element, and
 * EK_CHANGE_(kinds, operation, p, value) one that gives nothing. */
#if !EK_ON_DEVICE
#include <einkorn/host/atomic.h>
#elif defined(__cplusplus)
#include <device/atomic.cuh>
#define EK_ATOMIC_(kinds, operation, p) ek_atomic##operation
#endif

#if EK_ON_DEVICE && !defined(__cplusplus)
void ek_memory_fence(void);
#define EK_FETCH_(kinds, operation, ...)                        \
  ((__typeof__(*EK_FIRST_(__VA_ARGS__)))::ek_atomic##operation( \
      EK_FIRST_(__VA_ARGS__) + 0 EK_EACH_(EK_OPERAND_, EK_FIRST_(__VA_ARGS__), __VA_ARGS__)))
#define EK_CHANGE_(kinds, operation, p, value) ((void)::ek_atomic##operation(p + 0 EK_OPERAND_(p, ~, value)))
#define EK_OPERAND_(p, k, value) , (__typeof__(*p))(value)
#else
#define EK_FETCH_(kinds, operation, ...) EK_ATOMIC_(kinds, operation, EK_FIRST_(__VA_ARGS__))(__VA_ARGS__)
#define EK_CHANGE_(kinds, operation, p, value) EK_ATOMIC_(kinds, operation, p)(p, value)
#endif

/* Read, write, or write and give the old value. These take bool too. */
#define ek_atomic_load(p) EK_FETCH_(EK_REAL_TYPES_, _load_, (p))
#define ek_atomic_store(p, value) EK_CHANGE_(EK_REAL_TYPES_, _store_, (p), value)
#define ek_atomic_exchange(p, value) EK_FETCH_(EK_REAL_TYPES_, _exchange_, (p), value)

/* Whoever acquires a released value also sees all that its writer did before. */
#define ek_atomic_load_acquire(p) EK_FETCH_(EK_REAL_TYPES_, _load_acquire_, (p))
#define ek_atomic_store_release(p, value) EK_CHANGE_(EK_REAL_TYPES_, _store_release_, (p), value)

/* Stores `desired` if *p has the bits of `expected`, and returns the old value either way. It never fails
 * spuriously. */
#define ek_atomic_cas(p, expected, desired) EK_FETCH_(EK_REAL_TYPES_, _cas_, (p), expected, desired)

/* The fetch forms return the old value. Integers wrap around. */
#define ek_atomic_fetch_add(p, value) EK_FETCH_(EK_NUMBER_TYPES_, _fetch_add_, (p), value)
#define ek_atomic_fetch_sub(p, value) EK_FETCH_(EK_NUMBER_TYPES_, _fetch_sub_, (p), value)
#define ek_atomic_fetch_and(p, value) EK_FETCH_(EK_INTEGER_TYPES_, _fetch_and_, (p), value)
#define ek_atomic_fetch_or(p, value) EK_FETCH_(EK_INTEGER_TYPES_, _fetch_or_, (p), value)
#define ek_atomic_fetch_xor(p, value) EK_FETCH_(EK_INTEGER_TYPES_, _fetch_xor_, (p), value)

/* A NaN `value` never wins, and -0.0 is below 0.0, so the outcome does not depend on the order. *p must not be NaN. */
#define ek_atomic_fetch_min(p, value) EK_FETCH_(EK_NUMBER_TYPES_, _fetch_min_, (p), value)
#define ek_atomic_fetch_max(p, value) EK_FETCH_(EK_NUMBER_TYPES_, _fetch_max_, (p), value)

/* These two take complex numbers too, and update each part on its own. */
#define ek_atomic_add(p, value) EK_CHANGE_(EK_ADDEND_TYPES_, _add_, (p), value)
#define ek_atomic_sub(p, value) EK_CHANGE_(EK_ADDEND_TYPES_, _sub_, (p), value)

/* Updates that give no value, which can be cheaper than their fetch forms. */
#define ek_atomic_inc(p) ek_atomic_add(p, 1)
#define ek_atomic_dec(p) ek_atomic_sub(p, 1)
#define ek_atomic_and(p, value) ((void)ek_atomic_fetch_and(p, value))
#define ek_atomic_or(p, value) ((void)ek_atomic_fetch_or(p, value))
#define ek_atomic_xor(p, value) ((void)ek_atomic_fetch_xor(p, value))
#define ek_atomic_min(p, value) ((void)ek_atomic_fetch_min(p, value))
#define ek_atomic_max(p, value) ((void)ek_atomic_fetch_max(p, value))

#endif
