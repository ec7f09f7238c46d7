/* hwloc says which processors share a core. */
#include "backends/threads/topology.h"

#include "backends/threads/hwloc_abi.h"

#include <dlfcn.h>
#include <stdlib.h>

/* The library stays loaded, since the program may be using it too. */
static bool open_hwloc(ek_hwloc *hwloc) {
  void *library = dlopen(EK_HWLOC_LIBRARY, RTLD_LAZY | RTLD_LOCAL);
#define FIND(name) (hwloc->name = dlsym(library, "hwloc_" #name))
  return library && FIND(topology_init) && FIND(topology_set_flags) && FIND(topology_load) && FIND(topology_destroy) &&
         FIND(get_type_depth) && FIND(get_obj_by_depth);
#undef FIND
}

static const ek_hwloc_object *core_of(const ek_hwloc_object *pu) {
  for (const ek_hwloc_object *above = pu; above; above = above->parent)
    if (above->type == EK_HWLOC_OBJ_CORE) return above;
  return pu;
}

static void list_processors(ek_topology *topology, const ek_hwloc *hwloc, void *machine) {
  const int room = ek_processor_set_count(&topology->mask), current = sched_getcpu();
  topology->processors = calloc((size_t)room, sizeof *topology->processors);
  if (!topology->processors) return;
  const ek_hwloc_object *pu = hwloc->get_obj_by_depth(machine, hwloc->get_type_depth(machine, EK_HWLOC_OBJ_PU), 0);
  const ek_hwloc_object *last_core = NULL;
  for (int sibling = 0; pu && topology->count < room; pu = pu->next_cousin) {
    if (!CPU_ISSET_S(pu->os_index, sizeof topology->mask, topology->mask.sets)) continue;
    if (core_of(pu) != last_core) {
      last_core = core_of(pu);
      topology->cores++;
      sibling = 0;
    }
    if ((int)pu->os_index == current) topology->caller_core = topology->cores - 1;
    topology->processors[topology->count++] = (ek_processor){(int)pu->os_index, topology->cores - 1, sibling++};
  }
}

void ek_topology_load(ek_topology *topology, bool with_cores) {
  *topology = (ek_topology){0};
  ek_process_mask(&topology->mask);
  ek_hwloc hwloc;
  void *machine = NULL;
  if (!with_cores || !open_hwloc(&hwloc) || hwloc.topology_init(&machine) != 0) return;
  /* Before 2.3 hwloc refuses the flag; it then visits each processor, and restores the binding. */
  hwloc.topology_set_flags(machine, EK_HWLOC_FLAG_DONT_CHANGE_BINDING);
  if (hwloc.topology_load(machine) == 0) list_processors(topology, &hwloc, machine);
  hwloc.topology_destroy(machine);
}

void ek_topology_free(ek_topology *topology) {
  free(topology->processors);
  *topology = (ek_topology){0};
}

/* Assigns workers to cores, from the caller's onwards, in one round for each sibling. */
static int round_robin_core(const ek_topology *topology, int worker) {
  int start = 0;
  while (topology->processors[start].core != topology->caller_core) start++;
  for (int round = 0;; round++)
    for (int i = 0; i < topology->count; i++) {
      const ek_processor *processor = &topology->processors[(start + i) % topology->count];
      if (processor->sibling == round && worker-- == 0) return processor->core;
    }
}

void ek_topology_place(ek_processor_set *place, const ek_topology *topology, int worker, int workers) {
  if (workers > topology->count) {
    *place = topology->mask;
    return;
  }
  /* The ranges are cut the same way in every process; only their order starts from the caller's core. */
  const int cores = topology->cores, ranges = workers < cores ? workers : cores;
  const int range =
      workers > cores ? round_robin_core(topology, worker) : (topology->caller_core * ranges / cores + worker) % ranges;
  *place = (ek_processor_set){0};
  for (int i = 0; i < topology->count; i++)
    if (topology->processors[i].core * ranges / cores == range)
      ek_processor_set_add(place, topology->processors[i].number);
}
