/* hiprtc as a device compiler. None of this needs a GPU or the runtime. */
#ifndef EK_BACKENDS_HIP_COMPILER_H
#define EK_BACKENDS_HIP_COMPILER_H

#include "backends/gpu/target.h"

extern const ek_dialect ek_hip_dialect;

/* Describes an architecture such as "gfx942", or returns false if that is no name of AMD's. */
bool ek_hip_target(ek_target *target, const char *arch);

#endif
