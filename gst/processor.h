/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Follows the stream: its caps, events and buffers, and the properties as they
 * change. It keeps the setup up to date, by which each buffer is converted. It
 * lives as long as the element. Each call needs the sink pad's stream lock,
 * unless it says otherwise. */

#pragma once

#include "gst/active-view.h"
#include "gst/buffer/convert.h"
#include "gst/buffer/cutter.h"

/* The state that a stop clears. */
typedef struct {
  CgsBufferSetup setup; /* its back end is NULL while the element is stopped */
  gboolean has_read_caps; /* the setup has the pads' caps, corrected */
  gboolean configured; /* its converter suits those caps and the settings */
  CgsCutter cutter;

  CgsSettings wanted; /* as they were last read */
  guint version; /* of the settings that the converter has */
  CgsInputSettings input; /* those in force */
  gboolean has_input; /* they have fitted a buffer */
  guint refused_input; /* for cgs_adopt () */

  gsize last_frame_size; /* of the last buffer whose size gave its stride */
  gboolean warned_of_corruption;
} CgsRun;

typedef struct {
  GstBaseTransform *element;
  CgsProperties *properties;
  CgsActiveView view;
  CgsRun run;
  CgsCounts counts; /* they outlast a stop */
} CgsProcessor;

/* It borrows @backend and its @context until the stop. */
void cgs_processor_start (
    CgsProcessor *processor, CgsBackend *backend, CgsCudaContext *context);
void cgs_processor_stop (CgsProcessor *processor);

/* Calls cgs_active_view_update () with the present values of the properties. */
void cgs_processor_follow_view (CgsProcessor *processor, GstCaps *caps);

/* Brings the view up to date for the frame that is about to come. */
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
