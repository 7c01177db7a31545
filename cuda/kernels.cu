/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* One kernel for each loader and size of output pixel, one for each loader
 * that resizes, shortcuts for resizing bytes, and the few kernels of the
 * other steps. */

#include "cuda/bayer.cuh"
#include "cuda/group.cuh"
#include "cuda/narrow.cuh"
#include "cuda/pack.cuh"
#include "cuda/percentiles.cuh"
#include "cuda/place.cuh"
#include "cuda/resize.cuh"
#include "cuda/shortcuts.cuh"
#include "cuda/tone.cuh"
#include "cuda/turn.cuh"

template <CgsShape SHAPE, CgsSample IN, CgsSample OUT>
CGS_INLINE void
convert_group (const CgsGrid &grid, CgsPoint point)
{
  constexpr int pixels = cgs_group_pixels (SHAPE, IN, OUT);
  constexpr int out_size = cgs_sample_bytes (OUT);
  const CgsJob &job = grid.job;
  Group<SHAPE, IN, pixels> group;
  float level[pixels];
  uint32_t regs[pixels * out_size / 4];

  if (__builtin_expect (cgs_grid_is_aligned (&grid, SHAPE), 1))
    group.template load<true> (job, point);
  else
    group.template load<false> (job, point);
  group.finish (job.plan);

#pragma unroll
  for (int i = 0; i < pixels; i++)
    level[i] = cgs_level (&job.plan, group.sum (job.plan, i));
  pack<OUT, pixels> (job.plan, level, regs);
  store_bytes<sizeof (regs)> (
      output_row (job, point) + (point.x - job.left) * out_size, regs);
}

template <CgsShape SHAPE, CgsSample IN, CgsSample OUT>
CGS_INLINE void
convert (const CgsGrid &grid)
{
  constexpr int pixels = cgs_group_pixels (SHAPE, IN, OUT);
  const CgsJob &job = grid.job;
  CgsPoint point;
  const uint32_t thread = cgs_grid_find_picture (
      &grid, SHAPE, blockIdx.x * CGS_BLOCK_THREADS + threadIdx.x, &point);

  if (__builtin_expect (cgs_grid_group (&grid, thread, pixels,
                            cgs_group_rows (SHAPE, IN), &point),
          1)) {
    if constexpr (SHAPE == CGS_BAYER)
      convert_bayer<IN, OUT> (grid, point.x, point.y);
    else
      convert_group<SHAPE, IN, OUT> (grid, point);
  } else if (cgs_grid_edge (&grid, thread, pixels, &point)) {
    const CgsRow row = cgs_row_in (SHAPE, &job, point.picture.in, point.y);

    cgs_convert_pixel (SHAPE, IN, store_like<OUT> (job.plan), &job, &row,
        output_row (job, point), point.x);
  }
}

/* The blocks that must fit a multiprocessor, or 0 to leave that to the
 * compiler. It would give Bayer to GRAY8 too many registers to hide the waits
 * for memory. */
CGS_CONSTEXPR int
least_blocks (CgsShape shape, CgsSample in, CgsSample out)
{
  if (shape != CGS_BAYER || out != CGS_U8)
    return 0;
  return in <= CGS_U16 ? 8 : 5;
}

