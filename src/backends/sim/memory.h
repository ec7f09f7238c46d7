/* The simulated devices' memories. A thread can touch a device's own memory only while it has asked to reach it. */
#ifndef EK_SIM_MEMORY_H
#define EK_SIM_MEMORY_H

#include "base/span.h"
#include "runtime/queue.h"

enum { EK_SIM_DEVICES = 2, EK_SIM_EVERY_DEVICE = (1 << EK_SIM_DEVICES) - 1 };

ek_status ek_sim_memory_start(void);
void ek_sim_memory_stop(void);

/* As in backend.h. A signal handler may call ek_sim_locate. */
void *ek_sim_allocate(ek_device *device, ek_space space, size_t size);
void ek_sim_deallocate(ek_device *device, ek_space space, void *data, size_t size);
ek_space ek_sim_locate(const void *address, int *ordinal);

/* Lets this thread touch the devices whose bits are set, and no others. */
void ek_sim_reach(unsigned devices);

/* The addresses that one space of one device may come to use. */
enum { EK_SIM_ARENAS = 3 * EK_SIM_DEVICES };
ek_span ek_sim_arena_span(int number);

size_t ek_sim_capacity(int ordinal);

/* Whether protection is for each thread. If not, all threads can touch what any one of them reaches. */
bool ek_sim_protects_each_thread(int ordinal);

#endif
