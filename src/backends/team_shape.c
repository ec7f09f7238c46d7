/* A team's shape depends only on the launch's request and on the kernel's text, never on the size of the league. */
#include "backends/team_shape.h"

/* What the kernel's text says of its use of a team. Worked out once, since it takes a scan of the text. */
enum { KNOWN = 1, USES_LANES = 2, USES_THREADS = 4 };

static int team_use(ek_plan *plan, const ek_dialect *dialect) {
  int use = atomic_load_explicit(&plan->team_use, memory_order_relaxed);
  if (use) return use;
  use = KNOWN;
  if (ek_unit_reaches(&plan->site, dialect, "EK_VECTOR_*")) use |= USES_LANES;
  if (!(use & USES_LANES) || ek_unit_reaches(&plan->site, dialect, "EK_THREAD_*") ||
      ek_unit_reaches(&plan->site, dialect, "EK_SPREAD_*") || ek_unit_reaches(&plan->site, dialect, "team_rank"))
    use |= USES_THREADS;
  atomic_store_explicit(&plan->team_use, use, memory_order_relaxed);
  return use;
}

void ek_job_shape_team(const ek_job *job, const ek_dialect *dialect, int warp, int most, int *team_size,
                       int *vector_size) {
  const int use = team_use(job->plan, dialect);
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
