/* Device: included for ek_random* ek_philox* ek_unfused_ */
/* Random numbers for kernels and the host, from Philox4x32-10 (Salmon, Moraes, Dror and Shaw, 2011). A stream is a pure
 * function of a seed and its number, so each item makes its own, and every processor draws the same bits from it.
 * docs/random.md is the manual. */
#ifndef EK_KERNEL_RANDOM_H
#define EK_KERNEL_RANDOM_H

#include <einkorn/kernel/bits.h>

/* 128 bits: a counter, or the random words made from it. */
typedef struct ek_philox_block {
  uint32_t word[4];
} ek_philox_block;

/* The generator itself: a keyed permutation of 128 bits. The key's low half is its first word. */
EK_INLINE_ ek_philox_block ek_philox(ek_philox_block x, uint64_t key) {
  uint32_t a = x.word[0], b = x.word[1], c = x.word[2], d = x.word[3];
  uint32_t low = (uint32_t)key, high = (uint32_t)(key >> 32);
  for (int round = 0; round < 10; round++, low += 0x9E3779B9U, high += 0xBB67AE85U) {
    const uint64_t of_a = (uint64_t)a * 0xD2511F53U, of_c = (uint64_t)c * 0xCD9E8D57U;
    a = (uint32_t)(of_c >> 32) ^ b ^ low;
    b = (uint32_t)of_c;
    c = (uint32_t)(of_a >> 32) ^ d ^ high;
    d = (uint32_t)of_a;
  }
  const ek_philox_block result = {{a, b, c, d}};
  return result;
}

/* A place in a stream of 32-bit words. It is a plain value: a copy draws the same numbers. */
typedef struct ek_random {
  uint64_t ek_seed_, ek_stream_, ek_block_; /* the next block to make */
  uint64_t ek_next_, ek_later_, ek_left_;   /* the words left of the last, from the low end, and their number */
} ek_random;

/* The start of a stream. Each seed has 2^64 of them, each of 2^66 words. */
EK_INLINE_ ek_random ek_random_stream(uint64_t seed, uint64_t stream) {
  const ek_random random = {seed, stream, 0, 0, 0, 0};
  return random;
}

EK_INLINE_ void ek_random_refill_(ek_random *r) {
  const ek_philox_block counter = {{(uint32_t)r->ek_block_, (uint32_t)(r->ek_block_ >> 32), (uint32_t)r->ek_stream_,
                                    (uint32_t)(r->ek_stream_ >> 32)}};
  const ek_philox_block x = ek_philox(counter, r->ek_seed_);
  r->ek_block_++;
  r->ek_next_ = x.word[0] | (uint64_t)x.word[1] << 32;
  r->ek_later_ = x.word[2] | (uint64_t)x.word[3] << 32;
  r->ek_left_ = 4;
}

/* One word. */
EK_INLINE_ uint32_t ek_random_u32(ek_random *r) {
  if (!r->ek_left_) ek_random_refill_(r);
  const uint32_t word = (uint32_t)r->ek_next_;
  /* The rest move down, as indexing them would take them out of a GPU's registers. */
  r->ek_next_ = r->ek_next_ >> 32 | r->ek_later_ << 32;
  r->ek_later_ >>= 32;
  r->ek_left_--;
  return word;
}

/* Two words, the low one first. */
EK_INLINE_ uint64_t ek_random_u64(ek_random *r) {
  const uint64_t last = r->ek_next_, left = r->ek_left_;
  if (left < 2) ek_random_refill_(r);
  if (left == 1) return last | (uint64_t)ek_random_u32(r) << 32;
  const uint64_t words = r->ek_next_;
  r->ek_next_ = r->ek_later_;
  r->ek_later_ = 0;
  r->ek_left_ -= 2;
  return words;
}

/* Passes over this many words, in constant time. */
EK_INLINE_ void ek_random_skip(ek_random *r, uint64_t words) {
  if (words > r->ek_left_) {
    words -= r->ek_left_;
    r->ek_block_ += words / 4;
    r->ek_left_ = 0;
    words %= 4;
  }
  while (words--) ek_random_u32(r);
}

