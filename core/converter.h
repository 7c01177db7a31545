/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The converter turns options and two described images into a crop, a turn,
 * borders, tables and plans, and those into frames for a back end. The element
 * and Python's arrays both go through it. One thread at a time may use it. */

#pragma once

#include "core/backend.h"
#include "core/options.h"

/* It starts out zeroed. Callers may read it once it is configured. */
typedef struct {
  CgsTransform transform;
  gboolean moves; /* some pixel ends up in another place */
  CgsFramePlan plan;
  CgsLight *light; /* that the plan points to, or NULL */
  gboolean single_fields;
  guint max_threads;
} CgsConverter;

/* The crop and the curves must have been checked against @in and @out. Returns
 * FALSE if no loader reads the input's format. It is slow only when the curve
 * changes. */
gboolean cgs_converter_configure (CgsConverter *converter,
    const CgsOptions *options, CgsImageInfo in, CgsImageInfo out);
void cgs_converter_clear (CgsConverter *converter);

/* The planes of the input that frames need. The last may be that of alpha. */
gint cgs_converter_input_planes (const CgsConverter *converter);

/* Sets all of @frame but its images, for one progressive picture. @transform is
 * the converter's own, or that one moved within a larger input. */
void cgs_converter_begin_frame (const CgsConverter *converter,
    const CgsTransform *transform, CgsFrame *frame);

/* Converts a @batch of pictures. Those in device memory are only queued on
 * @stream, and need a back end from cgs_cuda_queue_new (). */
gboolean cgs_converter_run (const CgsConverter *converter, CgsBackend *backend,
    const CgsImage *in, const CgsImage *out, const CgsBatch *batch,
    gpointer stream, GError **error);
