/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The reference's reading of a picture: its codes, and what they stand for. */

#pragma once

#include "picture.h"

typedef gdouble Triple[3];

/* R, G and B, or Y, Cb and Cr, or gray alone, and then alpha. */
typedef gdouble Pixel[4];

typedef struct {
  const Picture *picture;
  GstVideoColorimetry colorimetry;
  gboolean interlaced, yuv, gray, has_alpha;
  gint bits;
  Pixel black, span; /* the black of chroma is its centre */
} Samples;

Samples samples_open (const Picture *picture, gint input_bits);

/* Reads row @y, scaled so that black is 0, and white and opaque are 1. */
void samples_read_row (const Samples *source, gint y, Pixel *pixels);

/* Makes a pixel of YUV one of RGB, unclamped. */
void samples_to_rgb (const Samples *source, Pixel pixel);

/* The value that is stored as sample @i of a row. */
gdouble samples_raw (const Picture *picture, gint plane, gsize i, gint y);

/* Whether the last pixel of each row has a luma but no colour. */
gboolean samples_lack_last_chroma (const Picture *picture);
