/* A team's shape depends only on the launch's request and on the kernel's text, never on the size of the league. */
#include "backends/team_shape.h"

/* What the kernel's text says of its use of a team. It is kept in the plan, which spares each launch a lock. */
enum { KNOWN = 1, USES_LANES = 2, USES_THREADS = 4 };

static int team_use(ek_plan *plan, const ek_dialect *dialect, const char *macros) {
  int use = atomic_load_explicit(&plan->team_use, memory_order_relaxed);
  if (use) return use;
  const ek_facts *const facts = &ek_translate(&plan->site, dialect, macros)->facts;
  use = KNOWN | (facts->lane_loops ? USES_LANES : 0) | (!facts->lane_loops || facts->uses_threads ? USES_THREADS : 0);
  atomic_store_explicit(&plan->team_use, use, memory_order_relaxed);
  return use;
}

void ek_job_shape_team(const ek_job *job, const ek_dialect *dialect, const char *macros, int warp, int most,
                       int *team_size, int *vector_size) {
  const int use = team_use(job->plan, dialect, macros);
  if (job->hints.max_threads && job->hints.max_threads < most)
    most = job->hints.max_threads < warp ? warp : job->hints.max_threads / warp * warp;

  int lanes = 1;
  const int wanted = job->vector_size ? job->vector_size : use & USES_LANES ? warp : 1;
  while (2 * lanes <= wanted && 2 * lanes <= warp) lanes *= 2;

  /* A barrier costs more in a larger team. Barriers are rare only if each thread takes whole vector loops. */
  const int automatic = !(use & USES_THREADS) ? warp : lanes > 1 ? 8 * warp : 4 * warp;
  const ek_index members = job->team_size ? (ek_index)job->team_size * lanes : automatic;
  *team_size = (int)(ek_min_index(ek_divide_up(members, warp) * warp, most) / lanes);
  *vector_size = lanes;
}
