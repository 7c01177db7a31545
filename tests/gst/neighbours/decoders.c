/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* What the element reads from a decoder's input: across threads, after
 * restarts, and from damaged data. */

#include "tests/support/codecs.h"
#include "tests/support/rig.h"

#include <gst/app/gstappsrc.h>

/* The start of a stream of each kind, and of one that differs only in what the
 * element must notice. These are of limited range, or upright. */
static const struct {
  const gchar *caps, *plain, *other;
} streams[] = {
  { "video/x-h264",
      "0000000109f0"
      "000000016764000cacd941419b011000000300100000030140f1429960"
      "0000000168ebe05b2c8b00000165888400",
      "0000000109f0"
      "000000016764000cacd941419b016c80000003008000000a078a14cb"
      "0000000168ebe05b2c8b00000165888400" },
  { "video/x-h265",
      "0000000140010c01ffff01600000030090000003000003003c959809"
      "0000000142010101600000030090000003000003003ca00a080c165959a4932bc05a02"
      "0000030002000003001410000000014401c171a312000000012801af06",
      "0000000140010c01ffff01600000030090000003000003003c959809"
      "0000000142010101600000030090000003000003003ca00a080c165959a4932bc05b02"
      "0000030002000003001410000000014401c171a312000000012801af06" },
  { "video/x-h264,stream-format=avc3,codec_data=(buffer)0164000cfde000",
      "000209f0"
      "00196764000cacd941419b011000000300100000030140f1429960"
      "000465888400",
      "000209f0"
      "00186764000cacd941419b016c80000003008000000a078a14cb"
      "000465888400" },
  { "image/jpeg", "ffd8ffe000040000ffda0002",
      "ffd8ffe000040000ffffe100224578696600004d4d002a00000008"
      "000101120003000000010006000000000000ffda0002" },
};

/* Nothing follows the bytes in their memory, so ASan sees a read past them. */
static GstBuffer *
from_hex (const gchar *hex, gsize most)
{
  const gsize size = MIN (strlen (hex) / 2, most);
  guint8 *data = g_malloc (size);

  for (gsize i = 0; i < size; i++) {
    data[i] = 16 * g_ascii_xdigit_value (hex[2 * i]) +
        g_ascii_xdigit_value (hex[2 * i + 1]);
  }
  return gst_buffer_new_wrapped (data, size);
}

/* The decoder runs ahead of the element, and waits for none of its answers. */
static GstElement *
start (gint kind)
{
  GstElement *pipeline = rig_pipeline_new (
      "appsrc name=source format=time caps=\"%s\" ! mockdec ! "
      "identity drop-allocation=true ! queue ! cudagrayscale ! "
      "appsink name=sink sync=false",
      streams[kind].caps);

  gst_element_set_state (pipeline, GST_STATE_PLAYING);
  return pipeline;
}

static void
push (GstElement *pipeline, GstBuffer *buffer)
{
  g_autoptr (GstElement) source =
      gst_bin_get_by_name (GST_BIN (pipeline), "source");

  fail_unless_equals_int (
      gst_app_src_push_buffer (GST_APP_SRC (source), buffer), GST_FLOW_OK);
}

/* Whether the next frame was read as full range, or was turned. */
static gboolean
pull_is_other (GstElement *pipeline, gint kind)
{
  g_autoptr (GstSample) sample = rig_pipeline_pull (pipeline, "sink");
  guint8 gray;
  gint width;

  gst_structure_get_int (
      gst_caps_get_structure (gst_sample_get_caps (sample), 0), "width",
      &width);
  gst_buffer_extract (gst_sample_get_buffer (sample), 0, &gray, 1);
  return g_str_equal (streams[kind].caps, "image/jpeg") ? width == CODECS_HEIGHT
                                                        : gray == CODECS_LUMA;
}

