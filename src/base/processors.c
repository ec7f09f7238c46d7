/* The affinity mask and the cgroup files say how many processors there are. */
#include "base/processors.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static int smaller(int a, int b) { return a < b ? a : b; }

/* Asked to bind, an OpenMP runtime narrows the first thread's mask to one place, even before main. The mask that the
 * process was given is then the union of its places. */
static void add_openmp_places(ek_processor_set *mask) {
  if (!getenv("OMP_PROC_BIND") && !getenv("OMP_PLACES") && !getenv("GOMP_CPU_AFFINITY")) return;
  int (*const count_places)(void) = dlsym(RTLD_DEFAULT, "omp_get_num_places");
  int (*const size_of_place)(int) = dlsym(RTLD_DEFAULT, "omp_get_place_num_procs");
  void (*const read_place)(int, int *) = dlsym(RTLD_DEFAULT, "omp_get_place_proc_ids");
  if (!count_places || !size_of_place || !read_place) return;
  int numbers[EK_MAX_PROCESSORS];
  for (int place = 0; place < count_places(); place++) {
    read_place(place, numbers);
    for (int i = 0; i < size_of_place(place); i++) ek_processor_set_add(mask, numbers[i]);
  }
}

void ek_process_mask(ek_processor_set *mask) {
  *mask = (ek_processor_set){0};
  if (sched_getaffinity(0, sizeof *mask, mask->sets) != 0)
    for (int number = (int)sysconf(_SC_NPROCESSORS_ONLN); number-- > 0;) ek_processor_set_add(mask, number);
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
  ek_process_mask(&mask);
  const int count = smaller(ek_processor_set_count(&mask), ek_cgroup_quota(""));
  return count > 0 ? count : 1;
}
