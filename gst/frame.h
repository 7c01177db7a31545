/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* A frame that owns its buffers and their mappings. */

#pragma once

#include "gst/buffer/mapping.h"
#include "gst/buffer/unpack.h"

typedef struct {
  CgsFrame frame;
  GstBuffer *input;
  GstBuffer *output; /* NULL if the input passes through */
  CgsBufferLayout layout; /* of the input */
  CgsMapping in, out;
  gboolean swaps_fields; /* the crop puts the bottom field on top */
  gboolean may_pin; /* pin-input is set, and the input is read in place */
  gboolean unpacks; /* the plan is for the unpacked form of the input */
  CgsRarePicture rare;
} CgsOwnedFrame;

/* A new frame is all zeros, apart from @input. */
void cgs_owned_frame_clear (CgsOwnedFrame *owned);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (CgsOwnedFrame, cgs_owned_frame_clear)

/* Maps the buffers into the frame, whose plan and source rectangle must be set.
 * @out describes the output buffer. @context is NULL for the CPU back end. */
gboolean cgs_owned_frame_map (CgsOwnedFrame *owned, const CgsVideo *out,
    CgsCudaContext *context, GError **error);

/* Takes the buffer to push. The frame must not be used afterwards. */
GstBuffer *cgs_owned_frame_take_result (CgsOwnedFrame *owned);
