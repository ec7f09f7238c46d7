/* Compiling in the background. Nothing here touches a GPU or a plan. Callable from any thread. */
#ifndef EK_BACKENDS_GPU_TUNER_BACKGROUND_H
#define EK_BACKENDS_GPU_TUNER_BACKGROUND_H

#include "backends/gpu/target.h"

typedef struct ek_compilation ek_compilation;

/* Takes the source's text. The target must outlast the result. NULL if there is no memory. */
ek_compilation *ek_background_compile(ek_device_source *source, const ek_target *target, const char *kernel);

/* Whether it has ended, which with `wait` it has. */
bool ek_compilation_has_ended(ek_compilation *compilation, bool wait);

/* Of one that has ended. NULL if it failed. */
const ek_image *ek_compilation_image(const ek_compilation *compilation);

/* Waits for it if a thread is compiling it. */
void ek_compilation_free(ek_compilation *compilation);

/* Interrupts the compilers, and waits for their threads. What they had not finished starts again if it is asked for. */
void ek_background_stop(void);

#endif
