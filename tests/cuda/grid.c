/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Walks the threads of a launch on the host, as the kernels do, and checks that
 * they cover each pixel exactly once. */

#include "cuda/grid.h"

#include <glib.h>

static const CgsBatch single;

static void
count_rectangle (
    const CgsGrid *grid, guint8 *counts, CgsPoint point, guint width, gint rows)
{
  const CgsJob *job = &grid->job;

  for (gint y = point.y; y < point.y + rows; y++) {
    for (guint i = 0, x = point.x - job->left; i < width; i++, x++) {
      g_assert_true (x < (guint) job->width && y >= grid->first_y &&
          y < grid->first_y + grid->rows);
      counts[point.picture.out + (gssize) y * job->width + x]++;
    }
  }
}

static void
count_pixels (const CgsGrid *grid, guint8 *counts)
{
  const CgsJob *job = &grid->job;
  const gint rows = cgs_group_rows (job->plan.shape, job->plan.in);
  const gint lead = job->plan.shape == CGS_BAYER ? grid->mosaic.lead : 0;
  const guint pixels =
      cgs_group_pixels (job->plan.shape, job->plan.in, job->plan.out);

  for (guint i = 0; i < grid->blocks * CGS_BLOCK_THREADS; i++) {
    CgsPoint point;
    const guint thread =
        cgs_grid_find_picture (grid, job->plan.shape, i, &point);

    if (cgs_grid_group (grid, thread, pixels, rows, &point)) {
      const gint top = point.y - lead;
      const gint end = MIN (top + rows, grid->first_y + grid->rows);

      point.y = MAX (top, grid->first_y);
      g_assert_cmpint (point.y, <, end);
      count_rectangle (grid, counts, point, pixels, end - point.y);
    } else if (cgs_grid_edge (grid, thread, pixels, &point)) {
      count_rectangle (grid, counts, point, 1, 1);
    }
  }
}

static void
check_job (const CgsJob *job, void (*count) (const CgsGrid *, guint8 *))
{
  const gsize size = (gsize) job->width * job->height;
  const gint cuts[] = { 0, job->height / 3, job->height };
  const gboolean repeats = !cgs_job_resizes (job) &&
      cgs_takes_batches (job->plan.shape) && job->width % 3 == 0;
  const gsize total = size * (repeats ? 6 : 1);
  g_autofree guint8 *counts = g_malloc0 (total);
  CgsBatch batch = single;

  if (repeats) {
    cgs_batch_repeat (&batch, 3, (CgsOffsets){ 16, 2 * (gssize) size });
    cgs_batch_repeat (&batch, 2, (CgsOffsets){ 16, (gssize) size });
  }
  for (gint band = cuts[1] > 0 ? 0 : 1; band < 2; band++) {
    CgsGrid grid;

    cgs_grid_deal (&grid, job, &batch, cuts[band], cuts[band + 1]);
    count (&grid, counts);
  }
  for (gsize i = 0; i < total; i++)
    g_assert_cmpint (counts[i], ==, 1);
}

static void
check_kernel (CgsShape shape, CgsSample in, CgsSample out)
{
  for (gint i = 0; i < 2 * 140; i++) {
    const CgsJob job = { .in = { { .stride = i % 2 } },
      .left = i % 5,
      .width = i / 2 < 130 ? 1 + i / 2 : 1787 + i / 2,
      .height = 1 + i % 37,
      .plan = { .shape = shape,
          .in = in,
          .out = out,
          .green_first = i % 3 == 0,
          .packed = { { .factor = 1 }, { .factor = 1 }, { .factor = 1 },
              { .factor = 1 } } } };

    check_job (&job, count_pixels);
  }
}

