/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The vector loaders. Each gives the weighted sums of a group, with the float
 * operations of core/pixel.h in the same order. */

#pragma once

#include "cpu/vector/alpha.h"
#include "cpu/vector/bayer.h"

/* Sample @i of a pixel, less its centre, times its weight. */
CGS_INLINE Floats
term (const Source *source, int i, Ints samples)
{
  return to_floats (samples - source->centre[i]) * source->weight[i];
}

/* For shapes whose first sample has no centre. */
CGS_INLINE Floats
dot (const Source *source, Ints a, Ints b, Ints c)
{
  return to_floats (a) * source->weight[0] + term (source, 1, b) +
      term (source, 2, c);
}

CGS_INLINE Floats
dot_floats (const CgsPlan *plan, Floats a, Floats b, Floats c)
{
  return a * plan->weight[0] + b * plan->weight[1] + c * plan->weight[2];
}

/* A lane loads 16 bytes for 12. With @early, the four extra ones are those
 * before the pixels, so that the end of a row is not passed. */
CGS_INLINE Ints
sum_three_bytes (const CgsPlan *plan, const uint8_t *pixels, bool early)
{
  const uint8_t skip = early ? 4 : 0;
  const Bytes bytes = load_lanes (pixels - skip, 12);
  const Bytes first_two = { EACH_LANE (0, ZERO, 1, ZERO, 3, ZERO, 4, ZERO, 6,
      ZERO, 7, ZERO, 9, ZERO, 10, ZERO) };

  return dot_shorts ((Shorts) shuffle (bytes, first_two + skip),
             pair_of (plan->whole[0], plan->whole[1])) +
      dot_shorts ((Shorts) pick_bytes (bytes, 2 + skip, 3),
          pair_of (plan->whole[2], 0));
}

CGS_INLINE Ints
sum_four_bytes (const CgsPlan *plan, Bytes bytes)
{
  return dot_shorts (
             even_bytes (bytes), pair_of (plan->whole[0], plan->whole[2])) +
      dot_shorts (odd_bytes (bytes), pair_of (plan->whole[1], plan->whole[3]));
}

/* A part of the group at @x, for the loaders that cgs_sum_is_whole () names. */
CGS_INLINE Ints
sum_whole (CgsShape shape, CgsSample in, const Source *source,
    const uint8_t *line, ptrdiff_t x, ptrdiff_t part)
{
  const CgsPlan *plan = &source->plan;
  const ptrdiff_t first = x + start_of (4, part);
  Bytes bytes;

  if (shape == CGS_MONO && in == CGS_U8)
    return pick_bytes (load_vector (line + x), 4 * part, 1);
  if (shape == CGS_MONO)
    return widen (
        load_shorts (in, source, line, x + start_of (8, part & 2)), part & 1);
  if (shape == CGS_PACKED3)
    return sum_three_bytes (plan, line + 3 * first, part == PARTS - 1);
  bytes = load_vector (line + 4 * first);
  if (shape == CGS_ALPHA4)
    return flatten_whole (
        &plan->flattening, sum_four_bytes (plan, bytes), (Bits) bytes);
  return sum_four_bytes (plan, bytes);
}

CGS_INLINE Floats
sum_floats (CgsShape shape, CgsSample in, const Source *source, ptrdiff_t x)
{
  const uint8_t *const *line = source->row.line;
  const ptrdiff_t count = cgs_has_four_samples (shape) ? 4 : 3;
  Floats v[4];

  if (shape == CGS_MONO)
    return load_floats (in, line[0], x, 4);
#pragma GCC unroll 4
  for (ptrdiff_t i = 0; i < count; i++) {
    v[i] = shape == CGS_PLANAR
        ? load_floats (in, line[i], x, 4)
        : load_floats (in, line[0], count * x + 4 * i, 4 * count);
  }
  if (shape == CGS_PACKED3) {
    const Floats gb = MIX (v[0], v[1], 1, 2, 0, 1);
    const Floats rg = MIX (v[1], v[2], 2, 3, 1, 2);

    return dot_floats (&source->plan, MIX (v[0], rg, 0, 3, 0, 2),
        MIX (gb, rg, 0, 2, 1, 3), MIX (gb, v[2], 1, 3, 0, 3));
  }
  if (cgs_has_four_samples (shape)) {
    const Floats left = zip_low (v[0], v[1]), right = zip_low (v[2], v[3]);
    const Floats back_left = zip_high (v[0], v[1]),
                 back_right = zip_high (v[2], v[3]);
    const Floats sums = dot_floats (&source->plan,
        MIX (left, right, 0, 1, 0, 1), MIX (left, right, 2, 3, 2, 3),
        MIX (back_left, back_right, 0, 1, 0, 1));

    return shape == CGS_PACKED4
        ? sums
        : flatten_floats (&source->plan.flattening, sums,
              MIX (back_left, back_right, 2, 3, 2, 3));
  }
  return dot_floats (&source->plan, v[0], v[1], v[2]);
}

