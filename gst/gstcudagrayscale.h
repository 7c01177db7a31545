/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The element. gstcudagrayscale.c has its life cycle and negotiation,
 * properties.c its properties, allocation.c its pools, and frame.c the way of
 * a frame through it. */

#pragma once

#include "core/backend.h"
#include "cuda/context.h"
#include "gst/layout.h"

#include <gst/base/gstbasetransform.h>

#define GST_TYPE_CUDA_GRAYSCALE (gst_cuda_grayscale_get_type ())
G_DECLARE_FINAL_TYPE (
    GstCudaGrayscale, gst_cuda_grayscale, GST, CUDA_GRAYSCALE, GstBaseTransform)

typedef enum {
  GST_CUDA_GRAYSCALE_BACKEND_AUTO,
  GST_CUDA_GRAYSCALE_BACKEND_CUDA,
  GST_CUDA_GRAYSCALE_BACKEND_CPU,
} GstCudaGrayscaleBackend;

struct _GstCudaGrayscale {
  GstBaseTransform parent;

  /* Under the object lock. */
  GstCudaGrayscaleBackend wanted_backend;
  gint device_id;
  guint n_threads;
  CgsSettings settings;
  gboolean replan; /* the settings or the caps have changed */
  gboolean custom_unheeded; /* custom-weights were set and not yet warned of */
  GHashTable *refusals; /* property -> why its last value was refused */
  GstObject *shared; /* the GstCudaContext */
  GstStructure *identity; /* the stats that name the back end */
  guint64 frames, staged_frames;

  /* From READY on, and changed under the object lock. */
  CgsBackend *backend;
  CgsCudaContext *context; /* NULL for the CPU back end */

  /* For the streaming thread. */
  CgsVideo in, out;
  CgsPlan plan;
  guint frame_threads;
  CgsBufferLayout in_layout; /* of the frame in hand */
  gboolean downstream_takes_meta;
  gboolean warned_of_size;
  gchar *last_error;
};

/* Posts @error, unless it was the last thing to happen: GStreamer retries
 * refused caps with every event and buffer. */
void gst_cuda_grayscale_post_error (
    GstCudaGrayscale *self, const GError *error);

void gst_cuda_grayscale_install_properties (GObjectClass *klass);
void gst_cuda_grayscale_install_allocation (GstBaseTransformClass *klass);
void gst_cuda_grayscale_install_frame (GstBaseTransformClass *klass);

/* Fails if a property was last given a value that it cannot take. */
gboolean gst_cuda_grayscale_check_properties (
    GstCudaGrayscale *self, GError **error);
