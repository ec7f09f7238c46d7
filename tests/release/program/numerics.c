/* Atomics, bits, random numbers, 16-bit floats and complex numbers. */
#include "program.h"

#include <complex.h>

EK_KERNELS_BEGIN

EK_FOR(atomics, (i), ek_inout(int, 1, cells), ek_inout(double, 0, sum), ek_inout(uint8_t, 0, byte), ek_in(int, 1, x)) {
  const int value = ek_at(x, i);
  ek_atomic_add(&ek_scalar(sum), value);
  ek_atomic_add(&ek_scalar(byte), (uint8_t)value);
  ek_atomic_inc(&ek_at(cells, 0));
  ek_atomic_max(&ek_at(cells, 1), value);
  ek_atomic_fetch_min(&ek_at(cells, 2), -value);
  ek_atomic_xor(&ek_at(cells, 3), value);
  if (!ek_atomic_exchange(&ek_at(cells, 4), 1)) ek_atomic_sub(&ek_at(cells, 5), 7);
  if (i % 100) return;
  for (int seen = ek_atomic_load(&ek_at(cells, 6)), old = -1; seen != old;)
    old = seen, seen = ek_atomic_cas(&ek_at(cells, 6), old, old + value);
  ek_memory_fence();
}

EK_REDUCE(small_numbers, (i), (ek_sum(long, bits), ek_sum(double, halves), ek_sum(double, brains)),
          ek_out(ek_half, 1, h), ek_in(int, 1, x)) {
  const uint32_t value = (uint32_t)ek_at(x, i);
  *bits += ek_popcount32(value) + ek_leading_zeros32(ek_reverse_bits32(value | 1024));
  ek_at(h, i) = ek_half_from_float((float)value / 8);
  *halves += ek_half_to_float(ek_at(h, i));
  *brains += ek_bfloat16_to_float(ek_bfloat16_from_double(value % 256));
}

EK_FOR(draw, (i), ek_out(uint32_t, 1, words), ek_out(double, 1, normals), ek_value(uint64_t, seed)) {
  ek_random r = ek_random_stream(seed, (uint64_t)i);
  ek_at(words, i) = ek_random_u32(&r);
  ek_at(normals, i) = ek_random_normal(&r);
}

EK_REDUCE(phases, (i), (ek_sum(ek_complex_double, total)), ek_in(int, 1, x), ek_value(ek_complex_float, w)) {
  const ek_complex_double z = ek_polar(2, ek_at(x, i));
  *total += z * ek_conj(ek_complex(ek_real(w), ek_imag(w))) + ek_cabs(z);
}

EK_KERNELS_END

static void atomics_lose_nothing(void **state) {
  (void)state;
  ek_view(int, 1) cells;
  ek_view(double, 0) sum;
  ek_view(uint8_t, 0) byte;
  ek_alloc(&cells, "cells", exec, 7);
  ek_alloc(&sum, "sum", exec);
  ek_alloc(&byte, "byte", exec);
  atomics(ek_range(exec, 0, N), cells, sum, byte, input);

  int got[7], want[7] = {N, 0, 0, 0, 1, -7, 0}, total = 0;
  for (int i = 0; i < N; i++) {
    total += numbers[i], want[3] ^= numbers[i], want[6] += i % 100 ? 0 : numbers[i];
    if (numbers[i] > want[1]) want[1] = numbers[i], want[2] = -numbers[i];
  }
  double got_sum = 0;
  uint8_t got_byte = 0;
  DOWNLOAD(int, got, cells);
  ek_get(&got_sum, sum);
  ek_get(&got_byte, byte);
  assert_memory_equal(got, want, sizeof want);
  assert_true(got_sum == total && got_byte == total % 256);
}

static void bits_and_small_floats(void **state) {
  (void)state;
  ek_view(ek_half, 1) h;
  ek_alloc(&h, "halves", exec, N);
  long bits = 0;
  double halves = 0, brains = 0;
  small_numbers(ek_range(exec, 0, N), &bits, &halves, &brains, h, input);
  for (int i = 0; i < N; i++) {
    bits -= __builtin_popcount((unsigned)numbers[i]) + __builtin_ctz((unsigned)numbers[i] | 1024);
    halves -= numbers[i] / 8.0, brains -= numbers[i] % 256;
  }
  assert_true(!bits && halves == 0 && brains == 0);
}

static void random_streams_keep_their_bits(void **state) {
  (void)state;
  static uint32_t got_words[N];
  static double got_normals[N];
  ek_view(uint32_t, 1) words;
  ek_view(double, 1) normals;
  ek_alloc(&words, "words", exec, N);
  ek_alloc(&normals, "normals", exec, N);
  draw(ek_range(exec, 0, N), words, normals, 0);
  DOWNLOAD(uint32_t, got_words, words);
  DOWNLOAD(double, got_normals, normals);
  assert_int_equal(got_words[0], 0x6627e8d5); /* Random123's known answer for a zero key and counter */
  for (int i = 0; i < N; i++) {
    ek_random r = ek_random_stream(0, (uint64_t)i);
    assert_int_equal(got_words[i], ek_random_u32(&r));
    assert_true(got_normals[i] == ek_random_normal(&r));
  }
}

static void complex_arithmetic(void **state) {
  (void)state;
  double complex total = 0;
  phases(ek_range(exec, 0, N), &total, input, 3 + 4 * I);
  for (int i = 0; i < N; i++) total -= 2 * cexp(I * (double)numbers[i]) * (3 - 4 * I) + 2;
  assert_true(cabs(total) < 1e-8);
}

int test_numerics(void) {
  const struct CMUnitTest numerics[] = {cmocka_unit_test(atomics_lose_nothing), cmocka_unit_test(bits_and_small_floats),
                                        cmocka_unit_test(random_streams_keep_their_bits),
                                        cmocka_unit_test(complex_arithmetic)};
  return cmocka_run_group_tests(numerics, NULL, NULL);
}
