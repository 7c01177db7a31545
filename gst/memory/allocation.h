/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The pools on both sides of the element. @context is NULL for the CPU back
 * end. @shared is the element's GstCudaContext, or NULL. */

#pragma once

#include "cuda/context.h"
#include "gst/common/video.h"

#include <gst/base/gstbasetransform.h>

/* Answers upstream's @query. @decided is downstream's answer to ours, or NULL.
 * @stream is where the element keeps the stream that it lends to upstream. */
gboolean cgs_allocation_propose (GstBaseTransform *element,
    CgsCudaContext *context, GstObject *shared, GstMiniObject **stream,
    GstQuery *decided, GstQuery *query);

/* Puts the output pool into downstream's answer. @stream_ordered asks for CUDA
 * memory that has a stream. */
gboolean cgs_allocation_decide (GstElement *element, CgsCudaContext *context,
    GstObject *shared, gboolean stream_ordered, GstQuery *query,
    GError **error);

/* Sets @error to say why the output pool of @element gave no buffer. */
void cgs_allocation_explain (
    GstBaseTransform *element, const CgsVideo *out, GError **error);
