/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "cuda/launch.h"

/* About this many threads run at once on a multiprocessor. */
#define RESIDENT_THREADS 1024

/* Generated from kernels.cu. */
extern const unsigned long long cgs_fatbin[];

static CUfunction
pass_function (const CgsKernels *kernels, const CgsGrid *grid)
{
  const CgsPlan *plan = &grid->job.plan;

  if (!cgs_job_resizes (&grid->job))
    return kernels
        ->convert[plan->shape][plan->in][cgs_sample_bytes (plan->out) / 2];
  if (grid->tiling.shortcut == CGS_SHORTCUT_NARROW)
    return kernels->narrow[plan->shape];
  if (grid->tiling.shortcut != CGS_NO_SHORTCUT)
    return kernels->shortcut[grid->tiling.shortcut];
  return plan->shape == CGS_MONO && plan->in == CGS_U8 &&
          grid->batch.n_axes == 0
      ? kernels->shrink_luma
      : kernels->resize[plan->shape][plan->in];
}

/* A loader's own kernel always decodes colours, and never decodes gray. */
static CUfunction
tone_function (const CgsKernels *kernels, const CgsStep *step)
{
  const CgsPlan *plan = &step->job.plan;
  const gboolean decodes = step->tone.decode != NULL;
  CUfunction own = kernels->tone[plan->shape][plan->in];

  if (own && decodes == (plan->shape != CGS_MONO))
    return own;
  return decodes ? kernels->decode : kernels->step[CGS_STEP_TONE];
}

/* The driver loads a kernel when it is first asked for, and may wait for the
 * whole context to do so. So we ask for all of them at once. */
