/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The log and the bus. */

#pragma once

#include <gst/gst.h>

GST_DEBUG_CATEGORY_EXTERN (gst_cuda_grayscale_debug);
#define GST_CAT_DEFAULT gst_cuda_grayscale_debug

void cgs_report_error (GstElement *element, const GError *error);
