/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* How a group of pixels lies in vectors, and how samples get there. */

#pragma once

#include "cpu/vector/source.h"

/* A group is the pixels that one iteration of a loop takes. It has four parts,
 * and a part is a vector with four pixels in each lane. */
#define PARTS 4
#define GROUP ((ptrdiff_t) PARTS * 4 * LANES)

typedef struct {
  Floats part[PARTS];
} Group;

/* A run is the consecutive pixels that share a lane, in one, two or four parts.
 * Each loader has the run with which it need not move samples between lanes. */
CGS_INLINE ptrdiff_t
run_of (CgsShape shape, CgsSample in)
{
  if (cgs_is_float (in) || in == CGS_U32 || shape == CGS_PACKED3 ||
      cgs_has_four_samples (shape))
    return 4;
  if (shape == CGS_PACKED422)
    return in == CGS_U8 ? 8 : 4;
  return in == CGS_U8 ? 16 : 8;
}

/* The first pixel of a part, counted from that of its group. */
CGS_INLINE ptrdiff_t
start_of (ptrdiff_t run, ptrdiff_t part)
{
  return 4 * part / run * run * LANES + 4 * part % run;
}

CGS_INLINE Shorts
even_bytes (Bytes bytes)
{
  return (Shorts) bytes & 0xff;
}

CGS_INLINE Shorts
odd_bytes (Bytes bytes)
{
  return (Shorts) bytes >> 8;
}

CGS_INLINE Ints
even_shorts (Shorts shorts)
{
  return (Ints) shorts & 0xffff;
}

CGS_INLINE Ints
odd_shorts (Shorts shorts)
{
  return (Ints) ((Bits) shorts >> 16);
}

/* Four bytes, or four shorts, which lie @step apart from @first on. */
CGS_INLINE Ints
pick_bytes (Bytes bytes, ptrdiff_t first, uint32_t step)
{
  return (Ints) shuffle (bytes,
      (Bytes) ((Bits){ EACH_LANE (0, 1, 2, 3) } * step +
          ((uint32_t) first + ZERO * 0x01010100U)));
}

CGS_INLINE Ints
pick_shorts (Shorts shorts, ptrdiff_t first, Bits steps)
{
  return (Ints) shuffle ((Bytes) shorts,
      (Bytes) ((steps + (uint32_t) first) * 0x0202 +
          (0x0100 + ZERO * 0x01010000U)));
}

/* The samples in stored words, each still shifted as Source says. */
CGS_INLINE Shorts
shifted_samples (const Source *source, Shorts stored)
{
  return least (
      (Shorts) shuffle ((Bytes) stored, source->byte_order) & source->mask,
      source->limit);
}

CGS_INLINE Shorts
load_shifted (const Source *source, const uint8_t *words)
{
  return shifted_samples (source, (Shorts) load_vector (words));
}

/* Eight packed samples for each lane, as cgs_load_packed () gives them. */
CGS_INLINE Shorts
load_packed (CgsSample in, const CgsPlan *plan, const Packing *packing,
    const uint8_t *macropixel)
{
  const Shorts shorts = (Shorts) shuffle (
      load_lanes (macropixel, cgs_row_bytes (CGS_MONO, in, 0, 8)),
      packing->places);

  return (shorts & (uint16_t) plan->kept_bits) |
      (shorts * packing->factors & (uint16_t) plan->moved_bits);
}

/* Eight samples of more than 8 bits for each lane, from sample @i on, as
 * cgs_load_integer () gives them. @i starts a macropixel. */
CGS_INLINE Shorts
load_shorts (CgsSample in, const Source *source, const uint8_t *line, size_t i)
{
  const size_t count = cgs_macropixel_samples (in);

  if (in == CGS_U16)
    return load_shifted (source, line + 2 * i) >> source->shift;
  return load_packed (
      in, &source->plan, &source->packing[0], line + i / count * (count + 1));
}

/* The low or the high four shorts. */
CGS_INLINE Ints
widen (Shorts shorts, bool high)
{
  return (Ints) (high ? zip_high_shorts (shorts, all_shorts (0))
                      : zip_low_shorts (shorts, all_shorts (0)));
}

/* Four floats for each lane from sample @i on, with lanes @step samples
 * apart. */
CGS_INLINE Floats
load_floats (CgsSample in, const uint8_t *line, ptrdiff_t i, ptrdiff_t step)
{
  if (in == CGS_F16)
    return load_halves (line + 2 * i, 2 * step);
  if (in == CGS_BF16)
    return (Floats) ((Bits) load_shorts_widened (line + 2 * i, 2 * step) << 16);
  return (Floats) load_lanes (line + 4 * i, 4 * step);
}

/* Two 16-bit weights for dot_shorts (). */
CGS_INLINE Shorts
pair_of (int32_t first, int32_t second)
{
  return (Shorts) ((Bits){ 0 } + ((uint32_t) second << 16 | (uint16_t) first));
}

/* Puts the sums of the even and the odd pixels of eight in two parts. */
CGS_INLINE void
interleave (Floats even, Floats odd, Floats *parts)
{
  parts[0] = zip_low (even, odd);
  parts[1] = zip_high (even, odd);
}
