/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gst/buffer/mapping.h"

#include "gst/memory/cuda/interop.h"

/* The memories that hold a plane, and where its top row is in them. */
typedef struct {
  gint plane;
  guint first, count;
  gsize top;
} Span;

static Span
find_span (const CgsBufferLayout *layout, GstBuffer *buffer, gint plane)
{
  Span span = { .plane = plane, .count = 1 };
  const gsize start = layout->start[plane];
  gsize skip = start;

  if (gst_buffer_n_memory (buffer) > 1) {
    gst_buffer_find_memory (
        buffer, start, layout->length[plane], &span.first, &span.count, &skip);
  }
  span.top = skip + (layout->planes.offset[plane] - start);
  return span;
}

gboolean
cgs_mapping_open (CgsMapping *mapping, CgsImage *image, gint last_plane,
    const CgsBufferLayout *layout, GstBuffer *buffer, GstMapFlags flags,
    CgsCudaContext *context, GError **error)
{
  const CgsVideo *video = &layout->picture;
  const gint n_planes = image->n_planes;
  gboolean on_device = TRUE;
  Span spans[CGS_FORMAT_PLANES];

  image->width = video->width;
  image->height = video->rows;
  for (gint i = 0; i < n_planes; i++) {
    spans[i] = find_span (
        layout, buffer, last_plane > 0 && i == n_planes - 1 ? last_plane : i);
    on_device = on_device && spans[i].count == 1 &&
        cgs_interop_memory_is_in (
            gst_buffer_peek_memory (buffer, spans[i].first), context);
  }
  image->memory = on_device ? CGS_MEMORY_DEVICE : CGS_MEMORY_PAGEABLE;

  for (gint i = 0; i < n_planes; i++) {
    /* A plane that straddles memories is copied into one, which only reading
     * allows. */
    GstMemory *memory = spans[i].count == 1 || !(flags & GST_MAP_WRITE)
        ? gst_buffer_get_memory_range (
              buffer, spans[i].first, (gint) spans[i].count)
        : NULL;
    GstMapInfo *map = &mapping->map[i];
    CgsPlane *plane = &image->plane[i];

    plane->stream = NULL;
    if (!memory ||
        !(on_device
                ? cgs_interop_memory_map (memory, map, flags, &plane->stream)
                : gst_memory_map (memory, map, flags))) {
      g_set_error (error, GST_RESOURCE_ERROR,
          flags & GST_MAP_WRITE ? GST_RESOURCE_ERROR_WRITE
                                : GST_RESOURCE_ERROR_READ,
          "Could not map the %s buffer's %s",
          flags & GST_MAP_WRITE ? "output" : "input",
          memory ? memory->allocator->mem_type : "memories");
      g_clear_pointer (&memory, gst_memory_unref);
      return FALSE;
    }
    mapping->n_maps++;

    plane->data = map->data + spans[i].top;
    plane->stride = layout->planes.stride[spans[i].plane];
    plane->row_bytes = cgs_video_row_bytes (video, spans[i].plane);
    plane->rows = layout->rows[spans[i].plane];
  }
  return TRUE;
}

void
cgs_mapping_clear (CgsMapping *mapping)
{
  while (mapping->n_maps > 0) {
    GstMapInfo *map = &mapping->map[--mapping->n_maps];
    GstMemory *memory = map->memory;

    gst_memory_unmap (memory, map);
    gst_memory_unref (memory);
  }
}
