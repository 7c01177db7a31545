/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* A frame in host memory, described with GStreamer's own format information and
 * none of the product's. */

#pragma once

#include "packing.h"

#include <gst/video/video.h>

#define PICTURE_POISON 0xa5

typedef struct {
  GstCaps *caps;
  const gchar *format;
  gint width, height; /* of the buffer, which may hold one field */
  const GstVideoFormatInfo *info; /* NULL for float and cameras' names */
  gboolean is_float, is_bayer, big_endian;
  gint sample_bytes, bits;
  Packing packing;

  /* A palette, or a plane of tiles, counts as one long row. */
  gint n_planes;
  gsize offset[GST_VIDEO_MAX_PLANES];
  gint stride[GST_VIDEO_MAX_PLANES];
  gint row_bytes[GST_VIDEO_MAX_PLANES];
  gint rows[GST_VIDEO_MAX_PLANES];
  gboolean needs_meta;

  guint8 *data;
  gsize size;
} Picture;

/* A poisoned picture in the default layout. @fields are more caps, or NULL. */
Picture *picture_new (
    const gchar *format, gint width, gint height, const gchar *fields);

/* As picture_new (), and filled by picture_randomise (). */
Picture *picture_new_random (
    const gchar *format, gint width, gint height, const gchar *fields);

/* A poisoned picture in tight packed rows, whose caps do not say so. */
Picture *picture_new_packed (
    const gchar *format, gint width, gint height, Packing packing, gint bits);

/* A copy of the frame in @buffer. @pitch is for a buffer without a meta whose
 * layout is not the default, and otherwise 0. */
Picture *picture_new_from_buffer (GstCaps *caps, GstBuffer *buffer, gint pitch);
void picture_free (Picture *picture);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (Picture, picture_free)

/* Starts afresh with @lead bytes before each plane and @padding between rows,
 * and none after the last. Palettes and tiles keep their strides. */
void picture_lay_out (Picture *picture, gint lead, gint padding, gboolean flip);

guint8 *picture_row (const Picture *picture, gint plane, gint y);

/* Whether it has alpha that is more than padding. */
gboolean picture_has_alpha (const Picture *picture);

/* Sets the alpha of every pixel, or of the palette, to opaque. */
void picture_make_opaque (Picture *picture);

/* Floats are from 0 to 1, and no sample is past its depth. The result does not
 * depend on the layout. */
void picture_randomise (Picture *picture, guint64 seed);

/* Repeats @pattern along every row of @plane. */
void picture_fill (
    Picture *picture, gint plane, gconstpointer pattern, gsize length);

/* Whether the pixels are the same bytes, whatever the layouts. */
gboolean picture_equal (const Picture *a, const Picture *b);

/* The buffer borrows the picture's bytes. */
GstBuffer *picture_wrap (const Picture *picture);
void picture_add_meta (const Picture *picture, GstBuffer *buffer);
