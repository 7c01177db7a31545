/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "media/axes.h"

#include "core/info.h"

#define MAX_PICTURE_PIXELS (1 << 30)
#define MAX_HOST_ROWS (1 << 24)

/* Adds to @merged as many of the @axes as continue its stride in both arrays,
 * and keep it within @most elements. Returns their number. */
static gint
merge (CgsArrayAxis *merged, const CgsArrayAxis *axes, gint count, gint64 most)
{
  gint i = 0;

  for (; i < count; i++) {
    const CgsArrayAxis *next = &axes[i];

    if (next->size == 1)
      continue;
    if (next->size > most / merged->size)
      break;
    if (merged->size == 1)
      merged->stride = next->stride;
    else if (next->stride.in != merged->size * merged->stride.in ||
        next->stride.out != merged->size * merged->stride.out)
      break;
    merged->size *= next->size;
  }
  return i;
}

gint
cgs_axes_make_picture (const CgsArrayAxis *axes, gint count, gboolean on_host,
    CgsArrayAxis *columns, CgsArrayAxis *rows)
{
  gint taken = 1;
  gint64 most_rows;

  *columns = axes[0];
  *rows = (CgsArrayAxis){ .size = 1 };
  /* A single column would take on the stride of the next axis. */
  if (columns->size > 1)
    taken += merge (columns, axes + 1, count - 1, CGS_MAX_COLUMNS);
  while (taken < count && axes[taken].size == 1)
    taken++;
  if (taken == count)
    return taken;
  most_rows = MIN (MAX_PICTURE_PIXELS / MIN (columns->size, CGS_MAX_COLUMNS),
      on_host ? MAX_HOST_ROWS : CGS_MAX_DIMENSION);
  most_rows = MIN (most_rows,
      CGS_MAX_PICTURE_BYTES /
          MAX (MAX (ABS (axes[taken].stride.in), ABS (axes[taken].stride.out)),
              1));
  return taken + merge (rows, axes + taken, count - taken, most_rows);
}

gboolean
cgs_axes_make_batch (const CgsArrayAxis *axes, gint count, CgsBatch *batch)
{
  *batch = (CgsBatch){ 0 };
  for (gint i = 0; i < count;) {
    CgsArrayAxis merged = { .size = 1 };
    const gint taken = merge (
        &merged, axes + i, count - i, G_MAXINT / cgs_batch_count (batch));

    if (taken == 0 || (merged.size > 1 && batch->n_axes == CGS_BATCH_AXES))
      return FALSE;
    if (merged.size > 1)
      cgs_batch_repeat (batch, (guint32) merged.size, merged.stride);
    i += taken;
  }
  return TRUE;
}
