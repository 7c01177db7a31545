/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* What the element asks of the driver, and what it does when refused. These run
 * on the stand-in only. */

#include "tests/standin/standin.h"
#include "tests/support/rig.h"

#ifdef HAVE_GST_CUDA
#include "tests/support/gpu.h"
#endif

#include <cuda.h>
#include <gmodule.h>

static Standin *driver;

typedef enum {
  FROM_PAGEABLE,
  FROM_PINNED,
  FROM_DEVICE,
} Source;

static const struct {
  Source source;
  const gchar *out;
  gint width, height;
  gboolean takes_steps; /* it has a curve and a turn */
} routes[] = {
  { FROM_PAGEABLE, "NV12", 1024, 512, FALSE },
  { FROM_PINNED, "GRAY8", 2048, 1024, FALSE },
  { FROM_PINNED, "GRAY8", 33, 5, FALSE },
  { FROM_PAGEABLE, "I420_10LE", 33, 5, TRUE },
#ifdef HAVE_GST_CUDA
  { FROM_PAGEABLE, RIG_CUDA_CAPS ", format=GRAY8", 33, 5, FALSE },
  { FROM_DEVICE, "GRAY8", 33, 5, FALSE },
  { FROM_DEVICE, RIG_CUDA_CAPS ", format=I420", 33, 5, FALSE },
  { FROM_DEVICE, RIG_CUDA_CAPS ", format=P010_10LE", 33, 5, TRUE },
#endif
};

static GstBuffer *
new_input (Rig *rig, Source source, const Picture *in)
{
  g_autoptr (GstBufferPool) pool = NULL;
  GstBuffer *buffer;

#ifdef HAVE_GST_CUDA
  if (source == FROM_DEVICE) {
    GstCudaContext *context = gpu_context_of (rig->element);

    driver->paused = TRUE;
    buffer = gpu_upload_pitched (context, NULL, in);
    driver->paused = FALSE;
    gst_object_unref (context);
    return buffer;
  }
#endif
  if (source == FROM_PAGEABLE)
    return picture_wrap (in);
  pool = rig_proposed_pool (rig);
  buffer = rig_fill_from_pool (pool, in);
  gst_buffer_pool_set_active (pool, FALSE);
  return buffer;
}

static void
negotiate (Rig *rig, gsize route, const Picture *in)
{
  if (routes[route].takes_steps) {
    rig_set (rig, "transfer", "srgb");
    rig_set (rig, "video-direction", "90r");
  }
  rig_negotiate (rig, in->caps, routes[route].out);
}

/* Returns whether both frames came out. Whatever comes out must be right. */
static gboolean
stream (Rig *rig, gsize route, const Picture *in)
{
  const Recipe recipe = { .row_step = 37,
    .transfer = routes[route].takes_steps ? "srgb" : NULL,
    .direction = routes[route].takes_steps ? "90r" : NULL };

  negotiate (rig, route, in);
  for (gint i = 0; i < 2; i++) {
    g_autoptr (Picture) out = NULL;

    if (gst_harness_push (rig->harness,
            new_input (rig, routes[route].source, in)) != GST_FLOW_OK) {
      fail_unless_equals_int (gst_harness_buffers_in_queue (rig->harness), 0);
      return FALSE;
    }
    driver->paused = TRUE;
    out = rig_pull (rig);
    driver->paused = FALSE;
    fail_unless_equals_string (reference_compare (in, out, &recipe), NULL);
  }
  return TRUE;
}

/* Our own calls are named. Of those inside libgstcuda we learn only the
 * outcome. */
static void
expect_one_error (GstBus *bus, gboolean failed)
{
  g_autoptr (GstMessage) message =
      gst_bus_pop_filtered (bus, GST_MESSAGE_ERROR);
  g_autoptr (GError) error = NULL;
  g_autofree gchar *call = NULL;

  if (!message) {
    fail_if (
        failed, "%s stopped the stream without an error", driver->failed_call);
    return;
  }
  gst_message_parse_error (message, &error, NULL);
  fail_unless (driver->failed_call != NULL, "%s", error->message);
  call = g_strndup (driver->failed_call, strcspn (driver->failed_call, "_"));
  fail_unless (error->domain == GST_RESOURCE_ERROR);
  fail_unless ((g_str_has_prefix (error->message, call) &&
                   strstr (error->message, "planted fault")) ||
          g_str_has_prefix (error->message, "Could not allocate") ||
          g_str_has_prefix (error->message, "gst_cuda_context_new_wrapped"),
      "%s gave: %s", call, error->message);
  fail_unless (
      gst_bus_pop_filtered (bus, GST_MESSAGE_ERROR) == NULL, "two errors");
}

