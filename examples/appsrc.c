/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Converts an application's own frames, 8-bit and float. They are written into
 * the pool that the element proposes: its memory is pinned, so the GPU fetches
 * it with no copy on the host. */

#include <gst/app/app.h>

#define WIDTH 640
#define HEIGHT 480

static GstBufferPool *
get_proposed_pool (GstElement *source, GstCaps *caps)
{
  g_autoptr (GstPad) pad = gst_element_get_static_pad (source, "src");
  g_autoptr (GstQuery) query = gst_query_new_allocation (caps, TRUE);
  GstBufferPool *pool = NULL;

  /* The element answers once it has seen caps, and so a first frame. */
  if (gst_pad_peer_query (pad, query))
    gst_query_parse_nth_allocation_pool (query, 0, &pool, NULL, NULL, NULL);
  if (pool)
    gst_buffer_pool_set_active (pool, TRUE);
  return pool;
}

/* Fills @buffer with @pixel, converts it, and copies out the first result. */
static gboolean
convert (GstElement *source, GstElement *sink, GstBuffer *buffer,
    gconstpointer pixel, gsize sample_size, gpointer gray)
{
  g_autoptr (GstSample) sample = NULL;
  GstMapInfo map;

  if (gst_buffer_map (buffer, &map, GST_MAP_WRITE)) {
    for (gsize i = 0; i < map.size; i += 3 * sample_size)
      memcpy (map.data + i, pixel, 3 * sample_size);
    gst_buffer_unmap (buffer, &map);
  }
  gst_app_src_push_buffer (GST_APP_SRC (source), buffer);
  sample = gst_app_sink_try_pull_sample (GST_APP_SINK (sink), 30 * GST_SECOND);
  return sample &&
      gst_buffer_extract (gst_sample_get_buffer (sample), 0, gray, sample_size);
}

static gboolean
run (const gchar *format, gconstpointer pixel, gsize sample_size, gpointer gray)
{
  g_autoptr (GstElement) pipeline = gst_parse_launch (
      "appsrc name=source ! cudagrayscale ! appsink name=sink sync=false",
      NULL);
  g_autoptr (GstElement) source =
      gst_bin_get_by_name (GST_BIN (pipeline), "source");
  g_autoptr (GstElement) sink =
      gst_bin_get_by_name (GST_BIN (pipeline), "sink");
  g_autoptr (GstCaps) caps =
      gst_caps_new_simple ("video/x-raw", "format", G_TYPE_STRING, format,
          "width", G_TYPE_INT, WIDTH, "height", G_TYPE_INT, HEIGHT, NULL);
  g_autoptr (GstBufferPool) pool = NULL;
  GstBuffer *buffer =
      gst_buffer_new_allocate (NULL, 3 * sample_size * WIDTH * HEIGHT, NULL);
  gboolean ok;

  gst_app_src_set_caps (GST_APP_SRC (source), caps);
  gst_element_set_state (pipeline, GST_STATE_PLAYING);
  if (convert (source, sink, buffer, pixel, sample_size, gray))
    pool = get_proposed_pool (source, caps);

  ok = pool != NULL;
  for (gint i = 0; ok && i < 10; i++) {
    ok = gst_buffer_pool_acquire_buffer (pool, &buffer, NULL) == GST_FLOW_OK &&
        convert (source, sink, buffer, pixel, sample_size, gray);
  }

  gst_element_set_state (pipeline, GST_STATE_NULL);
  if (pool)
    gst_buffer_pool_set_active (pool, FALSE);
  return ok;
}

int
main (int argc, char **argv)
{
  const guint8 red[] = { 255, 0, 0 };
  const gfloat green[] = { 0, 1, 0 };
  guint8 gray;
  gfloat float_gray;

  gst_init (&argc, &argv);
  if (!run ("RGB", red, sizeof (gray), &gray) ||
      !run ("RGB_F32LE", green, sizeof (float_gray), &float_gray)) {
    g_printerr ("No frame came out. Is cudagrayscale in GST_PLUGIN_PATH?\n");
    return 1;
  }
  g_print ("8-bit red is %u, float green is %.4f\n", gray, float_gray);
  return 0;
}