/* Two loads that overlap hold the four pixels of a lane, two in each. */
CGS_INLINE Floats
sum_three_words (const Source *source, const uint8_t *pixels)
{
  const Bits steps = { EACH_LANE (0, 3, 0, 3) };
  const Shorts front =
      shifted_samples (source, (Shorts) load_lanes (pixels, 24));
  const Shorts back =
      shifted_samples (source, (Shorts) load_lanes (pixels + 8, 24));
  Ints v[3];

#pragma GCC unroll 3
  for (ptrdiff_t i = 0; i < 3; i++) {
    v[i] = (Ints) MIX ((Floats) pick_shorts (front, i, steps),
        (Floats) pick_shorts (back, i + 2, steps), 0, 1, 0, 1);
  }
  return term (source, 0, v[0]) + term (source, 1, v[1]) +
      term (source, 2, v[2]);
}

CGS_INLINE Floats
sum_four_words (
    CgsShape shape, const Source *source, bool only_luma, const uint8_t *pixels)
{
  const Floats left = (Floats) load_lanes (pixels, 32);
  const Floats right = (Floats) load_lanes (pixels + 16, 32);
  const CgsFlattening *how = &source->plan.flattening;
  Shorts front, back;
  Floats sums;

  if (only_luma) {
    const Bits steps = { EACH_LANE (0, 4, 0, 4) };
    const int place = source->plan.position[0];
    const Floats luma = MIX ((Floats) pick_shorts ((Shorts) left, place, steps),
        (Floats) pick_shorts ((Shorts) right, place, steps), 0, 1, 0, 1);

    return to_floats (
        (Ints) (shifted_samples (source, (Shorts) luma) >> source->shift));
  }
  front = shifted_samples (source, (Shorts) MIX (left, right, 0, 2, 0, 2));
  back = shifted_samples (source, (Shorts) MIX (left, right, 1, 3, 1, 3));
  sums = term (source, 0, even_shorts (front)) +
      term (source, 1, odd_shorts (front)) +
      term (source, 2, even_shorts (back)) +
      term (source, 3, odd_shorts (back));
  return shape == CGS_PACKED4
      ? sums
      : flatten_integers (how, sums, (Bits) (how->first ? front : back), 16,
            source->plan.limit);
}

CGS_INLINE Floats
sum_fields (const Source *source, const uint8_t *pixels)
{
  const uint8_t *position = source->plan.position;
  const uint16_t *mask = source->plan.field_mask;
  const Bits words = (Bits) load_vector (pixels);

  return term (source, 0, (Ints) (words & (uint32_t) mask[0] << position[0])) +
      term (source, 1, (Ints) (words & (uint32_t) mask[1] << position[1])) +
      term (source, 2, (Ints) (words >> position[2] & mask[2]));
}

/* @samples has four pixels of 4:2:2, with the first luma at @luma. */
CGS_INLINE Floats
sum_422_words (
    const Source *source, bool only_luma, Shorts samples, ptrdiff_t luma)
{
  const Bits shared = { EACH_LANE (0, 0, 4, 4) };
  const Ints y = pick_shorts (samples, luma, (Bits){ EACH_LANE (0, 2, 4, 6) });

  /* The weight is 1, apart from undoing the shift. */
  if (only_luma)
    return to_floats (y) * source->weight[0];
  return dot (source, y, pick_shorts (samples, 1 - luma, shared),
      pick_shorts (samples, 3 - luma, shared));
}

