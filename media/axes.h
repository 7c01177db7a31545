/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Folds the axes of two arrays into the columns, the rows and the batch of a
 * frame. */

#pragma once

#include "core/batch.h"

#include <glib.h>

/* The kernels take only pictures of fewer bytes than this. */
#define CGS_MAX_PICTURE_BYTES ((gint64) G_MAXUINT32)

/* The most columns of a frame that is neither turned nor resized. */
#define CGS_MAX_COLUMNS (1 << 17)

typedef struct {
  gint64 size;
  CgsOffsets stride;
} CgsArrayAxis;

/* Merges the first of @count @axes, and those that continue its stride, into
 * @columns, and the next ones likewise into @rows. That suits work in which
 * each pixel depends on no other. A row is not cut, even if it is too long.
 * Returns how many axes were taken. */
gint cgs_axes_make_picture (const CgsArrayAxis *axes, gint count,
    gboolean on_host, CgsArrayAxis *columns, CgsArrayAxis *rows);

/* Returns FALSE if a batch cannot describe these axes. */
gboolean cgs_axes_make_batch (
    const CgsArrayAxis *axes, gint count, CgsBatch *batch);
