/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* An element's whole life beside a model that captures a graph, or whose work
 * does not end. Another element is open throughout. */

#include "tests/support/model.h"
#include "tests/support/neighbour.h"

#define N_SIZES 4

typedef enum {
  HOST,
  DEVICE,
  OFFERED_POOL, /* the CUDA pool that the element offers to a decoder */
} Source;

static const struct {
  const gchar *properties;
  Source source;
  const gchar *out;
} routes[] = {
  { "", HOST, "GRAY8" },
  { "", HOST, RIG_CUDA_CAPS ", format=NV12" },
  { "", DEVICE, "GRAY8" },
  { "", DEVICE, RIG_CUDA_CAPS ", format=GRAY8" },
  { "stream-ordered=true", DEVICE, RIG_CUDA_CAPS ", format=I420" },
  { "stream-ordered=true transfer=srgb video-direction=90r", DEVICE,
      RIG_CUDA_CAPS ", format=P010_10LE" },
#if CGS_HAVE_STREAMS
  { "", OFFERED_POOL, "GRAY8" },
  { "", OFFERED_POOL, RIG_CUDA_CAPS ", format=NV12" },
  { "stream-ordered=true", OFFERED_POOL, RIG_CUDA_CAPS ", format=GRAY8" },
#endif
};

#define N_ROUTES ((gint) G_N_ELEMENTS (routes))

/* Made beforehand, since upstream's calls are not the element's. Those of the
 * offered pool are, so its routes have only the pictures. */
typedef struct {
  Picture *pictures[N_SIZES];
  GstBuffer *buffers[N_SIZES];
} Inputs;

static Inputs
inputs_new (gint route)
{
  static const gint sizes[N_SIZES][2] = { { 64, 48 }, { 641, 361 }, { 33, 5 },
    { 800, 600 } };
  g_autoptr (Rig) rig = rig_new ("");
  GstCudaContext *context = gpu_context_of (rig->element);
  Inputs inputs = { 0 };

  for (gint i = 0; i < N_SIZES; i++) {
    Picture *picture = picture_new ("RGB", sizes[i][0], sizes[i][1], NULL);

    picture_randomise (picture, i);
    inputs.pictures[i] = picture;
    if (routes[route].source == HOST)
      inputs.buffers[i] = picture_wrap (picture);
    else if (routes[route].source == DEVICE)
      inputs.buffers[i] = gpu_upload_pitched (context, NULL, picture);
  }
  gst_object_unref (context);
  return inputs;
}

static void
inputs_clear (Inputs *inputs)
{
  for (gint i = 0; i < N_SIZES; i++) {
    gst_clear_buffer (&inputs->buffers[i]);
    picture_free (inputs->pictures[i]);
  }
}

#if CGS_HAVE_STREAMS
/* Takes a pool as a decoder does for each size. The pool is stopped with one
 * frame idle, and with the one that is returned still out. */
static GstBuffer *
produce (Rig *rig, GstCaps *caps, const Picture *picture)
{
  GstBufferPool *pool = neighbour_take_pool (rig, caps);
  GstBuffer *buffer = neighbour_acquire (pool);
  const gsize pitch = gpu_pitch (buffer);
  GstMapInfo map;

  gst_buffer_unref (neighbour_acquire (pool));
  fail_unless (gst_buffer_map (buffer, &map, GST_MAP_WRITE));
  for (gint y = 0; y < picture->height; y++) {
    memcpy (map.data + y * pitch, picture_row (picture, 0, y),
        picture->row_bytes[0]);
  }
  gst_buffer_unmap (buffer, &map);
  neighbour_drop_pool (pool);
  return buffer;
}
#endif

/* With @gives_away, the element gets the last reference to each input. The
 * last output is copied, and outlives the element. */
