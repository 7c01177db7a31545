/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* How a frame lies in the CUDA memory of our pools, and its buffer. */

#pragma once

#include "gst/common/video.h"
#include "gst/memory/cuda/allocator.h"

/* Sets the info of @spec, whose GstCudaContext must be set. Returns FALSE if
 * the frame is too large for GStreamer. */
gboolean cgs_device_buffer_describe (
    CgsDeviceMemorySpec *spec, const CgsVideo *video);

/* A buffer with a video meta, if GStreamer knows the format. The spec of
 * @allocator must describe @video. */
GstBuffer *cgs_device_buffer_new (
    CgsDeviceAllocator *allocator, const CgsVideo *video, GError **error);
