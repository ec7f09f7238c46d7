/* What a library of transforms must supply. Each sees only packed arrays that are aligned to 16 bytes, and scales
 * nothing. Errors go through ek_fail, under a handler that returns. */
#ifndef EK_FFT_ENGINE_H
#define EK_FFT_ENGINE_H

#include <einkorn/exec.h>

enum { EK_FFT_MOST_AXES = 3, EK_FFT_ALIGNMENT = 16 };

/* `batch` transforms of n[0] by n[1] ... points, the last varying fastest. They follow one another in memory, or if
 * `interleaved` their elements alternate. A real signal is never interleaved. */
typedef struct ek_fft_problem {
  ek_exec *exec;
  int rank;
  ek_index n[EK_FFT_MOST_AXES], batch;
  bool real, single, interleaved;
} ek_fft_problem;

typedef struct ek_fft_engine {
  /* After a failure *state is still for `close`, unless it is NULL. */
  ek_status (*open)(void **state, const ek_fft_problem *problem);
  void (*close)(void *state);

  /* A real transform is out of place, and its inverse may spoil `from`. A complex inverse is in place, and a complex
   * forward transform either. On a GPU this only queues the work on `stream`. It returns NULL or why it failed,
   * and does not call Einkorn. */
  const char *(*run)(void *state, bool inverse, void *to, void *from, void *stream);
} ek_fft_engine;

extern const ek_fft_engine ek_fftw_engine, ek_cufft_engine;

#endif
