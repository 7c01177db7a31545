/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Flattening, with the float operations of core/pixel.h in the same order. Most
 * pictures with alpha are opaque nearly everywhere, so that is tested first. */

#pragma once

#include "cpu/vector/samples.h"

CGS_INLINE Floats
choose (Ints condition, Floats yes, Floats no)
{
  return (Floats) ((condition & (Ints) yes) | (~condition & (Ints) no));
}

CGS_INLINE Floats
blend (const CgsFlattening *how, Floats sums, Floats alpha)
{
  return sums * alpha + how->background * (1 - alpha);
}

/* In these functions, alpha is the lowest or the highest @bits of each of
 * @pixels, and is opaque at @limit. */
CGS_INLINE int
alpha_shift (const CgsFlattening *how, int bits)
{
  return how->first ? 0 : 32 - bits;
}

CGS_INLINE bool
is_opaque (const CgsFlattening *how, Bits pixels, int bits, uint32_t limit)
{
  return has_all (pixels, (Bits){ 0 } + (limit << alpha_shift (how, bits)));
}

CGS_INLINE Ints
alpha_of (const CgsFlattening *how, Bits pixels, int bits)
{
  return (Ints) (pixels >> alpha_shift (how, bits) & ((1U << bits) - 1));
}

CGS_INLINE Floats
flatten_integers (const CgsFlattening *how, Floats sums, Bits pixels, int bits,
    uint32_t limit)
{
  if (is_opaque (how, pixels, bits, limit))
    return sums;
  return blend (
      how, sums, to_floats (alpha_of (how, pixels, bits)) * how->unit);
}

/* As cgs_flatten_whole (). */
CGS_INLINE Ints
flatten_whole (const CgsFlattening *how, Ints sums, Bits pixels)
{
  const Ints alpha = alpha_of (how, pixels, 8);

  if (is_opaque (how, pixels, 8, UINT8_MAX))
    return sums;
  return (Ints) choose (alpha == UINT8_MAX, (Floats) sums,
      (Floats) to_ints (
          blend (how, to_floats (sums), to_floats (alpha) * how->unit)));
}

/* As cgs_flatten (). */
CGS_INLINE Floats
flatten_floats (const CgsFlattening *how, Floats sums, Floats alpha)
{
  const Ints shows = alpha < 1;

  if (has_all ((Bits){ 0 }, (Bits) shows))
    return sums;
  return choose (alpha <= 0, how->background - (Floats){ 0 },
      choose (shows, blend (how, sums, alpha), sums));
}