/* The samples of a part of the group at @x. */
CGS_INLINE Shorts
load_v210 (const Source *source, size_t x, ptrdiff_t part)
{
  const size_t first = 2 * x, ahead = 2 * start_of (4, part);
  const size_t start = first % 3 + ahead % 3;
  const Bytes words = permute (
      load_vector (source->row.line[0] + 4 * (first / 3) + 4 * (ahead / 3)),
      source->v210_words[start]);
  const Packing *packing = &source->packing[start];

  return (Shorts) shuffle (words, packing->places) * packing->factors >> 6;
}

CGS_INLINE Floats
sum_full_planes (CgsShape shape, CgsSample in, const Source *source,
    ptrdiff_t x, ptrdiff_t part)
{
  const uint8_t *const *line = source->row.line;
  Ints v[3];

#pragma GCC unroll 3
  for (ptrdiff_t i = 0; i < 3; i++) {
    if (in == CGS_U16) {
      v[i] = widen (
          load_shifted (source, line[i] + 2 * (x + start_of (8, part & 2))),
          part & 1);
    } else if (shape == CGS_PLANAR || i == 0) {
      v[i] = pick_bytes (load_vector (line[i] + x), 4 * part, 1);
    } else {
      v[i] = pick_bytes (load_lanes (line[1] + 2 * x + part / 2 * 16, 32),
          part % 2 * 8 + i - 1, 2);
    }
  }
  return dot (source, v[0], v[1], v[2]);
}

/* One part of the group at @x, where cgs_interleaves_luma (). */
CGS_INLINE Floats
sum_interleaved (CgsShape shape, bool only_luma, const Source *source,
    ptrdiff_t x, ptrdiff_t part)
{
  const uint8_t *line = source->row.line[0];
  const ptrdiff_t first = x + start_of (4, part);

  if (shape == CGS_PACKED4)
    return sum_four_words (shape, source, only_luma, line + 8 * first);
  if (shape == CGS_V210)
    return sum_422_words (source, only_luma, load_v210 (source, x, part), 1);
  return sum_422_words (source, only_luma,
      load_shifted (source, line + 4 * first), source->plan.position[0] != 0);
}

/* One part of the group at @x. */
CGS_INLINE Floats
sum_part (CgsShape shape, CgsSample in, const Source *source, ptrdiff_t x,
    ptrdiff_t part)
{
  const uint8_t *line = source->row.line[0];
  const ptrdiff_t first = x + start_of (4, part);

  if (cgs_is_float (in))
    return sum_floats (shape, in, source, first);
  if (shape == CGS_PACKED3 && in == CGS_U16)
    return sum_three_words (source, line + 6 * first);
  if (shape == CGS_ALPHA4 && in == CGS_U16)
    return sum_four_words (shape, source, false, line + 8 * first);
  if (shape == CGS_ALPHA4) {
    const Bytes bytes = load_vector (line + 4 * first);

    return flatten_integers (&source->plan.flattening,
        to_floats (sum_four_bytes (&source->plan, bytes)), (Bits) bytes, 8,
        UINT8_MAX);
  }
  if (cgs_sum_is_whole (shape, in))
    return to_floats (sum_whole (shape, in, source, line, x, part));
  if (shape == CGS_FIELDS)
    return sum_fields (source, line + 4 * first);
  if (cgs_interleaves_luma (shape, in))
    return sum_interleaved (shape, false, source, x, part);
  return sum_full_planes (shape, in, source, x, part);
}

/* Four pairs of pixels for each lane. A pair shares its chroma. */
typedef struct {
  Ints even, odd, chroma[2];
} Pairs;

CGS_INLINE Pairs
load_packed_pairs (const CgsPlan *plan, const uint8_t *pixels)
{
  const Bytes bytes = load_vector (pixels);

  return (Pairs){ pick_bytes (bytes, plan->position[0] / 8, 4),
    pick_bytes (bytes, plan->position[0] / 8 + 2, 4),
    { pick_bytes (bytes, plan->position[1] / 8, 4),
        pick_bytes (bytes, plan->position[2] / 8, 4) } };
}

