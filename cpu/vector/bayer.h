/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The Bayer loaders. */

#pragma once

#include "cpu/vector/samples.h"

CGS_INLINE Floats
dot_twice (Shorts a, Shorts a_weights, Shorts b, Shorts b_weights)
{
  return to_floats (dot_shorts (a, a_weights) + dot_shorts (b, b_weights));
}

/* With 8 bits the sums are whole numbers, so their order is free. A group
 * starts at a red or blue site, and each site then has three terms. The weights
 * must fit 16 bits, so the taps' powers of two move to the samples, and a green
 * site's sum is halved. sum_unit () makes up for that. */
CGS_INLINE void
sum_bayer_bytes (const Source *source, ptrdiff_t x, Floats *parts)
{
  const uint8_t *const *line = source->row.line;
  const int32_t *colour = source->taps[0], *green = source->taps[1];
  const Shorts colour_taps = pair_of (colour[0] / 4, colour[1]);
  const Shorts green_taps = pair_of (green[0] / 4, green[1] / 2);
  const Shorts diagonal_taps = pair_of (colour[3], colour[3]);
  const Shorts vertical_taps = pair_of (0, green[2] / 2);

  /* Pairs of bytes that end with a colour site, and that start with a green. */
  const Bytes left = load_vector (line[0] + x - 1);
  const Bytes right = load_vector (line[0] + x + 1);
  const Bytes above = load_vector (line[1] + x - 1);
  const Bytes below = load_vector (line[2] + x - 1);
  /* The sums of the samples above and below the greens on either side. */
  const Shorts west = even_bytes (above) + even_bytes (below);
  const Shorts east = even_bytes (load_vector (line[1] + x + 1)) +
      even_bytes (load_vector (line[2] + x + 1));
  const Shorts own_colour = odd_bytes (left) * 4;
  const Shorts cross = even_bytes (left) + even_bytes (right) +
      odd_bytes (above) + odd_bytes (below);
  const Shorts own_green = even_bytes (right) * 2;
  const Shorts horizontal = odd_bytes (left) + odd_bytes (right);
  const Shorts third_low = zip_low_shorts (west, east);
  const Shorts third_high = zip_high_shorts (west, east);

  interleave (dot_twice (zip_low_shorts (own_colour, cross), colour_taps,
                  third_low, diagonal_taps),
      dot_twice (zip_low_shorts (own_green, horizontal), green_taps, third_low,
          vertical_taps),
      parts);
  interleave (dot_twice (zip_high_shorts (own_colour, cross), colour_taps,
                  third_high, diagonal_taps),
      dot_twice (zip_high_shorts (own_green, horizontal), green_taps,
          third_high, vertical_taps),
      parts + 2);
}

/* Eight samples for each lane, from the column before @x or the one after it.
 * Bayer words are never shifted, so they need no mask. */
CGS_INLINE Shorts
load_samples (CgsSample in, const Source *source, const uint8_t *line, size_t x,
    bool after)
{
  const size_t count = cgs_macropixel_samples (in);

  if (in == CGS_U16) {
    return least (
        (Shorts) shuffle (
            load_vector (line + 2 * x + (after ? 2 : -2)), source->byte_order),
        source->limit);
  }
  /* The load after @x starts a byte early, so that it ends with a
   * macropixel. */
  return load_packed (in, &source->plan, &source->packing[after],
      line + x / count * (count + 1) - (after ? 1 : count + 1));
}

/* The sites from the column before @x or after it, and those from the next. */
CGS_INLINE void
load_sites (
    CgsSample in, const Source *source, ptrdiff_t x, bool after, Sites *sites)
{
  Shorts rows[3];

#pragma GCC unroll 3
  for (ptrdiff_t n = 0; n < 3; n++)
    rows[n] = load_samples (in, source, source->row.line[n], x, after);
  sites[0] = (Sites){ to_floats (even_shorts (rows[0])),
    to_floats (even_shorts (rows[1]) + even_shorts (rows[2])) };
  sites[1] = (Sites){ to_floats (odd_shorts (rows[0])),
    to_floats (odd_shorts (rows[1]) + odd_shorts (rows[2])) };
}

/* Copies the first float to every place. */
CGS_INLINE Floats
spread (Floats floats)
{
  return (Floats) permute ((Bytes) floats, (Ints){ 0 });
}

/* Bayer of more than 8 bits loads each column once, and carries the last two on
 * to the pixels that follow. This loads them for a group that follows no
 * other. */
CGS_INLINE void
start_bayer_words (CgsSample in, Source *source, ptrdiff_t x)
{
  Sites sites[2];

  load_sites (in, source, x, false, sites);
  source->carried[0] =
      (Sites){ spread (sites[0].own), spread (sites[0].vertical) };
  source->carried[1] =
      (Sites){ spread (sites[1].own), spread (sites[1].vertical) };
}

CGS_INLINE Sites
slide_sites (Sites before, Sites sites)
{
  return (Sites){ slide (before.own, sites.own),
    slide (before.vertical, sites.vertical) };
}

CGS_INLINE Floats
sum_sites (const int32_t *taps, Sites west, Sites sites, Sites east)
{
  return sites.own * (float) taps[0] + (west.own + east.own) * (float) taps[1] +
      sites.vertical * (float) taps[2] +
      (west.vertical + east.vertical) * (float) taps[3];
}

/* Two parts, from the even column @x on. */
CGS_INLINE void
sum_bayer_words (CgsSample in, Source *source, ptrdiff_t x, Floats *parts)
{
  /* From columns x + 1 and x + 2, and from x - 1 and x. */
  Sites ahead[2], west, even;

  load_sites (in, source, x, true, ahead);
  west = slide_sites (source->carried[0], ahead[0]);
  even = slide_sites (source->carried[1], ahead[1]);
  source->carried[0] = ahead[0];
  source->carried[1] = ahead[1];
  interleave (sum_sites (source->taps[0], west, even, ahead[0]),
      sum_sites (source->taps[1], even, ahead[0], ahead[1]), parts);
}
