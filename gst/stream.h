/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* What the streaming thread knows between frames: the caps, the options in
 * force and the plan made from them. Only that thread may use it. */

#pragma once

#include "gst/buffer/cutter.h"
#include "gst/frame.h"
#include "gst/properties.h"

#include <gst/base/gstbasetransform.h>

typedef struct _CgsStream CgsStream;

CgsStream *cgs_stream_new (
    GstBaseTransform *element, CgsProperties *properties);
void cgs_stream_reset (CgsStream *stream);
void cgs_stream_free (CgsStream *stream);

gboolean cgs_stream_set_caps (
    CgsStream *stream, GstCaps *in, GstCaps *out, GError **error);
const CgsVideo *cgs_stream_input (const CgsStream *stream);
const CgsVideo *cgs_stream_output (const CgsStream *stream);

/* Makes the next buffer read the caps from the pads, and look at their source.
 * The base class does not set caps again that the pads still have, even if a
 * flush has cut a negotiation of others short meanwhile. */
void cgs_stream_forget_caps (CgsStream *stream);

CgsCutter *cgs_stream_cutter (CgsStream *stream);

/* Says whether downstream reads GstVideoMeta. */
void cgs_stream_set_takes_meta (CgsStream *stream, gboolean takes_meta);

/* Checks the input of @owned, and fills in all that does not need a mapping.
 * Bytes of a raw file are kept, and the input is then the next frame of those,
 * or NULL. Returns GST_BASE_TRANSFORM_FLOW_DROPPED for a buffer that is flagged
 * as having no frame. It sets @error if it returns GST_FLOW_ERROR. */
GstFlowReturn cgs_stream_admit (
    CgsStream *stream, CgsOwnedFrame *owned, GError **error);

/* Whether the pixels of an admitted frame end up in other places. */
gboolean cgs_stream_moves (const CgsStream *stream, const CgsOwnedFrame *owned);

/* Whether the input of an admitted frame can be pushed as it is. */
gboolean cgs_stream_passes_through (const CgsStream *stream,
    const CgsOwnedFrame *owned, CgsCudaContext *context);

/* Logs a finished frame, and its route if that has changed. */
void cgs_stream_log (CgsStream *stream, const CgsOwnedFrame *owned);
