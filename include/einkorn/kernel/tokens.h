/* Device: included for ek_token* */
/* Unique tokens: numbers that no two running items hold at once, for choosing a row of workspace. Whoever acquires a
 * token sees all that its last holder wrote. */
#ifndef EK_KERNEL_TOKENS_H
#define EK_KERNEL_TOKENS_H

#include <einkorn/kernel/container.h>

/* A small struct, passed by value. Copies name the same tokens. */
typedef struct ek_tokens {
  EK_CONTAINER_HEAD_()
  int ek_size_, ek_spacing_;
} ek_tokens;

/* The kernel parameter. */
#define ek_tokens_inout(name) (EK_TOKENS_, name, EK_READ | EK_WRITE, ek_tokens, ~)

/* How many tokens there are, held or not. */
EK_INLINE_ int ek_tokens_size(ek_tokens tokens) { return tokens.ek_size_; }

/* A number that running threads are unlikely to share, so that the first token tried is usually free, and its workspace
 * still in cache. */
#if EK_LOCKSTEP_
#ifdef __cplusplus
#include <device/tokens.cuh>
#endif
#elif EK_ON_DEVICE
EK_INLINE_ unsigned ek_worker_number_(void) {
  unsigned processor, warps, warp, lane;
  asm volatile("mov.u32 %0, %%smid; mov.u32 %1, %%nwarpid; mov.u32 %2, %%warpid; mov.u32 %3, %%laneid;"
               : "=r"(processor), "=r"(warps), "=r"(warp), "=r"(lane));
  return (processor * warps + warp) * 32 + lane;
}
#else
EK_C_BEGIN_
EK_API unsigned ek_worker_number_(void);
EK_C_END_
#endif

/* It is 1 while the token is held. One more word follows the last token's, for device/tokens.cuh. */
EK_INLINE_ uint64_t *ek_token_word_(ek_tokens tokens, int token) {
  return tokens.words.data + (ek_index)token * tokens.ek_spacing_;
}

/* A number from 0 up to ek_tokens_size. If all are held it waits, so an item may hold more than one, or hold one across
 * a team's collective, only if there are enough for every item that can be running. */
EK_INLINE_ int ek_token_acquire(ek_tokens tokens) {
  (void)EK_WORDS_OF_(tokens);
#if EK_LOCKSTEP_
  const int token = (int)::ek_claim_token_(tokens.words.data, tokens.ek_size_, tokens.ek_spacing_);
#else
  const int first = (int)(ek_worker_number_() % (unsigned)tokens.ek_size_);
  int token = first;
  while (ek_atomic_load(ek_token_word_(tokens, token)) || ek_atomic_exchange(ek_token_word_(tokens, token), 1)) {
    token = token + 1 == tokens.ek_size_ ? 0 : token + 1;
    if (token == first) EK_BACK_OFF_();
  }
#endif
  (void)ek_atomic_load_acquire(ek_token_word_(tokens, token));
  return token;
}

/* Gives back a token that this item acquired. */
EK_INLINE_ void ek_token_release(ek_tokens tokens, int token) {
  ek_atomic_store_release(ek_token_word_(tokens, (int)EK_INDEX_BELOW_(tokens.words, token, tokens.ek_size_)), 0);
}

#define EK_TOKENS_GIVEN_(A, B) ek_tokens
#define EK_TOKENS_HELD_(A, B) ek_tokens
#define EK_TOKENS_UNIT_ EK_NOTHING_
#define EK_TOKENS_ABOUT_ EK_CONTAINER_ABOUT_

#endif
