/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "cpu/percentiles.h"

#define MAX_OUTLIERS (CGS_MAX_SPOTS / CGS_SPOTS_PER_OUTLIER)

/* Spots are looked at in runs of this many, most of which have no outlier. */
#define RUN 32

/* The spots are searched in this many interleaved sweeps. In a single sweep
 * along a gradient, every spot would be a new extreme, and change the heap. */
#define SWEEPS 16

/* Replaces the first and largest key of a @heap with a smaller one. */
static void
replace_largest (uint32_t *heap, uint32_t size, uint32_t key)
{
  uint32_t i = 0;

  for (uint32_t child = 1; child < size; i = child, child = 2 * i + 1) {
    child += child + 1 < size && heap[child + 1] > heap[child];
    if (heap[child] <= key)
      break;
    heap[i] = heap[child];
  }
  heap[i] = key;
}

static bool
has_key_below (const float *run, uint32_t inversion, uint32_t bound)
{
  uint32_t found = 0;

  for (int i = 0; i < RUN; i++)
    found |= (cgs_key_of (run[i]) ^ inversion) < bound;
  return found;
}

/* Keeps the few spots that lie furthest out in a heap, whose top is then the
 * percentile. For the @high side the keys are inverted, so those spots always
 * have the smallest keys. */
static float
find_percentile (
    const CgsPercentiles *job, const CgsSpotCounts *counts, int high)
{
  const float *spots = (const float *) job->spots;
  const uint32_t size = cgs_finite_outliers (counts, high) + 1;
  const uint32_t inversion = high ? UINT32_MAX : 0;
  uint32_t heap[MAX_OUTLIERS + 1];

  memset (heap, UINT8_MAX, sizeof (heap));
  for (uint32_t sweep = 0; sweep < SWEEPS; sweep++) {
    for (uint32_t first = sweep * RUN; first < job->count;
         first += SWEEPS * RUN) {
      const uint32_t end = first + RUN < job->count ? first + RUN : job->count;

      if (end - first == RUN &&
          !has_key_below (spots + first, inversion, heap[0]))
        continue;
      for (uint32_t i = first; i < end; i++) {
        const uint32_t key = cgs_key_of (spots[i]) ^ inversion;

        if (key < heap[0] && isfinite (spots[i]))
          replace_largest (heap, size, key);
      }
    }
  }
  return cgs_gray_of (heap[0] ^ inversion);
}

void
cgs_percentiles_run (const CgsPercentiles *job)
{
  const float *spots = (const float *) job->spots;
  CgsSpotCounts counts = { 0 };

  for (uint32_t i = 0; i < job->count; i++) {
    counts.finite += fabsf (spots[i]) < INFINITY;
    counts.infinite[0] += spots[i] == -INFINITY;
    counts.infinite[1] += spots[i] == INFINITY;
  }
  *(CgsContrast *) job->out = counts.finite > 0
      ? cgs_contrast (job, find_percentile (job, &counts, 0),
            find_percentile (job, &counts, 1))
      : cgs_contrast (job, 0, 0);
}
