/* Blocks are whole warps, and a grid keeps its workspace within a budget, unless a single block would pass it. */
#include "backends/gpu/grid.h"

#include "base/error.h"

#include <einkorn/tokens.h>

/* The least power of two that is at least `count`, or else the greatest that is at most `most`. */
static ek_index power_of_two_above(ek_index count, ek_index most) {
  ek_index size = 1;
  while (size < count && 2 * size <= most) size *= 2;
  return size;
}

static ek_index count_threads(const ek_grid *grid) {
  return (ek_index)grid->threads[0] * grid->threads[1] * grid->threads[2];
}

/* How many blocks may run. A block keeps something in the workspace if it reduces or its scratch has spilled. */
static ek_index block_limit(const ek_grid *grid, const ek_job *job, size_t spilled) {
  const ek_variant *const variant = grid->variant;
  const ek_target *const target = grid->target;
  const ek_index threads = count_threads(grid), resident = ek_max_index(variant->resident_threads / threads, 1);
  const ek_index bytes =
      (ek_index)spilled + (variant->facts.partials_in_memory ? threads * (ek_index)job->record_size : 0);
  if (bytes)
    return ek_clamp_index(target->heuristics->workspace_budget / bytes, 1,
                          spilled ? resident : 2 * (ek_index)target->multiprocessors);
  if (variant->tuning.private_counters) /* each block should have more items than counters to add up */
    return ek_clamp_index(job->count / target->heuristics->private_items, target->multiprocessors, resident);
  if (!job->record_size) return job->plan->kernel->pattern == EK_TEAM_ ? target->max_blocks[0] : INT64_MAX;
  const bool uneven =
      job->hints.schedule == EK_DYNAMIC || (variant->facts.uneven && job->plan->kernel->pattern == EK_FLAT_);
  return uneven ? target->heuristics->uneven_waves * resident : resident; /* the hardware balances several waves */
}

/* Small ranges get small blocks, to reach more multiprocessors. */
static ek_index threads_for(const ek_grid *grid, const ek_job *job) {
  const ek_variant *const variant = grid->variant;
  const ek_target *const target = grid->target;
  if (grid->shape.threads) return grid->shape.threads;
  ek_index most = variant->traits->threads;
  if (variant->facts.partials_in_memory) {
    const ek_index affordable = target->heuristics->workspace_budget / (ek_index)job->record_size;
    most = ek_clamp_index(ek_target_whole_warps(target, affordable), target->warp, most);
  }
  const ek_index blocks = variant->facts.loops ? 2 * (ek_index)target->multiprocessors : 1;
  return ek_target_whole_warps(target, ek_clamp_index(job->count / blocks, 1, most) + target->warp - 1);
}

/* The heuristics batch a range that fills the GPU. The tuner goes by the clock. */
static bool is_worth_batching(const ek_grid *grid, const ek_job *job) {
  return grid->shape.threads || job->count >= grid->variant->resident_threads;
}

static void shape_line(ek_grid *grid, const ek_job *job) {
  const ek_variant *const variant = grid->variant;
  grid->threads[0] = (unsigned)threads_for(grid, job);
  const bool one_block =
      job->record_size && job->count <= grid->target->heuristics->single_block_items && !variant->facts.loops;
  if (grid->threads[0] == EK_BLOCK_THREADS_ && (job->record_size || is_worth_batching(grid, job)))
    grid->batch = variant->tuning.batch;
  const ek_index blocks = ek_divide_up(job->count, (ek_index)grid->threads[0] * grid->batch);
  grid->blocks[0] = ek_clamp_index(blocks, 1, one_block ? 1 : block_limit(grid, job, 0));
}

/* The widest row of threads that leaves few of them idle. Views of opposite layouts want square blocks. */
static ek_index row_threads(const ek_grid *grid, const ek_job *job, ek_index extent, ek_index most) {
  const ek_target *const target = grid->target;
  if (grid->shape.row) return power_of_two_above(extent, ek_min_index(most, grid->shape.row));
  const int widest = job->rank == 2 ? target->heuristics->row_threads_2d : target->heuristics->row_threads_3d;
  ek_index row = power_of_two_above(extent, ek_min_index(most, job->mixed ? target->warp : widest));
  while (row > 1 && row > target->warp && (ek_divide_up(extent, row) * row - extent) * 8 > extent) row /= 2;
  return row;
}

/* x is the innermost index, y the next, and z all the rest. Each axis in turn takes a power of two of the threads that
 * are left. A reduction must fit one grid, since a second would overwrite its result. */
static void shape_box(ek_grid *grid, const ek_job *job) {
  const ek_target *const target = grid->target;
  const int inner = job->rank - 1;
  ek_index extent[3] = {job->hi[inner] - job->lo[inner], job->hi[inner - 1] - job->lo[inner - 1], 1};
  extent[2] = job->count / extent[0] / extent[1];
  ek_index room = power_of_two_above(target->max_block_threads, threads_for(grid, job));
  for (int axis = 0; axis < 3; axis++) {
    const ek_index tile = axis <= inner ? job->hints.tile[inner - axis] : 0,
                   most = axis == 2 ? ek_min_index(room, target->max_block_threads_z) : room;
    const ek_index threads = tile   ? power_of_two_above(tile, most)
                             : axis ? power_of_two_above(extent[axis], most)
                                    : row_threads(grid, job, extent[0], most);
    grid->threads[axis] = (unsigned)threads;
    room /= threads;
  }
  while (count_threads(grid) < target->warp) grid->threads[0] *= 2;

  if (is_worth_batching(grid, job)) grid->batch = grid->variant->tuning.batch;
  ek_index limit = block_limit(grid, job, 0);
  for (int axis = 0; axis < 3; axis++) {
    const ek_index span = (ek_index)grid->threads[axis] * (axis == inner ? grid->batch : 1);
    grid->blocks[axis] = ek_min_index(ek_divide_up(extent[axis], span), limit);
    if (job->record_size) grid->blocks[axis] = ek_min_index(grid->blocks[axis], target->max_blocks[axis]);
    limit /= grid->blocks[axis];
  }
}