#define DEFINE_KERNEL(shape, in, out, bytes)                              \
  extern "C" __global__ void __launch_bounds__ (                          \
      CGS_BLOCK_THREADS, least_blocks (CGS_##shape, CGS_##in, CGS_##out)) \
      cgs_##shape##_##in##_##bytes (const __grid_constant__ CgsGrid grid) \
  {                                                                       \
    convert<CGS_##shape, CGS_##in, CGS_##out> (grid);                     \
  }
#define DEFINE_KERNELS(shape, in)   \
  DEFINE_KERNEL (shape, in, U8, 1)  \
  DEFINE_KERNEL (shape, in, U16, 2) \
  DEFINE_KERNEL (shape, in, F32, 4)
CGS_FOR_EACH_LOADER (DEFINE_KERNELS)

/* The blocks that must fit a multiprocessor. This leaves a thread 56 or 64
 * registers, so that enough blocks run at once to hide each other's waits. */
template <CgsShape SHAPE, CgsSample IN>
constexpr int resident_blocks = Strip<SHAPE, IN>::bytes ||
        (cgs_is_float (IN) && SHAPE != CGS_PLANAR &&
            !(SHAPE == CGS_ALPHA4 && IN != CGS_F32))
    ? 9
    : 8;

#define DEFINE_RESIZING_KERNEL(shape, in)                              \
  extern "C" __global__ void __launch_bounds__ (                       \
      CGS_BLOCK_THREADS, (resident_blocks<CGS_##shape, CGS_##in>) )    \
      cgs_##shape##_##in##_area (const __grid_constant__ CgsGrid grid) \
  {                                                                    \
    resize<CGS_##shape, CGS_##in> (grid);                              \
  }
CGS_FOR_EACH_LOADER (DEFINE_RESIZING_KERNEL)

/* Shrinking bytes is so fast that even the test for a batch would slow it
 * measurably, so single pictures have this kernel. */
extern "C" __global__ void
__launch_bounds__ (CGS_BLOCK_THREADS, (resident_blocks<CGS_MONO, CGS_U8>) )
    cgs_shrink_luma (const __grid_constant__ CgsGrid grid)
{
  resize<CGS_MONO, CGS_U8, false> (grid);
}

extern "C" __global__ void
__launch_bounds__ (CGS_BLOCK_THREADS)
    cgs_halve (const __grid_constant__ CgsGrid grid)
{
  halve (grid);
}

extern "C" __global__ void
__launch_bounds__ (CGS_BLOCK_THREADS, 8)
    cgs_subtract_ends (const __grid_constant__ CgsGrid grid)
{
  subtract_ends (grid);
}

#define DEFINE_NARROW_KERNEL(shape, in)                               \
  extern "C" __global__ void __launch_bounds__ (CGS_BLOCK_THREADS, 9) \
      cgs_narrow_##shape (const __grid_constant__ CgsGrid grid)       \
  {                                                                   \
    shrink_narrow<CGS_##shape, CGS_##in> (grid);                      \
  }
CGS_FOR_EACH_NARROW_LOADER (DEFINE_NARROW_KERNEL)

/* No block has 512 threads: that bound only leaves each thread 64 registers.
 * Decoding needs more. */
#define DEFINE_TONE_KERNEL(name, ...)                                 \
  extern "C" __global__ void __launch_bounds__ (                      \
      __VA_ARGS__::decodes ? CGS_TONE_THREADS : 512, CGS_TONE_BLOCKS) \
      name (const __grid_constant__ CgsGrid grid,                     \
          const __grid_constant__ CgsTone tone)                       \
  {                                                                   \
    tone_blocks<__VA_ARGS__> (grid, tone);                            \
  }
#define DEFINE_OWN_TONE_KERNEL(shape, in) \
  DEFINE_TONE_KERNEL (cgs_tone_##shape##_##in, OneReader<CGS_##shape, CGS_##in>)
CGS_FOR_EACH_TONE_LOADER (DEFINE_OWN_TONE_KERNEL)
DEFINE_TONE_KERNEL (cgs_tone, AnyReader<false>)
DEFINE_TONE_KERNEL (cgs_tone_decoding, AnyReader<true>)

extern "C" __global__ void
__launch_bounds__ (CGS_MAX_SPOTS / CGS_THREAD_SPOTS)
    cgs_percentiles (const __grid_constant__ CgsPercentiles job,
        const __grid_constant__ CgsBatch batch)
{
  find_contrast (job, batch);
}

extern "C" __global__ void
__launch_bounds__ (CGS_BLOCK_THREADS)
    cgs_turn (const __grid_constant__ CgsPlacement job,
        const __grid_constant__ CgsBatch batch)
{
  turn (placement_of_block (job, batch));
}

extern "C" __global__ void
__launch_bounds__ (CGS_BLOCK_THREADS)
    cgs_enlarge (const __grid_constant__ CgsPlacement job,
        const __grid_constant__ CgsBatch batch)
{
  enlarge (placement_of_block (job, batch));
}

extern "C" __global__ void
__launch_bounds__ (CGS_BLOCK_THREADS)
    cgs_borders (const __grid_constant__ CgsBorders borders,
        const __grid_constant__ CgsBatch batch)
{
  add_borders (borders, batch);
}
