/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Takes the place of this directory in a build without libgstcuda. No memory
 * is CUDA memory then, and the templates do not offer it. */

#include "gst/memory/cuda/interop.h"

CgsCudaContext *
cgs_interop_open (
    GstElement *element, GstObject **shared, gint device_id, GError **error)
{
  if (!cgs_cuda_init (error))
    return NULL;
  return cgs_cuda_context_new_primary (MAX (device_id, 0), error);
}

void
cgs_interop_set_context (GstElement *element, GstObject **shared,
    GstContext *context, gint device_id)
{
}

gboolean
cgs_interop_answer_query (
    GstElement *element, GstObject **shared, GstQuery *query)
{
  return FALSE;
}

const GstVideoInfo *
cgs_interop_memory_info (GstMemory *memory)
{
  return NULL;
}

gboolean
cgs_interop_memory_is_in (GstMemory *memory, CgsCudaContext *context)
{
  return FALSE;
}

GstBufferPool *
cgs_interop_input_pool_new (GstPad *sinkpad, GstObject *shared,
    CgsCudaContext *context, GstMiniObject **stream, GstCaps *caps, guint *size)
{
  return NULL;
}

GError *
cgs_interop_pool_take_error (GstBufferPool *pool)
{
  return NULL;
}

CGS_ABSENT (cgs_interop_memory_defer)
CGS_ABSENT (cgs_interop_memory_map)
CGS_ABSENT (cgs_interop_memory_own_stream)
CGS_ABSENT (cgs_interop_memory_read)
CGS_ABSENT (cgs_interop_pool_new)