static void
live_once (gsize route, const Picture *in)
{
  GstElement *element = rig_element_new ("n-threads=2");
  Rig *rig;

  if (gst_element_set_state (element, GST_STATE_READY) ==
      GST_STATE_CHANGE_FAILURE) {
    expect_one_error (GST_ELEMENT_BUS (element), TRUE);
    rig_element_free (element);
    return;
  }
  rig = rig_new_for (element);
  expect_one_error (rig->bus, !stream (rig, route, in));
  rig_free (rig);
}

GST_START_TEST (every_call_fails_once)
{
  g_autoptr (Picture) in = picture_new (
      "RGBA64_LE", routes[__i__].width, routes[__i__].height, NULL);
  gint nth = 0;

  picture_randomise (in, 1);
  /* The first round has no fault, and gets libgstcuda's set-up out of the way.
   */
  do {
    driver->fail_in = nth;
    driver->failed_call = NULL;
    live_once (__i__, in);
    fail_unless (driver->live == 0, "%d objects leak when call %d, %s, fails",
        driver->live, nth, driver->failed_call);
  } while (nth++ == 0 || driver->failed_call);
  driver->fail_in = 0;
  fail_unless (nth > 30);
}
GST_END_TEST;

GST_START_TEST (an_unusable_gpu_falls_back_or_fails)
{
  static const struct {
    const gchar *call;
    CUresult result;
    const gchar *message;
  } cases[] = {
    { "cuInit", CUDA_ERROR_UNKNOWN, "*cuInit failed: planted fault*" },
    { "cuInit", CUDA_ERROR_NO_DEVICE, "*cuInit*CUDA_VISIBLE_DEVICES*" },
    { "cuModuleLoadData", CUDA_ERROR_UNSUPPORTED_PTX_VERSION,
        "*update the driver*" },
    { "cuDevicePrimaryCtxRetain", CUDA_ERROR_OUT_OF_MEMORY,
        "*Free some GPU memory*" },
  };

  driver->always_fail = cases[__i__].call;
  driver->always_result = cases[__i__].result;
  rig_expect_no_gpu (cases[__i__].message);
  driver->always_fail = NULL;
  fail_unless_equals_int (driver->live, 0);
}
GST_END_TEST;

GST_START_TEST (the_device_id_is_obeyed)
{
  g_autoptr (RigElement) element = rig_element_new ("backend=auto");

  for (gint id = 0; id < 2; id++) {
    g_autofree gchar *name = g_strdup_printf ("stand-in %d", id);
    g_autoptr (GstStructure) stats = NULL;

    g_object_set (element, "cuda-device-id", id, NULL);
    gst_element_set_state (element, GST_STATE_READY);
    g_object_get (element, "stats", &stats, NULL);
    fail_unless_equals_string (
        gst_structure_get_string (stats, "device"), name);
    gst_element_set_state (element, GST_STATE_NULL);
  }
  g_object_set (element, "cuda-device-id", 2, NULL);
  fail_unless_equals_int (gst_element_set_state (element, GST_STATE_READY),
      GST_STATE_CHANGE_FAILURE);
  rig_expect (GST_ELEMENT_BUS (element), GST_MESSAGE_ERROR, GST_RESOURCE_ERROR,
      "*no CUDA device 2*lists 2*");
}
GST_END_TEST;

GST_START_TEST (it_carries_on_without_pinned_memory)
{
  g_autoptr (Rig) rig = rig_new ("");
  g_autoptr (Picture) in = picture_new ("RGB", 1024, 1024, NULL);

  picture_randomise (in, 1);
  driver->always_fail = "cuMemAllocHost";
  driver->always_result = CUDA_ERROR_OUT_OF_MEMORY;
  for (gsize route = 0; route < 2; route++)
    fail_unless (stream (rig, route, in));
  driver->always_fail = NULL;
}
GST_END_TEST;

GST_START_TEST (frames_allocate_nothing)
{
  g_autoptr (Rig) rig = rig_new ("");
  g_autoptr (Picture) in = picture_new ("RGB", 33, 5, NULL);
  g_autoptr (GstBuffer) buffer = NULL;
  gint before = 0;

  negotiate (rig, __i__, in);
  buffer = new_input (rig, routes[__i__].source, in);
  for (gint i = 0; i < 10; i++) {
    gst_buffer_unref (
        gst_harness_push_and_pull (rig->harness, gst_buffer_ref (buffer)));
    before = i == 0 ? driver->allocations : before;
  }
  fail_unless_equals_int (driver->allocations, before);
}
GST_END_TEST;

static const gchar *const outputs[] = {
  "GRAY8",
#ifdef HAVE_GST_CUDA
  RIG_CUDA_CAPS,
#endif
};

