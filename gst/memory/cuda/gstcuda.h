/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* libgstcuda's headers. Its umbrella header only came with 1.24. */

#pragma once

#define GST_USE_UNSTABLE_API
#include <gst/cuda/gstcudabufferpool.h>
#include <gst/cuda/gstcudacontext.h>
#include <gst/cuda/gstcudaloader.h>
#include <gst/cuda/gstcudamemory.h>
#include <gst/cuda/gstcudautils.h>

/* From 1.24, memory names the stream that works on it. */
#define CGS_HAVE_STREAMS GST_CHECK_VERSION (1, 24, 0)
#if CGS_HAVE_STREAMS
#include <gst/cuda/gstcudastream.h>
#endif
