/* A search watches a kernel until it is hot, compiles the builds, holds a contest among the candidates, and then runs
 * the winner. The choice goes to the disk cache, and a later run compiles or loads only that build. */
#include "backends/gpu/tuner/search.h"

#include "backends/gpu/cache.h"
#include "backends/gpu/compile.h"
#include "backends/gpu/tasks.h"
#include "backends/gpu/tuner/background.h"
#include "backends/gpu/tuner/budget.h"
#include "backends/gpu/tuner/contest.h"
#include "base/error.h"
#include "base/settings.h"
#include "profile/tools.h"

#include <math.h>
#include <stdlib.h>

enum {
  SAMPLES = 2,         /* of a watched kernel's time */
  FEWEST_LAUNCHES = 4, /* before a value is taken to be steady */
  MOST_FAILURES = 16   /* of the pins, beyond the times that they held */
};

/* In seconds: the shortest launch that is tuned, and the time after which a kernel is hot. */
static const double SHORTEST_LAUNCH = 12e-6, HOT = 5e-3;

/* What the budget is charged: for a trial's events, for loading a build, and for compiling one with no spare processor.
 * A trial is also expected to be slower than a launch by some share, until its time is known. */
static const double EVENT_COST = 5e-6, LOAD_COST = 4e-4, COMPILE_COST = 0.1, EXPECTED_LOSS = 0.25;

typedef struct build {
  ek_compilation *compilation; /* NULL unless it is awaited */
  bool loaded;
  ek_variant variant;
} build;

struct ek_search {
  enum { WATCHING, COMPILING, TRYING, SETTLED } phase;
  const ek_variant *untuned;
  ek_digest key; /* of the choice; it takes in the pins once the kernel is hot */
  ek_index launches;
  int samples, failures;
  double time; /* of an item, untuned */
  double compile_cost;
  ek_pins pins;  /* that the builds assume */
  ek_pins later; /* the same, with those that have since varied */
  ek_candidates candidates;
  build builds[EK_MOST_BUILDS];
  ek_contest contest;
  ek_trial trials[EK_MOST_CANDIDATES];
  int winner; /* -1 while it is unknown */
};

static bool waits(void) { return ek_config.tune == EK_TUNE_ALL; }

ek_search *ek_search_new(const ek_variant *variant, const ek_job *job, uint64_t size, const ek_search *stale) {
  ek_search *const search = calloc(1, sizeof *search);
  if (!search) return NULL;
  const ek_gpu *const gpu = variant->gpu;
  search->untuned = variant;
  search->key = ek_digest_bytes(variant->key, &size, sizeof size);
  search->key = ek_digest_string(search->key, gpu->target.model);
  search->time = INFINITY;
  search->winner = -1;
  ek_pins_find(&search->pins, job, variant->traits, &gpu->target);
  if (stale) ek_pins_inherit(&search->pins, &stale->later);
  ek_budget_open();
  return search;
}

bool ek_search_is_stale(const ek_search *search) { return search->failures > (waits() ? 0 : MOST_FAILURES); }

void ek_search_free(ek_search *search) {
  const ek_driver *const driver = search->untuned->gpu->driver;
  for (build *each = search->builds; each < search->builds + EK_MOST_BUILDS; each++) {
    if (each->compilation) ek_compilation_free(each->compilation);
    if (each->loaded) driver->unload(&each->variant.kernel);
  }
  for (int k = 0; k < EK_MOST_CANDIDATES; k++) ek_trial_free(&search->trials[k], driver);
  free(search);
}

/* The cached choice. It is a candidate's description, so it means nothing once the list no longer has that one. */

static int recall_winner(const ek_search *search) {
  size_t size = 0;
  char *const choice = ek_cache_load(&size, search->key);
  int winner = -1;
  for (int k = 0; choice && k < search->candidates.count && winner < 0; k++) {
    ek_text text = {0};
    ek_candidate_describe(&text, &search->candidates, k);
    if (text.length == size && !memcmp(ek_text_string(&text), choice, size)) winner = k;
    ek_text_free(&text);
  }
  free(choice);
  return winner;
}

static void record_winner(const ek_search *search, const ek_job *job) {
  ek_text text = {0};
  ek_candidate_describe(&text, &search->candidates, search->winner);
  if (!text.failed) ek_cache_store(search->key, text.data, text.length);
  ek_text_printf(&text, " was chosen for %ld items. The median times in microseconds:\n", job->count);
  for (int k = 0; *ek_config.dump_dir && k < search->candidates.count; k++) {
    ek_text_printf(&text, "%12.1f  ", 1e6 * ek_contest_time(&search->contest, k) * (double)job->count);
    ek_candidate_describe(&text, &search->candidates, k);
    ek_text_printf(&text, "\n");
  }
  ek_gpu_dump(job->plan->site.name, search->key, ".tuning", ek_text_string(&text), text.length);
  ek_text_free(&text);
}

/* The phases. */

static ek_trial *start_trial(ek_search *search, int candidate, const ek_job *job) {
  search->trials[candidate].items = job->count;
  return &search->trials[candidate];
}

static void start_compiling(ek_search *search, const ek_job *job) {
  const ek_variant *const untuned = search->untuned;
  const ek_target *const target = &untuned->gpu->target;
  for (int k = 0; k < search->candidates.build_count; k++) {
    if (search->winner >= 0 && search->candidates.at[search->winner].build != k) continue;
    const ek_entry entry = {job->plan,    target, untuned->traits, untuned->facts, search->candidates.builds[k],
                            &search->pins};
    ek_device_source source;
    if (!ek_variant_source(&source, &entry))
      search->builds[k].compilation = ek_background_compile(&source, target, job->plan->site.name);
    ek_text_free(&source.text);
  }
  search->phase = COMPILING;
}