static void
each_pixel_is_covered_once (void)
{
#define CHECK_KERNEL(shape, in, out) \
  check_kernel (CGS_##shape, CGS_##in, CGS_##out);
#define CHECK_KERNELS(shape, in) CGS_FOR_EACH_STORE (CHECK_KERNEL, shape, in)
  CGS_FOR_EACH_LOADER (CHECK_KERNELS)
}

/* The reciprocal errs most at the ends of the last rows. */
static void
the_tallest_frames_find_their_rows (void)
{
  CgsJob job = { .plan = { .shape = CGS_MONO, .in = CGS_F32, .out = CGS_F32 } };

  for (job.width = 4; job.width <= 1 << 17; job.width += 4) {
    CgsGrid grid;
    CgsPoint point;

    job.height = MIN (32768, (1 << 30) / job.width);
    cgs_grid_deal (&grid, &job, &single, 0, job.height);
    g_assert_true (cgs_grid_group (
        &grid, grid.groups - grid.groups_per_row, 4, 1, &point));
    g_assert_true (point.x == 0 && point.y == job.height - 1);
    g_assert_true (cgs_grid_group (&grid, grid.groups - 1, 4, 1, &point));
    g_assert_true (
        point.x == (guint) job.width - 4 && point.y == job.height - 1);
  }
}

static void
quotients_are_exact (void)
{
  for (guint64 divisor = 1; divisor <= G_MAXINT;
       divisor += 1 + divisor / 1000) {
    const guint last = (G_MAXUINT - 1) / divisor * divisor;
    const guint numbers[] = { 0, divisor - 1, divisor, last - 1, last,
      G_MAXUINT - 1 };

    for (gsize i = 0; i < G_N_ELEMENTS (numbers); i++)
      g_assert_cmpuint (cgs_quotient (numbers[i], cgs_reciprocal (divisor)), ==,
          numbers[i] / divisor);
  }
}

/* The strips of a row must take each input row once, with its weight. */
static void
check_strips (const CgsGrid *grid, const CgsTile *tile, guint row)
{
  const CgsJob *job = &grid->job;
  const gint y = cgs_tile_y (&grid->tiling, tile, row);
  const CgsAxis *axis = &cgs_field_of (job, y)->rows;
  const guint shares = 1U << grid->tiling.share_bits;
  CgsSpan whole = cgs_span (axis, y >> job->interlaced);

  g_assert_cmpint (tile->field->in_y, ==, cgs_field_row (job, y, 0));
  for (guint n = 0; n < shares; n++) {
    CgsSpan part = cgs_strip_span (&grid->tiling, tile, row * shares + n);

    while (part.end > 0) {
      g_assert_cmpuint (part.first, ==, whole.first);
      g_assert_cmpint (
          cgs_span_take (axis, &part), ==, cgs_span_take (axis, &whole));
    }
  }
  g_assert_cmpint (whole.end, <=, 0);
}

static void
count_resized (const CgsGrid *grid, const CgsTile *tile, guint x, guint row,
    guint8 *counts)
{
  const CgsJob *job = &grid->job;
  const CgsPoint point = { job->left + tile->x + x,
    job->top + cgs_tile_y (&grid->tiling, tile, row), { 0, 0 }, 0 };

  if (!cgs_tile_has (&grid->tiling, job, tile, x, row))
    return;
  if (x == 0)
    check_strips (grid, tile, row);
  g_assert_cmpuint (
      job->left + cgs_axis_ceiling (&job->area.columns, tile->x + x + 1), <=,
      tile->end);
  count_rectangle (grid, counts, point, 1, 1);
}

static void
count_tile (const CgsGrid *grid, const CgsTile *tile, guint8 *counts)
{
  const CgsTiling *tiling = &grid->tiling;
  const guint pixels =
      cgs_strip_pixels (grid->job.plan.shape, grid->job.plan.in);

  g_assert_cmpuint (tile->end, <=, grid->job.in_width);
  if (tiling->width > 1)
    g_assert_cmpuint (tile->end - tile->first / pixels * pixels, <=,
        (gsize) CGS_WARP_THREADS * pixels);
  for (guint i = 0; tiling->has_teams && i < CGS_BLOCK_THREADS; i++) {
    const CgsTeam team = cgs_team (tiling, i);

    if (team.member == 0)
      count_resized (grid, tile, team.x, team.row, counts);
  }
  for (guint i = 0; !tiling->has_teams && i < tiling->width * CGS_TILE_STRIPS;
       i++)
    count_resized (
        grid, tile, i / CGS_TILE_STRIPS, i % CGS_TILE_STRIPS, counts);
}

static void
count_tiles (const CgsGrid *grid, guint8 *counts)
{
  for (guint y = 0; y < grid->block_rows * grid->layers; y++) {
    for (guint x = 0; x < grid->blocks; x++) {
      const CgsTile tile =
          cgs_tile (&grid->tiling, x, y / grid->layers, y % grid->layers);

      count_tile (grid, &tile, counts);
    }
  }
}

static void
check_resizing_kernel (CgsShape shape, CgsSample in)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (1);

  for (gint i = 0; i < 400; i++) {
    /* Any power of two is as likely a ratio as the next. */
    const gint most = 32768 >> i % 12;
    const CgsSize source = { g_rand_int_range (random, 2, most + 1),
      g_rand_int_range (random, 2, 200) };
    const CgsSize out = { 1 +
          (gint) ((source.width - 2) /
              g_rand_double_range (random, 1, 1 << i % 13)),
      g_rand_int_range (random, 2, MIN (source.height, 20) + 1) };
    CgsJob job = { .in = { { .stride = i % 2 } },
      .out_stride = i % 7 == 0,
      .in_width = i % 19 + source.width,
      .left = i % 19,
      .width = out.width,
      .height = out.height,
      .interlaced = i % 5 == 0,
      .plan = { .shape = shape, .in = in, .out = CGS_F32 } };

    job.area = cgs_area (&job.plan, source, out, job.interlaced);
    check_job (&job, count_tiles);
  }
}

