/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The element's downstream peer: it answers queries, and checks each frame. */

#include "fuzz.h"

/* A small frame could otherwise be enlarged to gigabytes. */
#define MAX_ENLARGED_PIXELS (1 << 18)

/* These are NULL in a build without AddressSanitizer. */
__attribute__ ((weak)) const char *__asan_locate_address (
    void *address, char *name, size_t name_size, void **start, size_t *size);
__attribute__ ((weak)) void __asan_poison_memory_region (
    const volatile void *start, size_t size);

/* An allocator may leave slack after a frame, where an overflow would go
 * unseen. Once it is poisoned, the next frame in this buffer cannot do so. */
static void
poison_slack (GstBuffer *buffer)
{
  GstMapInfo map;
  void *block;
  gsize size;

  if (!__asan_locate_address || !buffer->pool ||
      !gst_buffer_map (buffer, &map, GST_MAP_READ))
    return;
  if (g_str_equal (
          __asan_locate_address (map.data, NULL, 0, &block, &size), "heap")) {
    const guint8 *end = map.data + map.size;

    g_assert_true (end <= (guint8 *) block + size);
    __asan_poison_memory_region (end, (guint8 *) block + size - end);
  }
  gst_buffer_unmap (buffer, &map);
}

static void
check_plane (const GstVideoMeta *meta, const GstVideoInfo *info, guint plane,
    gint64 size)
{
  const gint64 first = (gint64) meta->offset[plane];
  gint64 rows = GST_VIDEO_INFO_FIELD_HEIGHT (info), row_bytes, last;

  if (GST_VIDEO_INFO_N_PLANES (info) > 0) {
    /* In every output format, plane N starts with component N. */
    rows = GST_VIDEO_SUB_SCALE (info->finfo->h_sub[plane], rows);
    row_bytes = (gint64) GST_VIDEO_INFO_COMP_WIDTH (info, plane) *
        GST_VIDEO_INFO_COMP_PSTRIDE (info, plane);
  } else {
    /* Floats take two or four bytes, and rows are rounded up to four. */
    row_bytes = (gint64) info->width * (info->stride[0] / info->width);
    if (info->width < 3)
      row_bytes = (gint64) info->width * 2;
  }
  g_assert_cmpint (first, <=, size);
  last = first + (rows - 1) * meta->stride[plane];
  g_assert_cmpint (MIN (first, last), >=, 0);
  g_assert_cmpint (MAX (first, last) + row_bytes, <=, size);
}

static GstFlowReturn
check_frame (GstPad *pad, GstObject *parent, GstBuffer *buffer)
{
  Downstream *downstream = gst_pad_get_element_private (pad);
  g_autoptr (GstCaps) caps = gst_pad_get_current_caps (pad);
  const GstVideoMeta *meta = gst_buffer_get_video_meta (buffer);
  const gsize size = gst_buffer_get_size (buffer);
  GstVideoInfo info;

  g_assert_true (caps && guess_layout (&info, caps));
  if (!meta || !downstream->takes_video_meta)
    g_assert_cmpuint (size, >=, info.size);
  for (guint i = 0; meta && i < MAX (info.finfo->n_planes, 1); i++)
    check_plane (meta, &info, i, (gint64) size);
  poison_slack (buffer);
  downstream->frames++;
  gst_buffer_unref (buffer);
  return GST_FLOW_OK;
}

static gboolean
answer_allocation (Downstream *downstream, GstQuery *query)
{
  if (downstream->takes_video_meta)
    gst_query_add_allocation_meta (query, GST_VIDEO_META_API_TYPE, NULL);
  if (downstream->takes_crop_meta)
    gst_query_add_allocation_meta (query, GST_VIDEO_CROP_META_API_TYPE, NULL);
  if (downstream->has_params)
    gst_query_add_allocation_param (query, NULL, &downstream->params);
  if (downstream->has_pool || downstream->pool_size) {
    g_autoptr (GstBufferPool) pool =
        downstream->has_pool ? gst_video_buffer_pool_new () : NULL;

    gst_query_add_allocation_pool (query, pool, downstream->pool_size,
        downstream->min_buffers, downstream->max_buffers);
  }
  return downstream->answers;
}

static gboolean
answer_query (GstPad *pad, GstObject *parent, GstQuery *query)
{
  Downstream *downstream = gst_pad_get_element_private (pad);
  g_autoptr (GstCaps) result = NULL;
  GstCaps *caps;

  switch (GST_QUERY_TYPE (query)) {
    case GST_QUERY_CAPS:
      gst_query_parse_caps (query, &caps);
      result = caps ? gst_caps_intersect_full (
                          caps, downstream->caps, GST_CAPS_INTERSECT_FIRST)
                    : gst_caps_ref (downstream->caps);
      gst_query_set_caps_result (query, result);
      return TRUE;
    case GST_QUERY_ACCEPT_CAPS:
      gst_query_parse_accept_caps (query, &caps);
      gst_query_set_accept_caps_result (query,
          gst_caps_can_intersect (caps, downstream->caps) &&
              count_pixels (caps) <=
                  MAX (downstream->input_pixels, MAX_ENLARGED_PIXELS));
      return TRUE;
    case GST_QUERY_ALLOCATION:
      return answer_allocation (downstream, query);
    default:
      return FALSE;
  }
}

static gboolean
accept_event (GstPad *pad, GstObject *parent, GstEvent *event)
{
  gst_event_unref (event);
  return TRUE;
}

void
downstream_init (Downstream *downstream)
{
  GstPad *pad = gst_object_ref_sink (gst_pad_new ("sink", GST_PAD_SINK));

  *downstream = (Downstream){ .pad = pad, .caps = gst_caps_new_any () };
  gst_pad_set_element_private (pad, downstream);
  gst_pad_set_chain_function (pad, check_frame);
  gst_pad_set_query_function (pad, answer_query);
  gst_pad_set_event_function (pad, accept_event);
  gst_pad_set_active (pad, TRUE);
}

void
take_allocation (Input *input, Downstream *downstream)
{
  const guint choices = take (input, 256);

  downstream->answers = (choices & 7) != 7;
  downstream->takes_video_meta = (choices & 8) != 0;
  downstream->takes_crop_meta = (choices & 16) != 0;
  downstream->has_pool = (choices & 32) != 0;
  downstream->has_params = (choices & 64) != 0;
  if (choices & 128) {
    downstream->pool_size = take_number (input);
    /* A pool that is used does allocate its size, which may be gigabytes. */
    if (downstream->has_pool)
      downstream->pool_size %= 1 << 20;
    downstream->min_buffers = take (input, 4);
    downstream->max_buffers = downstream->min_buffers * take (input, 3);
  }
  if (downstream->has_params) {
    downstream->params.align = ((gsize) 1 << take (input, 13)) - 1;
    downstream->params.prefix = take (input, 256);
    downstream->params.padding = take (input, 256);
  }
}
