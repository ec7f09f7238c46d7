/* Each build costs a compilation and each candidate a few launches, so the lists are short, and differ by the kind of
 * kernel. */
#include "backends/gpu/tuner/candidates.h"

#include "backends/gpu/compile.h"

#include <stdlib.h>

enum { USUAL_MULTIPROCESSOR_THREADS = 2048 };

static void add_build(ek_candidates *list, const ek_variant *variant, ek_tuning tuning) {
  tuning.rolled = variant->tuning.rolled;
  if (variant->traits->min_blocks) tuning.min_blocks = variant->traits->min_blocks;
  for (const ek_tuning *old = list->builds; old < list->builds + list->build_count; old++)
    if (old->batch == tuning.batch && old->min_blocks == tuning.min_blocks && old->interleaved == tuning.interleaved &&
        old->private_counters == tuning.private_counters && old->wide == tuning.wide)
      return;
  if (list->build_count < EK_MOST_BUILDS) list->builds[list->build_count++] = tuning;
}

static bool has_pin(const ek_pins *pins, ek_pin_kind kind) {
  for (const ek_pin *pin = pins->at; pin < pins->at + pins->count; pin++)
    if (ek_pin_is(pin, kind)) return true;
  return false;
}

/* As many registers as the compiler wants, and as few as fill half of a multiprocessor, or all of it. */
static void add_register_limits(ek_candidates *list, const ek_variant *variant, int batch, bool wide) {
  const int threads = variant->gpu ? variant->gpu->target.multiprocessor_threads : USUAL_MULTIPROCESSOR_THREADS;
  const int full = (int)ek_clamp_index(threads / variant->traits->threads, 1, 16);
  add_build(list, variant, (ek_tuning){.batch = batch, .min_blocks = 1});
  add_build(list, variant, (ek_tuning){.batch = batch, .min_blocks = (full + 1) / 2});
  add_build(list, variant, (ek_tuning){.batch = batch, .min_blocks = full});
  add_build(list, variant, (ek_tuning){.batch = batch, .min_blocks = 1, .wide = wide});
}

/* Items that wait for each other must not share a thread, and such a kernel has a loop. */
static void add_free_builds(ek_candidates *list, const ek_variant *variant, const ek_pins *pins) {
  const ek_kernel_facts *const facts = &variant->facts;
  const bool wide = has_pin(pins, EK_PIN_ALIGNMENT);
  if (has_pin(pins, EK_PIN_COUNTERS))
    add_build(list, variant, (ek_tuning){.batch = facts->uneven ? 1 : 4, .private_counters = true});
  if (facts->uneven || (facts->loops && !facts->independent)) {
    add_register_limits(list, variant, 1, wide);
    for (int batch = 2; facts->interleavable && !variant->traits->fast_math && batch <= 8; batch *= 2)
      add_build(list, variant, (ek_tuning){.batch = batch, .min_blocks = 2, .wide = wide, .interleaved = true});
  } else {
    for (int batch = 1; batch <= 8; batch *= 2) add_build(list, variant, (ek_tuning){.batch = batch});
    add_build(list, variant, (ek_tuning){.batch = 4, .min_blocks = 1});
    add_build(list, variant, (ek_tuning){.batch = 1, .wide = wide});
  }
}

/* With one index, the items of a batch lie a whole block of the usual size apart. */
static void add_shapes(ek_candidates *list, int build, const ek_job *job) {
  static const ek_block_shape boxes[EK_MOST_SHAPES] = {{256, 0}, {256, 32}, {256, 64}, {128, 128}};
  const int shapes = job->rank > 1 ? EK_MOST_SHAPES : list->builds[build].batch == 1 ? 3 : 1;
  for (int k = 0; k < shapes; k++)
    list->at[list->count++] =
        (ek_candidate){build, job->rank > 1 ? boxes[k] : (ek_block_shape){EK_BLOCK_THREADS_ >> k, 0}};
}

/* Only up to three indices have an axis of the grid for a batch to step along. */
static bool keeps_its_grid(const ek_variant *variant, const ek_job *job) {
  const bool hinted = variant->traits->threads != EK_BLOCK_THREADS_ || ek_job_has_tile_hint(job);
  return hinted || job->rank > 3 || job->record_size || job->plan->kernel->pattern != EK_FLAT_;
}

void ek_candidates_list(ek_candidates *list, const ek_variant *variant, const ek_job *job, const ek_pins *pins) {
  *list = (ek_candidates){.count = 1, .at = {{.build = -1}}};
  if (keeps_its_grid(variant, job)) {
    add_build(list, variant, variant->tuning);
    add_register_limits(list, variant, variant->tuning.batch, has_pin(pins, EK_PIN_ALIGNMENT));
    for (int build = 0; build < list->build_count; build++) list->at[list->count++].build = build;
  } else {
    add_free_builds(list, variant, pins);
    for (int build = 0; build < list->build_count; build++) add_shapes(list, build, job);
  }
}

void ek_candidate_describe(ek_text *text, const ek_candidates *candidates, int number) {
  const ek_candidate *const candidate = &candidates->at[number];
  if (!number) {
    ek_text_printf(text, "untuned");
    return;
  }
  const ek_tuning *const build = &candidates->builds[candidate->build];
  ek_text_printf(text, "batch %d%s%s%s", build->batch, build->wide ? ", wide loads" : "",
                 build->interleaved ? ", interleaved" : "", build->private_counters ? ", private counters" : "");
  if (build->min_blocks) ek_text_printf(text, ", min_blocks %d", build->min_blocks);
  if (candidate->shape.threads) ek_text_printf(text, ", %d threads", candidate->shape.threads);
  if (candidate->shape.row) ek_text_printf(text, " in rows of %d", candidate->shape.row);
}

ek_status ek_candidates_verify(const ek_variant *variant, const ek_job *job, const ek_target *target) {
  if (!variant->facts.tunable) return EK_OK;
  ek_pins pins;
  ek_candidates list;
  ek_pins_find(&pins, job, variant->traits, target);
  ek_candidates_list(&list, variant, job, &pins);
  ek_status status = EK_OK;
  for (int build = 0; build < list.build_count && !status; build++) {
    const ek_entry entry = {job->plan, target, variant->traits, variant->facts, list.builds[build], &pins};
    ek_device_source source;
    ek_image image = {0};
    status = ek_variant_source(&source, &entry);
    if (!status) status = ek_gpu_compile_source(&image, target, &job->plan->site, &source);
    free(image.data);
    ek_text_free(&source.text);
  }
  return status;
}