static void
each_resized_pixel_is_covered_once (void)
{
#define CHECK_RESIZING(shape, in) check_resizing_kernel (CGS_##shape, CGS_##in);
  CGS_FOR_EACH_LOADER (CHECK_RESIZING)
}

/* A luma plane of 4K, at @left, that is resized to @out. */
static CgsShortcut
shortcut_for (gint left, CgsSize out)
{
  CgsJob job = { .in_width = left + 3840,
    .left = left,
    .width = out.width,
    .height = out.height,
    .plan = { .shape = CGS_MONO, .in = CGS_U8, .out = CGS_U8 } };
  CgsGrid grid;

  job.area = cgs_area (&job.plan, (CgsSize){ 3840, 2160 }, out, false);
  check_job (&job, count_tiles);
  cgs_grid_deal (&grid, &job, &single, 0, job.height);
  return grid.tiling.shortcut;
}

static void
shortcuts_are_taken_where_they_fit (void)
{
  g_assert_cmpint (
      shortcut_for (0, (CgsSize){ 1920, 1080 }), ==, CGS_SHORTCUT_HALVES);
  g_assert_cmpint (
      shortcut_for (8, (CgsSize){ 1920, 1080 }), ==, CGS_NO_SHORTCUT);
  g_assert_cmpint (
      shortcut_for (0, (CgsSize){ 1920, 720 }), ==, CGS_NO_SHORTCUT);
  g_assert_cmpint (
      shortcut_for (16, (CgsSize){ 224, 224 }), ==, CGS_SHORTCUT_ENDS);
  g_assert_cmpint (
      shortcut_for (3, (CgsSize){ 224, 224 }), ==, CGS_NO_SHORTCUT);
  g_assert_cmpint (shortcut_for (0, (CgsSize){ 4, 224 }), ==, CGS_NO_SHORTCUT);
}

static void
stores_coalesce_only_in_whole_aligned_groups (void)
{
  const CgsJob whole = { .in_width = 640,
    .width = 640,
    .height = 2,
    .out_stride = 640,
    .plan = { .shape = CGS_PACKED3, .in = CGS_U8, .out = CGS_U8 } };
  CgsJob odd[] = { whole, whole, whole, whole };

  odd[0].out_stride = 644;
  odd[1].width = 636;
  odd[2].in[0].stride = 1924;
  odd[3].area =
      cgs_area (&whole.plan, (CgsSize){ 640, 4 }, (CgsSize){ 640, 2 }, false);
  g_assert_true (cgs_stores_coalesce (&whole));
  for (gsize i = 0; i < G_N_ELEMENTS (odd); i++)
    g_assert_false (cgs_stores_coalesce (&odd[i]));
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/grid/cover", each_pixel_is_covered_once);
  g_test_add_func ("/grid/tallest", the_tallest_frames_find_their_rows);
  g_test_add_func ("/grid/quotients", quotients_are_exact);
  g_test_add_func ("/grid/resize", each_resized_pixel_is_covered_once);
  g_test_add_func ("/grid/shortcuts", shortcuts_are_taken_where_they_fit);
  g_test_add_func (
      "/grid/coalesce", stores_coalesce_only_in_whole_aligned_groups);
  return g_test_run ();
}