/* From here on the pins and the candidates are fixed. A choice holds whatever the reals are, so those are not in its
 * key. */
static void become_hot(ek_search *search, const ek_job *job) {
  search->later = search->pins;
  for (const ek_pin *pin = search->pins.at; pin < search->pins.at + search->pins.count; pin++)
    if (pin->kind != EK_PIN_REAL)
      search->key = ek_digest_bytes(search->key, &pin->value, pin->varies ? 0 : sizeof pin->value) + pin->varies;
  ek_candidates_list(&search->candidates, search->untuned, job, &search->pins);
  search->contest.count = search->candidates.count;
  search->winner = recall_winner(search);
  if (search->winner < 0 && ek_own_processors() < 2)
    search->compile_cost = COMPILE_COST * search->candidates.build_count;
}

static ek_trial *watch(ek_search *search, const ek_job *job) {
  double time = 0;
  if (ek_trial_read(&time, &search->trials[0], search->untuned->gpu->driver, false))
    search->samples++, search->time = fmin(search->time, time);
  const double launch = search->time * (double)job->count;
  search->launches++;
  if (!waits()) {
    if (search->samples < SAMPLES) /* the first launch also loads the code */
      return search->launches > 1 && !search->trials[0].items ? start_trial(search, 0, job) : NULL;
    if (launch < SHORTEST_LAUNCH || isinf(launch)) search->phase = SETTLED, search->winner = 0;
    if (search->phase == SETTLED || search->launches < FEWEST_LAUNCHES || launch * (double)search->launches < HOT)
      return NULL;
  }
  if (!search->candidates.count) become_hot(search, job);
  if (search->compile_cost == 0 || ek_budget_take(search->compile_cost)) start_compiling(search, job);
  return NULL;
}

static void load(ek_search *search, int k, const ek_job *job) {
  const ek_variant *const untuned = search->untuned;
  build *const made = &search->builds[k];
  const ek_image *const image = ek_compilation_image(made->compilation);
  const double began = ek_seconds();
  made->variant = (ek_variant){
      .gpu = untuned->gpu, .traits = untuned->traits, .facts = untuned->facts, .tuning = search->candidates.builds[k]};
  made->loaded = image && !ek_variant_load(&made->variant, job->plan, image);
  if (made->loaded) ek_tools_compiled(job->plan->site.name, "tuned", began);
  if (!made->loaded && waits()) ek_warn("a tuned build of kernel '%s' failed, and is left out.", job->plan->site.name);
  ek_compilation_free(made->compilation);
  made->compilation = NULL;
}

static bool can_run(const ek_search *search, int candidate) {
  return !candidate || search->builds[search->candidates.at[candidate].build].loaded;
}

static void await_builds(ek_search *search, const ek_job *job) {
  for (int k = 0; k < EK_MOST_BUILDS; k++) {
    if (!search->builds[k].compilation) continue;
    if (!ek_compilation_has_ended(search->builds[k].compilation, waits()) || !ek_budget_take(LOAD_COST)) return;
    load(search, k, job);
  }
  for (int k = 0; k < search->candidates.count; k++) search->contest.at[k].out = !can_run(search, k);
  search->phase = search->winner < 0 ? TRYING : SETTLED;
  if (search->winner > 0 && !can_run(search, search->winner)) search->winner = 0;
}

/* Returns the candidate to time now, or -1. */
static int try_next(ek_search *search, const ek_job *job) {
  const double launch = search->time * (double)job->count;
  for (int k = 0; k < search->candidates.count; k++) {
    double time = 0;
    if (!ek_trial_read(&time, &search->trials[k], search->untuned->gpu->driver, waits())) continue;
    ek_contest_report(&search->contest, k, time);
    if (isfinite(time + launch)) ek_budget_adjust(fmax(time * (double)job->count - launch, 0) - EXPECTED_LOSS * launch);
  }
  search->winner = ek_contest_winner(&search->contest);
  if (search->winner >= 0) {
    record_winner(search, job);
    search->phase = SETTLED;
    return -1;
  }
  const double cost = EVENT_COST + EXPECTED_LOSS * launch;
  if (!ek_budget_take(cost)) return -1;
  const int next = ek_contest_next(&search->contest);
  if (next < 0) ek_budget_adjust(-cost);
  return next;
}

static void run_as(const ek_search *search, int candidate, ek_grid *grid, const ek_job *job) {
  const ek_candidate *const chosen = &search->candidates.at[candidate];
  if (candidate > 0) ek_grid_retune(grid, job, &search->builds[chosen->build].variant, chosen->shape);
}

/* The guard. */
static bool pins_hold(ek_search *search, const ek_job *job) {
  if (!search->candidates.count) ek_pins_watch(&search->pins, job);
  const bool hold = ek_pins_hold(&search->pins, job);
  if (!hold) ek_pins_watch(&search->later, job);
  search->failures = (int)ek_clamp_index(search->failures + (hold ? -1 : 1), 0, MOST_FAILURES + 1);
  return hold;
}

ek_trial *ek_search_step(ek_search *search, ek_grid *grid, const ek_job *job, ek_driver_stream *stream) {
  if ((search->phase == SETTLED && !search->candidates.count) || !pins_hold(search, job)) return NULL;
  if (search->phase != SETTLED && search->untuned->gpu->driver->is_capturing(stream)) return NULL;
  ek_trial *const sample = search->phase == WATCHING ? watch(search, job) : NULL;
  if (search->phase == COMPILING) await_builds(search, job);
  const int tried = search->phase == TRYING ? try_next(search, job) : -1;
  if (tried >= 0 || search->phase == SETTLED) run_as(search, tried >= 0 ? tried : search->winner, grid, job);
  return tried >= 0 ? start_trial(search, tried, job) : sample;
}
