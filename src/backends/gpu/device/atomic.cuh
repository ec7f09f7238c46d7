/* Device: supplies ek_atomic_* ek_memory_fence */
/* Atomics on a GPU. Every operation on 4 or 8 bytes is one instruction, which the assembler turns into a
 * reduction when its result is unused. Smaller types go through the word around them. */
#ifndef EK_DEVICE_ATOMIC_CUH
#define EK_DEVICE_ATOMIC_CUH

#include <device/intrinsics.cuh>
#include <device/recast.cuh>
#include <einkorn/kernel/types.h>

EK_INLINE_ void ek_memory_fence() { __threadfence(); }

/* The instructions' own types. */
template <int size> struct ek_word_;
template <> struct ek_word_<1> { typedef unsigned char bits; };
template <> struct ek_word_<2> { typedef unsigned short bits; };
template <> struct ek_word_<4> {
  typedef unsigned bits;
  typedef int signed_bits;
};
template <> struct ek_word_<8> {
  typedef unsigned long long bits;
  typedef long long signed_bits;
};
template <class T> using ek_bits_ = typename ek_word_<sizeof(T)>::bits;

/* Only the pointer decides the type; the other operands convert to it. */
template <class T> using ek_operand_ = ek_plain_type_<T>;
template <class T> constexpr bool ek_is_float_ = EK_SAME_TYPE_(T, float) || EK_SAME_TYPE_(T, double);

template <class T> EK_INLINE_ T ek_atomic_load_(const volatile T *p) { return ek_load_relaxed_(p); }
template <class T> EK_INLINE_ void ek_atomic_store_(volatile T *p, ek_operand_<T> value) {
  ek_store_relaxed_(p, value);
}

template <class T> EK_INLINE_ T ek_atomic_load_acquire_(const volatile T *p) {
  return ek_recast_<T>(ek_load_acquire_<ek_bits_<T>>(p));
}

template <class T> EK_INLINE_ void ek_atomic_store_release_(volatile T *p, ek_operand_<T> value) {
  ek_store_release_(p, ek_recast_<ek_bits_<T>>(value));
}

/* A value of 1 or 2 bytes, as a field of its word. */
template <class T> struct ek_field_ {
  unsigned *word, shift;

  explicit ek_field_(volatile T *p) : word((unsigned *)((char *)p - (size_t)p % 4)), shift(8 * ((size_t)p % 4)) {}
  unsigned others() const { return ~((unsigned)(ek_bits_<T>)-1 << shift); }
  unsigned place(T value) const { return (unsigned)(ek_bits_<T>)value << shift; }
  T take(unsigned whole) const { return (T)(ek_bits_<T>)(whole >> shift); }

  template <class Function> T update(Function result) const {
    for (unsigned whole = ek_atomic_load_(word);;) {
      const unsigned next = (whole & others()) | place((T)result(take(whole)));
      const unsigned found = next == whole ? whole : atomicCAS(word, whole, next);
      if (found == whole) return take(whole);
      whole = found;
    }
  }
};

template <class T> EK_INLINE_ T ek_atomic_exchange_(volatile T *p, ek_operand_<T> value) {
  if constexpr (sizeof(T) < 4)
    return ek_field_<T>(p).update([=](T) { return value; });
  else
    return ek_recast_<T>(atomicExch((ek_bits_<T> *)p, ek_recast_<ek_bits_<T>>(value)));
}

template <class T> EK_INLINE_ T ek_atomic_cas_(volatile T *p, ek_operand_<T> expected, ek_operand_<T> desired) {
  typedef ek_bits_<T> bits;
  if constexpr (sizeof(T) < 4)
    return ek_field_<T>(p).update([=](T old) { return old == expected ? desired : old; });
  else
    return ek_recast_<T>(atomicCAS((bits *)p, ek_recast_<bits>(expected), ek_recast_<bits>(desired)));
}

