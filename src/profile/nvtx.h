/* NVTX ranges, for Nsight Systems and Nsight Compute. */
#ifndef EK_PROFILE_NVTX_H
#define EK_PROFILE_NVTX_H

#include <stdbool.h>

/* Whether the program runs under an NVTX tool. Only then may the other two be called. */
bool ek_nvtx_attach(void);

void ek_nvtx_push(const char *name);
void ek_nvtx_pop(void);

#endif
