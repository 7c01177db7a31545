/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The kernels of a tone step. One reads any format, a pixel at a time. The
 * others take the groups of the loaders in CGS_FOR_EACH_TONE_LOADER, and keep
 * the tables in shared memory. */

#pragma once

#include "cuda/group.cuh"
#include "cuda/pack.cuh"

#define SUM_CASE(shape, in)                                              \
  case CGS_##shape *CGS_N_SAMPLES + CGS_##in: {                          \
    const CgsRow row = cgs_row_in (CGS_##shape, &job, picture, point.y); \
                                                                         \
    return cgs_sum (CGS_##shape, CGS_##in, &plan, &row, left, x, right); \
  }

CGS_INLINE float
sum_of_any (const CgsJob &job, const CgsPlan &plan, CgsPoint point)
{
  const ptrdiff_t x = point.x, picture = point.picture.in;
  const ptrdiff_t left = cgs_before (x), right = cgs_after (x, job.in_width);

  switch (plan.shape * CGS_N_SAMPLES + plan.in) {
    CGS_FOR_EACH_LOADER (SUM_CASE)
  }
  return 0;
}

/* @sum gives the sum of the pixel for a plan. */
template <typename Sum>
CGS_INLINE void
tone_pixel (const CgsJob &job, const CgsTone &tone, CgsPoint point, Sum sum)
{
  uint8_t *line = output_row (job, point);
  float value = 0;

#pragma unroll 1
  for (int i = 0; i < tone.channels; i++) {
    const CgsPlan &plan = i == 0 ? job.plan : tone.others[i - 1];
    const float level = cgs_level (&plan, sum (plan));

    value = tone.decode ? cgs_tone_add (tone.decode, tone.weight[i], i, value,
                              cgs_decode_place (level))
                        : level;
  }
  if (tone.curve)
    value = cgs_curve (tone.curve, cgs_curve_place (tone.to_curve, value));
  if (tone.alpha.step > 0) {
    value = cgs_flatten (value,
        cgs_load_alpha (&tone.alpha,
            cgs_alpha_row (&tone.alpha, &job, point.y) + point.picture.in,
            point.x),
        tone.alpha.background);
  }
  if (tone.to_fixed > 0)
    cgs_store_fixed (&tone, line, point.x - job.left, value);
  else
    cgs_store (tone.store.out, &tone.store, line, point.x - job.left, value);
}

CGS_INLINE void
tone_any (const CgsGrid &grid, const CgsTone &tone)
{
  CgsPoint point;
  /* Any shape that takes batches will do. */
  const uint32_t thread = cgs_grid_find_picture (
      &grid, CGS_MONO, blockIdx.x * CGS_BLOCK_THREADS + threadIdx.x, &point);

  if (cgs_grid_edge (&grid, thread, 0, &point)) {
    tone_pixel (grid.job, tone, point, [&] (const CgsPlan &plan) {
      return sum_of_any (grid.job, plan, point);
    });
  }
}

template <CgsSample OUT>
CGS_INLINE void
store_tone_group (
    const CgsPlan &store, const float *levels, uint8_t *line, uint32_t x)
{
  constexpr int bytes = CGS_TONE_PIXELS * cgs_sample_bytes (OUT);
  constexpr int piece = cgs_access_bytes (bytes);
  uint32_t regs[bytes / 4];

  pack<OUT, CGS_TONE_PIXELS> (store, levels, regs);
#pragma unroll
  for (int i = 0; i < bytes; i += piece)
    store_bytes<piece> (line + x * cgs_sample_bytes (OUT) + i, regs + i / 4);
}

/* The channels of YUV differ only in the weights of chroma. Saying so lets the
 * compiler do the rest once. */
template <typename Pixels>
CGS_INLINE float
channel_level (const Pixels &group, const CgsJob &job, const CgsTone &tone,
    int channel, int x)
{
  const CgsPlan &own =
      channel == 0 ? job.plan : tone.others[channel > 0 ? channel - 1 : 0];
  CgsPlan plan = job.plan;

  plan.weight[0] = 1;
  plan.weight[1] = own.weight[1];
  plan.weight[2] = own.weight[2];
  return cgs_level (&plan, group.sum (plan, x));
}

template <CgsShape SHAPE, CgsSample IN>
CGS_INLINE void
tone_group (const CgsGrid &grid, const CgsTone &tone, const CgsSegment *decode,
    const CgsSegment *curve, CgsPoint point)
{
  const CgsJob &job = grid.job;
  uint8_t *line = output_row (job, point);
  Group<SHAPE, IN, CGS_TONE_PIXELS> group;
  float values[CGS_TONE_PIXELS] = {};

  if (__builtin_expect (cgs_grid_is_aligned (&grid, SHAPE), 1))
    group.template load<true> (job, point);
  else
    group.template load<false> (job, point);
  group.finish (job.plan);

#pragma unroll
  for (int x = 0; x < CGS_TONE_PIXELS; x++) {
    if constexpr (SHAPE == CGS_MONO) {
      values[x] = cgs_level (&job.plan, group.sum (job.plan, x));
    } else {
#pragma unroll
      for (int i = 0; i < 3; i++)
        values[x] = cgs_tone_add (decode, tone.weight[i], i, values[x],
            cgs_decode_place (channel_level (group, job, tone, i, x)));
    }
  }
  if (tone.curve) {
#pragma unroll
    for (int x = 0; x < CGS_TONE_PIXELS; x++)
      values[x] = cgs_curve (curve, cgs_curve_place (tone.to_curve, values[x]));
  }
#pragma unroll
  for (int x = 0; x < CGS_TONE_PIXELS; x++)
    values[x] = cgs_level (&tone.store, values[x]);

  if (tone.store.out == CGS_U8)
    store_tone_group<CGS_U8> (tone.store, values, line, point.x - job.left);
  else if (cgs_sample_bytes (tone.store.out) == 2)
    store_tone_group<CGS_U16> (tone.store, values, line, point.x - job.left);
  else
    store_tone_group<CGS_F32> (tone.store, values, line, point.x - job.left);
}

template <int COUNT>
CGS_INLINE void
share_table (uint4 (&shared)[COUNT], const CgsSegment *table)
{
#pragma unroll
  for (int i = 0; i < COUNT; i += CGS_TONE_THREADS) {
    if (table && i + threadIdx.x < COUNT)
      shared[i + threadIdx.x] =
          __ldg (reinterpret_cast<const uint4 *> (table) + i + threadIdx.x);
  }
}

/* Few blocks do the work of the whole grid, since each must copy the tables. */
template <CgsShape SHAPE, CgsSample IN>
CGS_INLINE void
tone_groups (const CgsGrid &grid, const CgsTone &tone)
{
  __shared__ uint4 decode[SHAPE == CGS_MONO ? 1 : CGS_DECODE_SEGMENTS / 2 + 1];
  __shared__ uint4 curve[CGS_CURVE_SEGMENTS / 2 + 1];

  share_table (decode, tone.decode);
  share_table (curve, tone.curve);
  __syncthreads ();
#pragma unroll 1
  for (uint32_t i = blockIdx.x * CGS_TONE_THREADS + threadIdx.x;
       i < grid.blocks * CGS_BLOCK_THREADS; i += gridDim.x * CGS_TONE_THREADS) {
    CgsPoint point;
    const uint32_t thread = cgs_grid_find_picture (&grid, SHAPE, i, &point);

    if (__builtin_expect (
            cgs_grid_group (&grid, thread, CGS_TONE_PIXELS, 1, &point), 1)) {
      tone_group<SHAPE, IN> (grid, tone,
          reinterpret_cast<CgsSegment *> (decode),
          reinterpret_cast<CgsSegment *> (curve), point);
    } else if (cgs_grid_edge (&grid, thread, CGS_TONE_PIXELS, &point)) {
      const CgsRow row =
          cgs_row_in (SHAPE, &grid.job, point.picture.in, point.y);

      tone_pixel (grid.job, tone, point, [&] (const CgsPlan &plan) {
        return cgs_sum (SHAPE, IN, &plan, &row, 0, point.x, 0);
      });
    }
  }
}
