/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The plugin's one debug category. */

#pragma once

#include <gst/gst.h>

GST_DEBUG_CATEGORY_EXTERN (gst_cuda_grayscale_debug);
#define GST_CAT_DEFAULT gst_cuda_grayscale_debug
