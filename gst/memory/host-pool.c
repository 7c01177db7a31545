/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gst/memory/host-pool.h"

#include "gst/common/idle-buffers.h"
#include "gst/memory/host-allocator.h"

#include <gst/video/video.h>

G_DECLARE_FINAL_TYPE (
    CgsHostPool, cgs_host_pool, CGS, HOST_POOL, GstVideoBufferPool)

struct _CgsHostPool {
  GstVideoBufferPool parent;
  GstAllocator *allocator;
  GstBufferPoolClass *delegate; /* the video pool's class, or the plain one's */
};

G_DEFINE_TYPE (CgsHostPool, cgs_host_pool, GST_TYPE_VIDEO_BUFFER_POOL)

static gboolean
is_ordinary_video (GstCaps *caps)
{
  GstVideoInfo info;

  return caps && gst_caps_is_fixed (caps) &&
      gst_video_info_from_caps (&info, caps) && info.size > 0;
}

static gboolean
cgs_host_pool_set_config (GstBufferPool *pool, GstStructure *config)
{
  CgsHostPool *self = CGS_HOST_POOL (pool);
  GstAllocator *allocator = NULL;
  GstAllocationParams params;
  GstCaps *caps;

  if (!gst_buffer_pool_config_get_params (config, &caps, NULL, NULL, NULL) ||
      !gst_buffer_pool_config_get_allocator (config, &allocator, &params))
    return FALSE;
  if (!allocator || g_strcmp0 (allocator->mem_type, GST_ALLOCATOR_SYSMEM) == 0)
    gst_buffer_pool_config_set_allocator (config, self->allocator, &params);

  self->delegate = is_ordinary_video (caps)
      ? cgs_host_pool_parent_class
      : g_type_class_peek (GST_TYPE_BUFFER_POOL);
  return self->delegate->set_config (pool, config);
}

static GstFlowReturn
cgs_host_pool_alloc_buffer (
    GstBufferPool *pool, GstBuffer **buffer, GstBufferPoolAcquireParams *params)
{
  return CGS_HOST_POOL (pool)->delegate->alloc_buffer (pool, buffer, params);
}

static void
cgs_host_pool_finalize (GObject *object)
{
  gst_object_unref (CGS_HOST_POOL (object)->allocator);
  G_OBJECT_CLASS (cgs_host_pool_parent_class)->finalize (object);
}

static void
cgs_host_pool_class_init (CgsHostPoolClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = cgs_host_pool_finalize;
  GST_BUFFER_POOL_CLASS (klass)->set_config = cgs_host_pool_set_config;
  GST_BUFFER_POOL_CLASS (klass)->alloc_buffer = cgs_host_pool_alloc_buffer;
  cgs_pool_class_free_idle_buffers (GST_BUFFER_POOL_CLASS (klass));
}

static void
cgs_host_pool_init (CgsHostPool *self)
{
}

GstBufferPool *
cgs_host_pool_new (CgsCudaContext *context, GstCaps *caps, guint size,
    const GstAllocationParams *params, gboolean with_meta)
{
  GstBufferPool *pool =
      gst_object_ref_sink (g_object_new (cgs_host_pool_get_type (), NULL));
  GstStructure *config = gst_buffer_pool_get_config (pool);

  CGS_HOST_POOL (pool)->allocator = cgs_host_allocator_new (context);
  gst_buffer_pool_config_set_params (config, caps, size, 0, 0);
  gst_buffer_pool_config_set_allocator (
      config, CGS_HOST_POOL (pool)->allocator, params);
  if (with_meta) {
    gst_buffer_pool_config_add_option (
        config, GST_BUFFER_POOL_OPTION_VIDEO_META);
  }
  gst_buffer_pool_set_config (pool, config);
  return pool;
}
