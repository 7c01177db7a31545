/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gst/memory/allocation.h"

#include "gst/common/report.h"
#include "gst/memory/cuda/interop.h"
#include "gst/memory/host-pool.h"

/* v4l2src sizes its queue by the buffers that we say are held: the one being
 * converted, and those that downstream keeps if gray passes through. */
static guint
buffers_held (const CgsVideo *in, GstQuery *decided)
{
  guint downstream = 0;
  GstCaps *caps;
  CgsVideo out;

  if (!decided || gst_query_get_n_allocation_pools (decided) == 0)
    return 1;
  gst_query_parse_allocation (decided, &caps, NULL);
  if (in->format.model == CGS_MODEL_GRAY && cgs_video_parse (&out, caps) &&
      g_str_equal (in->format.name, out.format.name)) {
    gst_query_parse_nth_allocation_pool (
        decided, 0, NULL, NULL, &downstream, NULL);
  }
  return 1 + downstream;
}

gboolean
cgs_allocation_propose (GstBaseTransform *element, CgsCudaContext *context,
    GstObject *shared, GstMiniObject **stream, GstQuery *decided,
    GstQuery *query)
{
  g_autoptr (GstBufferPool) pool = NULL;
  gboolean need_pool;
  GstCaps *caps;
  CgsVideo video;
  guint size;

  gst_query_parse_allocation (query, &caps, &need_pool);
  if (!caps || !gst_caps_is_fixed (caps) || !cgs_video_parse (&video, caps) ||
      !cgs_video_measure (&video, NULL))
    return FALSE;

  /* Without this, cameras and decoders would copy their frames. */
  gst_query_add_allocation_meta (query, GST_VIDEO_META_API_TYPE, NULL);
  size = video.default_layout.size;
  if (video.cuda) {
    /* videocrop cannot copy CUDA memory, so it needs the crop meta. For system
     * memory we do not offer that, since an overlay between videocrop and us
     * would draw outside the crop. */
    gst_query_add_allocation_meta (query, GST_VIDEO_CROP_META_API_TYPE, NULL);
    /* GStreamer's CUDA producers make no gray and no float. */
    if (need_pool && shared && video.gst_format != GST_VIDEO_FORMAT_UNKNOWN &&
        video.format.model != CGS_MODEL_GRAY && !video.format.is_float)
      pool = cgs_interop_input_pool_new (
          element->sinkpad, shared, context, stream, caps, &size);
    if (pool)
      gst_query_add_allocation_pool (query, pool, size, 0, 0);
    return TRUE;
  }

  if (need_pool)
    pool = cgs_host_pool_new (context, caps, size, NULL, FALSE);
  gst_query_add_allocation_pool (
      query, pool, size, buffers_held (&video, decided), 0);
  GST_DEBUG_OBJECT (element,
      "input pool: proposing %" GST_PTR_FORMAT " with %s buffers of %u bytes",
      pool, context ? "pinned" : "pageable", size);
  return TRUE;
}

/* Configures downstream's pool as the first entry of @query has it. The pool
 * may change what it cannot serve, such as the size. */
static gboolean
adopt_pool (GstQuery *query, guint least_size, GstAllocator *allocator,
    const GstAllocationParams *params, gboolean with_meta)
{
  g_autoptr (GstBufferPool) pool = NULL;
  GstStructure *config;
  guint size, least, most;
  GstCaps *caps;

  gst_query_parse_allocation (query, &caps, NULL);
  gst_query_parse_nth_allocation_pool (query, 0, &pool, &size, &least, &most);
  size = MAX (size, least_size);
  config = gst_buffer_pool_get_config (pool);
  gst_buffer_pool_config_set_params (config, caps, size, least, most);
  gst_buffer_pool_config_set_allocator (config, allocator, params);
  if (with_meta)
    gst_buffer_pool_config_add_option (
        config, GST_BUFFER_POOL_OPTION_VIDEO_META);
  if (gst_buffer_pool_set_config (pool, config))
    return TRUE;
  config = gst_buffer_pool_get_config (pool);
  if (gst_buffer_pool_config_validate_params (config, caps, size, least, most))
    return gst_buffer_pool_set_config (pool, config);
  gst_structure_free (config);
  return FALSE;
}

/* On the GPU, output comes from a pool of ours: downstream's would not be
 * pinned, and GStreamer's CUDA pool cannot hold gray. Ours allocate on demand,
 * so that running out of memory is reported for a frame, by
 * cgs_allocation_explain (). */
gboolean
cgs_allocation_decide (GstElement *element, CgsCudaContext *context,
    GstObject *shared, gboolean stream_ordered, GstQuery *query, GError **error)
{
  const gboolean has_entry = gst_query_get_n_allocation_pools (query) > 0;
  const gboolean takes_meta =
      gst_query_find_allocation_meta (query, GST_VIDEO_META_API_TYPE, NULL);
  g_autoptr (GstBufferPool) proposed = NULL;
  g_autoptr (GstBufferPool) pool = NULL;
  g_autoptr (GstAllocator) allocator = NULL;
  GstAllocationParams params = { 0 };
  guint size, held = 0;
  GstCaps *caps;
  CgsVideo out;

  gst_query_parse_allocation (query, &caps, NULL);
  if (!cgs_video_from_caps (&out, caps, error))
    return FALSE;
  size = out.default_layout.size;
  if (has_entry)
    gst_query_parse_nth_allocation_pool (
        query, 0, &proposed, NULL, &held, NULL);
  if (gst_query_get_n_allocation_params (query) > 0)
    gst_query_parse_nth_allocation_param (query, 0, &allocator, &params);
  if (!context && proposed &&
      adopt_pool (query, size, allocator, &params, takes_meta))
    return TRUE;

  pool = out.cuda
      ? cgs_interop_pool_new (
            shared, context, &out, proposed, stream_ordered, &size, error)
      : cgs_host_pool_new (context, caps, size, &params, takes_meta);
  if (!pool)
    return FALSE;
  GST_DEBUG_OBJECT (element,
      "output pool: %" GST_PTR_FORMAT " with buffers of %u bytes; downstream "
      "%s video metas and proposed %" GST_PTR_FORMAT,
      pool, size, takes_meta ? "takes" : "takes no", proposed);

  if (has_entry)
    gst_query_set_nth_allocation_pool (query, 0, pool, size, held, 0);
  else
    gst_query_add_allocation_pool (query, pool, size, held, 0);
  return TRUE;
}

void
cgs_allocation_explain (
    GstBaseTransform *element, const CgsVideo *out, GError **error)
{
  g_autoptr (GstBufferPool) pool = gst_base_transform_get_buffer_pool (element);
  g_autoptr (GError) cause = cgs_interop_pool_take_error (pool);

  if (cause && !g_error_matches (cause, CGS_ERROR, CGS_ERROR_MEMORY)) {
    g_propagate_error (error, g_steal_pointer (&cause));
    return;
  }
  g_set_error (error, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_NO_SPACE_LEFT,
      "Could not allocate %" G_GSIZE_FORMAT " bytes for a %dx%d %s frame: "
      "out of %s. Free some, or use smaller or fewer frames",
      out->default_layout.size, out->width, out->rows, out->format.name,
      out->cuda ? "GPU memory" : "memory");
}
