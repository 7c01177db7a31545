/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* What the element takes from a real GPU and gives back. These tests read the
 * free memory of the whole device, so nothing else may be using it.
 * CUDAGRAYSCALE_SOAK_SECONDS lengthens the soak. */

#include "tests/support/model.h"
#include "tests/support/rig.h"

#include <malloc.h>

#define MIB ((gint64) 1 << 20)
#define N_PIPELINES 16
/* These need every step of a frame, and so extra memory and tables. */
#define VIEW "video-direction=90r transfer=srgb background=black resize=area"
#define SQUARE "pixel-aspect-ratio=1/1"

#ifdef HAVE_GST_CUDA
#include "tests/support/gpu.h"

#define DEVICE_OUTPUT RIG_CUDA_CAPS
#else
#define DEVICE_OUTPUT "video/x-raw, format=GRAY8"
#endif

typedef struct {
  gint64 device, resident, pinned, threads, descriptors;
} Usage;

static gint64
status_bytes (const gchar *field)
{
  g_autofree gchar *status = NULL;

  fail_unless (g_file_get_contents ("/proc/self/status", &status, NULL, NULL));
  return g_ascii_strtoll (strstr (status, field) + strlen (field), NULL, 10) *
      1024;
}

static Usage
measure (const gchar *when)
{
  gsize free, total;
  Usage usage;

  /* GLib and the C library keep idle threads and memory for reuse. A thread
   * only counts as unused after half a second. */
  g_usleep (600 * G_TIME_SPAN_MILLISECOND);
  g_thread_pool_stop_unused_threads ();
  g_usleep (100 * G_TIME_SPAN_MILLISECOND);
  malloc_trim (0);

  fail_unless_equals_int (EXTRA (cuMemGetInfo) (&free, &total), CUDA_SUCCESS);
  /* The driver maps pinned memory as shared memory. */
  usage = (Usage){ (gint64) (total - free), status_bytes ("VmRSS:"),
    status_bytes ("RssShmem:"), rig_count_entries ("/proc/self/task"),
    rig_count_entries ("/proc/self/fd") };
  g_print ("%s: GPU %.1f MiB, RSS %.1f MiB, pinned %.1f MiB, %d threads, %d "
           "descriptors\n",
      when, (gdouble) usage.device / MIB, (gdouble) usage.resident / MIB,
      (gdouble) usage.pinned / MIB, (gint) usage.threads,
      (gint) usage.descriptors);
  return usage;
}

static void
expect_flat (Usage before, Usage after)
{
  fail_unless (after.device <= before.device + 2 * MIB);
  fail_unless (after.pinned <= before.pinned + 2 * MIB);
  fail_unless (after.resident <= before.resident + 16 * MIB);
  fail_unless (after.threads <= before.threads);
  fail_unless (after.descriptors <= before.descriptors);
}

static void
push (Rig *rig, const Picture *in)
{
  gst_buffer_unref (
      gst_harness_push_and_pull (rig->harness, picture_wrap (in)));
}

GST_START_TEST (elements_share_a_context_and_add_only_their_frames)
{
  g_autoptr (Picture) in = picture_new_random ("RGB", 1920, 1080, NULL);
  const Usage before = measure ("no element");
  Rig *rigs[N_PIPELINES];
  Usage after;

  for (gint i = 0; i < N_PIPELINES; i++) {
    rigs[i] = rig_new ("");
    rig_negotiate (rigs[i], in->caps, DEVICE_OUTPUT);
    push (rigs[i], in);
  }
  after = measure ("16 elements");
  fail_unless ((after.device - before.device) / N_PIPELINES <=
      (gint64) in->size * 4 / 3 + 16 * MIB);
  for (gint i = 0; i < N_PIPELINES; i++)
    rig_free (rigs[i]);
}
GST_END_TEST;

GST_START_TEST (a_busy_legacy_stream_holds_nothing_up)
{
  g_autoptr (Picture) in = picture_new_random ("RGB", 1920, 1080, NULL);
  g_autoptr (Rig) rig = rig_new ("");
  Hold *hold;

  rig_check (rig, in, "GRAY8");
  hold = hold_new (CU_STREAM_LEGACY);
  push (rig, in);
  hold_release (hold);
}
GST_END_TEST;

/* Output in CUDA memory is mapped, which takes pinned memory too. */
GST_START_TEST (changes_of_size_leave_usage_flat)
{
  g_autoptr (Rig) rig = rig_new ("");
  Usage before = { 0 };

  for (gint i = 0; i < 1200; i++) {
    g_autoptr (Picture) in =
        picture_new ("RGB", 320 + i * 389 % 961, 240 + i * 211 % 481, NULL);

    if (i == 200)
      before = measure ("before 1,000 changes of size");
    picture_free (rig_convert (rig, in, i % 2 ? DEVICE_OUTPUT : "GRAY8"));
    for (GstEvent *event;
         (event = gst_harness_try_pull_upstream_event (rig->harness));)
      gst_event_unref (event);
  }
  expect_flat (before, measure ("after 1,000 changes of size"));
}
GST_END_TEST;

