/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* CUDA memory as an application would make it. Only built with libgstcuda. */

#pragma once

#include "gst/memory/cuda/gstcuda.h"
#include "picture.h"

#if CGS_HAVE_STREAMS
typedef GstCudaStream GpuStream;
#else
typedef struct _GpuStream GpuStream; /* always NULL */
#endif

/* The context that @element answers a query with. */
GstCudaContext *gpu_context_of (GstElement *element);

/* @caps with the CUDAMemory feature. */
GstCaps *gpu_caps (const GstCaps *caps);

GstMemory *gpu_memory_new_as (GstCudaContext *context, GpuStream *stream,
    GstVideoFormat format, gint width, gint height);

/* RGBA memory with room for @rows of @row_bytes. */
GstMemory *gpu_memory_new (
    GstCudaContext *context, GpuStream *stream, gint row_bytes, gint rows);

/* The picture's bytes exactly as they lie, described by a meta. */
GstBuffer *gpu_upload_verbatim (
    GstCudaContext *context, const Picture *picture);

/* The picture in pitched rows, with no meta. Where GStreamer's allocator takes
 * RGB, the memory says RGB. */
GstBuffer *gpu_upload_pitched (
    GstCudaContext *context, GpuStream *stream, const Picture *picture);

/* The pitch of a buffer of CUDA memory, or 0. */
gint gpu_pitch (GstBuffer *buffer);
