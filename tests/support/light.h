/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The reference's curves. Linear light is 1 at white, which is 203 nits. */

#pragma once

#include "samples.h"

typedef enum {
  LIGHT_UNKNOWN,
  LIGHT_LINEAR,
  LIGHT_SDR,
  LIGHT_PQ,
  LIGHT_HLG,
} LightClass;

typedef struct {
  gboolean converts; /* or else coded values are weighed as they are */
  LightClass from, to;
  GstVideoTransferFunction curve; /* that the input is decoded with */
  gdouble peak; /* in nits */
  Triple luminance; /* the weights of the input's primaries */
} Light;

/* What the nick @transfer does. For auto, the tag of @out tells. Returns FALSE
 * if that tag cannot be true. */
gboolean light_init (
    Light *light, const Picture *in, const Picture *out, const gchar *transfer);

/* The light that the weighted sum of a pixel's channels is shown with. Without
 * @weights, the pixel is gray. */
gdouble light_decode (
    const Light *light, const Pixel pixel, const gdouble *weights);
gdouble light_encode (const Light *light, gdouble value);

gboolean light_maps_tones (const Light *light);
