/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "cuda/grid.h"

#include <stdlib.h>

/* Warps share an output row that covers more input rows than this. */
#define SHARED_ROWS 12

/* With at least this many input columns to an output pixel, the kernel that
 * subtracts running totals is faster. */
#define RUNNING_COLUMNS 12

/* A picture counts as narrow if a row leaves this many threads of a warp
 * idle. */
#define IDLE_LANES 8

/* The bitwise or of the strides of a batch, on each side, to test their
 * alignment. */
static CgsOffsets
merge_strides (const CgsBatch *batch)
{
  CgsOffsets bits = { 0, 0 };

  for (uint32_t i = 0; i < batch->n_axes; i++) {
    bits.in |= batch->axis[i].stride.in;
    bits.out |= batch->axis[i].stride.out;
  }
  return bits;
}

static bool
output_is_aligned (const CgsGrid *grid)
{
  const CgsJob *job = &grid->job;

  return ((uintptr_t) job->out | job->out_stride |
             merge_strides (&grid->batch).out) %
      cgs_sample_bytes (job->plan.out) ==
      0;
}

static bool
column_is_aligned (const CgsGrid *grid, int32_t x)
{
  const CgsJob *job = &grid->job;
  uintptr_t bits = merge_strides (&grid->batch).in;

  for (int i = 0; i < cgs_shape_planes (job->plan.shape); i++) {
    bits |= (uintptr_t) job->in[i].stride |
        ((uintptr_t) job->in[i].data +
            cgs_row_bytes (job->plan.shape, job->plan.in, i, x));
  }
  return bits % CGS_VECTOR_BYTES == 0;
}

/* Bayer kernels have one path for aligned loads and stores, and one for all
 * else. The accesses of a group may be narrower than a whole vector. */
static bool
bayer_is_aligned (const CgsJob *job, int32_t x, int pixels)
{
  const CgsSample in = job->plan.in;
  const int out_size = (int) cgs_sample_bytes (job->plan.out);
  const uintptr_t in_bits = (uintptr_t) job->in[0].stride |
      ((uintptr_t) job->in[0].data + cgs_row_bytes (CGS_BAYER, in, 0, x));
  const uintptr_t out_bits = (uintptr_t) job->out_stride |
      ((uintptr_t) job->out + (ptrdiff_t) (x - job->left) * out_size);
  const int in_bytes = (int) cgs_row_bytes (CGS_BAYER, in, 0, pixels);

  return in_bits % cgs_access_bytes (in_bytes) == 0 &&
      out_bits % cgs_access_bytes (pixels * out_size) == 0;
}

static uint32_t
blocks_for (uint32_t threads)
{
  return cgs_divide_up (threads, CGS_BLOCK_THREADS);
}

/* Gives a thread to each of the single @pixels and the @groups of every
 * picture. */
static void
deal_threads (CgsGrid *grid, uint32_t pixels, uint32_t groups)
{
  const uint32_t count = cgs_batch_count (&grid->batch);

  grid->groups = groups;
  grid->edge_blocks = blocks_for (pixels * count);
  grid->blocks = grid->edge_blocks + blocks_for (groups * count);
  for (int i = 0; grid->batch.n_axes > 0 && i < 2; i++) {
    const uint32_t threads = i == 0 ? pixels : groups;

    grid->per_picture[i].threads = threads;
    grid->per_picture[i].reciprocal =
        threads > 0 ? cgs_reciprocal (threads) : 0;
  }
}

static int32_t
first_period (const CgsJob *job)
{
  return (int32_t) cgs_round_up (
      job->left, cgs_period (job->plan.shape, job->plan.in));
}

/* Divides each row into groups of @pixels and single pixels. A picture has
 * @rows of groups. */
static void
deal_groups (CgsGrid *grid, int pixels, uint32_t rows, bool aligned)
{
  const CgsJob *job = &grid->job;
  int groups = (job->left + job->width - first_period (job)) / pixels;

  grid->first_x = first_period (job);
  grid->block_rows = grid->layers = 1;
  /* An unaligned load reaches into the groups on either side. */
  if (aligned) {
    grid->flags |= CGS_GRID_ALIGNED;
  } else {
    grid->first_x += pixels;
    groups = groups > 2 ? groups - 2 : 0;
  }
  grid->groups_per_row = groups;
  deal_threads (
      grid, (job->width - groups * pixels) * grid->rows, groups * rows);
  /* Exact for 2^28 groups in rows of 2^15, which no picture exceeds. */
  if (groups > 0)
    grid->reciprocal = ((uint64_t) 1 << CGS_RECIPROCAL_BITS) / groups + 1;
}

