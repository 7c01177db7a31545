/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The pools on both sides of the element. @context is NULL for the CPU back
 * end. */

#pragma once

#include "cuda/context.h"
#include "gst/stream.h"

/* Answers upstream's @query. @decided is downstream's answer to ours, or NULL.
 */
gboolean cgs_allocation_propose (GstElement *element, const CgsStream *stream,
    CgsCudaContext *context, GstQuery *decided, GstQuery *query);

/* Puts our output pool into downstream's answer. @shared is the element's
 * GstCudaContext, or NULL. @stream_ordered asks for memory that names a stream.
 */
gboolean cgs_allocation_decide (GstElement *element, CgsStream *stream,
    CgsCudaContext *context, GstObject *shared, gboolean stream_ordered,
    GstQuery *query, GError **error);

/* Sets @error to say why the output pool of @element gave no buffer. */
void cgs_allocation_explain (
    GstBaseTransform *element, const CgsStream *stream, GError **error);
