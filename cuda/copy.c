/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "cuda/copy.h"

#ifdef __SSE2__
#include <emmintrin.h>
#endif

#define PREFETCH_DISTANCE 2048

static guint8 *
lowest_row (const CgsPlane *plane, gint first, gint end)
{
  return plane->data + (plane->stride < 0 ? end - 1 : first) * plane->stride;
}

/* The start of the pinned allocation that holds @byte, or 0. */
static CUdeviceptr
pinned_range (const guint8 *byte)
{
  CUpointer_attribute attributes[] = { CU_POINTER_ATTRIBUTE_MEMORY_TYPE,
    CU_POINTER_ATTRIBUTE_RANGE_START_ADDR };
  guint type = 0;
  CUdeviceptr start = 0;
  gpointer values[] = { &type, &start };

  cgs_driver.cuPointerGetAttributes (
      G_N_ELEMENTS (attributes), attributes, values, (CUdeviceptr) byte);
  return type == CU_MEMORYTYPE_HOST ? start : 0;
}

gboolean
cgs_image_is_pinned (const CgsImage *image)
{
  for (gint i = 0; i < image->n_planes; i++) {
    const CgsPlane *plane = &image->plane[i];
    const guint8 *first = lowest_row (plane, 0, plane->rows);
    const guint8 *last =
        first + ABS (plane->stride) * (plane->rows - 1) + plane->row_bytes - 1;
    const CUdeviceptr range = pinned_range (first);

    if (range == 0 || pinned_range (last) != range)
      return FALSE;
  }
  return TRUE;
}

guint8 *
cgs_image_device_address (const CgsImage *image)
{
  CUpointer_attribute attribute = CU_POINTER_ATTRIBUTE_DEVICE_POINTER;
  CUdeviceptr address = 0;
  gpointer value = &address;

  if (cgs_image_is_pinned (image)) {
    cgs_driver.cuPointerGetAttributes (
        1, &attribute, &value, (CUdeviceptr) image->plane[0].data);
  }
  return (guint8 *) address;
}

static CUmemorytype
memory_type (const CgsImage *image)
{
  return image->memory == CGS_MEMORY_DEVICE ? CU_MEMORYTYPE_DEVICE
                                            : CU_MEMORYTYPE_HOST;
}

gboolean
cgs_copy_rows (const CgsImage *to, const CgsImage *from, gint plane, gint first,
    gint end, CUstream stream, GError **error)
{
  const CgsPlane *source = &from->plane[plane], *target = &to->plane[plane];
  /* The driver reads the address that the memory type names. */
  CUDA_MEMCPY2D copy = {
    .srcMemoryType = memory_type (from),
    .srcPitch = ABS (source->stride),
    .dstMemoryType = memory_type (to),
    .dstPitch = ABS (target->stride),
    .WidthInBytes = source->row_bytes,
    .Height = end - first,
  };

  if (first == end)
    return TRUE;
  copy.srcHost = lowest_row (source, first, end);
  copy.srcDevice = (CUdeviceptr) copy.srcHost;
  copy.dstHost = lowest_row (target, first, end);
  copy.dstDevice = (CUdeviceptr) copy.dstHost;
  /* A plain copy of a large frame is a little faster. */
  if (copy.srcPitch == copy.WidthInBytes &&
      copy.dstPitch == copy.WidthInBytes) {
    return CGS_CALL (error, cuMemcpyAsync, copy.dstDevice, copy.srcDevice,
        copy.WidthInBytes * copy.Height, stream);
  }
  return CGS_CALL (error, cuMemcpy2DAsync, &copy, stream);
}

/* Only the GPU reads the copy, so it is written past the caches. */
static void
stage_row (guint8 *target, const guint8 *source, gsize bytes)
{
  gsize i = 0;

#ifdef __SSE2__
  for (; i + sizeof (__m128i) <= bytes; i += sizeof (__m128i)) {
    __builtin_prefetch ((gpointer) ((guintptr) source + i + PREFETCH_DISTANCE));
    _mm_stream_si128 ((__m128i *) (target + i),
        _mm_loadu_si128 ((const __m128i *) (source + i)));
  }
#endif
  memcpy (target + i, source + i, bytes - i);
}

void
cgs_stage_rows (
    const CgsImage *to, const CgsFrame *frame, gint plane, gint first, gint end)
{
  const CgsPlane *source = &frame->in.plane[plane], *target = &to->plane[plane];
  g_autofree guint8 *scratch =
      frame->unpacker.func ? cgs_frame_new_row (frame) : NULL;

  for (gint y = first; y < end; y++) {
    stage_row (target->data + y * target->stride,
        scratch ? cgs_frame_unpack_row (frame, y, scratch)
                : source->data + y * source->stride,
        source->row_bytes);
  }
#ifdef __SSE2__
  _mm_sfence ();
#endif
}

gboolean
cgs_fill_chroma (const CgsFrame *frame, CUstream stream, GError **error)
{
  const guint16 neutral = frame->plan->neutral;

  if (frame->out.memory != CGS_MEMORY_DEVICE) {
    cgs_frame_fill_chroma (frame);
    return TRUE;
  }
  for (gint i = 1; i < frame->out.n_planes; i++) {
    const CgsPlane *plane = &frame->out.plane[i];
    const CUdeviceptr top = (CUdeviceptr) plane->data;

    if (frame->plan->direct.out == CGS_U8
            ? !CGS_CALL (error, cuMemsetD2D8Async, top, plane->stride,
                  (guint8) neutral, plane->row_bytes, plane->rows, stream)
            : !CGS_CALL (error, cuMemsetD2D16Async, top, plane->stride, neutral,
                  plane->row_bytes / 2, plane->rows, stream))
      return FALSE;
  }
  return TRUE;
}
