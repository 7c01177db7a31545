/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The documented arithmetic in double precision. It shares no code or table
 * with the product: GStreamer unpacks the formats that it knows, and YUV and
 * Bayer go by way of RGB. */

#pragma once

#include "picture.h"

typedef struct {
  const gchar *weights; /* a nick; NULL means auto */
  gdouble custom[3];
  gint input_bits;
  const gchar *background, *direction,
      *transfer; /* nicks; NULL is the default */
  gint left, top; /* of the upright rectangle that the output shows */
  gint right, bottom; /* the pixels that it leaves out on the other sides */
  gboolean resizes; /* the output may have another size than that rectangle */
  gboolean stretches; /* add-borders is false */
  gboolean auto_contrast; /* by the percentiles of all rows that are checked */
  gboolean adjusts; /* the next two apply */
  gdouble gain, offset;
  gint row_step; /* check every so many rows, and the last; 0 means all */
  gdouble slack; /* more tolerance, in levels, for other converters */
} Recipe;

/* Names the first pixel of @out that is outside the documented tolerance, or
 * returns NULL. Under transfer=auto, the caps of @out say which curve it has.
 */
gchar *reference_compare (
    const Picture *in, const Picture *out, const Recipe *recipe);

/* The stored value of a pixel of an output, mono or Bayer picture. */
gdouble reference_code (const Picture *out, gint x, gint y);
