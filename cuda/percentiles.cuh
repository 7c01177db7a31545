/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The kernel that finds the contrast of pictures, with a block for each. Its
 * threads hold the keys of the spots. It finds the keys of both percentiles a
 * byte at a time, by counting the next bytes of the keys that match so far. */

#pragma once

#include "cuda/vector.cuh"

#define DIGITS 256

/* The search for one percentile. */
struct Search {
  uint32_t counts[DIGITS + 1]; /* the last is for keys that do not match */
  uint32_t key; /* the bytes that have been found */
  uint32_t rank; /* among the keys that start with those */

  /* Counts the bytes at @shift of a thread's @keys. */
  __device__ __forceinline__ void count (const uint32_t *keys, int shift)
  {
    const uint32_t found = key;

#pragma unroll
    for (int i = 0; i < CGS_THREAD_SPOTS; i++)
      atomicAdd (&counts[min ((keys[i] ^ found) >> shift, DIGITS)], 1);
  }

  /* A warp finds the byte at @shift from the counts, and clears them. */
  __device__ __forceinline__ void narrow_down (int shift, uint32_t wanted)
  {
    constexpr int per_lane = DIGITS / WARP;
    const uint32_t lane = threadIdx.x % WARP;
    uint32_t own[per_lane], total = 0;

#pragma unroll
    for (int i = 0; i < per_lane; i++) {
      total += own[i] = counts[lane * per_lane + i];
      counts[lane * per_lane + i] = 0;
    }

    uint32_t before = running_total (total) - total;

    __syncwarp ();
#pragma unroll
    for (int i = 0; i < per_lane; before += own[i++]) {
      if (wanted - before < own[i]) {
        key |= (lane * per_lane + i) << shift;
        rank = wanted - before;
      }
    }
  }
};

/* The rank of the low or the @high percentile, where NaN comes last. */
CGS_INLINE uint32_t
rank_of (const CgsSpotCounts &counts, bool high)
{
  const uint32_t outliers = cgs_finite_outliers (&counts, high);

  return counts.infinite[0] + (high ? counts.finite - 1 - outliers : outliers);
}

/* A block has at least two warps, and no more than CGS_THREAD_SPOTS spots for
 * each thread. */
CGS_INLINE void
find_contrast (const CgsPercentiles &job, const CgsBatch &batch)
{
  __shared__ Search searches[2];
  __shared__ CgsSpotCounts counts;
  const CgsOffsets picture = cgs_batch_offsets (&batch, blockIdx.x);
  const float *spots = reinterpret_cast<const float *> (job.spots + picture.in);
  const uint32_t warp = threadIdx.x / WARP;
  uint32_t keys[CGS_THREAD_SPOTS];
  CgsSpotCounts own = {};

#pragma unroll
  for (uint32_t i = 0; i < CGS_THREAD_SPOTS; i++) {
    const uint32_t at = i * blockDim.x + threadIdx.x;
    const float gray = at < job.count ? spots[at] : NAN;

    keys[i] = gray == gray ? cgs_key_of (gray) : UINT32_MAX;
    own.finite += fabsf (gray) < INFINITY;
    own.infinite[0] += gray == -INFINITY;
    own.infinite[1] += gray == INFINITY;
  }
  for (uint32_t i = threadIdx.x; i < 2 * DIGITS; i += blockDim.x)
    searches[i / DIGITS].counts[i % DIGITS] = 0;
  if (threadIdx.x == 0) {
    counts = {};
    searches[0].key = searches[1].key = 0;
  }
  __syncthreads ();
  atomicAdd (&counts.finite, own.finite);
  for (int i = 0; i < 2; i++) {
    if (own.infinite[i] > 0)
      atomicAdd (&counts.infinite[i], own.infinite[i]);
  }

#pragma unroll 1
  for (int shift = 24; shift >= 0; shift -= 8) {
#pragma unroll
    for (int high = 0; high < 2; high++)
      searches[high].count (keys, shift);
    __syncthreads ();
    if (warp < 2) {
      searches[warp].narrow_down (
          shift, shift == 24 ? rank_of (counts, warp) : searches[warp].rank);
    }
    __syncthreads ();
  }
  if (threadIdx.x == 0) {
    *reinterpret_cast<CgsContrast *> (job.out + picture.out) = counts.finite > 0
        ? cgs_contrast (&job, cgs_gray_of (searches[0].key),
              cgs_gray_of (searches[1].key))
        : cgs_contrast (&job, 0, 0);
  }
}
