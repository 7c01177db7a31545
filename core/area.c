/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "core/area.h"

#include <math.h>

/* Fixed-point sums stay below this, and so do the weights of an output pixel
 * together. Their product fits 64 bits. */
#define FIXED_LIMIT 0x1p30

/* A pass with at least this many pixels along each side keeps a GPU busy. */
#define ENOUGH_PIXELS 64

/* A tone step can average the rows that it decodes, but must then decode twice
 * any row that two means share. That pays if each mean has at least this many
 * rows. */
#define LEAST_DECODED_ROWS 4

/* With more rows than this in a mean, a GPU would have too few threads. */
#define MOST_DECODED_ROWS 10

/* The lengths are the two counts over their greatest common divisor. */
static CgsAxis
axis_of (uint32_t in_pixels, uint32_t out_pixels)
{
  uint32_t divisor = in_pixels, rest = out_pixels;
  uint64_t ratio;

  do {
    const uint32_t next = divisor % rest;

    divisor = rest;
    rest = next;
  } while (rest > 0);
  /* Rounded down, the ratio would put an output pixel that starts exactly on an
   * input pixel into the one before. */
  ratio = (((uint64_t) in_pixels << 32) + out_pixels - 1) / out_pixels;
  return (CgsAxis){ .in_length = out_pixels / divisor,
    .out_length = in_pixels / divisor,
    .ratio = ratio >> 32,
    .ratio_fraction = (uint32_t) ratio };
}

/* How many of the first @rows belong to the field of this @parity. For a single
 * row it gives 1 for both fields, to avoid a division by zero. */
static int32_t
field_rows (int32_t rows, bool interlaced, int parity)
{
  return interlaced && rows > 1 ? (rows + 1 - parity) / 2 : rows;
}

static double
largest_sample (const CgsPlan *plan)
{
  if (plan->in == CGS_U32)
    return plan->field_mask[0] | plan->field_mask[1] | plan->field_mask[2];
  if (plan->in == CGS_U16)
    return plan->limit;
  return plan->in == CGS_U8 ? UINT8_MAX : UINT16_MAX;
}

/* A bound on the magnitude of an integer loader's sums. */
static double
largest_sum (const CgsPlan *plan)
{
  /* How many samples each tap of a Bayer site adds up. */
  static const int samples[4] = { 1, 2, 2, 4 };
  double weights = 0;

  for (int site = 0; site < 4; site++) {
    const int32_t *taps = plan->bayer[site / 2][site % 2];
    double of_site = 0;

    for (int i = 0; i < 4; i++)
      of_site += fabsf (plan->weight[i]) + fabs ((double) taps[i]) * samples[i];
    weights = of_site > weights ? of_site : weights;
  }
  return weights * largest_sample (plan);
}

float
cgs_fixed_factor (const CgsPlan *plan, float other)
{
  const double sums = largest_sum (plan);
  const double largest = sums > fabsf (other) ? sums : fabsf (other);
  double factor = FIXED_LIMIT;

  while (largest * factor > FIXED_LIMIT)
    factor /= 2;
  return (float) factor;
}

static float
fixed_point_factor (const CgsPlan *plan)
{
  if (plan->to_fixed > 0)
    return plan->to_fixed;
  if (cgs_is_float (plan->in) || cgs_sum_is_whole (plan->shape, plan->in))
    return 1;
  return cgs_fixed_factor (
      plan, plan->shape == CGS_ALPHA4 ? plan->flattening.background : 0);
}

bool
cgs_area_is_possible (CgsSize source, CgsSize out, bool interlaced)
{
  if (out.width == source.width && out.height == source.height)
    return true;
  return out.width > 0 && out.width <= source.width &&
      out.height > (interlaced && source.height > 1 ? 1 : 0) &&
      out.height <= source.height;
}

static int32_t
first_side (int32_t source, int32_t out)
{
  if (2 * out >= ENOUGH_PIXELS || source <= ENOUGH_PIXELS * (out + 1))
    return out;
  return (int32_t) cgs_round_up (ENOUGH_PIXELS, out);
}

CgsSize
cgs_area_first_size (CgsSize source, CgsSize out, bool interlaced)
{
  /* The two fields of an odd height differ in size, so no larger height has the
   * same multiple of both. */
  return (CgsSize){ first_side (source.width, out.width),
    interlaced && out.height % 2 ? out.height
                                 : first_side (source.height, out.height) };
}

int32_t
cgs_area_decoded_rows (int32_t source, int32_t out)
{
  if (source % out != 0 && source < LEAST_DECODED_ROWS * out)
    return source;
  return ((source - 1) / (MOST_DECODED_ROWS * out) + 1) * out;
}

CgsArea
cgs_area (const CgsPlan *plan, CgsSize source, CgsSize out, bool interlaced)
{
  CgsArea area = { 0 };

  if (out.width == source.width && out.height == source.height)
    return area;
  area.source_width = source.width;
  area.source_height = source.height;
  area.columns = axis_of (source.width, out.width);
  area.to_fixed = fixed_point_factor (plan);
  for (int parity = 0; parity <= interlaced; parity++) {
    CgsField *field = &area.field[parity];

    field->rows = axis_of (field_rows (source.height, interlaced, parity),
        field_rows (out.height, interlaced, parity));
    field->to_mean = 1 /
        ((double) area.to_fixed * area.columns.out_length *
            field->rows.out_length);
    field->to_mean_float = (float) field->to_mean;
  }
  return area;
}

int32_t
cgs_area_rows_covered (
    CgsSize source, CgsSize out, bool interlaced, int32_t rows)
{
  int32_t covered = 0;

  for (int parity = 0; parity <= interlaced && parity < rows; parity++) {
    const CgsAxis axis =
        axis_of (field_rows (source.height, interlaced, parity),
            field_rows (out.height, interlaced, parity));
    const uint32_t last =
        cgs_axis_ceiling (&axis, field_rows (rows, interlaced, parity)) - 1;
    const int32_t end = (int32_t) (last << interlaced) + parity + 1;

    covered = end > covered ? end : covered;
  }
  return covered;
}
