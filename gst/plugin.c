/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "gst/gstcudagrayscale.h"

static gboolean
plugin_init (GstPlugin *plugin)
{
  return GST_ELEMENT_REGISTER (cudagrayscale, plugin);
}

GST_PLUGIN_DEFINE (GST_VERSION_MAJOR, GST_VERSION_MINOR, cudagrayscale,
    "Converts video to gray with CUDA", plugin_init, VERSION, "LGPL", PACKAGE,
    PACKAGE_ORIGIN)
