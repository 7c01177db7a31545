/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* CUDAMemory on either pad, and whose context it is in. */

#include "tests/support/described.h"
#include "tests/support/gpu.h"
#include "tests/support/rig.h"

static gchar *
out_caps (const gchar *format, gboolean cuda)
{
  return g_strdup_printf (
      "%s, format=%s", cuda ? RIG_CUDA_CAPS : "video/x-raw", format);
}

/* Pushes @buffer, which holds @in, and returns what comes out, verified. */
static GstBuffer *
convert (Rig *rig, const Picture *in, GstBuffer *buffer, gboolean cuda_caps,
    const gchar *out)
{
  g_autoptr (GstCaps) caps =
      cuda_caps ? gpu_caps (in->caps) : gst_caps_ref (in->caps);
  g_autoptr (Picture) picture = NULL;
  GstBuffer *result;

  rig_negotiate (rig, caps, out);
  gst_harness_push (rig->harness, buffer);
  rig_expect_silence (rig->bus);
  result = gst_harness_pull (rig->harness);
  picture = rig_read (rig, result);
  rig_verify (rig, in, picture);
  return result;
}

GST_START_TEST (every_pair_in_every_kind_of_memory)
{
  const gboolean cuda_in = __i__ & 1, cuda_out = __i__ >> 1;
  g_auto (GStrv) inputs =
      rig_formats_within ("sink", RIG_CUDA_CAPS "; video/x-bayer");
  g_auto (GStrv) outputs = rig_formats ("src");
  g_autoptr (Rig) rig = rig_new ("");
  GstCudaContext *context = gpu_context_of (rig->element);

  for (guint i = 0; i < 2 * g_strv_length (inputs); i++) {
    g_autoptr (Picture) in = picture_new (inputs[i / 2], 99, 7, NULL);
    const guint64 host_frames = rig_stat (rig->element, "host-frames");
    g_autoptr (GstBuffer) buffer = NULL;

    if (i % 2)
      picture_lay_out (in, 1, 2, i % 4 == 1);
    picture_randomise (in, i);
    if (!cuda_in)
      buffer = picture_wrap (in);
    else if (i % 2 || described_is_rare (in->format))
      buffer = gpu_upload_verbatim (context, in);
    else
      buffer = gpu_upload_pitched (context, NULL, in);

    for (guint j = 0; outputs[j]; j++) {
      g_autofree gchar *caps = out_caps (outputs[j], cuda_out);
      g_autoptr (GstBuffer) out = NULL;

      rig_set (rig, "weights", (i + j) % 2 ? "auto" : "bt709");
      out = convert (
          rig, in, gst_buffer_ref (buffer), cuda_in && !in->is_bayer, caps);
      fail_unless_equals_int (gpu_pitch (out) > 0, cuda_out);
    }
    /* Only a rare format goes by the host. */
    if (cuda_in && !described_is_rare (in->format)) {
      fail_unless_equals_uint64 (
          rig_stat (rig->element, "host-frames"), host_frames);
    }
  }
  gst_object_unref (context);
}
GST_END_TEST;

/* cudadownload hands on CUDA memory under the caps of system memory. */
GST_START_TEST (every_format_is_read_from_cuda_memory_under_plain_caps)
{
  g_auto (GStrv) inputs = rig_formats ("sink");
  g_autoptr (Rig) rig = rig_new ("weights=bt709");
  GstCudaContext *context = gpu_context_of (rig->element);

  for (gchar **format = inputs; *format; format++) {
    g_autoptr (Picture) in = picture_new (*format, 99, 7, NULL);

    picture_randomise (in, 1);
    gst_buffer_unref (
        convert (rig, in, gpu_upload_verbatim (context, in), FALSE, "GRAY8"));
  }
  gst_object_unref (context);
}
GST_END_TEST;

GST_START_TEST (memory_is_cuda_only_where_named_and_after_the_format)
{
  static const gchar *const cases[][2] = {
    { "ANY", "video/x-raw, format=GRAY8" },
    { "video/x-raw(ANY)", "video/x-raw, format=GRAY8" },
    { "video/x-raw; " RIG_CUDA_CAPS, RIG_CUDA_CAPS ", format=GRAY8" },
    { RIG_CUDA_CAPS ", format=NV12; video/x-raw, format=GRAY16_LE",
        "video/x-raw, format=GRAY16_LE" },
    { RIG_CUDA_CAPS ", format=NV12; video/x-raw(ANY)",
        "video/x-raw, format=GRAY8" },
    { "video/x-raw, format=NV12; " RIG_CUDA_CAPS ", format=NV12",
        RIG_CUDA_CAPS ", format=NV12" },
  };
  g_autoptr (Rig) rig = rig_new ("");
  g_autoptr (Picture) in = picture_new ("RGB", 20, 8, NULL);
  GstCudaContext *context = gpu_context_of (rig->element);

  picture_randomise (in, 1);
  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++) {
    gst_buffer_unref (convert (
        rig, in, gpu_upload_pitched (context, NULL, in), TRUE, cases[i][0]));
    rig_expect_caps (rig->element, "src", cases[i][1]);
  }
  gst_object_unref (context);
}
GST_END_TEST;

