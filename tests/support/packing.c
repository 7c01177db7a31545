/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "packing.h"

const gchar *
packing_nick (Packing packing)
{
  static const gchar *const nicks[] = { "none", "mipi", "pfnc", "gige" };

  return nicks[packing];
}

gint
packing_row_bytes (Packing packing, gint bits, gint width)
{
  if (packing == PACKING_PFNC)
    return (width * bits + 7) / 8;
  if (packing == PACKING_MIPI && bits == 10)
    return (width + 3) / 4 * 5;
  return (width + 1) / 2 * 3;
}

/* Where bit @b of pixel @x lies, counting from the lowest bit of the row's
 * first byte. */
static gint
place_of_bit (Packing packing, gint bits, gint x, gint b)
{
  const gint low = bits - 8;
  const gint pixels = packing == PACKING_MIPI ? 8 / low : 2;
  const gint block = x / pixels * (pixels + 1) * 8, i = x % pixels;

  if (packing == PACKING_PFNC)
    return x * bits + b;
  if (packing == PACKING_MIPI)
    return block + (b < low ? 8 * pixels + i * low + b : 8 * i + b - low);
  return block + (b < low ? 8 + 4 * i + b : 16 * i + b - low);
}

static guint
read_bits (const guint8 *row, gint first, gint count)
{
  guint value = 0;

  for (guint b = 0, place = first; b < (guint) count; b++, place++)
    value |= (row[place / 8] >> place % 8 & 1U) << b;
  return value;
}

/* In every packing the top eight bits lie together, and so do the rest. */
guint
packing_read (Packing packing, gint bits, const guint8 *row, gint x)
{
  const gint low = bits - 8;

  return read_bits (row, place_of_bit (packing, bits, x, 0), low) |
      read_bits (row, place_of_bit (packing, bits, x, low), 8) << low;
}
