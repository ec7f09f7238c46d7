/* A word is what a copy or fill kernel loads and stores at once: 1 to 16 bytes. One kernel for each size serves every
 * element type. */
#ifndef EK_VIEW_WORDS_H
#define EK_VIEW_WORDS_H

#include "view/transfer.h"

#include <einkorn/kernel/kernel.h>

EK_KERNELS_BEGIN

typedef struct __attribute__((aligned(16))) uint128 {
  uint64_t low, high;
} uint128;
EK_VIEW_TYPES(uint128)

/* X(bits, type) for each word, narrowest first. */
#define FOR_EACH_WORD(X) X(8, uint8_t) X(16, uint16_t) X(32, uint32_t) X(64, uint64_t) X(128, uint128)

EK_KERNELS_END

/* A word's place in that list. */
static inline int word_size_index(ek_index word_size) { return __builtin_ctzl((unsigned long)word_size); }

/* Declares `name` as the box `any`, with elements of type U. */
#define BOX(U, name, any) \
  ek_view(U, 4) name;     \
  ek_deliver_(&name, any, EK_OK)

/* All of a box, in the order of its dimensions. */
static inline ek_policy4 box_range(ek_exec *exec, const ek_index extent[EK_BOX_RANK]) {
  return ek_with(ek_range4(exec, 0, extent[0], 0, extent[1], 0, extent[2], 0, extent[3]), .order = EK_RIGHT);
}

#endif
