/* The affinity mask and the cgroup files say how many processors there are; hwloc says which of them share a core. */
#include "backends/threads/topology.h"

#include "backends/threads/hwloc_abi.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MAX_PROCESSORS = CHAR_BIT * sizeof(ek_processor_set) };

static int smaller(int a, int b) { return a < b ? a : b; }
static int count_of(const ek_processor_set *set) { return CPU_COUNT_S(sizeof *set, set->sets); }
static void add(ek_processor_set *set, int number) { CPU_SET_S((size_t)number, sizeof *set, set->sets); }

/* Asked to bind, an OpenMP runtime narrows the first thread's mask to one place, even before main. The mask that the
 * process was given is then the union of its places. */
static void add_openmp_places(ek_processor_set *mask) {
  if (!getenv("OMP_PROC_BIND") && !getenv("OMP_PLACES") && !getenv("GOMP_CPU_AFFINITY")) return;
  int (*const count_places)(void) = dlsym(RTLD_DEFAULT, "omp_get_num_places");
  int (*const size_of_place)(int) = dlsym(RTLD_DEFAULT, "omp_get_place_num_procs");
  void (*const read_place)(int, int *) = dlsym(RTLD_DEFAULT, "omp_get_place_proc_ids");
  if (!count_places || !size_of_place || !read_place) return;
  int numbers[MAX_PROCESSORS];
  for (int place = 0; place < count_places(); place++) {
    read_place(place, numbers);
    for (int i = 0; i < size_of_place(place); i++) add(mask, numbers[i]);
  }
}

static void read_mask(ek_processor_set *mask) {
  *mask = (ek_processor_set){0};
  if (sched_getaffinity(0, sizeof *mask, mask->sets) != 0)
    for (int number = (int)sysconf(_SC_NPROCESSORS_ONLN); number-- > 0;) add(mask, number);
  add_openmp_places(mask);
}

/* The number that is word `word` (0 or 1) of a file, or 0. */
static long long read_number(const char *folder, const char *name, int word) {
  char path[PATH_MAX], line[64];
  if (snprintf(path, sizeof path, "%s/%s", folder, name) >= (int)sizeof path) return 0;
  FILE *file = fopen(path, "re");
  if (!file) return 0;
  const bool read = fgets(line, sizeof line, file);
  fclose(file);
  return read ? strtoll(word ? line + strcspn(line, " ") : line, NULL, 10) : 0;
}

static int quota_of(const char *folder, bool unified) {
  const long long quota = read_number(folder, unified ? "cpu.max" : "cpu.cfs_quota_us", 0);
  const long long period = read_number(folder, unified ? "cpu.max" : "cpu.cfs_period_us", unified);
  if (quota <= 0 || period <= 0 || quota / period >= INT_MAX) return INT_MAX;
  return (int)((quota - 1) / period + 1);
}

/* Folders that are missing are passed over: a container often has its own group mounted as the top one. */
static int quota_along(const char *root, const char *group, bool unified) {
  char folder[PATH_MAX];
  const int length = snprintf(folder, sizeof folder, "%s/sys/fs/cgroup%s%s/", root, unified ? "" : "/cpu", group);
  if (length >= (int)sizeof folder) return INT_MAX;
  const char *const top = folder + length - 1 - strlen(group);
  int quota = INT_MAX;
  for (char *slash = strrchr(folder, '/'); slash >= top; slash = strrchr(folder, '/')) {
    *slash = '\0';
    quota = smaller(quota, quota_of(folder, unified));
  }
  return quota;
}

static bool lists_cpu(char *controllers) {
  while (controllers)
    if (strcmp(strsep(&controllers, ","), "cpu") == 0) return true;
  return false;
}

int ek_cgroup_quota(const char *root) {
  char line[PATH_MAX];
  snprintf(line, sizeof line, "%s/proc/self/cgroup", root);
  FILE *file = fopen(line, "re");
  if (!file) return INT_MAX;
  int quota = INT_MAX;
  while (fgets(line, sizeof line, file)) { /* "number:controllers:group", with no controllers in v2 */
    char *group = line;
    line[strcspn(line, "\n")] = '\0';
    strsep(&group, ":");
    char *const controllers = strsep(&group, ":");
    if (!group) continue;
    const bool unified = !*controllers;
    if (unified || lists_cpu(controllers)) quota = smaller(quota, quota_along(root, group, unified));
  }
  fclose(file);
  return quota;
}

int ek_usable_processors(void) {
  ek_processor_set mask;
  read_mask(&mask);
  const int count = smaller(count_of(&mask), ek_cgroup_quota(""));
  return count > 0 ? count : 1;
}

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
  const int room = count_of(&topology->mask), current = sched_getcpu();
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
  read_mask(&topology->mask);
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
  const int cores = topology->cores, ranges = smaller(workers, cores);
  const int range =
      workers > cores ? round_robin_core(topology, worker) : (topology->caller_core * ranges / cores + worker) % ranges;
  *place = (ek_processor_set){0};
  for (int i = 0; i < topology->count; i++)
    if (topology->processors[i].core * ranges / cores == range) add(place, topology->processors[i].number);
}
