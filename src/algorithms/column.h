/* Columns: rank-1 views whose element type is a value, so that one kernel serves every type. The type and the size are
 * constants, so on a GPU each branch on them here is decided when the kernel is compiled. */
#ifndef EK_ALGORITHMS_COLUMN_H
#define EK_ALGORITHMS_COLUMN_H

#include <einkorn/einkorn.h>

EK_KERNELS_BEGIN

/* `bytes` has a row for each element, counted from 0. An element is `size` bytes, and is moved in aligned words
 * of `word`. A column of all zeros stands for none. */
EK_STRUCT(ek_column, ek_inout(char, 2, bytes), ek_constant(int, type), ek_constant(int, size), ek_constant(int, word))

EK_INLINE_ char *ek_cell(ek_column column, ek_index i) { return &ek_at(column.bytes, i, 0); }
EK_INLINE_ ek_index ek_length(ek_column column) { return column.bytes.extent[0]; }

/* A word of 1, 2, 4 or 8 bytes, as an unsigned number. */
EK_INLINE_ uint64_t ek_load_word(const char *from, int size) {
  if (size == 4) return *(const uint32_t *)(const void *)from;
  if (size == 8) return *(const uint64_t *)(const void *)from;
  if (size == 2) return *(const uint16_t *)(const void *)from;
  return *(const uint8_t *)from;
}

EK_INLINE_ void ek_store_word(char *to, int size, uint64_t word) {
  if (size == 4)
    *(uint32_t *)(void *)to = (uint32_t)word;
  else if (size == 8)
    *(uint64_t *)(void *)to = word;
  else if (size == 2)
    *(uint16_t *)(void *)to = (uint16_t)word;
  else
    *(uint8_t *)to = (uint8_t)word;
}

/* For a column of one word to an element. */
EK_INLINE_ uint64_t ek_word_at(ek_column column, ek_index i) { return ek_load_word(ek_cell(column, i), column.size); }
EK_INLINE_ void ek_put_word(ek_column column, ek_index i, uint64_t word) {
  ek_store_word(ek_cell(column, i), column.size, word);
}

/* to[i] = from[j], for elements of any size. */
EK_INLINE_ void ek_move_cell(ek_column to, ek_index i, ek_column from, ek_index j) {
  const int word = to.word < from.word ? to.word : from.word;
  if (word == to.size)
    ek_put_word(to, i, ek_load_word(ek_cell(from, j), word));
  else
    for (int at = 0; at < to.size; at += word)
      ek_store_word(ek_cell(to, i) + at, word, ek_load_word(ek_cell(from, j) + at, word));
}

/* Masks for the bits of a type, chosen so that one formula with no branch serves integers and floats. An integer is all
 * `magnitude`, never exceeds `infinity`, and has no `fraction` or `mirror`. It has a `sign` only if it is signed. */
typedef struct ek_format {
  uint64_t all, sign, magnitude, infinity, fraction;
  uint64_t mirror; /* the bits that count downwards in a negative number */
} ek_format;

/* Of a complex type, the format of each part. */
EK_INLINE_ ek_format ek_format_of(int type, int size) {
  const int bits = EK_IS_REAL_TYPE_(type) ? 8 * size : EK_IS_COMPLEX_TYPE_(type) ? 4 * size : 64;
  const uint64_t all = ~(uint64_t)0 >> (-bits & 63), top = all - all / 2;
  if (!EK_IS_FLOATING_TYPE_(type) && !EK_IS_COMPLEX_TYPE_(type)) {
    const bool sign = type == EK_TYPE_INT8 || type == EK_TYPE_INT16 || type == EK_TYPE_INT32 || type == EK_TYPE_INT64;
    const ek_format integer = {all, sign ? top : 0, all, all, 0, 0};
    return integer;
  }
  const uint64_t fraction = all >> (type == EK_TYPE_HALF ? 6 : bits == 64 ? 12 : 9);
  const ek_format real = {all, top, top - 1, top - 1 - fraction, fraction, top - 1};
  return real;
}

/* Maps a number's bits, one to one, to an unsigned key in the order of ek_sort. Flipping a float's bits by its sign
 * leaves the negative NaNs lowest, and the subtraction takes them round to the top. */
EK_INLINE_ uint64_t ek_encode(uint64_t bits, ek_format format) {
  const uint64_t negative = 0 - (uint64_t)((bits & format.sign) != 0);
  return ((bits ^ format.sign ^ (negative & format.mirror)) - format.fraction) & format.all;
}

EK_INLINE_ uint64_t ek_decode(uint64_t key, ek_format format) {
  const uint64_t bits = ((key + format.fraction) & format.all) ^ format.sign;
  return bits ^ ((0 - (uint64_t)((bits & format.sign) != 0)) & format.mirror);
}

EK_INLINE_ bool ek_is_nan(uint64_t bits, ek_format format) { return (bits & format.magnitude) > format.infinity; }

/* A key that orders by value alone: the two zeros share one, and all NaNs share the highest. */
EK_INLINE_ uint64_t ek_value_key(uint64_t bits, ek_format format) {
  return ek_is_nan(bits, format) ? format.all : ek_encode(bits & format.magnitude ? bits : 0, format);
}

/* Element i of a column of integers. An unsigned one above INT64_MAX comes out negative. */
EK_INLINE_ ek_index ek_integer_at(ek_column column, ek_index i) {
  const uint64_t sign = ek_format_of(column.type, column.size).sign;
  return (ek_index)((ek_word_at(column, i) ^ sign) - sign);
}

EK_KERNELS_END

#endif