static void
deal_pass (CgsGrid *grid)
{
  const CgsJob *job = &grid->job;
  const CgsPlan *plan = &job->plan;
  const int pixels = cgs_group_pixels (plan->shape, plan->in, plan->out);

  if (plan->shape != CGS_BAYER) {
    deal_groups (
        grid, pixels, grid->rows, column_is_aligned (grid, first_period (job)));
    return;
  }
  grid->mosaic =
      cgs_mosaic (job, grid->first_y, grid->first_y + grid->rows - 1);
  deal_groups (grid, pixels,
      cgs_divide_up (
          grid->mosaic.lead + grid->rows, cgs_group_rows (CGS_BAYER, plan->in)),
      bayer_is_aligned (job, first_period (job), pixels));
}

/* Chooses the width of a tile, and how its threads add across. */
static void
tile_columns (CgsTiling *tiling, const CgsGrid *grid, uint32_t group_pixels)
{
  const CgsJob *job = &grid->job;
  const CgsAxis *axis = &job->area.columns;
  const uint32_t row_threads = CGS_WARP_THREADS << tiling->share_bits;
  /* This many output pixels fit a strip, wherever in its first group they
   * start. */
  uint32_t most = (CGS_WARP_THREADS - 1) * group_pixels * axis->in_length /
      axis->out_length;
  uint32_t length;

  /* Shared rows and unaligned output need teams, which need a narrow tile. */
  if ((tiling->share_bits > 0 || !output_is_aligned (grid)) &&
      most > row_threads)
    most = row_threads;
  tiling->width = most > 0
      ? cgs_divide_up (job->width, cgs_divide_up (job->width, most))
      : 1;
  length = tiling->width * axis->out_length;
  tiling->in_width =
      length / axis->in_length + (length % axis->in_length ? 2 : 0);
  tiling->has_teams = tiling->width <= row_threads;
  /* Floats are added in order, so their teams have one thread. */
  while (!cgs_is_float (job->plan.in) &&
      2U << tiling->team_bits <= CGS_WARP_THREADS &&
      2 * tiling->width << tiling->team_bits <= row_threads)
    tiling->team_bits++;
}

/* Returns the most rows that the launch has of a field. */
static uint32_t
tile_rows (
    CgsTiling *tiling, const CgsJob *job, int32_t first_row, int32_t end_row)
{
  const uint32_t top = job->area.field[0].rows.ratio;
  const uint32_t bottom = job->area.field[1].rows.ratio;
  const uint32_t ratio = top > bottom ? top : bottom;

  if (ratio > SHARED_ROWS && !cgs_is_float (job->plan.in))
    tiling->share_bits = CGS_STRIP_BITS;
  /* A pixel may cover a part of a row at either end. */
  tiling->strip_rows = cgs_divide_up (ratio + 2, 1U << tiling->share_bits);
  tiling->step = 1 + job->interlaced;
  for (int i = 0; i <= job->interlaced; i++) {
    tiling->field[i] = (CgsFieldRows){ .axis = job->area.field[i].rows,
      .first = (first_row + job->interlaced - i) / tiling->step,
      .end = (end_row + job->interlaced - i) / tiling->step,
      .in_y = job->top + i,
      .out_y = i };
  }
  return cgs_divide_up (end_row - first_row, tiling->step);
}

static bool
bytes_fit_32 (const CgsArea *area)
{
  const uint32_t most = INT32_MAX / UINT8_MAX / area->columns.out_length;

  return area->field[0].rows.out_length <= most &&
      area->field[1].rows.out_length <= most;
}

/* Chooses a kernel of cuda/shortcuts.cuh, if one fits. The input must be
 * aligned. */
static void
choose_shortcut (CgsTiling *tiling, const CgsJob *job)
{
  if (job->plan.shape != CGS_MONO || job->plan.in != CGS_U8 || job->interlaced)
    return;
  if (cgs_axis_halves (&tiling->columns) &&
      cgs_axis_halves (&job->area.field[0].rows) && job->plan.out == CGS_U8 &&
      (tiling->left | tiling->right) % CGS_VECTOR_BYTES == 0) {
    tiling->shortcut = CGS_SHORTCUT_HALVES;
    tiling->width = CGS_WARP_THREADS * CGS_HALVED_PIXELS;
    tiling->in_width = 2 * tiling->width;
    tiling->has_teams = false;
  }
  /* Groups must hold every column, and a strip the whole tile. */
  if (tiling->columns.ratio >= RUNNING_COLUMNS && tiling->bytes_fit_32 &&
      tiling->right <= tiling->end_grouped && tiling->width > 1)
    tiling->shortcut = CGS_SHORTCUT_ENDS;
}

static bool
whole_columns_fit_32 (const CgsJob *job)
{
  int64_t weights = 0;

  for (int i = 0; i < 4; i++)
    weights += abs (job->plan.whole[i]);
  return !cgs_sum_is_whole (job->plan.shape, job->plan.in) ||
      weights * UINT8_MAX * job->area.field[0].rows.out_length <= INT32_MAX;
}

