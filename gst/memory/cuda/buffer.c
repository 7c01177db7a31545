/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gst/memory/cuda/buffer.h"

/* Gray has the pitch of system memory, which makes it a compact tensor. Any
 * other pitch suits textures, and the rows of every plane. */
static gsize
choose_pitch (GstCudaContext *shared, const CgsVideo *video)
{
  const gsize alignment = gst_cuda_context_get_texture_alignment (shared);
  gsize row_bytes = 0;

  if (video->format.model == CGS_MODEL_GRAY)
    return video->default_layout.stride[0];
  for (gint i = 0; i < video->format.n_planes; i++)
    row_bytes = MAX (row_bytes, cgs_video_row_bytes (video, i));
  return GST_ROUND_UP_N (row_bytes, alignment);
}

/* The planes lie as in libgstcuda's own memory: with one pitch, and with room
 * for an even height where chroma has half the rows. libgstcuda aborts (1.22)
 * or fails on memory that says gray, so the memory of gray says RGBA, with rows
 * of as many bytes. */
gboolean
cgs_device_buffer_describe (CgsDeviceMemorySpec *spec, const CgsVideo *video)
{
  const gboolean is_gray = video->format.model == CGS_MODEL_GRAY;
  const gsize pitch = choose_pitch (spec->shared, video);
  const CgsLayout layout = cgs_video_pitched_layout (video, pitch);
  GstVideoInfo *info = &spec->info;

  if (!gst_video_info_set_format (info,
          is_gray ? GST_VIDEO_FORMAT_RGBA : video->gst_format,
          is_gray ? (cgs_video_row_bytes (video, 0) + 3) / 4
                  : (gsize) video->width,
          video->rows))
    return FALSE;
  for (gint i = 0; i < video->format.n_planes; i++) {
    info->stride[i] = (gint) pitch;
    info->offset[i] = layout.offset[i];
  }
  info->size = layout.size;
  if (video->format.n_planes > 1 && video->format.plane[1].y_shift > 0)
    info->size += pitch * (video->rows % 2);
  return info->size <= G_MAXUINT;
}

GstBuffer *
cgs_device_buffer_new (
    CgsDeviceAllocator *allocator, const CgsVideo *video, GError **error)
{
  GstMemory *memory = cgs_device_allocator_alloc (allocator, error);
  GstVideoInfo *info;
  GstBuffer *buffer;

  if (!memory)
    return NULL;
  info = &GST_CUDA_MEMORY_CAST (memory)->info;
  buffer = gst_buffer_new ();
  gst_buffer_append_memory (buffer, memory);
  if (video->gst_format != GST_VIDEO_FORMAT_UNKNOWN) {
    gst_buffer_add_video_meta_full (buffer, GST_VIDEO_FRAME_FLAG_NONE,
        video->gst_format, video->width, video->height, video->format.n_planes,
        info->offset, info->stride);
  }
  return buffer;
}
