/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gst/common/idle-buffers.h"

static GstBufferPoolClass *
base_class (void)
{
  return g_type_class_peek (GST_TYPE_BUFFER_POOL);
}

/* The base class stops a pool by freeing its idle buffers. */
static void
flush_start (GstBufferPool *pool)
{
  base_class ()->stop (pool);
}

/* The base class frees a buffer that has this flag. */
static void
release_buffer (GstBufferPool *pool, GstBuffer *buffer)
{
  if (GST_BUFFER_POOL_IS_FLUSHING (pool))
    GST_BUFFER_FLAG_SET (buffer, GST_BUFFER_FLAG_TAG_MEMORY);
  base_class ()->release_buffer (pool, buffer);
}

void
cgs_pool_class_free_idle_buffers (GstBufferPoolClass *klass)
{
  klass->flush_start = flush_start;
  klass->release_buffer = release_buffer;
}
