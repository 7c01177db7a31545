/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Hands a mapped frame to the back end, in the way that its memory allows. The
 * context is NULL for the CPU back end. */

#pragma once

#include "core/backend.h"
#include "gst/buffer/mapping.h"
#include "gst/memory/cuda/interop.h"

typedef struct {
  GstElement *element;
  CgsBackend *backend;
  CgsCudaContext *context;
  gboolean stream_ordered; /* a frame in CUDA memory need not be waited for */
  gboolean may_pin;
} CgsDispatch;

/* libgstcuda calls the driver when a buffer is mapped or dropped. Between these
 * two calls that disturbs no graph capture. */
void cgs_dispatch_enter (CgsCudaContext *context);
void cgs_dispatch_leave (CgsCudaContext *context);

/* @mapping is that of @input. @output is NULL if the input passes through.
 * Unless the frame is stream-ordered, the result is complete on return. */
gboolean cgs_dispatch (const CgsDispatch *dispatch, CgsFrame *frame,
    GstBuffer *input, const CgsMapping *mapping, GstBuffer *output,
    GError **error);