GST_START_TEST (gray_has_the_layout_of_system_memory)
{
  g_auto (GStrv) outputs = rig_formats ("src");
  g_autoptr (Rig) rig = rig_new ("");

  for (guint i = 0; i < 2 * g_strv_length (outputs); i++) {
    g_autoptr (Picture) in =
        picture_new_random ("RGB", i % 2 ? 224 : 67, 9, NULL);
    g_autoptr (Picture) host =
        picture_new (outputs[i / 2], in->width, in->height, NULL);
    g_autofree gchar *caps = out_caps (host->format, TRUE);
    g_autoptr (GstBuffer) out = NULL;

    if (!g_str_has_prefix (host->format, "GRAY"))
      continue;
    out = convert (rig, in, picture_wrap (in), FALSE, caps);
    fail_unless_equals_int (gpu_pitch (out), host->stride[0]);
    fail_unless_equals_uint64 (gst_buffer_get_size (out), host->size);
  }
}
GST_END_TEST;

GST_START_TEST (gray_with_a_pitch_is_made_compact)
{
  g_autoptr (Rig) rig = rig_new ("");
  g_autoptr (Picture) in = picture_new_random ("GRAY8", 224, 9, NULL);
  GstCudaContext *context = gpu_context_of (rig->element);
  g_autoptr (GstBuffer) out = convert (
      rig, in, gpu_upload_pitched (context, NULL, in), TRUE, RIG_CUDA_CAPS);

  fail_unless_equals_int (gpu_pitch (out), 224);
  gst_object_unref (context);
}
GST_END_TEST;

GST_START_TEST (each_buffer_is_taken_where_it_is)
{
  g_autoptr (Rig) rig = rig_new ("");
  g_autoptr (Rig) cpu = rig_new ("backend=cpu");
  g_autoptr (Picture) in = picture_new ("RGB_F32LE", 21, 8, NULL);
  GstCudaContext *context = gpu_context_of (rig->element);

  picture_randomise (in, 1);
  for (gint cuda_caps = 0; cuda_caps < 2; cuda_caps++) {
    gst_buffer_unref (convert (
        rig, in, gpu_upload_pitched (context, NULL, in), cuda_caps, "ANY"));
    gst_buffer_unref (convert (rig, in, picture_wrap (in), cuda_caps, "ANY"));
  }
  fail_unless_equals_uint64 (rig_stat (rig->element, "staged-frames"), 2);
  gst_buffer_unref (
      convert (cpu, in, gpu_upload_pitched (context, NULL, in), FALSE, "ANY"));
  gst_object_unref (context);
}
GST_END_TEST;

GST_START_TEST (a_buffer_from_another_context_or_device_is_right)
{
  g_autoptr (Rig) rig = rig_new ("");
  g_autoptr (Picture) in = picture_new ("GRAY8", 21, 8, NULL);
  /* Only the stand-in is sure to have a second device. */
  GstCudaContext *other = gst_cuda_context_new (rig_on_real_gpu () ? 0 : 1);
  GstCudaContext *own = gpu_context_of (rig->element);
  GstBuffer *out;

  picture_randomise (in, 1);
  out = convert (
      rig, in, gpu_upload_pitched (other, NULL, in), TRUE, RIG_CUDA_CAPS);
  fail_unless (
      GST_CUDA_MEMORY_CAST (gst_buffer_peek_memory (out, 0))->context == own);
  fail_unless (convert (rig, in, out, TRUE, RIG_CUDA_CAPS) == out);
  fail_unless_equals_uint64 (rig_stat (rig->element, "host-frames"), 1);
  gst_buffer_unref (out);
  gst_object_unref (other);
  gst_object_unref (own);
}
GST_END_TEST;

