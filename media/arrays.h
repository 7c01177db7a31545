/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Describes arrays to the converter. Any thread may call these. */

#pragma once

#include "core/options.h"
#include "media/device.h"

#define CGS_MAX_AXES 32

typedef struct {
  guint8 *data;
  gint device; /* a GPU, or CGS_ON_HOST */
  CgsSample sample;
  gint n_axes;
  gint64 size[CGS_MAX_AXES];
  gint64 stride[CGS_MAX_AXES]; /* in bytes */
} CgsArray;

typedef struct {
  CgsArray in, out; /* on one device; the last two axes are rows and columns */
  const gchar *order; /* a letter a channel, as in "bgrx", or "y" for gray */
  gint64 channel_stride; /* of @in, which has no axis for them */
  CgsOptions options; /* with resize, @out may have any size of picture */
  gpointer stream; /* on a GPU, where the work is queued */
  gboolean waits; /* returns only once that stream has done the work */
} CgsArrayJob;

/* Takes an @axis out of @array, and returns its stride. */
gint64 cgs_array_remove_axis (CgsArray *array, gint axis);

/* Returns FALSE with no error, and does nothing, if the shapes of the arrays do
 * not match, or if they cannot be used as they lie. Compact ones can, unless
 * they overlap, or have floats with alpha or padding before the colours. */
gboolean cgs_arrays_convert (const CgsArrayJob *job, GError **error);