CGS_INLINE Pairs
load_byte_pairs (CgsShape shape, const CgsRow *row, size_t x, ptrdiff_t part)
{
  const Bytes luma = load_vector (row->line[0] + x);
  Pairs pairs = { .even = pick_bytes (luma, 4 * part, 2),
    .odd = pick_bytes (luma, 4 * part + 1, 2) };

#pragma GCC unroll 2
  for (ptrdiff_t i = 0; i < 2; i++) {
    pairs.chroma[i] = shape == CGS_SEMIPLANAR
        ? pick_bytes (load_vector (row->line[1] + x), 4 * part + i, 2)
        : pick_bytes ((Bytes) load_bytes_widened (row->line[1 + i] + x / 2),
              4 * part, 2);
  }
  return pairs;
}

CGS_INLINE Pairs
load_word_pairs (CgsShape shape, const Source *source, ptrdiff_t x)
{
  const uint8_t *const *line = source->row.line;
  const Shorts luma = load_shifted (source, line[0] + 2 * x);
  Pairs pairs = { .even = even_shorts (luma), .odd = odd_shorts (luma) };

  if (shape == CGS_SEMIPLANAR) {
    const Shorts chroma = load_shifted (source, line[1] + 2 * x);

    pairs.chroma[0] = even_shorts (chroma);
    pairs.chroma[1] = odd_shorts (chroma);
    return pairs;
  }
#pragma GCC unroll 2
  for (ptrdiff_t i = 0; i < 2; i++) {
    pairs.chroma[i] = (Ints) shifted_samples (
        source, load_shorts_widened (line[1 + i] + x, 8));
  }
  return pairs;
}

/* Parts @part and @part + 1 of the group at @x. */
CGS_INLINE void
sum_pairs (CgsShape shape, CgsSample in, const Source *source, ptrdiff_t x,
    ptrdiff_t part, Floats *parts)
{
  const CgsPlan *plan = &source->plan;
  const ptrdiff_t first = x + start_of (8, part);
  Pairs pairs;

  if (shape == CGS_PACKED422)
    pairs = load_packed_pairs (plan, source->row.line[0] + 2 * first);
  else if (in == CGS_U8)
    pairs = load_byte_pairs (shape, &source->row, x, part);
  else
    pairs = load_word_pairs (shape, source, first);
  interleave (dot (source, pairs.even, pairs.chroma[0], pairs.chroma[1]),
      dot (source, pairs.odd, pairs.chroma[0], pairs.chroma[1]), parts);
}

/* What the sums of a part must be multiplied by. It is a power of two, so it
 * can join the next factor without changing the product. */
CGS_INLINE Floats
sum_unit (CgsShape shape, CgsSample in)
{
  const float green = shape == CGS_BAYER && in == CGS_U8 ? 2 : 1;

  return (Floats){ EACH_LANE (1, green, 1, green) };
}

/* Call this before any group that does not follow the one before it. */
CGS_INLINE void
start_at (CgsShape shape, CgsSample in, Source *source, ptrdiff_t x)
{
  if (shape == CGS_BAYER && in != CGS_U8)
    start_bayer_words (in, source, x);
}

CGS_INLINE Group
sum_group (CgsShape shape, CgsSample in, Source *source, ptrdiff_t x)
{
  const bool has_pairs = shape == CGS_PLANAR_HALF || shape == CGS_SEMIPLANAR ||
      (shape == CGS_PACKED422 && in == CGS_U8);
  Group sums;

  if (shape == CGS_BAYER && in == CGS_U8) {
    sum_bayer_bytes (source, x, sums.part);
  } else if (shape == CGS_BAYER) {
#pragma GCC unroll 2
    for (ptrdiff_t i = 0; i < PARTS; i += 2)
      sum_bayer_words (in, source, x + start_of (8, i), sums.part + i);
  } else if (has_pairs) {
#pragma GCC unroll 2
    for (ptrdiff_t i = 0; i < PARTS; i += 2)
      sum_pairs (shape, in, source, x, i, sums.part + i);
  } else if (cgs_interleaves_luma (shape, in) && source->plan.own_luma) {
#pragma GCC unroll 4
    for (ptrdiff_t i = 0; i < PARTS; i++)
      sums.part[i] = sum_interleaved (shape, true, source, x, i);
  } else {
#pragma GCC unroll 4
    for (ptrdiff_t i = 0; i < PARTS; i++)
      sums.part[i] = sum_part (shape, in, source, x, i);
  }
  return sums;
}
