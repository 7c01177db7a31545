/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Converts a buffer whose planes have been found, or passes it through. */

#pragma once

#include "core/converter.h"
#include "cuda/context.h"
#include "gst/buffer/layout.h"

#include <gst/base/gstbasetransform.h>

/* Only the streaming thread counts, but any thread may read them. */
typedef struct {
  guint64 frames, host_frames, staged_frames;
} CgsCounts;

/* All that the conversion of a buffer depends on. */
typedef struct {
  GstBaseTransform *element;
  CgsCounts *counts;
  CgsBackend *backend;
  CgsCudaContext *context; /* NULL for the CPU back end */
  gboolean stream_ordered, pin_input; /* the properties */
  gboolean takes_meta; /* downstream reads GstVideoMeta */

  CgsVideo in, out;
  CgsBufferLayout layout, out_layout; /* of the last buffers with these caps */
  CgsConverter converter;
  gboolean unpacks; /* the converter is for the unpacked form of the input */
} CgsBufferSetup;

/* Whether frames may be pushed before they are done. */
gboolean cgs_buffer_setup_is_stream_ordered (const CgsBufferSetup *setup);

/* Takes over @input, for which the layout of @setup must have been found.
 * Unless the frame is stream-ordered, @output is complete on return. */
GstFlowReturn cgs_buffer_convert (CgsBufferSetup *setup, GstBuffer *input,
    GstBuffer **output, GError **error);

/* Puts the @counts into the fields of the stats property. */
void cgs_counts_report (const CgsCounts *counts, GstStructure *stats);