template <class T> EK_INLINE_ T ek_atomic_fetch_add_(volatile T *p, ek_operand_<T> value) {
  if constexpr (sizeof(T) < 4)
    return ek_field_<T>(p).update([=](T old) { return old + value; });
  else if constexpr (ek_is_float_<T>)
    return atomicAdd((T *)p, value);
  else
    return (T)atomicAdd((ek_bits_<T> *)p, (ek_bits_<T>)value);
}

template <class T> EK_INLINE_ T ek_atomic_fetch_sub_(volatile T *p, ek_operand_<T> value) {
  if constexpr (ek_is_float_<T>)
    return ek_atomic_fetch_add_(p, -value);
  else
    return ek_atomic_fetch_add_(p, (T)(0 - (ek_bits_<T>)value));
}

/* `padding` is what leaves the rest of the word as it is. */
#define EK_DEFINE_BITWISE_(name, instruction, padding)                          \
  template <class T> EK_INLINE_ T name(volatile T *p, ek_operand_<T> value) {   \
    static_assert(!ek_is_float_<T>, "bitwise atomics take integers");           \
    if constexpr (sizeof(T) < 4) {                                              \
      const ek_field_<T> field(p);                                              \
      return field.take(instruction(field.word, field.place(value) | padding)); \
    } else                                                                      \
      return (T)instruction((ek_bits_<T> *)p, (ek_bits_<T>)value);              \
  }
EK_DEFINE_BITWISE_(ek_atomic_fetch_and_, atomicAnd, field.others())
EK_DEFINE_BITWISE_(ek_atomic_fetch_or_, atomicOr, 0)
EK_DEFINE_BITWISE_(ek_atomic_fetch_xor_, atomicXor, 0)

/* As integers, the floats without a sign bit are in their own order, and those with one in the reverse order. */
#define EK_DEFINE_EXTREME_(name, beats, instruction, opposite)                             \
  template <class T> EK_INLINE_ T name(volatile T *p, ek_operand_<T> value) {              \
    if constexpr (sizeof(T) < 4)                                                           \
      return ek_field_<T>(p).update([=](T old) { return value beats old ? value : old; }); \
    else {                                                                                 \
      typedef typename ek_word_<sizeof(T)>::signed_bits signed_bits;                       \
      const signed_bits bits = ek_recast_<signed_bits>(value);                             \
      if constexpr (ek_is_float_<T>) {                                                     \
        if (value != value) return ek_load_relaxed_(p);                                    \
        if (bits < 0) return ek_recast_<T>(opposite((ek_bits_<T> *)p, (ek_bits_<T>)bits)); \
      }                                                                                    \
      if constexpr (EK_IS_SIGNED_(T))                                                      \
        return ek_recast_<T>(instruction((signed_bits *)p, bits));                         \
      else                                                                                 \
        return (T)instruction((ek_bits_<T> *)p, (ek_bits_<T>)bits);                        \
    }                                                                                      \
  }
EK_DEFINE_EXTREME_(ek_atomic_fetch_min_, <, atomicMin, atomicMax)
EK_DEFINE_EXTREME_(ek_atomic_fetch_max_, >, atomicMax, atomicMin)

template <class T> EK_INLINE_ void ek_atomic_add_(volatile T *p, ek_operand_<T> value) {
  ek_atomic_fetch_add_(p, value);
}
template <class T> EK_INLINE_ void ek_atomic_sub_(volatile T *p, ek_operand_<T> value) {
  ek_atomic_fetch_sub_(p, value);
}

template <class T> struct ek_complex_;
template <class T> EK_INLINE_ void ek_atomic_add_(ek_complex_<T> *p, ek_operand_<ek_complex_<T>> value) {
  ek_atomic_add_(&p->ek_real_, value.ek_real_);
  ek_atomic_add_(&p->ek_imag_, value.ek_imag_);
}
template <class T> EK_INLINE_ void ek_atomic_sub_(ek_complex_<T> *p, ek_operand_<ek_complex_<T>> value) {
  ek_atomic_sub_(&p->ek_real_, value.ek_real_);
  ek_atomic_sub_(&p->ek_imag_, value.ek_imag_);
}

#endif
