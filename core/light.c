/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "core/light.h"

#include "core/half.h"

/* The line from (@x0, @y0) to (@x1, @y1). Its base makes up for the rounding of
 * its slope. */
static CgsSegment
segment_through (double x0, double y0, double x1, double y1)
{
  const float slope = (float) ((y1 - y0) / (x1 - x0));

  return (CgsSegment){ (float) (y0 - slope * x0), slope };
}

void
cgs_light_set_decode (CgsLight *light, CgsFunction function, const void *data)
{
  const double step = 1.0 / CGS_DECODE_SEGMENTS;
  double y = function (0, data);

  for (int i = 0; i < CGS_DECODE_SEGMENTS; i++) {
    const double next = function ((i + 1) * step, data);

    light->tables.decode[i] =
        segment_through (i * step, y, (i + 1) * step, next);
    y = next;
  }
  light->tables.decode[CGS_DECODE_SEGMENTS].base = (float) y;
  light->decodes = true;
}

static double
start_of_segment (uint32_t i)
{
  return cgs_bits_float (CGS_ONE_BITS + (i << CGS_CURVE_SHIFT));
}

void
cgs_light_set_curve (CgsLight *light, CgsCurve curve, double top,
    CgsFunction function, const void *data)
{
  const double scale = (CGS_CURVE_TOP - 1) / top;
  CgsSegment *table = light->tables.curve[curve];
  double y = function (0, data);

  for (uint32_t i = 0; i < CGS_CURVE_SEGMENTS; i++) {
    const double end = start_of_segment (i + 1);
    const double next = function ((end - 1) / scale, data);

    table[i] = segment_through (start_of_segment (i), y, end, next);
    y = next;
  }
  table[CGS_CURVE_SEGMENTS].base = (float) y;
  light->to_curve[curve] = (float) scale;
}