GST_START_TEST (restarts_leave_usage_flat)
{
  GstElement *pipeline = rig_pipeline_new (
      "videotestsrc num-buffers=4 pattern=red ! "
      "video/x-raw,format=RGBA,width=1280,height=720 ! tee name=t "
      "t. ! queue max-size-buffers=1 ! cudagrayscale " VIEW " ! video/x-raw, "
      "format=I420_10LE, width=1400, height=1400, " SQUARE " ! fakesink "
      "t. ! queue max-size-buffers=1 ! cudagrayscale pin-input=true gain=2 "
      "crop-top=7 ! fakesink "
      "t. ! queue max-size-buffers=1 ! cudagrayscale resize=area ! "
      "%s, width=224 ! cudagrayscale stream-ordered=true offset=0.1 ! %s ! "
      "fakesink",
      DEVICE_OUTPUT, DEVICE_OUTPUT);
  Usage before = { 0 };

  for (gint i = 0; i < 210; i++) {
    if (i == 10)
      before = measure ("before 200 restarts");
    rig_pipeline_run (pipeline);
    gst_element_set_state (pipeline, GST_STATE_NULL);
  }
  expect_flat (before, measure ("after 200 restarts"));
  rig_pipeline_free (pipeline);
}
GST_END_TEST;

GST_START_TEST (a_full_gpu_is_a_clear_error_and_passes)
{
  g_autoptr (Picture) in = picture_new_random ("RGB", 7680, 4320, NULL);
  g_autoptr (GArray) hoard = g_array_new (FALSE, FALSE, sizeof (CUdeviceptr));
  g_autoptr (GPtrArray) rigs =
      g_ptr_array_new_with_free_func ((GDestroyNotify) rig_free);
  GstFlowReturn flow = GST_FLOW_OK;
  CUdeviceptr block;
  Rig *rig = NULL;

  while (rigs->len < N_PIPELINES)
    g_ptr_array_add (rigs, rig_new (""));
  for (gsize size = (gsize) 1 << 36; size >= 4 * MIB; size /= 4) {
    while (cgs_driver.cuMemAlloc (&block, size) == CUDA_SUCCESS)
      g_array_append_val (hoard, block);
  }
  /* The first elements may live on what earlier tests left in the cache. */
  for (guint i = 0; i < rigs->len && flow == GST_FLOW_OK; i++) {
    rig = rigs->pdata[i];
    rig_negotiate (rig, in->caps, __i__ ? DEVICE_OUTPUT : "GRAY8");
    flow = gst_harness_push (rig->harness, picture_wrap (in));
  }
  for (guint i = 0; i < hoard->len; i++)
    CALL (cuMemFree, g_array_index (hoard, CUdeviceptr, i));

  fail_if (flow == GST_FLOW_OK);
  rig_expect (rig->bus, GST_MESSAGE_ERROR, GST_RESOURCE_ERROR,
      "*out of*memory*Free some*");
  fail_unless (gst_bus_pop_filtered (rig->bus, GST_MESSAGE_ERROR) == NULL);

  gst_element_set_state (rig->element, GST_STATE_NULL);
  gst_harness_play (rig->harness);
  gst_harness_push_event (rig->harness, gst_event_new_stream_start ("again"));
  rig_negotiate (rig, in->caps, __i__ ? DEVICE_OUTPUT : "GRAY8");
  push (rig, in);
}
GST_END_TEST;

typedef struct {
  const gchar *properties, *size;
  Recipe recipe;
} Task;

static const Task tasks[] = {
  { "", "", { .row_step = 61 } },
  { "crop-left=7 resize=area gain=-1 offset=1 pin-input=true", ", width=224",
      { .left = 7,
          .resizes = TRUE,
          .adjusts = TRUE,
          .gain = -1,
          .offset = 1,
          .row_step = 61 } },
  { VIEW, ", width=224, height=224, " SQUARE,
      { .direction = "90r",
          .transfer = "srgb",
          .background = "black",
          .resizes = TRUE,
          .row_step = 61 } },
};

typedef struct {
  Rig *rig;
  Picture **inputs;
  const Task *task;
  gboolean ordered; /* it is stream-ordered, and its input is on the GPU */
  gint64 until;
  guint64 frames;
  gchar *fault;
} Soaker;

#define N_SIZES 4

/* Negotiates @in to @out, and returns a buffer that holds @in. */
static GstBuffer *
start_turn (const Soaker *self, const Picture *in, const gchar *out)
{
#ifdef HAVE_GST_CUDA
  if (self->ordered) {
    g_autoptr (GstCaps) caps = gpu_caps (in->caps);
    GstCudaContext *context = gpu_context_of (self->rig->element);
    GstBuffer *buffer = gpu_upload_pitched (context, NULL, in);

    gst_object_unref (context);
    rig_negotiate (self->rig, caps, out);
    return buffer;
  }
#endif
  rig_negotiate (self->rig, in->caps, out);
  return self->task->recipe.adjusts ? gst_buffer_new_memdup (in->data, in->size)
                                    : picture_wrap (in);
}

