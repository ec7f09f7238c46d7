/* Counting processors, on made-up cgroup trees, and placing workers, on made-up machines. */
#include "backends/threads/hwloc_abi.h"
#include "backends/threads/topology.h"
#include "support.h"

#include <limits.h>
#include <stdio.h>

#if __has_include(<hwloc.h>)
#include <hwloc.h>
#endif

static void write_under(const char *root, const char *name, const char *text) {
  char path[256];
  snprintf(path, sizeof path, "%s/%s", root, name);
  ek_test_write(ek_test_path(path), text);
}

static void takes_the_tightest_v2_quota(void **state) {
  (void)state;
  write_under("v2", "proc/self/cgroup", "0::/jobs/one/step\n");
  write_under("v2", "sys/fs/cgroup/jobs/one/step/cpu.max", "max 100000\n");
  assert_int_equal(ek_cgroup_quota(ek_test_path("v2")), INT_MAX);
  write_under("v2", "sys/fs/cgroup/jobs/one/cpu.max", "800000 100000\n");
  assert_int_equal(ek_cgroup_quota(ek_test_path("v2")), 8);
  write_under("v2", "sys/fs/cgroup/jobs/cpu.max", "125000 50000\n");
  assert_int_equal(ek_cgroup_quota(ek_test_path("v2")), 3);
  write_under("v2", "sys/fs/cgroup/cpu.max", "1000 100000\n");
  assert_int_equal(ek_cgroup_quota(ek_test_path("v2")), 1);
}

static void finds_a_v1_quota_at_the_top_of_a_container(void **state) {
  (void)state;
  write_under("v1", "proc/self/cgroup", "5:cpuset:/other\n4:cpuacct,cpu:/docker/a:b\n0::/\n");
  write_under("v1", "sys/fs/cgroup/cpu/other/cpu.cfs_quota_us", "100000\n");
  write_under("v1", "sys/fs/cgroup/cpu/other/cpu.cfs_period_us", "100000\n");
  write_under("v1", "sys/fs/cgroup/cpu/cpu.cfs_quota_us", "-1\n");
  write_under("v1", "sys/fs/cgroup/cpu/cpu.cfs_period_us", "100000\n");
  assert_int_equal(ek_cgroup_quota(ek_test_path("v1")), INT_MAX);
  write_under("v1", "sys/fs/cgroup/cpu/cpu.cfs_quota_us", "400000\n");
  assert_int_equal(ek_cgroup_quota(ek_test_path("v1")), 4);
}

static void nonsense_is_no_quota(void **state) {
  (void)state;
  assert_int_equal(ek_cgroup_quota(ek_test_path("missing")), INT_MAX);
  static const char *const texts[] = {"", "\n", "5", "5 0", "-5 100", "x y", "99999999999999999999999 1"};
  write_under("odd", "proc/self/cgroup", "\nno colons\n1:cpu\n0::\n0::/\n");
  for (size_t i = 0; i < sizeof texts / sizeof *texts; i++) {
    write_under("odd", "sys/fs/cgroup/cpu.max", texts[i]);
    assert_int_equal(ek_cgroup_quota(ek_test_path("odd")), INT_MAX);
  }
}

EK_TEST_CHILD(counts_on_one_processor) {
  ek_processor_set one = {0};
  CPU_SET_S((size_t)sched_getcpu(), sizeof one, one.sets);
  return sched_setaffinity(0, sizeof one, one.sets) == 0 ? ek_usable_processors() : 0;
}

static void respects_the_affinity_mask(void **state) {
  (void)state;
  assert_int_equal(ek_test_run_child("counts_on_one_processor", "OMP_PROC_BIND", "OMP_PLACES", NULL).status, 1);
}

#ifdef EK_HAVE_OPENMP
#include <omp.h>

EK_TEST_CHILD(counts_beside_openmp) { return omp_get_num_places() > 0 ? ek_usable_processors() % 100 + 1 : 0; }

static void sees_past_the_binding_of_openmp(void **state) {
  (void)state;
  const int count =
      ek_test_run_child("counts_beside_openmp", "OMP_PROC_BIND=spread", "OMP_PLACES=threads", NULL).status;
  if (count == 0) skip(); /* OpenMP found no places, as without /sys */
  assert_int_equal(count, ek_usable_processors() % 100 + 1);
}
#endif

