/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* What is in force, and a buffer's way through the element. It lives as long as
 * the element. Each call needs the sink pad's stream lock, unless it says
 * otherwise. */

#pragma once

#include "core/converter.h"
#include "cuda/context.h"
#include "gst/active-view.h"
#include "gst/buffer/cutter.h"
#include "gst/buffer/layout.h"

typedef struct {
  guint64 frames, host_frames, staged_frames;
} CgsCounts;

/* All that a stop forgets. */
typedef struct {
  CgsBackend *backend; /* NULL while the element is stopped */
  CgsCudaContext *context;
  gboolean stream_ordered;
  CgsSettings wanted; /* as they were last read */

  CgsVideo in, out;
  gboolean has_read_caps; /* they are the pads', and corrected for the source */
  gboolean takes_meta; /* downstream reads GstVideoMeta */
  CgsBufferLayout layout, out_layout; /* of the last buffers with these caps */
  CgsCutter cutter;

  CgsInputSettings input;
  gboolean has_input; /* those settings have fitted a buffer */
  guint refused_input; /* for cgs_adopt () */

  CgsConverter converter;
  gboolean configured; /* it is configured for these caps and settings */
  guint version; /* of those settings */
  gboolean unpacks; /* it is configured for the unpacked form of the input */

  gsize last_frame_size; /* of the last buffer whose size gave its stride */
  gboolean warned_of_corruption;
} CgsRun;

typedef struct {
  GstBaseTransform *element;
  CgsProperties *properties;
  CgsActiveView view;
  CgsRun run;
  CgsCounts counts; /* each grows atomically */
} CgsProcessor;

/* It borrows @backend and its @context until the stop. */
void cgs_processor_start (
    CgsProcessor *processor, CgsBackend *backend, CgsCudaContext *context);
void cgs_processor_stop (CgsProcessor *processor);

/* Any thread may call this, with the object lock. */
CgsCounts cgs_processor_get_counts (const CgsProcessor *processor);

/* Calls cgs_active_view_update () with the present values of the properties. */
void cgs_processor_follow_view (CgsProcessor *processor, GstCaps *caps);

/* Does the same for the frame that is about to come. */
void cgs_processor_expect_frame (CgsProcessor *processor);

gboolean cgs_processor_set_caps (
    CgsProcessor *processor, GstCaps *in, GstCaps *out, GError **error);

/* Notes downstream's answer to the allocation @query, which ends each
 * negotiation. Returns whether frames may be pushed before they are done. */
gboolean cgs_processor_set_allocation (
    CgsProcessor *processor, GstQuery *query);

/* Follows a serialized @event, and returns the one to pass on, if any. */
GstEvent *cgs_processor_follow_event (CgsProcessor *processor, GstEvent *event);

/* Takes over @input, which is NULL to go on with the bytes of a raw file that
 * are left. It sets @output if it has a frame, and posts its errors. */
GstFlowReturn cgs_processor_convert (
    CgsProcessor *processor, GstBuffer *input, GstBuffer **output);

/* Waits until every frame is done and its input is released. If one has failed,
 * it posts the error. */
void cgs_processor_drain (CgsProcessor *processor);