static bool
has_narrow_kernel (const CgsPlan *plan)
{
#define IS_LOADER(of_shape, of_in) \
  (plan->shape == CGS_##of_shape && plan->in == CGS_##of_in) ||
  return CGS_FOR_EACH_NARROW_LOADER (IS_LOADER) false;
}

/* Replaces the general tiles with those of cuda/narrow.cuh, where it can. The
 * input must be aligned. */
static void
deal_narrow_tiles (CgsGrid *grid, uint32_t pixels, uint32_t rows)
{
  const CgsJob *job = &grid->job;
  CgsTiling *tiling = &grid->tiling;
  const uint32_t groups =
      cgs_divide_up (tiling->right, pixels) - tiling->left / pixels;

  if (!has_narrow_kernel (&job->plan) || tiling->share_bits > 0 ||
      groups > CGS_WARP_THREADS - IDLE_LANES ||
      tiling->right > tiling->end_grouped || !output_is_aligned (grid) ||
      !whole_columns_fit_32 (job))
    return;
  tiling->shortcut = CGS_SHORTCUT_NARROW;
  tiling->row_groups = groups;
  tiling->block_rows =
      CGS_NARROW_GROUPS / groups / CGS_TILE_STRIPS * CGS_TILE_STRIPS;
  tiling->per_row_group = cgs_reciprocal (groups);
  tiling->per_column = cgs_reciprocal (job->width);
  grid->blocks = 1;
  grid->block_rows = cgs_divide_up (rows, tiling->block_rows);
}

static void
deal_tiles (CgsGrid *grid, int32_t first_row, int32_t end_row)
{
  const CgsJob *job = &grid->job;
  const uint32_t pixels = cgs_strip_pixels (job->plan.shape, job->plan.in);
  const uint32_t groups = job->in_width / pixels;
  const bool aligned = column_is_aligned (grid, 0);
  /* An unaligned load reaches into the groups on either side. */
  const uint32_t spare = !aligned && groups > 0;
  CgsTiling tiling = { .left = job->left,
    .right = job->left + job->area.source_width,
    .first_grouped = spare * pixels,
    .end_grouped = (groups - spare) * pixels,
    .bytes_fit_32 = bytes_fit_32 (&job->area),
    .columns = job->area.columns };
  const uint32_t rows = tile_rows (&tiling, job, first_row, end_row);

  tile_columns (&tiling, grid, pixels);
  if (aligned && grid->batch.n_axes == 0)
    choose_shortcut (&tiling, job);
  grid->flags |= aligned ? CGS_GRID_ALIGNED : 0;
  grid->blocks = cgs_divide_up (job->width, tiling.width);
  grid->block_rows = cgs_divide_up (rows << tiling.share_bits, CGS_TILE_STRIPS);
  grid->layers = tiling.step * cgs_batch_count (&grid->batch);
  grid->tiling = tiling;
  /* The layers of a batch are its pictures, which all have the one field. */
  if (grid->batch.n_axes > 0) {
    grid->tiling.field[1] = tiling.field[0];
    grid->job.area.field[1] = job->area.field[0];
  }
  if (aligned && grid->batch.n_axes > 0)
    deal_narrow_tiles (grid, pixels, rows);
}

static void
begin_grid (CgsGrid *grid, const CgsJob *job, const CgsBatch *batch,
    int32_t first_row, int32_t end_row)
{
  *grid = (CgsGrid){ .first_y = job->top + first_row,
    .flags = batch->n_axes > 0 ? CGS_GRID_BATCHED : 0,
    .rows = end_row - first_row };
  grid->job = *job;
  grid->batch = *batch;
}

void
cgs_grid_deal (CgsGrid *grid, const CgsJob *job, const CgsBatch *batch,
    int32_t first_row, int32_t end_row)
{
  begin_grid (grid, job, batch, first_row, end_row);
  if (cgs_job_resizes (job))
    deal_tiles (grid, first_row, end_row);
  else
    deal_pass (grid);
}

void
cgs_grid_deal_tone (CgsGrid *grid, const CgsJob *job, const CgsBatch *batch,
    bool in_groups, int32_t first_row, int32_t end_row)
{
  begin_grid (grid, job, batch, first_row, end_row);
  if (in_groups)
    deal_groups (grid, CGS_TONE_PIXELS, grid->rows,
        column_is_aligned (grid, first_period (job)));
  else
    deal_threads (grid, job->width * grid->rows, 0);
}

bool
cgs_stores_coalesce (const CgsJob *job)
{
  CgsGrid grid;

  if (cgs_job_resizes (job) ||
      ((uintptr_t) job->out | job->out_stride) % CGS_VECTOR_BYTES != 0)
    return false;
  cgs_grid_deal (&grid, job, &(CgsBatch){ 0 }, 0, 1);
  return grid.edge_blocks == 0;
}