static void shape_teams(ek_grid *grid, const ek_job *job) {
  const ek_traits *const traits = grid->variant->traits;
  const size_t scratch = ek_scratch_bytes(job, traits), spilled = traits->spills ? scratch : 0;
  grid->threads[0] = (unsigned)traits->threads;
  grid->blocks[0] = ek_clamp_index(job->count, 1, block_limit(grid, job, spilled));
  grid->shared_bytes = scratch - spilled;
  grid->spilled_bytes = spilled * (size_t)grid->blocks[0];
}

/* A block for each tile, and room for every level of the tree of sums that device/scan.cuh builds. */
static ek_status shape_scan(ek_grid *grid, const ek_job *job) {
  const ek_index tiles = ek_divide_up(job->count, (ek_index)EK_BLOCK_THREADS_ * grid->variant->tuning.batch);
  if (tiles > grid->target->max_blocks[0] || job->record_size > EK_REGISTER_PARTIAL_)
    return ek_error_set(
        EK_ERROR_ARGUMENT, "scan '%s' has %ld items of %zu bytes, and this GPU takes %ld of up to %d bytes.",
        job->plan->site.name, job->count, job->record_size,
        grid->target->max_blocks[0] * EK_BLOCK_THREADS_ * grid->variant->tuning.batch, EK_REGISTER_PARTIAL_);
  grid->threads[0] = EK_BLOCK_THREADS_;
  grid->blocks[0] = ek_max_index(tiles, 1);
  for (ek_index row = tiles; tiles > 1 && row; row >>= EK_SCAN_RADIX_BITS_)
    grid->workspace_bytes += (size_t)(row + 1) * EK_POSTED_WORDS_(job->record_size) * sizeof(uint64_t);
  return EK_OK;
}

/* A merged job's arguments begin with its reducer's, and it has the same range. */
static ek_status keep_reducers_grid(ek_grid *grid, const ek_job *job, const ek_gpu *gpu) {
  ek_job alone = *job;
  alone.plan = job->plan->reducer;
  const ek_status status = ek_grid_for(grid, &alone, gpu);
  return status ? status : ek_variant_for(&grid->variant, job, gpu);
}

/* How many tokens there are, if this argument is the view of an ek_tokens, and otherwise 0. A descriptor does not name
 * the type of a container, so its members must add up. Mistaking another struct for one would only cost time. */
static ek_index count_tokens(const ek_job *job, const ek_field *arg) {
  ek_tokens tokens;
  if (!ek_field_is_view(arg) || arg->size != sizeof tokens.words || arg->element_size != sizeof(uint64_t) ||
      arg->offset + sizeof tokens > job->plan->kernel->args_size)
    return 0;
  memcpy(&tokens, ek_field_in(job->args, arg), sizeof tokens);
  const bool adds_up = tokens.ek_size_ > 0 && tokens.ek_spacing_ > 0 &&
                       tokens.words.extent[0] == (ek_index)tokens.ek_size_ * tokens.ek_spacing_ + 1;
  return adds_up ? tokens.ek_size_ : 0;
}

/* As many lanes of each running wave as there are tokens for, and at least one. */
static int turn_lanes_for(const ek_job *job, const ek_gpu *gpu) {
  ek_index lanes = gpu->target.wave;
  const ek_index waves = ek_divide_up(gpu->device->concurrency, lanes);
  for (const ek_field *arg = job->plan->fields; arg < job->plan->fields + job->plan->field_count; arg++) {
    const ek_index tokens = count_tokens(job, arg);
    if (tokens) lanes = ek_clamp_index(tokens / waves, 1, lanes);
  }
  return (int)lanes;
}

ek_status ek_grid_for(ek_grid *grid, const ek_job *job, const ek_gpu *gpu) {
  if (job->plan->reducer) return keep_reducers_grid(grid, job, gpu);
  *grid =
      (ek_grid){.target = &gpu->target, .blocks = {1, 1, 1}, .threads = {(unsigned)gpu->target.warp, 1, 1}, .batch = 1};
  const ek_status status = ek_variant_for(&grid->variant, job, gpu);
  if (status) return status;
  if (gpu->target.wave) grid->turn_lanes = turn_lanes_for(job, gpu);
  if (job->plan->kernel->pattern == EK_SCAN_) return shape_scan(grid, job);
  if (job->plan->kernel->pattern == EK_TEAM_)
    shape_teams(grid, job);
  else if (job->rank == 1)
    shape_line(grid, job);
  else if (job->count)
    shape_box(grid, job);
  const size_t partials = (size_t)(grid->blocks[0] * grid->blocks[1] * grid->blocks[2]) *
                          (grid->variant->facts.partials_in_memory ? (size_t)count_threads(grid) : 1);
  grid->workspace_bytes = ek_round_up(partials * job->record_size, EK_WORKSPACE_HEADER_);
  return EK_OK;
}

void ek_grid_retune(ek_grid *grid, const ek_job *job, const ek_variant *tuned, ek_block_shape shape) {
  grid->variant = tuned;
  if (!shape.threads) return;
  grid->shape = shape;
  grid->batch = 1;
  (job->rank == 1 ? shape_line : shape_box)(grid, job);
}