/* Sibling s of core c is processor s * cores + c, as Linux numbers them. Only the first `wide` cores have two. */
static ek_topology made_up(ek_processor *processors, int cores, int wide, int home) {
  ek_topology topology = {.processors = processors, .cores = cores, .caller_core = home};
  for (int core = 0; core < cores; core++)
    for (int sibling = 0; sibling <= (core < wide); sibling++) {
      processors[topology.count++] = (ek_processor){sibling * cores + core, core, sibling};
      CPU_SET_S((size_t)(sibling * cores + core), sizeof topology.mask, topology.mask.sets);
    }
  return topology;
}

static bool has(const ek_processor_set *set, int number) { return CPU_ISSET_S((size_t)number, sizeof *set, set->sets); }

static void check_places(int cores, int wide, int home, int shares) {
  ek_processor processors[32];
  const ek_topology topology = made_up(processors, cores, wide, home);
  int load[16] = {0};
  for (int share = 0; share < shares; share++) {
    ek_processor_set place;
    ek_topology_place(&place, &topology, share, shares);
    int span = 0;
    for (int core = 0; core < cores; core++) {
      assert_int_equal(has(&place, cores + core), core < wide && has(&place, core));
      load[core] += has(&place, core);
      span += has(&place, core);
    }
    /* A range has a core for each of the processes that the machine has room for. */
    assert_true(shares > cores ? span == 1 : span >= cores / shares);
    assert_true(share > 0 || has(&place, home));
  }
  for (int core = 0; core < cores; core++) assert_in_range(load[core], 1, shares > cores && core < wide ? 2 : 1);
}

static void fills_cores_before_their_siblings(void **state) {
  (void)state;
  for (int cores = 1; cores <= 12; cores++)
    for (int wide = 0; wide <= cores; wide++)
      for (int home = 0; home < cores; home++)
        for (int shares = 1; shares <= cores + wide; shares++) check_places(cores, wide, home, shares);
}

static void leaves_a_crowd_unbound(void **state) {
  (void)state;
  ek_processor processors[8];
  const ek_topology topology = made_up(processors, 4, 4, 1);
  ek_processor_set place;
  ek_topology_place(&place, &topology, 3, 9);
  assert_memory_equal(&place, &topology.mask, sizeof place);
}

#ifdef HWLOC_API_VERSION
#define assert_same_offset(member) \
  assert_int_equal(offsetof(ek_hwloc_object, member), offsetof(struct hwloc_obj, member))

static void agrees_with_hwloc(void **state) {
  (void)state;
  assert_same_offset(type);
  assert_same_offset(os_index);
  assert_same_offset(next_cousin);
  assert_same_offset(parent);
  assert_int_equal(EK_HWLOC_OBJ_CORE, HWLOC_OBJ_CORE);
  assert_int_equal(EK_HWLOC_OBJ_PU, HWLOC_OBJ_PU);
  assert_int_equal(EK_HWLOC_FLAG_DONT_CHANGE_BINDING, HWLOC_TOPOLOGY_FLAG_DONT_CHANGE_BINDING);
  ek_topology topology;
  ek_topology_load(&topology, true);
  assert_int_equal(topology.count, CPU_COUNT_S(sizeof topology.mask, topology.mask.sets));
  for (int i = 0; i < topology.count; i++) assert_true(has(&topology.mask, topology.processors[i].number));
  assert_in_range(topology.caller_core, 0, topology.cores - 1);
  ek_topology_free(&topology);
}
#else
static void agrees_with_hwloc(void **state) {
  (void)state;
  skip();
}
#endif

static const struct CMUnitTest tests[] = {
    cmocka_unit_test(takes_the_tightest_v2_quota),
    cmocka_unit_test(finds_a_v1_quota_at_the_top_of_a_container),
    cmocka_unit_test(nonsense_is_no_quota),
    cmocka_unit_test(respects_the_affinity_mask),
#ifdef EK_HAVE_OPENMP
    cmocka_unit_test(sees_past_the_binding_of_openmp),
#endif
    cmocka_unit_test(fills_cores_before_their_siblings),
    cmocka_unit_test(leaves_a_crowd_unbound),
    cmocka_unit_test(agrees_with_hwloc),
};
EK_TEST_MAIN_PLAIN(tests)