GST_START_TEST (output_can_be_copied_and_outlives_the_element)
{
  g_auto (GStrv) outputs = rig_formats ("src");
  g_autoptr (Picture) in = picture_new ("RGB", 641, 481, NULL);
  const Recipe recipe = { 0 };

  picture_randomise (in, 1);
  for (gchar **format = outputs; *format; format++) {
    Rig *rig = rig_new ("");
    g_autofree gchar *wanted = out_caps (*format, TRUE);
    g_autoptr (GstBuffer) buffer =
        convert (rig, in, picture_wrap (in), FALSE, wanted);
    g_autoptr (GstCaps) caps = gst_pad_get_current_caps (rig->harness->sinkpad);
    g_autoptr (GstBuffer) copy = NULL;
    g_autoptr (Picture) out = NULL;

    rig_free (rig);
    copy = gst_buffer_copy_deep (buffer);
    fail_unless (gpu_pitch (copy) > 0);
    gst_buffer_memset (buffer, 0, 0, gst_buffer_get_size (buffer));
    out = picture_new_from_buffer (caps, copy, gpu_pitch (copy));
    fail_unless_equals_string (reference_compare (in, out, &recipe), NULL);
  }
}
GST_END_TEST;

GST_START_TEST (output_is_laid_out_and_maps_as_stock_memory_does)
{
  g_autoptr (Rig) rig = rig_new ("");
  g_autoptr (Picture) in = picture_new ("RGB", 641, 480 + __i__ / 2, NULL);
  g_autofree gchar *caps = out_caps (__i__ % 2 ? "I420" : "NV12", TRUE);
  g_autoptr (GstBuffer) out = convert (rig, in, picture_wrap (in), FALSE, caps);
  GstCudaMemory *ours = GST_CUDA_MEMORY_CAST (gst_buffer_peek_memory (out, 0));
  g_autoptr (GstMemory) stock = gpu_memory_new_as (ours->context, NULL,
      GST_VIDEO_INFO_FORMAT (&ours->info), in->width, in->height);
  g_autoptr (GstBuffer) copy = NULL;
  g_autoptr (GstBuffer) part = NULL;
  g_autoptr (GstBuffer) regrown = NULL;

  /* 1.22 gives NV12 more rows than it has. */
  if (CGS_HAVE_STREAMS)
    fail_unless_equals_uint64 (ours->mem.size, stock->size);
  fail_unless_equals_int (
      ours->info.stride[1], GST_CUDA_MEMORY_CAST (stock)->info.stride[1]);
  fail_unless_equals_uint64 (
      ours->info.offset[1], GST_CUDA_MEMORY_CAST (stock)->info.offset[1]);

  /* A write on the host reaches the device, where the copy is made. */
  gst_buffer_fill (out, 5, "written", 7);
  copy = gst_buffer_copy_deep (out);
  fail_unless (gpu_pitch (copy) > 0);
  part = gst_buffer_copy_region (copy, GST_BUFFER_COPY_MEMORY, 5, 7);
  fail_unless_equals_uint64 (gst_buffer_get_size (part), 7);
  fail_if (gst_buffer_memcmp (part, 0, "written", 7));

  /* Growing memory that is shared copies it, with the bytes that were cut off.
   */
  gst_buffer_set_size (copy, 5);
  regrown = gst_buffer_copy (copy);
  gst_buffer_set_size (regrown, (gssize) ours->mem.size);
  fail_if (gst_buffer_memcmp (regrown, 5, "written", 7));
}
GST_END_TEST;

static void
expect_red (GstElement *sink, GstBuffer *buffer, GstPad *pad, gpointer count)
{
  guint8 first = 0;

  gst_buffer_extract (buffer, 0, &first, 1);
  if (first == 76)
    g_atomic_int_inc ((gint *) count);
}

GST_START_TEST (a_tee_feeds_neighbours_that_share_the_context)
{
  GstElement *pipeline = rig_pipeline_new (
      "videotestsrc num-buffers=5 pattern=red ! "
      "cudagrayscale name=gray ! " RIG_CUDA_CAPS " ! tee name=t "
      "t. ! queue ! fakesink name=a signal-handoffs=true "
      "t. ! queue ! cudagrayscale name=down ! video/x-raw ! fakesink name=b "
      "signal-handoffs=true");
  g_autoptr (GstElement) upper =
      gst_bin_get_by_name (GST_BIN (pipeline), "gray");
  g_autoptr (GstElement) lower =
      gst_bin_get_by_name (GST_BIN (pipeline), "down");
  g_autoptr (GstElement) a = gst_bin_get_by_name (GST_BIN (pipeline), "a");
  g_autoptr (GstElement) b = gst_bin_get_by_name (GST_BIN (pipeline), "b");
  GstCudaContext *contexts[2];
  gint count = 0;

  g_signal_connect (a, "handoff", G_CALLBACK (expect_red), &count);
  g_signal_connect (b, "handoff", G_CALLBACK (expect_red), &count);
  rig_pipeline_run (pipeline);
  fail_unless_equals_int (count, 10);

  contexts[0] = gpu_context_of (upper);
  contexts[1] = gpu_context_of (lower);
  fail_unless (contexts[0] == contexts[1]);
  gst_object_unref (contexts[0]);
  gst_object_unref (contexts[1]);
  rig_pipeline_free (pipeline);
}
GST_END_TEST;

