/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* CUDA memory made of the cache's chunks. To other elements it is an ordinary
 * GstCudaMemory. */

#pragma once

#include "cuda/context.h"
#include "gst/memory/cuda/gstcuda.h"

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstCudaAllocator, gst_object_unref)
G_DECLARE_FINAL_TYPE (CgsDeviceAllocator, cgs_device_allocator, CGS,
    DEVICE_ALLOCATOR, GstCudaAllocator)

/* What all memory of one allocator has in common. */
typedef struct {
  GstCudaContext *shared;
  CgsCudaContext *context;
  GstVideoInfo info;
  GstMiniObject *stream; /* its GstCudaStream, or NULL */
  gboolean unknown_readers; /* other streams may read it after its release */
  gboolean uncleared; /* not zeroed; needs a stream or unknown readers */
} CgsDeviceMemorySpec;

/* Takes its own references. */
CgsDeviceAllocator *cgs_device_allocator_new (const CgsDeviceMemorySpec *spec);

/* Unless the spec says otherwise, the memory is zeroed, so that padding never
 * shows what it held before. */
GstMemory *cgs_device_allocator_alloc (
    CgsDeviceAllocator *self, GError **error);

/* The stream that may still use one of its memories after its release, or
 * NULL. */
gpointer cgs_device_allocator_busy_stream (const CgsDeviceAllocator *self);
