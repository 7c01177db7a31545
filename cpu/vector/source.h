/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* A row and its plan, in the form that the vector loaders read. */

#pragma once

#ifdef __x86_64__
#include "cpu/vector/x86.h"
#else
#include "cpu/vector/neon.h"
#endif

/* For eight samples that do not lie evenly: a table for shuffle () that puts
 * the two bytes of each in a short, and what moves its bits to the top. */
typedef struct {
  Bytes places;
  Shorts factors;
} Packing;

/* Bayer sites that lie two apart, and the sums of those above and below
 * them. */
typedef struct {
  Floats own, vertical;
} Sites;

/* A load of v210 starts at one of this many samples of its first two words. */
#define V210_STARTS 5

/* Each loop has a local copy of this, so that the compiler knows that its
 * stores do not change it. */
typedef struct {
  CgsPlan plan;
  CgsRow row;

  /* A sample that is weighted stays where it lies in its word, shifted to the
   * left. Its centre is shifted too, and its weight is divided by that power of
   * two, which leaves the product exactly as it was. */
  int32_t centre[4];
  float weight[4];

  /* For 16-bit words. */
  Bytes byte_order;
  Shorts mask, limit;
  int shift;

  /* For packed gray, one. For packed Bayer, from the column before a macropixel
   * and from the second of it. For v210, one for each start. */
  Packing packing[V210_STARTS];
  Ints v210_words[V210_STARTS]; /* that each lane takes */

  /* For Bayer: the taps of a group's first column, and of its second. */
  int32_t taps[2][4];
  /* For Bayer of more than 8 bits: the sites that the last loads gave. The last
   * element of one is the column before the next group, and that of the other
   * is its first column. */
  Sites carried[2];
} Source;

/* For the packed samples from @first on, of a macropixel that starts at byte
 * @lead. */
static __attribute__ ((noinline, unused)) Packing
packing_of (const CgsPlan *plan, int first, int lead)
{
  const int count = cgs_macropixel_samples (plan->in);
  uint16_t places[8], factors[8];

  for (int i = 0; i < 8; i++) {
    const CgsPackedSample sample = plan->packed[(first + i) & (count - 1)];
    const uint32_t macropixel = lead + ((first + i) >> count / 2) * (count + 1);

    places[i] = (macropixel + (sample.bytes >> 4)) << 8 |
        (macropixel + (sample.bytes & 15));
    factors[i] = sample.factor;
  }
  return (Packing){ load_lanes ((const uint8_t *) places, 0),
    (Shorts) load_lanes ((const uint8_t *) factors, 0) };
}

/* All of this is constant, and the compiler works it out. */
CGS_INLINE void
prepare_v210 (Source *source, int32_t start)
{
  const Ints lane = INDICES / 4;
  /* The word that each lane starts with. With one lane, none comes before
   * it. */
  const Ints word = (start + 8 * lane) / 3 * (LANES > 1);
  /* The samples of each pair, counted from the lane's first word. */
  const Ints even = start + 8 * lane - 3 * word + INDICES % 4 * 2,
             odd = even + 1;
  const Ints bytes = (even + even / 3) | (odd + odd / 3) << 16;

  source->v210_words[start] = word + INDICES % 4;
  source->packing[start].places = (Bytes) (bytes * 0x0101 + 0x01000100);
  source->packing[start].factors =
      (Shorts) (64 >> even % 3 * 2 | 64 >> odd % 3 * 2 << 16);
}

/* How far sample @i of a pixel stays shifted. The last field may have the sign
 * bit, so it is moved down. */
CGS_INLINE int
shift_of (CgsShape shape, CgsSample in, const CgsPlan *plan, int i)
{
  if (shape == CGS_FIELDS)
    return i < 2 ? plan->position[i] : 0;
  return in == CGS_U16 ? plan->rotation % 8 : 0;
}

/* For input row @y, whose first group starts with column @first. */
CGS_INLINE void
prepare (CgsShape shape, CgsSample in, const CgsJob *job, int32_t y,
    ptrdiff_t first, Source *source)
{
  const CgsPlan *plan = &job->plan;
  const int count = cgs_macropixel_samples (in);

  source->plan = *plan;
  source->row = cgs_row (shape, job, y);
#pragma GCC unroll 4
  for (int i = 0; i < 4; i++) {
    source->centre[i] = plan->centre[i] << shift_of (shape, in, plan, i);
    source->weight[i] =
        plan->weight[i] / (float) (1 << shift_of (shape, in, plan, i));
  }
  if (in == CGS_U16) {
    /* No sample wraps round its word, once the bytes are in order. */
    source->byte_order = byte_order (plan->rotation >= 8);
    source->shift = shift_of (shape, in, plan, 0);
    source->mask = all_shorts (plan->mask << source->shift);
    source->limit = all_shorts (plan->limit << source->shift);
  }
  if (count > 1)
    source->packing[0] =
        packing_of (plan, shape == CGS_BAYER ? count - 1 : 0, 0);
  if (count > 1 && shape == CGS_BAYER)
    source->packing[1] = packing_of (plan, 1, 1);
  if (shape == CGS_V210) {
#pragma GCC unroll 5
    for (int32_t start = 0; start < V210_STARTS; start++)
      prepare_v210 (source, start);
  }
  if (shape == CGS_BAYER) {
    const int32_t (*sites)[4] = plan->bayer[y & 1];

    memcpy (source->taps[0], sites[first & 1], sizeof (*sites));
    memcpy (source->taps[1], sites[~first & 1], sizeof (*sites));
  }
}
