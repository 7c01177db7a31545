/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Takes each input buffer through the back end. Only the streaming thread may
 * use it. */

#pragma once

#include "core/backend.h"
#include "gst/stats.h"
#include "gst/stream.h"

/* It borrows what it points to. */
typedef struct {
  GstBaseTransform *element;
  CgsStream *stream;
  CgsStats *stats;
  CgsBackend *backend;
  CgsCudaContext *context; /* NULL for the CPU back end */
  gboolean stream_ordered; /* the property, which cannot change meanwhile */
} CgsConverter;

/* Whether, with the present caps, frames may be pushed before they are done. */
gboolean cgs_converter_is_stream_ordered (const CgsConverter *converter);

/* Takes over the reference to @input, which is NULL to go on with the bytes
 * that are left of the last. It sets @output if it has a frame, and posts its
 * errors. */
GstFlowReturn cgs_converter_convert (
    const CgsConverter *converter, GstBuffer *input, GstBuffer **output);

/* Waits until every frame is done and its input is released. If one has failed,
 * it posts the error. */
void cgs_converter_drain (const CgsConverter *converter);
