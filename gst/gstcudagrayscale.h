/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gst/base/gstbasetransform.h>

#define GST_TYPE_CUDA_GRAYSCALE (gst_cuda_grayscale_get_type ())
G_DECLARE_FINAL_TYPE (
    GstCudaGrayscale, gst_cuda_grayscale, GST, CUDA_GRAYSCALE, GstBaseTransform)

GST_ELEMENT_REGISTER_DECLARE (cudagrayscale)
