/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The pools on both sides of the element. */

#include "gst/gstcudagrayscale.h"
#include "gst/host-pool.h"
#include "gst/interop/interop.h"

/* v4l2src sizes its queue by the buffers that we say are held: the one being
 * converted, and those that downstream keeps if gray passes through. */
static guint
buffers_held (GstCudaGrayscale *self, GstQuery *decide_query)
{
  guint downstream = 0;

  if (self->in.format == self->out.format &&
      self->in.format->family == CGS_FAMILY_GRAY && decide_query &&
      gst_query_get_n_allocation_pools (decide_query) > 0) {
    gst_query_parse_nth_allocation_pool (
        decide_query, 0, NULL, NULL, &downstream, NULL);
  }
  return 1 + downstream;
}

/* Downstream's metas are not passed on: we could not honour a crop. */
static gboolean
gst_cuda_grayscale_propose_allocation (
    GstBaseTransform *trans, GstQuery *decide_query, GstQuery *query)
{
  GstCudaGrayscale *self = GST_CUDA_GRAYSCALE (trans);
  g_autoptr (GstBufferPool) pool = NULL;
  gboolean need_pool;
  GstCaps *caps;
  CgsVideo video;
  guint size;

  gst_query_parse_allocation (query, &caps, &need_pool);
  if (!caps || !gst_caps_is_fixed (caps) ||
      !cgs_video_parse (&video, caps, NULL) || !cgs_video_check (&video, NULL))
    return FALSE;

  /* Without it, v4l2src and decoders would copy padded frames. */
  gst_query_add_allocation_meta (query, GST_VIDEO_META_API_TYPE, NULL);
  /* CUDA producers do best with their own pool, on their own stream. */
  if (video.cuda)
    return TRUE;

  size = cgs_video_default_layout (&video).size;
  if (need_pool)
    pool = cgs_host_pool_new (self->context, caps, size, NULL, FALSE);
  gst_query_add_allocation_pool (
      query, pool, size, buffers_held (self, decide_query), 0);
  return TRUE;
}

/* Output always comes from a pool of ours: downstream's would not be pinned,
 * and GStreamer's CUDA pool cannot hold gray. It allocates on demand, so that
 * running out of memory is reported for a frame, in our words. */
static gboolean
gst_cuda_grayscale_decide_allocation (GstBaseTransform *trans, GstQuery *query)
{
  GstCudaGrayscale *self = GST_CUDA_GRAYSCALE (trans);
  const gboolean has_entry = gst_query_get_n_allocation_pools (query) > 0;
  g_autoptr (GstBufferPool) proposed = NULL;
  g_autoptr (GstBufferPool) pool = NULL;
  g_autoptr (GError) error = NULL;
  GstAllocationParams params = { 0 };
  guint size = cgs_video_default_layout (&self->out).size, held = 0;
  GstCaps *caps;

  gst_query_parse_allocation (query, &caps, NULL);
  if (has_entry)
    gst_query_parse_nth_allocation_pool (
        query, 0, &proposed, NULL, &held, NULL);
  if (gst_query_get_n_allocation_params (query) > 0)
    gst_query_parse_nth_allocation_param (query, 0, NULL, &params);
  self->downstream_takes_meta =
      gst_query_find_allocation_meta (query, GST_VIDEO_META_API_TYPE, NULL);

  if (self->out.cuda) {
    pool = cgs_interop_pool_new (
        self->shared, self->context, &self->out, proposed, &size, &error);
  } else {
    pool = cgs_host_pool_new (
        self->context, caps, size, &params, self->downstream_takes_meta);
  }
  if (!pool) {
    gst_cuda_grayscale_post_error (self, error);
    return FALSE;
  }

  if (has_entry)
    gst_query_set_nth_allocation_pool (query, 0, pool, size, held, 0);
  else
    gst_query_add_allocation_pool (query, pool, size, held, 0);
  return TRUE;
}

void
gst_cuda_grayscale_install_allocation (GstBaseTransformClass *klass)
{
  klass->propose_allocation = gst_cuda_grayscale_propose_allocation;
  klass->decide_allocation = gst_cuda_grayscale_decide_allocation;
}
