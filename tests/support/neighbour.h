/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Producers and consumers of numbered frames, which work late on streams of
 * their own. Only built with libgstcuda. */

#pragma once

#include "cuda/driver.h"
#include "gpu.h"
#include "cuda/context.h"
#include "rig.h"

#define WIDTH 256
#define HEIGHT 16
#define FULL_RANGE_NV12 RIG_CUDA_CAPS ", format=NV12, colorimetry=1:3:7:1"

/* A neighbour of the element. Its stream is blocking, as GStreamer's are. */
typedef struct {
  GstCudaContext *context;
  GpuStream *stream;
  CUstream handle;
  CUdeviceptr ballast;
  gsize ballast_size;
} Neighbour;

/* The element's context is current from the one call to the other. */
Neighbour neighbour_open (Rig *rig);
void neighbour_close (Neighbour *self);

/* Negotiates @format in CUDA memory to @out, and returns a buffer for it. */
GstBuffer *neighbour_start (Rig *rig, const Neighbour *neighbour,
    const gchar *format, const gchar *out);

/* A pool whose memory names the neighbour's stream. */
GstBufferPool *neighbour_new_pool (
    const Neighbour *self, GstCaps *caps, guint max_buffers);

/* Proposes such a pool to the element, as nvcodec's elements do. */
void neighbour_propose_pool (Neighbour *self, Rig *rig);

#if CGS_HAVE_STREAMS
/* From now on, upstream says that it works in the element's context. */
void neighbour_share_context (Rig *rig);

/* The pool that the element then offers for @caps, or NULL. It must announce
 * the size that it has. */
GstBufferPool *neighbour_ask_for_pool (Rig *rig, GstCaps *caps);

/* Does to that pool what NVDEC and its base class do: each configures it again,
 * and then it is activated. */
GstBufferPool *neighbour_take_pool (Rig *rig, GstCaps *caps);

/* Deactivates and drops @pool, which may be NULL. */
void neighbour_drop_pool (GstBufferPool *pool);

GstBuffer *neighbour_acquire (GstBufferPool *pool);
#endif

/* Makes whatever is queued next on @stream late. */
void neighbour_dawdle (const Neighbour *self, CUstream stream);

/* Queues a frame whose top half is @number's low byte, and the rest its high.
 */
void neighbour_write_number (
    const Neighbour *self, GstBuffer *buffer, gint row_bytes, guint number);

/* Queues a copy of the luma of @from, drops @from, and returns @to. */
GstBuffer *neighbour_read_on (
    const Neighbour *self, CUstream stream, GstBuffer *from, GstBuffer *to);
GstBuffer *neighbour_new_target (const Neighbour *self);

/* Maps @buffer on the host, and drops it. */
void expect_number (GstBuffer *buffer, guint number);

/* Reads @out on a stream that nothing orders, and so only what is complete. */
void expect_complete (const Neighbour *self, GstBuffer *out, guint number);