GST_START_TEST (each_frame_gets_what_its_own_input_says)
{
  GstElement *pipeline = start (__i__);

  for (guint round = 0; round < 40; round++) {
    const guint32 choices = g_random_int ();

    for (gint i = 0; i < 32; i++) {
      push (pipeline,
          from_hex (
              choices >> i & 1 ? streams[__i__].other : streams[__i__].plain,
              G_MAXSIZE));
    }
    for (guint i = 0; i < 32; i++) {
      fail_unless (
          pull_is_other (pipeline, __i__) == (gboolean) (choices >> i & 1),
          "frame %u of round %u", i, round);
    }
    gst_element_set_state (pipeline, GST_STATE_READY);
    gst_element_set_state (pipeline, GST_STATE_PLAYING);
  }
  rig_pipeline_free (pipeline);
}
GST_END_TEST;

GST_START_TEST (the_range_lasts_through_frames_without_an_sps)
{
  GstElement *pipeline = start (__i__);

  push (pipeline, from_hex (streams[__i__].other, G_MAXSIZE));
  fail_unless (pull_is_other (pipeline, __i__));
  push (pipeline, from_hex ("0000000101019a21", G_MAXSIZE));
  fail_unless (pull_is_other (pipeline, __i__));
  rig_pipeline_free (pipeline);
}
GST_END_TEST;

/* The element meets each frame when the decoder's pad has later caps already.
 */
GST_START_TEST (each_frame_gets_what_its_own_codec_data_says)
{
  static const gchar *const records[] = {
    "00196764000cacd941419b011000000300100000030140f142996000",
    "00186764000cacd941419b016c80000003008000000a078a14cb00"
  };
  GstElement *pipeline = start (0);
  g_autoptr (GstElement) source =
      gst_bin_get_by_name (GST_BIN (pipeline), "source");

  for (gint i = 0; i < 100; i++) {
    g_autofree gchar *text = g_strconcat (
        "video/x-h264, stream-format=avc, codec_data=(buffer)0164000cfde1",
        records[i % 2], NULL);
    g_autoptr (GstCaps) caps = gst_caps_from_string (text);

    gst_app_src_set_caps (GST_APP_SRC (source), caps);
    push (pipeline, from_hex ("000465888400", G_MAXSIZE));
  }
  for (gint i = 0; i < 100; i++)
    fail_unless (pull_is_other (pipeline, 0) == i % 2, "frame %d", i);
  rig_pipeline_free (pipeline);
}
GST_END_TEST;

GST_START_TEST (damaged_input_costs_no_later_frame)
{
  const gchar *hex = streams[__i__].other;
  GstElement *pipeline = start (__i__);

  for (gsize i = 0; i < 3000; i++) {
    GstBuffer *buffer = from_hex (hex, i < 100 ? i + 1 : G_MAXSIZE);

    for (gsize n = 0; i >= 100 && n <= i % 3; n++) {
      gst_buffer_memset (buffer,
          g_random_int_range (0, (gint32) gst_buffer_get_size (buffer)),
          g_random_int (), 1);
    }
    push (pipeline, buffer);
    pull_is_other (pipeline, __i__);
  }
  push (pipeline, from_hex (hex, G_MAXSIZE));
  fail_unless (pull_is_other (pipeline, __i__));
  push (pipeline, from_hex (streams[__i__].plain, G_MAXSIZE));
  fail_if (pull_is_other (pipeline, __i__));
  rig_pipeline_free (pipeline);
}
GST_END_TEST;

static void
add_tests (TCase *tcase)
{
  codecs_register ();
  g_random_set_seed (1);
  tcase_add_loop_test (tcase, each_frame_gets_what_its_own_input_says, 0, 4);
  tcase_add_loop_test (
      tcase, the_range_lasts_through_frames_without_an_sps, 0, 2);
  tcase_add_test (tcase, each_frame_gets_what_its_own_codec_data_says);
  tcase_add_loop_test (tcase, damaged_input_costs_no_later_frame, 0, 4);
}

RIG_MAIN ("decoders", FALSE)
