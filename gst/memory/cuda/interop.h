/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Everything that needs libgstcuda: CUDAMemory and context sharing. In a build
 * without it, absent.c implements this header. */

#pragma once

#include "config.h"
#include "cuda/context.h"
#include "gst/common/video.h"

/* Whether CUDA memory is available in @context, which is NULL on the CPU. */
#define cgs_interop_serves(context) ((context) && HAVE_GST_CUDA)

/* @shared is where @element keeps its GstCudaContext, under its object lock. */

/* Sets @shared to the context of the application or of a neighbour, or else to
 * the device's primary context, which it announces. @device_id -1 takes any. */
CgsCudaContext *cgs_interop_open (
    GstElement *element, GstObject **shared, gint device_id, GError **error);

/* Keeps the first context that suits. Call it with the object lock. */
void cgs_interop_set_context (GstElement *element, GstObject **shared,
    GstContext *context, gint device_id);

gboolean cgs_interop_answer_query (
    GstElement *element, GstObject **shared, GstQuery *query);

/* Returns NULL unless @memory is CUDA memory. */
const GstVideoInfo *cgs_interop_memory_info (GstMemory *memory);

gboolean cgs_interop_memory_is_in (GstMemory *memory, CgsCudaContext *context);

/* Maps CUDA memory on the device. @stream is what to wait for before touching
 * it, or NULL. Only memory of our own pool may be mapped for writing. */
gboolean cgs_interop_memory_map (
    GstMemory *memory, GstMapInfo *map, GstMapFlags flags, gpointer *stream);

/* Maps CUDA memory for a reader outside the element, once it is complete. */
gboolean cgs_interop_memory_read (
    GstMemory *memory, GstMapInfo *map, gint *device_id);

/* The stream of CUDA @memory if it is one of our non-blocking ones, or NULL.
 */
gpointer cgs_interop_memory_own_stream (GstMemory *memory);

/* Marks CUDA memory as unfinished until its stream has caught up,
 * and returns that stream. It does nothing and returns NULL if there is none.
 */
gpointer cgs_interop_memory_defer (GstMemory *memory);

/* A pool that makes the producer ahead of @sinkpad work on a non-blocking
 * stream, or NULL if the producer should keep its own. The element keeps that
 * stream in @stream, since a second one would not be ordered after the first.
 * @size becomes that of the pool's buffers. */
GstBufferPool *cgs_interop_input_pool_new (GstPad *sinkpad, GstObject *shared,
    CgsCudaContext *context, GstMiniObject **stream, GstCaps *caps,
    guint *size);

/* A configured pool of CUDA memory for @video, and the @size of its buffers.
 * @proposed is downstream's pool, or NULL. With @stream_ordered, the memory has
 * a stream, from GStreamer 1.24 on. */
GstBufferPool *cgs_interop_pool_new (GstObject *shared, CgsCudaContext *context,
    const CgsVideo *video, GstBufferPool *proposed, gboolean stream_ordered,
    guint *size, GError **error);

/* Why such a @pool could not make a buffer. It is NULL for any other pool. */
GError *cgs_interop_pool_take_error (GstBufferPool *pool);
