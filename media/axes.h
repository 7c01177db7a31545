/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Folds the axes of two arrays into the columns, the rows and the batch of a
 * frame. */

#pragma once

#include "core/batch.h"

#include <glib.h>

/* The kernels take pictures of less than this. */
#define CGS_MAX_PICTURE_BYTES ((gint64) G_MAXUINT32)

/* The most columns of a frame whose pixels stay in their places. */
#define CGS_MAX_COLUMNS (1 << 17)

typedef struct {
  gint64 size;
  CgsOffsets stride;
} CgsArrayAxis;

/* Merges the first of @count @axes with those that follow evenly, into a row,
 * and the next ones into the rows of a picture. That suits work in which each
 * pixel depends on no other. The row is not cut, even if it is too long.
 * Returns how many axes were taken. */
gint cgs_axes_make_picture (const CgsArrayAxis *axes, gint count,
    gboolean on_host, CgsArrayAxis *columns, CgsArrayAxis *rows);

/* Returns FALSE if a batch cannot describe these axes. */
gboolean cgs_axes_make_batch (
    const CgsArrayAxis *axes, gint count, CgsBatch *batch);
