/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* A recording that has begun keeps its caps, whatever else happens. */

#include "tests/support/codecs.h"
#include "tests/support/rig.h"

#include <gst/app/gstappsrc.h>

#define FULL "colorimetry=1:3:7:1"
#define LIMITED "colorimetry=2:3:7:1"

/* Another branch of the tee, and the output with that and without it. */
static const struct {
  const gchar *branch, *with, *without;
} others[] = {
  { "fakesink async=false", "video/x-raw, format=GRAY8",
      "video/x-raw, format=NV12, " LIMITED },
  { "mockjpegenc ! fakesink async=false", "video/x-raw, format=NV12, " FULL,
      "video/x-raw, format=NV12, " LIMITED },
};

/* The appsink shows when a frame has gone through, and needs a format of its
 * own. */
static GstElement *
recording_new (void)
{
  return rig_pipeline_new (
      "appsrc name=source format=time caps=video/x-raw,format=RGBx,width=32,"
      "height=16,framerate=0/1,colorimetry=sRGB ! cudagrayscale name=gray ! "
      "tee name=tee ! mockh264enc ! fakesink async=false "
      "tee. ! videoconvert ! appsink name=sink sync=false async=false "
      "caps=video/x-raw,format=RGB");
}

static void
play_frame (GstElement *pipeline, const gchar *expected)
{
  g_autoptr (GstElement) source =
      gst_bin_get_by_name (GST_BIN (pipeline), "source");
  g_autoptr (GstElement) tee = gst_bin_get_by_name (GST_BIN (pipeline), "tee");

  gst_element_set_state (pipeline, GST_STATE_PLAYING);
  gst_app_src_push_buffer (GST_APP_SRC (source), rig_new_zeroed (2048));
  gst_sample_unref (rig_pipeline_pull (pipeline, "sink"));
  /* The frame may still be on its way down a later branch of the tee. */
  GST_PAD_STREAM_LOCK (tee->sinkpads->data);
  GST_PAD_STREAM_UNLOCK (tee->sinkpads->data);
  rig_expect_caps (pipeline, "src", expected);
}

static GstElement *
add_branch (GstElement *pipeline, const gchar *description)
{
  g_autoptr (GstElement) tee = gst_bin_get_by_name (GST_BIN (pipeline), "tee");
  GstElement *branch = gst_parse_bin_from_description (description, TRUE, NULL);

  gst_bin_add (GST_BIN (pipeline), branch);
  fail_unless (gst_element_sync_state_with_parent (branch));
  fail_unless (gst_element_link (tee, branch));
  return branch;
}

GST_START_TEST (a_branch_that_comes_changes_nothing)
{
  GstElement *pipeline = recording_new ();

  play_frame (pipeline, others[__i__].without);
  add_branch (pipeline, others[__i__].branch);
  play_frame (pipeline, others[__i__].without);
  rig_pipeline_free (pipeline);
}
GST_END_TEST;

GST_START_TEST (a_branch_that_goes_changes_nothing)
{
  GstElement *pipeline = recording_new ();
  GstElement *branch = add_branch (pipeline, others[__i__].branch);
  g_autoptr (GstElement) gray =
      gst_bin_get_by_name (GST_BIN (pipeline), "gray");

  play_frame (pipeline, others[__i__].with);
  gst_element_set_state (branch, GST_STATE_NULL);
  gst_bin_remove (GST_BIN (pipeline), branch);
  gst_pad_mark_reconfigure (gray->srcpads->data);
  play_frame (pipeline, others[__i__].with);
  rig_pipeline_free (pipeline);
}
GST_END_TEST;

static void
send_tag (GstElement *pipeline, const gchar *orientation)
{
  g_autoptr (GstElement) source =
      gst_bin_get_by_name (GST_BIN (pipeline), "source");

  gst_pad_push_event (source->srcpads->data,
      gst_event_new_tag (
          gst_tag_list_new (GST_TAG_IMAGE_ORIENTATION, orientation, NULL)));
}

/* The size is kept only for a tag. A change of the property is the
 * application's own choice. */
GST_START_TEST (a_tag_that_turns_changes_no_size)
{
  static const gchar *const tags[] = { "rotate-90", "rotate-270", "rotate-180",
    "flip-rotate-90" };
  GstElement *pipeline = recording_new ();
  g_autoptr (GstElement) gray =
      gst_bin_get_by_name (GST_BIN (pipeline), "gray");

  play_frame (pipeline, "video/x-raw, width=32, height=16");
  for (gsize i = 0; i < G_N_ELEMENTS (tags); i++) {
    send_tag (pipeline, tags[i]);
    play_frame (pipeline, "video/x-raw, width=32, height=16, format=NV12");
  }
  gst_util_set_object_arg (G_OBJECT (gray), "video-direction", "90r");
  play_frame (pipeline, "video/x-raw, width=16, height=32");
  rig_pipeline_free (pipeline);
}
GST_END_TEST;

static void
add_tests (TCase *tcase)
{
  codecs_register ();
  tcase_add_loop_test (tcase, a_branch_that_comes_changes_nothing, 0, 2);
  tcase_add_loop_test (tcase, a_branch_that_goes_changes_nothing, 0, 2);
  tcase_add_test (tcase, a_tag_that_turns_changes_no_size);
}

RIG_MAIN ("encoders", FALSE)