static gboolean
find_functions (CgsKernels *kernels, GError **error)
{
#define LIST_STORE(shape, in, bytes)                       \
  { &kernels->convert[CGS_##shape][CGS_##in][(bytes) / 2], \
    "cgs_" #shape "_" #in "_" #bytes },
#define LIST_LOADER(shape, in)                                                \
  { &kernels->resize[CGS_##shape][CGS_##in], "cgs_" #shape "_" #in "_area" }, \
      LIST_STORE (shape, in, 1) LIST_STORE (shape, in, 2)                     \
          LIST_STORE (shape, in, 4)
#define LIST_NARROW(shape, in) \
  { &kernels->narrow[CGS_##shape], "cgs_narrow_" #shape },
#define LIST_TONE(shape, in) \
  { &kernels->tone[CGS_##shape][CGS_##in], "cgs_tone_" #shape "_" #in },
  const struct {
    CUfunction *function;
    const gchar *name;
  } all[] = { { &kernels->shortcut[CGS_SHORTCUT_HALVES], "cgs_halve" },
    { &kernels->shortcut[CGS_SHORTCUT_ENDS], "cgs_subtract_ends" },
    { &kernels->shrink_luma, "cgs_shrink_luma" },
    { &kernels->step[CGS_STEP_TONE], "cgs_tone" },
    { &kernels->decode, "cgs_tone_decoding" },
    { &kernels->step[CGS_STEP_PERCENTILES], "cgs_percentiles" },
    { &kernels->step[CGS_STEP_TURN], "cgs_turn" },
    { &kernels->step[CGS_STEP_ENLARGE], "cgs_enlarge" },
    { &kernels->step[CGS_STEP_BORDERS], "cgs_borders" },
    CGS_FOR_EACH_LOADER (LIST_LOADER) CGS_FOR_EACH_NARROW_LOADER (LIST_NARROW)
        CGS_FOR_EACH_TONE_LOADER (LIST_TONE) };

  for (gsize i = 0; i < G_N_ELEMENTS (all); i++) {
    if (!CGS_CALL (error, cuModuleGetFunction, all[i].function, kernels->module,
            all[i].name))
      return FALSE;
  }
  return TRUE;
}

gboolean
cgs_kernels_load (CgsKernels *kernels, gint device, GError **error)
{
  if (CGS_CALL (error, cuDeviceGetAttribute, &kernels->multiprocessors,
          CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, device) &&
      CGS_CALL (error, cuModuleLoadData, &kernels->module, cgs_fatbin) &&
      find_functions (kernels, error))
    return TRUE;
  cgs_kernels_clear (kernels);
  return FALSE;
}

void
cgs_kernels_clear (CgsKernels *kernels)
{
  g_clear_pointer (&kernels->module, cgs_driver.cuModuleUnload);
}

typedef struct {
  CUfunction function;
  guint blocks[3], threads;
  gconstpointer arguments[2];
} Launch;

static gboolean
queue (const CgsKernels *kernels, const Launch *launch, CUstream stream,
    GError **error)
{
  const guint *blocks = launch->blocks;
  gpointer *arguments = (gpointer *) launch->arguments;

  if (kernels->priority != 0) {
    CUlaunchAttribute priority = { .id = CU_LAUNCH_ATTRIBUTE_PRIORITY,
      .value.priority = kernels->priority };
    const CUlaunchConfig config = { blocks[0], blocks[1], blocks[2],
      launch->threads, 1, 1, 0, stream, &priority, 1 };

    return CGS_CALL (
        error, cuLaunchKernelEx, &config, launch->function, arguments, NULL);
  }
  return CGS_CALL (error, cuLaunchKernel, launch->function, blocks[0],
      blocks[1], blocks[2], launch->threads, 1, 1, 0, stream, arguments, NULL);
}

/* How many rows of groups are converted at once, with @threads on each
 * multiprocessor. */
static gint
rows_at_once (const CgsKernels *kernels, const CgsGrid *grid, guint threads)
{
  return (gint) (kernels->multiprocessors * threads /
      MAX (grid->groups_per_row, 1));
}

static Launch
plan_pass (const CgsKernels *kernels, const CgsStep *step,
    const CgsBatch *batch, CgsGrid *grid, gint first_row, gint end_row)
{
  cgs_grid_deal (grid, &step->job, batch, first_row, end_row);
  if (step->job.plan.shape == CGS_BAYER) {
    grid->rows_ahead = cgs_group_rows (CGS_BAYER, step->job.plan.in) *
        rows_at_once (kernels, grid, RESIDENT_THREADS);
  }
  return (Launch){ pass_function (kernels, grid),
    { grid->blocks, grid->block_rows, grid->layers }, CGS_BLOCK_THREADS,
    { grid } };
}

static guint
whole_warps (guint threads, guint least)
{
  return MAX ((guint) cgs_round_up (threads, CGS_WARP_THREADS), least);
}

/* With tables, all blocks run at once, and their threads go several rounds.
 * They have only as many threads as make the last round a full one. */
static Launch
plan_tone (const CgsKernels *kernels, const CgsStep *step,
    const CgsBatch *batch, CgsGrid *grid, gint first_row, gint end_row)
{
  const CgsTone *tone = &step->tone;
  Launch launch = { tone_function (kernels, step), { 1, 1, 1 },
    CGS_BLOCK_THREADS, { grid, tone } };

  cgs_grid_deal_tone (grid, &step->job, batch, !cgs_step_finds_spots (step),
      first_row, end_row);
  launch.blocks[0] = grid->blocks;
  if (grid->groups > 0 && (tone->decode || tone->curve)) {
    const guint threads = grid->blocks * CGS_BLOCK_THREADS;
    const guint blocks = kernels->multiprocessors * CGS_TONE_BLOCKS;
    const guint rounds = cgs_divide_up (threads, blocks * CGS_TONE_THREADS);

    launch.threads = whole_warps (
        cgs_divide_up (threads, rounds * blocks), CGS_TONE_LEAST_THREADS);
    launch.blocks[0] = MIN (cgs_divide_up (threads, launch.threads), blocks);
  }
  grid->rows_ahead = cgs_job_resizes (&step->job)
      ? 1
      : rows_at_once (kernels, grid, RESIDENT_THREADS);
  return launch;
}

/* Each picture has a block, with at least a warp for each percentile. */
static Launch
plan_percentiles (
    const CgsKernels *kernels, const CgsStep *step, const CgsBatch *batch)
{
  const guint threads =
      cgs_divide_up (step->percentiles.count, CGS_THREAD_SPOTS);

  return (Launch){ kernels->step[step->kind], { cgs_batch_count (batch), 1, 1 },
    whole_warps (threads, 2 * CGS_WARP_THREADS),
    { &step->percentiles, batch } };
}

/* For the steps that turn, enlarge and add borders. */
static Launch
plan_placing (
    const CgsKernels *kernels, const CgsStep *step, const CgsBatch *batch)
{
  const CgsPlacement *job = &step->placement;
  Launch launch = { kernels->step[step->kind],
    { 1, 1, cgs_batch_count (batch) }, CGS_BLOCK_THREADS, { job, batch } };

  if (step->kind == CGS_STEP_TURN) {
    const guint side = CGS_TILE_BYTES / cgs_sample_bytes (job->store.out);
    const guint across = cgs_turn_tiles_across (job->transposes);

    launch.blocks[0] = cgs_divide_up (job->width, side * across);
    launch.blocks[1] =
        cgs_divide_up (job->height, side * CGS_BLOCK_THREADS / across);
  } else if (step->kind == CGS_STEP_ENLARGE) {
    launch.blocks[0] = cgs_divide_up (job->width, CGS_BLOCK_THREADS);
    launch.blocks[1] =
        cgs_divide_up (job->height, CGS_ENLARGED_ROWS << job->interlaced)
        << job->interlaced;
  } else {
    const CgsRectangle *bar = &step->borders.bar[1];

    launch.arguments[0] = &step->borders;
    launch.blocks[0] = cgs_divide_up (bar->width * step->borders.pixel_bytes,
        CGS_WARP_THREADS * CGS_VECTOR_BYTES);
    launch.blocks[1] =
        cgs_divide_up (bar->height, CGS_BLOCK_THREADS / CGS_WARP_THREADS);
    launch.blocks[2] *= G_N_ELEMENTS (step->borders.bar);
  }
  return launch;
}

/* The most pictures that one launch of @step can take. */
static guint
most_pictures (const CgsStep *step)
{
  if (!cgs_step_has_job (step))
    return CGS_MAX_LAYERS >> (step->kind == CGS_STEP_BORDERS);
  return step->kind == CGS_STEP_PASS && cgs_job_resizes (&step->job)
      ? CGS_MAX_LAYERS
      : CGS_MAX_LAUNCH_PIXELS / ((guint) step->job.width * step->job.height);
}

gboolean
cgs_kernels_run (const CgsKernels *kernels, const CgsStep *step, gint first_row,
    gint end_row, CUstream stream, GError **error)
{
  const guint most = most_pictures (step);
  gboolean ok = TRUE;

  for (CgsBatch part = step->batch; ok && part.first <= step->batch.last;
       part.first += most) {
    CgsGrid grid;
    Launch launch;

    part.last = MIN (part.first + (most - 1), step->batch.last);
    if (step->kind == CGS_STEP_PASS) {
      launch = plan_pass (kernels, step, &part, &grid, first_row, end_row);
    } else if (step->kind == CGS_STEP_TONE) {
      launch = plan_tone (kernels, step, &part, &grid, first_row, end_row);
    } else if (step->kind == CGS_STEP_PERCENTILES) {
      launch = plan_percentiles (kernels, step, &part);
    } else {
      launch = plan_placing (kernels, step, &part);
    }
    ok = queue (kernels, &launch, stream, error);
  }
  return ok;
}

gboolean
cgs_kernels_run_steps (const CgsKernels *kernels, const CgsSteps *steps,
    guint first, CUstream stream, GError **error)
{
  for (const CgsStep *step = steps->step + first;
       step < steps->step + steps->count; step++) {
    if (!cgs_kernels_run (
            kernels, step, 0, cgs_step_rows (step), stream, error))
      return FALSE;
  }
  return TRUE;
}
