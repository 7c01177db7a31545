/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "gst/debug.h"
#include "gst/gstcudagrayscale.h"

GST_DEBUG_CATEGORY (gst_cuda_grayscale_debug);

static gboolean
plugin_init (GstPlugin *plugin)
{
  GST_DEBUG_CATEGORY_INIT (
      gst_cuda_grayscale_debug, "cudagrayscale", 0, "CUDA grayscale");
  return gst_element_register (
      plugin, "cudagrayscale", GST_RANK_NONE, GST_TYPE_CUDA_GRAYSCALE);
}

GST_PLUGIN_DEFINE (GST_VERSION_MAJOR, GST_VERSION_MINOR, cudagrayscale,
    "Converts video to gray with CUDA", plugin_init, VERSION, "LGPL", PACKAGE,
    PACKAGE_ORIGIN)