/* Ends on the same size each time, so that the pools compare. */
static gpointer
soak (gpointer data)
{
  Soaker *self = data;

  for (guint turn = 0; !self->fault &&
       (g_get_monotonic_time () < self->until || turn % (2 * N_SIZES));
       turn++) {
    const Picture *in = self->inputs[turn % N_SIZES];
    g_autofree gchar *caps = g_strconcat (
        turn / N_SIZES % 2 ? DEVICE_OUTPUT : "GRAY8", self->task->size, NULL);
    g_autoptr (GstBuffer) buffer = start_turn (self, in, caps);

    for (gint i = 0; i < 10 && !self->fault; i++, self->frames++) {
      g_autoptr (Picture) out = NULL;

      gst_harness_push (self->rig->harness, gst_buffer_ref (buffer));
      out = rig_pull (self->rig);
      self->fault = reference_compare (in, out, &self->task->recipe);
    }
    for (GstEvent *event;
         (event = gst_harness_try_pull_upstream_event (self->rig->harness));)
      gst_event_unref (event);
  }
  return NULL;
}

/* The cache grows whenever more large blocks are in use at once than ever
 * before, which threads leave to chance. This takes at least as much as any
 * turn, and holds it until the next turn. */
static void
reach_peak (const Soaker *self)
{
  const gchar *outputs[] = { "GRAY8", DEVICE_OUTPUT };

  for (gsize i = 0; i < G_N_ELEMENTS (outputs); i++) {
    gst_harness_push (self->rig->harness,
        start_turn (self, self->inputs[N_SIZES - 1], outputs[i]));
    picture_free (rig_pull (self->rig));
  }
}

static void
soak_all (Soaker *soakers, gint64 seconds)
{
  GThread *threads[N_PIPELINES];

  for (gint i = 0; i < N_PIPELINES; i++) {
    soakers[i].until = g_get_monotonic_time () + seconds * G_TIME_SPAN_SECOND;
    threads[i] = g_thread_new ("soak", soak, &soakers[i]);
  }
  for (gint i = 0; i < N_PIPELINES; i++) {
    g_thread_join (threads[i]);
    fail_unless_equals_string (soakers[i].fault, NULL);
  }
}

GST_START_TEST (a_soak_leaves_usage_flat)
{
  const gchar *seconds = g_getenv ("CUDAGRAYSCALE_SOAK_SECONDS");
  Picture *inputs[N_SIZES] = { picture_new_random ("RGB", 640, 360, NULL),
    picture_new_random ("RGB", 1280, 720, NULL),
    picture_new_random ("RGBA", 641, 361, NULL),
    picture_new_random ("RGB", 1920, 1080, NULL) };
  Soaker soakers[N_PIPELINES];
  guint64 frames = 0;
  Usage before;

  for (gint i = 0; i < N_PIPELINES; i++) {
    const Task *task = &tasks[i % G_N_ELEMENTS (tasks)];
    const gboolean ordered = i % 8 < 2;
    g_autofree gchar *properties = g_strconcat (
        task->properties, ordered ? " stream-ordered=true" : "", NULL);

    soakers[i] = (Soaker){ .rig = rig_new (properties),
      .inputs = inputs,
      .task = task,
      .ordered = ordered };
    reach_peak (&soakers[i]);
  }
  soak_all (soakers, 1);
  before = measure ("before the soak");
  soak_all (soakers, seconds ? g_ascii_strtoll (seconds, NULL, 10) : 2);
  expect_flat (before, measure ("after the soak"));

  for (gint i = 0; i < N_PIPELINES; i++) {
    frames += soakers[i].frames;
    rig_free (soakers[i].rig);
  }
  g_print ("%" G_GUINT64_FORMAT " frames checked\n", frames);
  for (gint i = 0; i < N_SIZES; i++)
    picture_free (inputs[i]);
}
GST_END_TEST;

static void
add_tests (TCase *tcase)
{
  /* Or the C library would keep the frames that tests free, and count as
   * growth. */
  mallopt (M_MMAP_THRESHOLD, 64 << 10);
  tcase_add_checked_fixture (tcase, model_enter_context, model_leave_context);
  /* First, while the cache is empty and has to grow. */
  tcase_add_test (tcase, changes_of_size_leave_usage_flat);
  tcase_add_test (tcase, elements_share_a_context_and_add_only_their_frames);
  tcase_add_test (tcase, a_busy_legacy_stream_holds_nothing_up);
  tcase_add_test (tcase, restarts_leave_usage_flat);
  tcase_add_loop_test (tcase, a_full_gpu_is_a_clear_error_and_passes, 0, 2);
  tcase_add_test (tcase, a_soak_leaves_usage_flat);
}

RIG_MAIN ("resources", FALSE)
