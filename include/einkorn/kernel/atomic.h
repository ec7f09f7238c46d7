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
 * EK_ATOMIC_(kinds, operation, p), the function for that operation on what p points to. */
#if EK_ON_DEVICE
#include <device/atomic.cuh>
#else
#include <einkorn/host/atomic.h>
#endif

/* Read, write, or write and give the old value. These take bool too. */
#define ek_atomic_load(p) EK_ATOMIC_(EK_REAL_TYPES_, load, p)(p)
#define ek_atomic_store(p, value) EK_ATOMIC_(EK_REAL_TYPES_, store, p)(p, value)
#define ek_atomic_exchange(p, value) EK_ATOMIC_(EK_REAL_TYPES_, exchange, p)(p, value)

/* Whoever acquires a released value also sees all that its writer did before. */
#define ek_atomic_load_acquire(p) EK_ATOMIC_(EK_REAL_TYPES_, load_acquire, p)(p)
#define ek_atomic_store_release(p, value) EK_ATOMIC_(EK_REAL_TYPES_, store_release, p)(p, value)

/* Stores `desired` if *p has the bits of `expected`, and returns the old value either way. It never fails spuriously.
 */
#define ek_atomic_cas(p, expected, desired) EK_ATOMIC_(EK_REAL_TYPES_, cas, p)(p, expected, desired)

/* The fetch forms return the old value. Integers wrap around. */
#define ek_atomic_fetch_add(p, value) EK_ATOMIC_(EK_NUMBER_TYPES_, fetch_add, p)(p, value)
#define ek_atomic_fetch_sub(p, value) EK_ATOMIC_(EK_NUMBER_TYPES_, fetch_sub, p)(p, value)
#define ek_atomic_fetch_and(p, value) EK_ATOMIC_(EK_INTEGER_TYPES_, fetch_and, p)(p, value)
#define ek_atomic_fetch_or(p, value) EK_ATOMIC_(EK_INTEGER_TYPES_, fetch_or, p)(p, value)
#define ek_atomic_fetch_xor(p, value) EK_ATOMIC_(EK_INTEGER_TYPES_, fetch_xor, p)(p, value)

/* A NaN `value` never wins, and -0.0 is below 0.0, so the outcome does not depend on the order. *p must not be NaN. */
#define ek_atomic_fetch_min(p, value) EK_ATOMIC_(EK_NUMBER_TYPES_, fetch_min, p)(p, value)
#define ek_atomic_fetch_max(p, value) EK_ATOMIC_(EK_NUMBER_TYPES_, fetch_max, p)(p, value)

/* These two take complex numbers too, and update each part on its own. */
#define ek_atomic_add(p, value) EK_ATOMIC_(EK_ADDEND_TYPES_, add, p)(p, value)
#define ek_atomic_sub(p, value) EK_ATOMIC_(EK_ADDEND_TYPES_, sub, p)(p, value)

/* Updates that give no value, which can be cheaper than their fetch forms. */
#define ek_atomic_inc(p) ek_atomic_add(p, 1)
#define ek_atomic_dec(p) ek_atomic_sub(p, 1)
#define ek_atomic_and(p, value) ((void)ek_atomic_fetch_and(p, value))
#define ek_atomic_or(p, value) ((void)ek_atomic_fetch_or(p, value))
#define ek_atomic_xor(p, value) ((void)ek_atomic_fetch_xor(p, value))
#define ek_atomic_min(p, value) ((void)ek_atomic_fetch_min(p, value))
#define ek_atomic_max(p, value) ((void)ek_atomic_fetch_max(p, value))

#endif