static GstBusSyncReply
supply_context (GstBus *bus, GstMessage *message, gpointer context)
{
  if (GST_MESSAGE_TYPE (message) == GST_MESSAGE_NEED_CONTEXT)
    gst_element_set_context (GST_ELEMENT (GST_MESSAGE_SRC (message)), context);
  return GST_BUS_PASS;
}

GST_START_TEST (the_context_comes_from_the_application_or_a_neighbour)
{
  GstCudaContext *own = gst_cuda_context_new (0);
  g_autoptr (GstContext) context = gst_context_new_cuda_context (own);
  g_autoptr (RigElement) element = rig_element_new ("");
  g_autoptr (RigElement) neighbour = rig_element_new ("");

  if (__i__ == 0) {
    gst_element_set_context (element, context);
  } else if (__i__ == 1) {
    gst_bus_set_sync_handler (GST_ELEMENT_BUS (element), NULL, NULL, NULL);
    gst_bus_set_sync_handler (
        GST_ELEMENT_BUS (element), supply_context, context, NULL);
  } else {
    g_autoptr (GstPad) src =
        gst_element_get_static_pad (__i__ == 2 ? element : neighbour, "src");
    g_autoptr (GstPad) sink =
        gst_element_get_static_pad (__i__ == 2 ? neighbour : element, "sink");

    gst_element_set_context (neighbour, context);
    fail_unless_equals_int (gst_pad_link (src, sink), GST_PAD_LINK_OK);
  }
  for (gint round = 0; round < 2; round++) {
    GstCudaContext *used;

    gst_element_set_state (element, GST_STATE_READY);
    used = gpu_context_of (element);
    fail_unless (used == own);
    gst_object_unref (used);
    gst_element_set_state (element, GST_STATE_NULL);
  }
  rig_expect_silence (GST_ELEMENT_BUS (element));
  gst_object_unref (own);
}
GST_END_TEST;

static gboolean
offers_cuda (GstElement *element)
{
  g_autoptr (GstPad) pad = gst_element_get_static_pad (element, "sink");
  g_autoptr (GstCaps) caps = gst_pad_query_caps (pad, NULL);
  g_autoptr (GstCaps) cuda = gst_caps_from_string (RIG_CUDA_CAPS);

  return gst_caps_can_intersect (caps, cuda);
}

GST_START_TEST (the_cpu_withdraws_cuda_memory)
{
  g_autoptr (RigElement) element = rig_element_new ("backend=auto");

  fail_unless (offers_cuda (element));
  gst_util_set_object_arg (G_OBJECT (element), "backend", "cpu");
  fail_if (offers_cuda (element));
}
GST_END_TEST;

static void
add_tests (TCase *tcase)
{
  tcase_add_loop_test (tcase, every_pair_in_every_kind_of_memory, 1, 4);
  tcase_add_test (
      tcase, every_format_is_read_from_cuda_memory_under_plain_caps);
  tcase_add_test (tcase, memory_is_cuda_only_where_named_and_after_the_format);
  tcase_add_test (tcase, gray_has_the_layout_of_system_memory);
  tcase_add_test (tcase, gray_with_a_pitch_is_made_compact);
  tcase_add_test (tcase, each_buffer_is_taken_where_it_is);
  tcase_add_test (tcase, a_buffer_from_another_context_or_device_is_right);
  tcase_add_test (tcase, output_can_be_copied_and_outlives_the_element);
  tcase_add_loop_test (
      tcase, output_is_laid_out_and_maps_as_stock_memory_does, 0, 4);
  tcase_add_test (tcase, a_tee_feeds_neighbours_that_share_the_context);
  tcase_add_loop_test (
      tcase, the_context_comes_from_the_application_or_a_neighbour, 0, 4);
  tcase_add_test (tcase, the_cpu_withdraws_cuda_memory);
}

RIG_MAIN ("cuda-memory", FALSE)