static void
live (gint route, Inputs *inputs, gboolean gives_away)
{
  Rig *rig = rig_new (routes[route].properties);
  g_autoptr (GstBuffer) last = NULL;

#if CGS_HAVE_STREAMS
  if (routes[route].source == OFFERED_POOL)
    neighbour_share_context (rig);
#endif
  for (gint i = 0; i < N_SIZES; i++) {
    const Picture *in = inputs->pictures[i];
    g_autoptr (GstCaps) caps = routes[route].source != HOST
        ? gpu_caps (in->caps)
        : gst_caps_ref (in->caps);
    g_autoptr (Picture) out = NULL;

    rig_negotiate (rig, caps, routes[route].out);
#if CGS_HAVE_STREAMS
    if (routes[route].source == OFFERED_POOL)
      gst_harness_push (rig->harness, produce (rig, caps, in));
#endif
    if (inputs->buffers[i]) {
      gst_harness_push (rig->harness,
          gives_away ? g_steal_pointer (&inputs->buffers[i])
                     : gst_buffer_ref (inputs->buffers[i]));
    }
    rig_expect_silence (rig->bus);
    gst_clear_buffer (&last);
    last = gst_harness_pull (rig->harness);
    out = rig_read (rig, last);
    rig_verify (rig, in, out);
  }
  rig_free (rig);
  gst_buffer_unref (gst_buffer_copy_deep (last));
}

typedef struct {
  gint route;
  Inputs inputs;
} Life;

static gpointer
live_and_keep_the_mode (gpointer data)
{
  Life *life = data;
  CUstreamCaptureMode mode = CU_STREAM_CAPTURE_MODE_GLOBAL;

  live (life->route, &life->inputs, TRUE);
  CALL (cuThreadExchangeStreamCaptureMode, &mode);
  fail_unless_equals_int (mode, CU_STREAM_CAPTURE_MODE_GLOBAL);
  return NULL;
}

static CUstream
begin_capture (CUstreamCaptureMode mode)
{
  CUstream stream;

  CALL (cuStreamCreateWithPriority, &stream, CU_STREAM_NON_BLOCKING, 0);
  fail_if (EXTRA (cuStreamBeginCapture) (stream, mode));
  return stream;
}

static CUresult
end_capture (CUstream stream)
{
  CUgraph graph = NULL;
  const CUresult result = EXTRA (cuStreamEndCapture) (stream, &graph);

  if (graph)
    EXTRA (cuGraphDestroy) (graph);
  CALL (cuStreamDestroy, stream);
  return result;
}

/* In each mode, on another thread and on the element's own. */
GST_START_TEST (a_capture_and_the_element_leave_each_other_alone)
{
  Life life = { __i__ % N_ROUTES, inputs_new (__i__ % N_ROUTES) };
  CUstream stream = begin_capture (__i__ / N_ROUTES % 3);

  if (__i__ / N_ROUTES < 3)
    g_thread_join (g_thread_new ("life", live_and_keep_the_mode, &life));
  else
    live_and_keep_the_mode (&life);
  fail_unless_equals_int (end_capture (stream), CUDA_SUCCESS);
  inputs_clear (&life.inputs);
}
GST_END_TEST;

/* Otherwise the test above would show nothing. */
GST_START_TEST (a_careless_call_does_spoil_a_capture)
{
  CUstream stream = begin_capture (CU_STREAM_CAPTURE_MODE_GLOBAL);
  CUdeviceptr block;

  fail_unless_equals_int (
      cgs_driver.cuMemAlloc (&block, 1), CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED);
  fail_unless_equals_int (
      end_capture (stream), CUDA_ERROR_STREAM_CAPTURE_INVALIDATED);
}
GST_END_TEST;

GST_START_TEST (nothing_waits_for_an_unrelated_stream)
{
  Inputs inputs = inputs_new (__i__);
  Hold *hold = hold_new (NULL);

  live (__i__, &inputs, FALSE);
  hold_release (hold);
  inputs_clear (&inputs);
}
GST_END_TEST;

static void
add_tests (TCase *tcase)
{
  tcase_add_checked_fixture (tcase, model_enter_context, model_leave_context);
  tcase_add_loop_test (
      tcase, nothing_waits_for_an_unrelated_stream, 0, N_ROUTES);
  tcase_add_loop_test (
      tcase, a_capture_and_the_element_leave_each_other_alone, 0, 6 * N_ROUTES);
  tcase_add_test (tcase, a_careless_call_does_spoil_a_capture);
}

RIG_MAIN ("beside-a-model", FALSE)