static void
check_size (Rig *rig, gint width, gint height, const gchar *out)
{
  g_autoptr (Picture) in = picture_new ("RGB", width, height, NULL);

  picture_randomise (in, width);
  rig_check (rig, in, out);
}

/* Sizes that only rise are the worst case, since no kept block ever fits. */
GST_START_TEST (kept_memory_is_bounded_and_goes_with_the_last_element)
{
  Rig *rig = rig_new ("");
  gsize device, pinned;

  check_size (rig, 1000, 16, outputs[__i__]);
  device = driver->device_bytes;
  pinned = driver->pinned_bytes;
  rig_free (rig);
  fail_unless_equals_uint64 (driver->device_bytes + driver->pinned_bytes, 0);

  rig = rig_new ("");
  for (gint width = 1; width <= 1000; width++)
    check_size (rig, width, 16, outputs[__i__]);
  fail_unless (driver->device_bytes <= 4 * device);
  fail_unless (driver->pinned_bytes <= 4 * pinned);

  device = driver->device_bytes;
  pinned = driver->pinned_bytes;
  for (gint i = 0; i < 200; i++) {
    g_autoptr (Rig) other = rig_new ("");

    check_size (other, 1 + i * 37 % 100, 16, outputs[__i__]);
  }
  fail_unless_equals_uint64 (driver->device_bytes, device);
  fail_unless_equals_uint64 (driver->pinned_bytes, pinned);
  rig_free (rig);
}
GST_END_TEST;

/* There is room for the larger frame, but not beside the smaller one. */
GST_START_TEST (kept_memory_is_given_up_when_memory_is_full)
{
  g_autoptr (Rig) rig = rig_new ("");

  driver->capacity = (gsize) 1024 * 100 * 4 + 4096;
  check_size (rig, 1024, 30, "GRAY8");
  check_size (rig, 1024, 100, "GRAY8");
  driver->capacity = 0;
  fail_unless_equals_uint64 (rig_stat (rig->element, "staged-frames"), 2);
}
GST_END_TEST;

#ifdef HAVE_GST_CUDA
GST_START_TEST (a_buffer_that_cannot_be_zeroed_says_why)
{
  g_autoptr (Rig) rig = rig_new ("");
  g_autoptr (Picture) in = picture_new ("RGB", 33, 5, NULL);

  rig_negotiate (rig, in->caps, RIG_CUDA_CAPS);
  driver->always_fail = "cuMemsetD2D8Async";
  driver->always_result = CUDA_ERROR_UNKNOWN;
  fail_unless_equals_int (
      gst_harness_push (rig->harness, picture_wrap (in)), GST_FLOW_ERROR);
  driver->always_fail = NULL;
  rig_expect (rig->bus, GST_MESSAGE_ERROR, GST_RESOURCE_ERROR,
      "cuMemsetD2D8Async failed*");
}
GST_END_TEST;

#if CGS_HAVE_STREAMS
static const gchar *const stream_ordered_calls[] = { "cuEventCreate",
  "cuEventRecord", "cuStreamWaitEvent", "cuLaunchKernel", "cuEventQuery" };

/* The fault is reported once: for its frame, for a later one, or at EOS. */
GST_START_TEST (a_stream_ordered_fault_is_reported)
{
  const gchar *call = stream_ordered_calls[__i__];
  g_autoptr (Rig) rig = rig_new ("stream-ordered=true");
  g_autoptr (Picture) in = picture_new ("RGB", 33, 5, NULL);
  g_autoptr (GstCaps) caps = gpu_caps (in->caps);
  g_autoptr (GstBuffer) buffer = new_input (rig, FROM_DEVICE, in);
  g_autofree gchar *message = g_strconcat (call, "* failed: planted*", NULL);

  rig_negotiate (rig, caps, RIG_CUDA_CAPS ", format=NV12");
  driver->always_result = CUDA_ERROR_UNKNOWN;
  driver->always_fail = call;
  gst_harness_push (rig->harness, gst_buffer_ref (buffer));
  while (GST_MINI_OBJECT_REFCOUNT_VALUE (buffer) > 1)
    g_thread_yield ();
  gst_harness_push_event (rig->harness, gst_event_new_eos ());
  driver->always_fail = NULL;
  rig_expect (rig->bus, GST_MESSAGE_ERROR, GST_RESOURCE_ERROR, message);
}
GST_END_TEST;

