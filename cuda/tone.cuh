/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The kernels of a tone step. They differ only in their reader, which gives the
 * weighed gray of a group or of a single pixel. Groups find the tables in
 * shared memory. */

#pragma once

#include "cuda/group.cuh"
#include "cuda/pack.cuh"

struct Tables {
  const CgsSegment *decode, *curve;
};

template <CgsShape SHAPE, CgsSample IN>
CGS_INLINE Group<SHAPE, IN, CGS_TONE_PIXELS>
load_tone_group (const CgsGrid &grid, CgsPoint point)
{
  Group<SHAPE, IN, CGS_TONE_PIXELS> group;

  if (__builtin_expect (cgs_grid_is_aligned (&grid, SHAPE), 1))
    group.template load<true> (grid.job, point);
  else
    group.template load<false> (grid.job, point);
  if (point.y + grid.rows_ahead < grid.job.in_height)
    group.prefetch_below (grid.job, point, grid.rows_ahead);
  group.finish (grid.job.plan);
  return group;
}

/* A group of v210 may start at any of the three samples of a word, and always
 * ends in the sixth word. Its samples are moved to where those of a row
 * start. */
CGS_INLINE void
sum_v210_group (
    const CgsGrid &grid, const CgsPlan &plan, CgsPoint point, float *sums)
{
  constexpr int count = 6;
  const uint8_t *from =
      cgs_row (CGS_V210, &grid.job, point.y).line[0] + 2 * point.x / 3 * 4;
  const uint32_t skipped = 2 * point.x % 3 * 10;
  uint32_t words[count + 1] = {};

  if (cgs_grid_is_aligned (&grid, CGS_V210))
    load_aligned<4, 4 * count> (words, from);
  else
    load_unaligned<4, 4 * count> (words, from);
#pragma unroll
  for (int i = 0; i < count; i++)
    words[i] = __funnelshift_r (words[i] << 2, words[i + 1], skipped + 2);
#pragma unroll
  for (int x = 0; x < CGS_TONE_PIXELS; x++)
    sums[x] = cgs_sum_v210 (&plan, reinterpret_cast<uint8_t *> (words), x);
}

template <CgsShape SHAPE, CgsSample IN>
CGS_INLINE float
sum_of_pixel (const CgsJob &job, const CgsPlan &plan, CgsPoint point)
{
  const CgsRow row = cgs_row_in (SHAPE, &job, point.picture.in, point.y);

  return cgs_sum (SHAPE, IN, &plan, &row, cgs_before (point.x), point.x,
      cgs_after (point.x, job.in_width));
}

/* Reads one loader: gray as it is, or colours that are decoded. */
template <CgsShape SHAPE, CgsSample IN>
struct OneReader {
  static constexpr bool decodes = SHAPE != CGS_MONO;
  static constexpr CgsShape shape = SHAPE;

  CGS_INLINE float sum (const CgsJob &job, const CgsPlan &plan, CgsPoint point)
  {
    return sum_of_pixel<SHAPE, IN> (job, plan, point);
  }

  /* The channels differ only in their weights, and luma has 1 in each. Changing
   * only those lets the compiler share the other work between them. */
  CGS_INLINE void read (const CgsGrid &grid, const CgsTone &tone,
      const CgsSegment *decode, CgsPoint point, float *values)
  {
    const auto group = load_tone_group<SHAPE, IN> (grid, point);
    CgsPlan plan = grid.job.plan;

#pragma unroll
    for (int x = 0; x < CGS_TONE_PIXELS; x++) {
      values[x] =
          decodes ? CGS_NO_LIGHT : cgs_level (&plan, group.sum (plan, x));
#pragma unroll
      for (int i = 0; decodes && i < 3; i++) {
        plan.weight[0] = SHAPE == CGS_FIELDS ? tone.channel[i].weight[0] : 1;
        plan.weight[1] = tone.channel[i].weight[1];
        plan.weight[2] = tone.channel[i].weight[2];
        values[x] += tone.weight[i] *
            cgs_decode (decode,
                cgs_decode_place (cgs_level (&plan, group.sum (plan, x))));
      }
    }
  }
};

