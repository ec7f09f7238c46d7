/* Device: supplies ek_claim_token_ */
/* Unique tokens where lanes run in lockstep. A lane that has its token cannot go on and release it while another lane
 * of its wave still waits for one. Two things keep that from being a deadlock.
 *
 * In a flat kernel or a scan, the lanes of a wave take turns if tokens are scarce. A turn has so few lanes that there
 * are tokens for all who are running, or else it has one lane.
 *
 * A team's members cannot take turns, because they meet at barriers. So a wave that finds too few tokens gives back
 * what it has, and then gathers them behind a gate that admits one wave at a time. */
#ifndef EK_DEVICE_TOKENS_CUH
#define EK_DEVICE_TOKENS_CUH

#include <device/atomic.cuh>
#include <device/place.cuh>
#include <device/stop.cuh>

#define EK_TAKES_TURNS_ 1

template <class Work> EK_INLINE_ void ek_in_turns_(const ek_launch_ &launch, Work work) {
  const unsigned lanes = launch.turn_lanes ? launch.turn_lanes : EK_WAVE_;
#pragma unroll 1
  for (unsigned first = 0; first < EK_WAVE_; first += lanes) {
    if (ek_wave_lane_() - first < lanes) work();
    __syncwarp();
  }
}

EK_INLINE_ bool ek_seize_(uint64_t *word) { return !ek_atomic_load_(word) && !ek_atomic_exchange_(word, 1); }

/* Tries each token once, from one that other threads are unlikely to start at. Gives -1 if all were held. */
EK_INLINE_ int ek_try_tokens_(uint64_t *words, int size, int spacing) {
  const int first = (int)((ek_block_() * ek_threads_() + ek_thread_()) % (unsigned)size);
  int token = first;
  while (!ek_seize_(words + (ek_index)token * spacing)) {
    token = token + 1 == size ? 0 : token + 1;
    if (token == first) return -1;
  }
  return token;
}

/* Once the kernel has been stopped, a token that it gives may be another's too. */
EK_INLINE_ int ek_claim_token_(uint64_t *words, int size, int spacing) {
  const uint64_t lanes = ek_wave_ballot_(true);
  const bool alone = !(lanes & (lanes - 1)), leads = !(lanes & ((1UL << ek_wave_lane_()) - 1));
  if (__popcll(lanes) > size) {
    ek_stop_([&](ek_fault_ &box) { box.crowded_lanes = __popcll(lanes), box.tokens = size; });
    return 0;
  }
  int token = ek_try_tokens_(words, size, spacing);
  if (!ek_any_(token < 0)) return token;

  /* An exchange, unlike a store, passes on what the token's last holder released. */
  if (token >= 0) ek_atomic_exchange_(words + (ek_index)token * spacing, 0);
  uint64_t *const gate = words + (ek_index)size * spacing;
  unsigned tries = 0;
  for (bool outside = leads && !alone; ek_any_(outside); __nanosleep(100)) {
    if (ek_any_(ek_gives_up_(++tries))) return 0;
    if (outside) outside = !ek_seize_(gate);
  }
  for (token = -1; ek_any_(token < 0); __nanosleep(100)) {
    if (ek_any_(ek_gives_up_(++tries))) return 0;
    if (token < 0) token = ek_try_tokens_(words, size, spacing);
  }
  if (leads && !alone) ek_atomic_store_(gate, 0);
  __syncwarp();
  return token;
}

#endif
