/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The vector stores, with the float operations of core/pixel.h in the same
 * order. Each writes a group whose pixels lie in runs of @run. */

#pragma once

#include "cpu/vector/samples.h"

/* Prefetches the lines that a later group will write. A prefetch cannot fault,
 * so it may point past the frame. */
CGS_INLINE void
prefetch_output (CgsSample out, const uint8_t *to)
{
#pragma GCC unroll 4
  for (ptrdiff_t i = 0; i < GROUP * cgs_sample_bytes (out); i += CGS_CACHE_LINE)
    __builtin_prefetch (
        (void *) ((uintptr_t) to + CGS_OUTPUT_DISTANCE + i), 1, 3);
}

/* Writes two parts, from @part on, that have been packed into shorts. */
CGS_INLINE void
store_shorts (ptrdiff_t run, uint8_t *to, ptrdiff_t part, Shorts shorts)
{
  uint8_t *first = to + 2 * start_of (run, part);

  if (run == 4)
    store_lanes (first, LANE_BYTES, collate ((Bytes) shorts, 8));
  else
    store_lanes (first, 2 * run, (Bytes) shorts);
}

/* Writes gray in three bytes and 255 in the fourth. */
CGS_INLINE void
store_colours (ptrdiff_t run, uint8_t *to, Bytes gray)
{
  const Bytes first = { EACH_LANE (
      0, 0, 0, 0, 1, 1, 1, 1, 2, 2, 2, 2, 3, 3, 3, 3) };

#pragma GCC unroll 4
  for (ptrdiff_t i = 0; i < PARTS; i++) {
    store_lanes (to + 4 * start_of (run, i), 4 * run,
        (Bytes) ((Bits) shuffle (gray, first + (uint8_t) (4 * i)) |
            0xff000000));
  }
}

/* @levels are capped where they may be large. */
CGS_INLINE Shorts
shorts_of (CgsSample out, const CgsPlan *plan, const Floats *levels)
{
  const Ints first = to_ints (levels[0]), second = to_ints (levels[1]);

  if (out != CGS_U16)
    return pack_signed_shorts (first, second);
  return (Shorts) shuffle (
      (Bytes) pack_shorts (first, second), byte_order (plan->swap_output));
}

CGS_INLINE void
store_integers (ptrdiff_t run, CgsSample in, CgsSample out, const CgsPlan *plan,
    uint8_t *to, Group levels)
{
  Shorts first, second;

#pragma GCC unroll 4
  for (ptrdiff_t i = 0; i < PARTS; i++)
    levels.part[i] = cgs_is_float (in) ? cap (levels.part[i]) : levels.part[i];
  first = shorts_of (out, plan, levels.part);
  second = shorts_of (out, plan, levels.part + 2);
  prefetch_output (out, to);
  if (out == CGS_U16) {
    store_shorts (run, to, 0, first);
    store_shorts (run, to, 2, second);
  } else if (out == CGS_U8) {
    store_lanes (to, LANE_BYTES, collate (pack_bytes (first, second), run));
  } else {
    store_colours (run, to, pack_bytes (first, second));
  }
}

CGS_INLINE void
store_halves (ptrdiff_t run, uint8_t *to, Group levels)
{
  prefetch_output (CGS_F16, to);
  store_shorts (run, to, 0, pack_halves (levels.part[0], levels.part[1]));
  store_shorts (run, to, 2, pack_halves (levels.part[2], levels.part[3]));
}

/* The upper halves of what cgs_round_to_bfloat () gives. */
CGS_INLINE Ints
to_bfloats (Floats levels)
{
  const Bits bits = (Bits) levels;
  const Bits is_nan = (Bits) ((Ints) (bits & INT32_MAX) > 0x7f800000);

  return (Ints) ((((bits + 0x7fff + (bits >> 16 & 1)) & ~is_nan) |
                     (CGS_BFLOAT_NAN & is_nan)) >>
      16);
}

CGS_INLINE void
store_bfloats (ptrdiff_t run, uint8_t *to, Group levels)
{
  prefetch_output (CGS_BF16, to);
#pragma GCC unroll 2
  for (ptrdiff_t i = 0; i < PARTS; i += 2)
    store_shorts (run, to, i,
        pack_shorts (
            to_bfloats (levels.part[i]), to_bfloats (levels.part[i + 1])));
}

CGS_INLINE void
store_floats (ptrdiff_t run, uint8_t *to, Group levels)
{
  prefetch_output (CGS_F32, to);
  /* Each round halves the runs, until whole vectors can be stored. */
#pragma GCC unroll 2
  for (ptrdiff_t left = run; left > 4; left /= 2) {
    const Group before = levels;

#pragma GCC unroll 2
    for (ptrdiff_t i = 0; i < 2; i++)
      zip_lanes (before.part[run == 8 ? 2 * i : i],
          before.part[run == 8 ? 2 * i + 1 : i + 2], &levels.part[2 * i]);
  }
#pragma GCC unroll 4
  for (ptrdiff_t i = 0; i < PARTS; i++)
    store_lanes (to + 4 * start_of (4, i), LANE_BYTES, (Bytes) levels.part[i]);
}

/* This chooses the store for each group at run time. The processor predicts
 * those branches, and they save compiling each loader six times. */
CGS_INLINE void
store_group (
    ptrdiff_t run, CgsSample in, const CgsPlan *plan, uint8_t *to, Group levels)
{
  const bool deep = in != CGS_U8 && !cgs_is_float (in);

  if (__builtin_expect (plan->out == CGS_U8, in == CGS_U8))
    store_integers (run, in, CGS_U8, plan, to, levels);
  else if (__builtin_expect (plan->out == CGS_U16, deep))
    store_integers (run, in, CGS_U16, plan, to, levels);
  else if (plan->out == CGS_F32)
    store_floats (run, to, levels);
  else if (plan->out == CGS_F16)
    store_halves (run, to, levels);
  else if (__builtin_expect (plan->out == CGS_BF16, 0))
    store_bfloats (run, to, levels);
  else
    store_integers (run, in, CGS_U32, plan, to, levels);
}

CGS_INLINE Shorts
rescale (const CgsRescale *by, Shorts luma)
{
  const Shorts above = luma - (uint16_t) by->from;

  return above + (uint16_t) by->to +
      scale_shorts (above, all_shorts (by->factor));
}

/* Converts the group of 8-bit luma at @x without floats. */
CGS_INLINE void
rescale_group (CgsSample in, const Source *source, ptrdiff_t x, uint8_t *to)
{
  const uint8_t *line = source->row.line[0];
  Shorts gray[2];

#pragma GCC unroll 2
  for (ptrdiff_t i = 0; i < 2; i++) {
    const ptrdiff_t first = x + start_of (8, 2 * i);

    gray[i] = rescale (&source->plan.rescale,
        in == CGS_U8 ? load_bytes_widened (line + first)
                     : load_shorts (in, source, line, first));
  }
  prefetch_output (CGS_U8, to);
  store_lanes (to, LANE_BYTES, collate (pack_bytes (gray[0], gray[1]), 8));
}