/* The sums of a group for any loader, with @plan. */
template <CgsShape SHAPE, CgsSample IN>
CGS_INLINE void
sum_group (
    const CgsGrid &grid, const CgsPlan &plan, CgsPoint point, float *sums)
{
  if constexpr (SHAPE == CGS_V210) {
    sum_v210_group (grid, plan, point, sums);
  } else {
    const auto group = load_tone_group<SHAPE, IN> (grid, point);

#pragma unroll
    for (int x = 0; x < CGS_TONE_PIXELS; x++)
      sums[x] = group.sum (plan, x);
  }
}

#define SUM_CASE(shape, in)                                          \
  case CGS_##shape *CGS_N_SAMPLES + CGS_##in:                        \
    if constexpr (reads (CGS_##shape))                               \
      return sum_of_pixel<CGS_##shape, CGS_##in> (job, plan, point); \
    break;
#define SUMS_CASE(shape, in)                                             \
  case CGS_##shape *CGS_N_SAMPLES + CGS_##in:                            \
    if constexpr (reads (CGS_##shape))                                   \
      return sum_group<CGS_##shape, CGS_##in> (grid, plan, point, sums); \
    break;

/* Reads any loader, once for each channel. Without the loops that DECODES
 * takes, it needs far fewer registers. */
template <bool DECODES>
struct AnyReader {
  static constexpr bool decodes = DECODES;
  static constexpr CgsShape shape = CGS_MONO; /* or any that takes batches */

  /* Bayer is linear, and so is never decoded. */
  CGS_CONSTEXPR bool reads (CgsShape of_loader)
  {
    return !DECODES || of_loader != CGS_BAYER;
  }

  CGS_INLINE float sum (const CgsJob &job, const CgsPlan &plan, CgsPoint point)
  {
    switch (job.plan.shape * CGS_N_SAMPLES + job.plan.in) {
      CGS_FOR_EACH_LOADER (SUM_CASE)
    }
    __builtin_unreachable ();
  }

  CGS_INLINE void sums (
      const CgsGrid &grid, const CgsPlan &plan, CgsPoint point, float *sums)
  {
    switch (grid.job.plan.shape * CGS_N_SAMPLES + grid.job.plan.in) {
      CGS_FOR_EACH_LOADER (SUMS_CASE)
    }
    __builtin_unreachable ();
  }

  CGS_INLINE void read (const CgsGrid &grid, const CgsTone &tone,
      const CgsSegment *decode, CgsPoint point, float *values)
  {
#pragma unroll
    for (int x = 0; x < CGS_TONE_PIXELS; x++)
      values[x] = CGS_NO_LIGHT;
#pragma unroll 1
    for (int i = 0; i < (DECODES ? tone.channels : 1); i++) {
      float levels[CGS_TONE_PIXELS];

      /* This keeps the compiler from preparing every case ahead of the loop. */
      asm volatile("" : "+r"(point.x), "+r"(point.y));
      sums (grid, tone.channel[i], point, levels);
#pragma unroll
      for (int x = 0; x < CGS_TONE_PIXELS; x++) {
        const float level = cgs_level (&tone.channel[i], levels[x]);

        values[x] += DECODES
            ? tone.weight[i] * cgs_decode (decode, cgs_decode_place (level))
            : level;
      }
    }
  }
};

/* Reads a single pixel, as a reader's read () does a group. */
template <typename Reader>
CGS_INLINE float
read_pixel (const CgsJob &job, const CgsTone &tone, CgsPoint point)
{
  float value = CGS_NO_LIGHT;

#pragma unroll 1
  for (int i = 0; i < (Reader::decodes ? tone.channels : 1); i++) {
    asm volatile("" : "+r"(point.x), "+r"(point.y));

    const CgsPlan &plan = tone.channel[i];
    const float level = cgs_level (&plan, Reader::sum (job, plan, point));

    value += Reader::decodes
        ? tone.weight[i] * cgs_decode (tone.decode, cgs_decode_place (level))
        : level;
  }
  return value;
}

#define FLATTEN_CASE(sample) \
  case CGS_##sample:         \
    return flatten_as<CGS_##sample> (alpha, values);

/* The alpha of PIXELS pixels. Bytes in a plane of their own are loaded at once,
 * so that they come together with the other samples. */
template <int PIXELS>
struct Alphas {
  const uint8_t *row;
  uint32_t regs[CGS_TONE_PIXELS / 4];
  bool is_loaded = false;

  __device__ __forceinline__ Alphas (
      const CgsGrid &grid, const CgsAlpha &alpha, CgsPoint point)
  {
    const CgsJob &job = grid.job;

    if (alpha.step == 0)
      return;
    row = cgs_alpha_row (&alpha, &job, point.y) + point.picture.in +
        point.x * alpha.step;
    is_loaded = PIXELS > 1 && alpha.step == 1 &&
        reinterpret_cast<uintptr_t> (row) % sizeof (regs) == 0;
    if (is_loaded)
      load_bytes<sizeof (regs), true> (regs, row);
    if (PIXELS > 1 && alpha.data && point.y + grid.rows_ahead < job.in_height)
      prefetch (rows_below (row, grid.rows_ahead, alpha.stride));
  }

  template <CgsSample SAMPLE>
  __device__ __forceinline__ void flatten_as (CgsAlpha alpha, float *values)
  {
    alpha.sample = SAMPLE;
#pragma unroll
    for (int x = 0; x < PIXELS; x++)
      values[x] = cgs_flatten (
          values[x], cgs_load_alpha (&alpha, row, x), alpha.background);
  }

  /* With a byte of alpha, gray is finite, so blending gives what cgs_flatten ()
   * does. */
  __device__ __forceinline__ void flatten (const CgsAlpha &alpha, float *values)
  {
    if (is_loaded) {
#pragma unroll
      for (int x = 0; x < PIXELS; x++)
        values[x] = cgs_blend (values[x],
            (int32_t) __byte_perm (regs[x / 4], 0, 0x4440 + x % 4) * alpha.unit,
            alpha.background);
    } else if (alpha.step > 0) {
      switch (alpha.sample) {
        FLATTEN_CASE (U8)
        FLATTEN_CASE (U16)
        FLATTEN_CASE (F16)
        FLATTEN_CASE (BF16) default : flatten_as<CGS_F32> (alpha, values);
      }
    }
  }
};

/* The values of a group or of one pixel, from @point of the input on. */
template <typename Reader, int PIXELS>
CGS_INLINE void
find_values (const CgsGrid &grid, const CgsTone &tone, Tables tables,
    CgsPoint point, float *values)
{
  Alphas<PIXELS> alphas (grid, tone.alpha, point);

  if constexpr (PIXELS > 1)
    Reader::read (grid, tone, tables.decode, point, values);
  else
    values[0] = read_pixel<Reader> (grid.job, tone, point);
  if (tone.curve) {
#pragma unroll
    for (int x = 0; x < PIXELS; x++)
      values[x] =
          cgs_curve (tables.curve, cgs_curve_place (tone.to_curve, values[x]));
  }
  alphas.flatten (tone.alpha, values);
}

/* Does all that comes before the store, for the output that lies at @point. */
template <typename Reader, int PIXELS>
CGS_INLINE void
tone_pixels (const CgsGrid &grid, const CgsTone &tone, Tables tables,
    CgsPoint point, float *values)
{
  const CgsJob &job = grid.job;
  const CgsField &field = job.area.field[0];
  const bool shrinks = Reader::decodes && cgs_job_resizes (&job);
  float totals[PIXELS] = {};
  CgsSpan span = {};

  if (shrinks) {
    span = cgs_span (&field.rows, point.y - job.top);
    point.y = job.top + span.first;
  } else if (PIXELS == 1 && tone.sampled_width > 0) {
    int32_t x;

    cgs_find_spot (&job, &tone, point.x - job.left, &x, &point.y);
    point.x = x;
  }
#pragma unroll 1
  for (;; point.y++) {
    find_values<Reader, PIXELS> (grid, tone, tables, point, values);
    if (!shrinks)
      break;

    const float share = cgs_take_row_share (&field, &span);

#pragma unroll
    for (int x = 0; x < PIXELS; x++)
      values[x] = totals[x] += values[x] * share;
    if (span.end <= 0)
      break;
  }

  if (tone.contrast) {
    const CgsContrast contrast = tone.contrast[grid.batch.first + point.nth];

#pragma unroll
    for (int x = 0; x < PIXELS; x++)
      values[x] = cgs_apply_contrast (&contrast, values[x]);
  } else if (tone.to_fixed > 0) {
#pragma unroll
    for (int x = 0; x < PIXELS; x++)
      values[x] = cgs_as_fixed (&tone, values[x]);
  } else {
#pragma unroll
    for (int x = 0; x < PIXELS; x++)
      values[x] = cgs_level (&tone.store, values[x]);
  }
}

template <typename Reader>
CGS_INLINE void
tone_group (
    const CgsGrid &grid, const CgsTone &tone, Tables tables, CgsPoint point)
{
  const CgsPlan &store = tone.store;
  const uint32_t x = point.x - grid.job.left;
  float levels[CGS_TONE_PIXELS];

  tone_pixels<Reader, CGS_TONE_PIXELS> (grid, tone, tables, point, levels);

  uint8_t *line = output_row (grid.job, point);

  if (store.out == CGS_U8)
    store_levels<CGS_U8, CGS_TONE_PIXELS> (store, levels, line + x);
  else if (cgs_sample_bytes (store.out) == 2)
    store_levels<CGS_U16, CGS_TONE_PIXELS> (store, levels, line + 2 * x);
  else
    store_levels<CGS_F32, CGS_TONE_PIXELS> (store, levels, line + 4 * x);
}

template <int COUNT>
CGS_INLINE const CgsSegment *
share_table (uint4 (&shared)[COUNT], const CgsSegment *table)
{
#pragma unroll
  for (uint32_t n = 0; table && n <= COUNT / CGS_TONE_LEAST_THREADS; n++) {
    const uint32_t i = n * blockDim.x + threadIdx.x;

    if (i < COUNT)
      shared[i] = __ldg (reinterpret_cast<const uint4 *> (table) + i);
  }
  return reinterpret_cast<CgsSegment *> (shared);
}

/* A few blocks may do the work of the whole grid, since each must copy the
 * tables. */
template <typename Reader>
CGS_INLINE void
tone_blocks (const CgsGrid &grid, const CgsTone &tone)
{
  __shared__ uint4 decode[Reader::decodes ? CGS_DECODE_SEGMENTS / 2 + 1 : 1];
  __shared__ uint4 curve[CGS_CURVE_SEGMENTS / 2 + 1];
  const Tables tables = { share_table (
                              decode, grid.groups ? tone.decode : NULL),
    share_table (curve, grid.groups ? tone.curve : NULL) };

  __syncthreads ();
#pragma unroll 1
  for (uint32_t i = blockIdx.x * blockDim.x + threadIdx.x;
       i < grid.blocks * CGS_BLOCK_THREADS; i += gridDim.x * blockDim.x) {
    CgsPoint point;
    const uint32_t thread =
        cgs_grid_find_picture (&grid, Reader::shape, i, &point);

    if (__builtin_expect (
            cgs_grid_group (&grid, thread, CGS_TONE_PIXELS, 1, &point), 1)) {
      tone_group<Reader> (grid, tone, tables, point);
    } else if (cgs_grid_edge (&grid, thread, CGS_TONE_PIXELS, &point)) {
      float level;

      tone_pixels<Reader, 1> (
          grid, tone, { tone.decode, tone.curve }, point, &level);
      cgs_store_level (tone.store.out, &tone.store,
          output_row (grid.job, point), point.x - grid.job.left, level);
    }
  }
}
