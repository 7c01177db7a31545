/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Frames that are a rectangle of a larger picture. */

#include "tests/support/rig.h"

#ifdef HAVE_GST_CUDA
#include "tests/support/gpu.h"
#endif

/* Sets the caps of @in less the margins of @recipe, and labels @buffer so. */
static GstBuffer *
crop_by_meta (Rig *rig, const Picture *in, GstBuffer *buffer,
    const Recipe *recipe, const gchar *out)
{
  g_autoptr (GstCaps) caps = gst_caps_copy (in->caps);
  GstVideoCropMeta *crop = gst_buffer_add_video_crop_meta (buffer);

  if (!gst_buffer_get_video_meta (buffer))
    picture_add_meta (in, buffer);
  crop->x = recipe->left;
  crop->y = recipe->top;
  crop->width = in->width - recipe->left - recipe->right;
  crop->height = in->height - recipe->top - recipe->bottom;
  gst_caps_set_simple (caps, "width", G_TYPE_INT, crop->width, "height",
      G_TYPE_INT, crop->height, NULL);
  rig_negotiate (rig, caps, out);
  return buffer;
}

static void
check_crop (Rig *rig, const Picture *in, GstBuffer *buffer,
    const Recipe *recipe, const gchar *out)
{
  g_autoptr (GstBuffer) result = NULL;
  g_autoptr (Picture) picture = NULL;

  rig_set (rig, "weights", recipe->weights);
  gst_harness_push (rig->harness, crop_by_meta (rig, in, buffer, recipe, out));
  rig_expect_silence (rig->bus);
  result = gst_harness_pull (rig->harness);
  fail_unless (gst_buffer_get_video_crop_meta (result) == NULL);
  picture = rig_read (rig, result);
  fail_unless_equals_string (reference_compare (in, picture, recipe), NULL);
}

/* The picture in CUDA memory if @on_gpu and the back end can take that. */
static GstBuffer *
new_input (Rig *rig, const Picture *in, gboolean on_gpu)
{
#ifdef HAVE_GST_CUDA
  GstCudaContext *context = on_gpu ? gpu_context_of (rig->element) : NULL;

  if (context) {
    GstBuffer *buffer = gpu_upload_verbatim (context, in);

    gst_object_unref (context);
    return buffer;
  }
#endif
  return picture_wrap (in);
}

GST_START_TEST (a_crop_equals_converting_the_whole_and_cutting_it)
{
  g_autoptr (GRand) rand = g_rand_new_with_seed (1);
  g_auto (GStrv) inputs = rig_formats ("sink");
  g_auto (GStrv) outputs = rig_formats ("src");
  g_autoptr (Rig) rig = rig_new ("");

  for (guint i = 0; i < 12 * g_strv_length (inputs); i++) {
    g_autoptr (Picture) in = picture_new (inputs[i / 12], 150,
        19 + (gint) i % 2, i % 3 ? NULL : "interlace-mode=interleaved");
    const Recipe recipe = { .weights = i % 4 ? "bt709" : "auto",
      .left = g_rand_int_range (rand, 0, 35),
      .right = g_rand_int_range (rand, 0, 4),
      .top = g_rand_int_range (rand, 0, 11),
      .bottom = g_rand_int_range (rand, 0, 6) };

    if (i % 5 == 0)
      picture_lay_out (in, 1, 3, TRUE);
    picture_randomise (in, i);
    check_crop (rig, in, new_input (rig, in, i % 12 >= 6), &recipe,
        outputs[i % g_strv_length (outputs)]);
  }
}
GST_END_TEST;

GST_START_TEST (the_seams_of_a_large_crop_do_not_show)
{
  static const gchar *const inputs[][2] = { { "grbg12le", NULL },
    { "NV12", NULL }, { "I420_10LE", "interlace-mode=interleaved" },
    { "rggb12p", NULL }, { "v210", NULL }, { "NV12_64Z32", NULL } };
  const Recipe recipe = {
    .weights = "bt709", .left = 3, .top = 7, .bottom = 2
  };
  g_autoptr (Rig) rig = rig_new ("n-threads=5");
  g_autoptr (Picture) in =
      picture_new (inputs[__i__][0], 2047, 1502, inputs[__i__][1]);

  picture_randomise (in, 1);
  check_crop (rig, in, picture_wrap (in), &recipe, "GRAY8");
}
GST_END_TEST;

GST_START_TEST (a_crop_outside_the_picture_is_refused)
{
  const Recipe recipe = { .right = 4 };
  g_autoptr (Rig) rig = rig_new ("");
  g_autoptr (Picture) in = picture_new ("RGB", 20, 8, NULL);
  GstBuffer *buffer = crop_by_meta (rig, in, picture_wrap (in), &recipe, "ANY");
  GstVideoCropMeta *crop = gst_buffer_get_video_crop_meta (buffer);

  if (__i__ == 0)
    crop->x = 5;
  else
    crop->y = __i__ == 1 ? 1 : G_MAXUINT;
  rig_expect_refused (rig, buffer, "*crop meta puts 16x8*outside*20x8");
}
GST_END_TEST;

GST_START_TEST (regions_of_interest_move_with_the_crop)
{
  const Recipe recipe = { .left = 10, .top = 2, .right = 10 };
  g_autoptr (Rig) rig = rig_new ("");
  g_autoptr (Picture) in = picture_new ("GRAY8", 40, 20, NULL);
  GstBuffer *buffer = crop_by_meta (rig, in, picture_wrap (in), &recipe, "ANY");
  g_autoptr (GstBuffer) out = NULL;
  GstVideoRegionOfInterestMeta *region;

  gst_buffer_add_video_region_of_interest_meta (buffer, "outside", 0, 5, 9, 4);
  gst_buffer_add_video_region_of_interest_meta (buffer, "cut", 25, 5, 10, 4);
  out = gst_harness_push_and_pull (rig->harness, buffer);
  fail_unless_equals_int (
      gst_buffer_get_n_meta (out, GST_VIDEO_REGION_OF_INTEREST_META_API_TYPE),
      1);
  region = gst_buffer_get_video_region_of_interest_meta (out);
  fail_unless (
      region->x == 15 && region->y == 3 && region->w == 5 && region->h == 4);
}
GST_END_TEST;

static void
add_tests (TCase *tcase)
{
  tcase_add_test (tcase, a_crop_equals_converting_the_whole_and_cutting_it);
  tcase_add_loop_test (tcase, the_seams_of_a_large_crop_do_not_show, 0, 6);
  tcase_add_loop_test (tcase, a_crop_outside_the_picture_is_refused, 0, 3);
  tcase_add_test (tcase, regions_of_interest_move_with_the_crop);
}

RIG_MAIN ("crop-meta", FALSE)