/* From 0 up to, and not including, `count`, where 0 stands for 2^64. It is unbiased, by Lemire's method: two words, and
 * with a chance below count / 2^64 two more. */
EK_INLINE_ uint64_t ek_random_below(ek_random *r, uint64_t count) {
  for (;;) {
    const uint64_t bits = ek_random_u64(r), fraction = bits * count;
    if (!count) return bits;
    if (fraction >= count || fraction >= (0 - count) % count) return ek_multiply_high64(bits, count);
  }
}

/* From `low` up to, and not including, `high`, which must be the greater. */
EK_INLINE_ int64_t ek_random_between(ek_random *r, int64_t low, int64_t high) {
  return (int64_t)((uint64_t)low + ek_random_below(r, (uint64_t)high - (uint64_t)low));
}

/* From 0 up to, and not including, 1: any multiple of 2^-24 from one word, or of 2^-53 from two. */
EK_INLINE_ float ek_random_float(ek_random *r) { return (float)(int32_t)(ek_random_u32(r) >> 8) * 0x1p-24F; }
EK_INLINE_ double ek_random_double(ek_random *r) { return (double)(int64_t)(ek_random_u64(r) >> 11) * 0x1p-53; }

/* A product that is rounded by itself, where a compiler might have fused it with a sum. */
EK_INLINE_ double ek_unfused_(double a, double b) {
#if EK_ON_DEVICE
  return ::__dmul_rn(a, b);
#elif defined(__x86_64__)
  double product = a * b;
  __asm__("" : "+x"(product));
  return product;
#elif defined(__aarch64__)
  double product = a * b;
  __asm__("" : "+w"(product));
  return product;
#else
  const volatile double product = a * b;
  return product;
#endif
}

/* Maths libraries round differently, so these two series stand in for them. The first takes a positive normal x, as
 * m 2^e with m near 1, and sums 2 atanh((m - 1) / (m + 1)). */
EK_INLINE_ double ek_log_by_series_(double x) {
  const uint64_t bits = ek_double_to_bits(x), root_half = 0x3FE6A09E667F3BCD;
  const int64_t e = (int64_t)(bits - root_half) >> 52;
  const double m = ek_double_from_bits(bits - ((uint64_t)e << 52)), f = (m - 1) / (m + 1), square = f * f;
  const double terms[] = {2. / 21, 2. / 19, 2. / 17, 2. / 15, 2. / 13, 2. / 11, 2. / 9, 2. / 7, 2. / 5, 2. / 3, 2};
  double sum = terms[0];
  for (int k = 1; k < 11; k++) sum = ek_unfused_(sum, square) + terms[k];
  return ek_unfused_((double)e, 0x1.62e42fefa39efp-1) + ek_unfused_(sum, f);
}

/* For |x| <= pi / 2. */
EK_INLINE_ double ek_sin_by_series_(double x) {
  const double terms[] = {1 / 51090942171709440000.,
                          -1 / 121645100408832000.,
                          1 / 355687428096000.,
                          -1 / 1307674368000.,
                          1 / 6227020800.,
                          -1 / 39916800.,
                          1 / 362880.,
                          -1 / 5040.,
                          1 / 120.,
                          -1 / 6.,
                          1};
  const double square = ek_unfused_(x, x);
  double sum = terms[0];
  for (int k = 1; k < 11; k++) sum = ek_unfused_(sum, square) + terms[k];
  return ek_unfused_(sum, x);
}

/* Of mean 0 and deviation 1, from four words, by the method of Box and Muller. It uses only operations that IEEE 754
 * rounds exactly, so its bits too are the same on every processor. */
EK_INLINE_ double ek_random_normal(ek_random *r) {
  const double square = -2 * ek_log_by_series_(1 - ek_random_double(r));
  const double angle = ek_unfused_(ek_random_double(r) - (0.5 - 0x1p-54), 0x1.921fb54442d18p+1);
  return ek_unfused_(EK_BY_SIDE_(::__dsqrt_rn(square), __builtin_sqrt(square)), ek_sin_by_series_(angle));
}

#endif