GST_START_TEST (a_stream_ordered_kernel_has_the_highest_priority)
{
  g_autoptr (Rig) rig = rig_new ("stream-ordered=true");
  g_autoptr (Picture) in = picture_new ("RGB", 33, 5, NULL);
  g_autoptr (GstCaps) caps = gpu_caps (in->caps);

  rig_negotiate (rig, caps, RIG_CUDA_CAPS);
  rig_check_buffer (rig, in, new_input (rig, FROM_DEVICE, in));
  fail_if (driver->launch_stream_blocks);
  fail_unless (driver->launch_is_urgent);
}
GST_END_TEST;
#endif
#endif

GST_START_TEST (only_luma_is_uploaded_and_on_a_private_stream)
{
  g_autoptr (Rig) one = rig_new ("");
  g_autoptr (Rig) other = rig_new ("");
  g_autoptr (Picture) in = picture_new ("NV12", 64, 48, NULL);
  gpointer first_stream;

  driver->uploaded = 0;
  rig_check (one, in, "NV12");
  fail_unless_equals_uint64 (driver->uploaded, (gsize) 64 * 48);
  fail_if (driver->launch_stream_blocks);
  fail_unless (driver->launch_is_urgent);
  first_stream = driver->launch_stream;

  rig_check (other, in, "GRAY8");
  fail_if (
      driver->launch_stream_blocks || driver->launch_stream == first_stream);
}
GST_END_TEST;

/* A kernel that resizes never writes to the host itself, so all is counted. */
GST_START_TEST (only_the_crop_and_the_small_frame_cross_the_bus)
{
  g_autoptr (Rig) rig = rig_new (
      "crop-left=40 crop-right=24 crop-top=10 crop-bottom=6 resize=area");
  g_autoptr (Picture) in = picture_new ("RGB", 128, 48, NULL);

  picture_randomise (in, 1);
  driver->uploaded = driver->downloaded = 0;
  rig_check (rig, in, "GRAY8, width=16, height=5");
  fail_unless_equals_uint64 (driver->uploaded, (gsize) 3 * 64 * 32);
  fail_unless_equals_uint64 (driver->downloaded, (gsize) 16 * 5);
}
GST_END_TEST;

/* First, while nothing else has used the driver. */
GST_START_TEST (queries_and_the_cpu_leave_the_driver_alone)
{
  g_autoptr (RigElement) element = rig_element_new ("backend=auto");
  g_autoptr (GstPad) pad = gst_element_get_static_pad (element, "src");
  g_autoptr (Picture) in = picture_new ("RGB", 8, 2, NULL);
  g_autofree gchar *maps = NULL;
  Rig *rig = rig_new ("backend=cpu");

  gst_caps_unref (gst_pad_query_caps (pad, NULL));
  rig_check (rig, in, "GRAY8");
  rig_free (rig);
  fail_unless (g_file_get_contents ("/proc/self/maps", &maps, NULL, NULL));
  fail_if (strstr (maps, "/libcuda.so") != NULL);
}
GST_END_TEST;

GST_START_TEST (the_stand_in_is_the_driver)
{
  GModule *module = g_module_open ("libcuda.so.1", G_MODULE_BIND_LOCAL);

  g_assert_true (
      module && g_module_symbol (module, "standin", (gpointer *) &driver));
}
GST_END_TEST;

static void
add_tests (TCase *tcase)
{
  tcase_add_test (tcase, queries_and_the_cpu_leave_the_driver_alone);
  tcase_add_test (tcase, the_stand_in_is_the_driver);
  tcase_add_loop_test (tcase, an_unusable_gpu_falls_back_or_fails, 0, 4);
  tcase_add_loop_test (tcase, every_call_fails_once, 0, G_N_ELEMENTS (routes));
  tcase_add_test (tcase, the_device_id_is_obeyed);
  tcase_add_test (tcase, it_carries_on_without_pinned_memory);
  tcase_add_loop_test (
      tcase, frames_allocate_nothing, 0, G_N_ELEMENTS (routes));
  tcase_add_test (tcase, only_luma_is_uploaded_and_on_a_private_stream);
  tcase_add_test (tcase, only_the_crop_and_the_small_frame_cross_the_bus);
  tcase_add_loop_test (tcase,
      kept_memory_is_bounded_and_goes_with_the_last_element, 0,
      G_N_ELEMENTS (outputs));
  tcase_add_test (tcase, kept_memory_is_given_up_when_memory_is_full);
#ifdef HAVE_GST_CUDA
  tcase_add_test (tcase, a_buffer_that_cannot_be_zeroed_says_why);
#if CGS_HAVE_STREAMS
  tcase_add_loop_test (tcase, a_stream_ordered_fault_is_reported, 0,
      G_N_ELEMENTS (stream_ordered_calls));
  tcase_add_test (tcase, a_stream_ordered_kernel_has_the_highest_priority);
#endif
#endif
}

RIG_MAIN ("driver-faults", TRUE)
