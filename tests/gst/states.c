/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Queries, events and properties in every state and during changes of state.
 * CUDAGRAYSCALE_TEST_STOPS sets how often each random test stops its stream. */

#include "tests/support/rig.h"
#include "tests/support/traffic.h"

#include <gst/controller/gstdirectcontrolbinding.h>
#include <gst/controller/gstinterpolationcontrolsource.h>
#include <unistd.h>

#define WIDTH 64
#define HEIGHT 48
#define FRAME_SIZE ((gsize) WIDTH * HEIGHT * 3)
#define INPUT "video/x-raw,format=RGB,width=64,height=48,framerate=30/1"
#define GRAY_OF_RED 76

static guint
count_stops (void)
{
  const gchar *text = g_getenv ("CUDAGRAYSCALE_TEST_STOPS");

  return text ? g_ascii_strtoull (text, NULL, 10) : 100;
}

static void
wait_up_to_2_ms (void)
{
  g_usleep (g_random_int_range (0, 2000));
}

static void
set_state (GstElement *element, GstState state)
{
  fail_if (gst_element_set_state (element, state) == GST_STATE_CHANGE_FAILURE);
}

/* The element between two pads that are always active and agree to anything. */
typedef struct {
  GstElement *element;
  GstPad *pads[2]; /* the element's sink and source pads */
  GstPad *peers[2];
  GstCaps *caps;
  GstBuffer *red;
  gint frames, level; /* what came out, and the first byte of the last frame */
  gint last_event; /* the type of the last event that reached a peer */
  gint finished;
} Bench;

static gboolean
answer_query (GstPad *pad, GstObject *parent, GstQuery *query)
{
  if (GST_QUERY_TYPE (query) == GST_QUERY_CAPS ||
      GST_QUERY_TYPE (query) == GST_QUERY_ACCEPT_CAPS)
    return gst_pad_query_default (pad, parent, query);
  return TRUE;
}

static gboolean
note_event (GstPad *pad, GstObject *parent, GstEvent *event)
{
  Bench *bench = gst_pad_get_element_private (pad);

  g_atomic_int_set (&bench->last_event, GST_EVENT_TYPE (event));
  gst_event_unref (event);
  return TRUE;
}

static GstFlowReturn
note_frame (GstPad *pad, GstObject *parent, GstBuffer *buffer)
{
  Bench *bench = gst_pad_get_element_private (pad);
  guint8 level = 0;

  gst_buffer_extract (buffer, 0, &level, 1);
  gst_buffer_unref (buffer);
  g_atomic_int_set (&bench->level, level);
  g_atomic_int_inc (&bench->frames);
  return GST_FLOW_OK;
}

static GstPad *
new_peer (Bench *bench, GstPadDirection direction)
{
  g_autoptr (GstCaps) raw = gst_caps_new_empty_simple ("video/x-raw");
  g_autoptr (GstPadTemplate) template = gst_object_ref_sink (
      gst_pad_template_new ("peer", direction, GST_PAD_ALWAYS, raw));
  GstPad *pad =
      gst_object_ref_sink (gst_pad_new_from_template (template, NULL));

  gst_pad_set_element_private (pad, bench);
  gst_pad_set_query_function (pad, answer_query);
  gst_pad_set_event_function (pad, note_event);
  if (direction == GST_PAD_SINK)
    gst_pad_set_chain_function (pad, note_frame);
  gst_pad_set_active (pad, TRUE);
  return pad;
}

static Bench *
bench_new (void)
{
  Bench *bench = g_new0 (Bench, 1);

  bench->element = rig_element_new ("");
  bench->pads[0] = bench->element->sinkpads->data;
  bench->pads[1] = bench->element->srcpads->data;
  bench->peers[0] = new_peer (bench, GST_PAD_SRC);
  bench->peers[1] = new_peer (bench, GST_PAD_SINK);
  fail_unless_equals_int (
      gst_pad_link (bench->peers[0], bench->pads[0]), GST_PAD_LINK_OK);
  fail_unless_equals_int (
      gst_pad_link (bench->pads[1], bench->peers[1]), GST_PAD_LINK_OK);
  bench->caps = gst_caps_from_string (INPUT);
  bench->red = rig_new_zeroed (FRAME_SIZE);
  for (gsize i = 0; i < FRAME_SIZE; i += 3)
    gst_buffer_memset (bench->red, i, 255, 1);
  return bench;
}

static void
bench_free (Bench *bench)
{
  set_state (bench->element, GST_STATE_NULL);
  rig_expect_silence (GST_ELEMENT_BUS (bench->element));
  rig_element_free (bench->element);
  gst_object_unref (bench->peers[0]);
  gst_object_unref (bench->peers[1]);
  gst_caps_unref (bench->caps);
  gst_buffer_unref (bench->red);
  g_free (bench);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Bench, bench_free)

/* A digit is a state. The letters send stream-start, caps, a segment in time
 * and a frame. */
static gboolean
take_step (Bench *bench, gchar step)
{
  GstPad *pad = bench->pads[0];
  GstSegment segment;

  switch (step) {
    case 's':
      return gst_pad_send_event (pad, gst_event_new_stream_start ("a"));
    case 'c':
      return gst_pad_send_event (pad, gst_event_new_caps (bench->caps));
    case 't':
      gst_segment_init (&segment, GST_FORMAT_TIME);
      return gst_pad_send_event (pad, gst_event_new_segment (&segment));
    case 'f':
      return gst_pad_chain (pad, gst_buffer_ref (bench->red)) == GST_FLOW_OK;
    default:
      return gst_element_set_state (bench->element, step - '0') ==
          GST_STATE_CHANGE_SUCCESS;
  }
}

static void
walk (Bench *bench, const gchar *steps)
{
  for (const gchar *step = steps; *step; step++)
    fail_unless (take_step (bench, *step), "%c failed in %s", *step, steps);
}

/* Converts a frame. A running element is flushed, but not restarted. */
static void
expect_working (Bench *bench)
{
  walk (bench, "4");
  gst_pad_send_event (bench->pads[0], gst_event_new_flush_start ());
  gst_pad_send_event (bench->pads[0], gst_event_new_flush_stop (TRUE));
  bench->level = -1;
  walk (bench, "sctf");
  fail_unless_equals_int (bench->level, GRAY_OF_RED);
}

static const struct {
  const gchar *steps;
  gboolean running, negotiated;
} places[] = {
  { "1", FALSE, FALSE },
  { "2", FALSE, FALSE },
  { "3s", TRUE, FALSE },
  { "3sc", TRUE, TRUE },
  { "4sctf", TRUE, TRUE },
  { "4sctf3", TRUE, TRUE },
  { "4sctf2", FALSE, FALSE },
  { "4sctf1", FALSE, FALSE },
  { "4sctf23s", TRUE, FALSE },
};

GST_START_TEST (an_allocation_query_after_a_stop_fails)
{
  g_autoptr (Bench) bench = bench_new ();
  g_autoptr (GstQuery) query = gst_query_new_allocation (bench->caps, TRUE);

  walk (bench, "3sc2");
  fail_if (gst_pad_query (bench->pads[0], query));
  fail_unless_equals_int (gst_query_get_n_allocation_pools (query), 0);
}
GST_END_TEST;

/* Negotiates a new crop while the source pad takes no caps, and takes the crop
 * back. */
GST_START_TEST (a_negotiation_that_is_cut_short_leaves_no_trace)
{
  g_autoptr (Bench) bench = bench_new ();
  g_autoptr (GstQuery) query = gst_query_new_allocation (bench->caps, TRUE);

  walk (bench, "4sctf");
  g_object_set (bench->element, "crop-left", 8, NULL);
  if (__i__)
    gst_pad_send_event (bench->pads[0], gst_event_new_eos ());
  else
    gst_pad_push_event (bench->pads[1], gst_event_new_flush_start ());
  gst_pad_query (bench->pads[0], query);
  g_object_set (bench->element, "crop-left", 0, NULL);
  expect_working (bench);
}
GST_END_TEST;

/* A stop begins with the source pad, while upstream still runs. */
GST_START_TEST (a_stop_that_has_begun_brings_no_error)
{
  g_autoptr (Bench) bench = bench_new ();

  walk (bench, "4sctf");
  gst_pad_set_active (bench->pads[1], FALSE);
  g_object_set (bench->element, "crop-left", 8, NULL);
  walk (bench, "sct");
  fail_unless_equals_int (
      gst_pad_chain (bench->pads[0], gst_buffer_ref (bench->red)),
      GST_FLOW_FLUSHING);
}
GST_END_TEST;

static void
check_query (GstPad *pad, GstQuery *query, gint place)
{
  const gboolean answered = gst_pad_query (pad, query);
  GstCaps *caps;

  if (GST_QUERY_TYPE (query) == GST_QUERY_ALLOCATION) {
    fail_unless_equals_int (
        gst_query_get_n_allocation_pools (query) > 0, places[place].negotiated);
  }
  fail_unless (
      answered == (places[place].running || !GST_QUERY_IS_SERIALIZED (query)),
      "after %s, the %s query on %s gives %d", places[place].steps,
      GST_QUERY_TYPE_NAME (query), GST_PAD_NAME (pad), answered);
  if (GST_QUERY_TYPE (query) == GST_QUERY_CAPS) {
    gst_query_parse_caps_result (query, &caps);
    fail_if (GST_PAD_IS_SINK (pad) && gst_caps_is_empty (caps));
  }
}

GST_START_TEST (every_query_is_answered_in_every_state)
{
  g_autoptr (Bench) bench = bench_new ();

  walk (bench, places[__i__].steps);
  for (gint side = 0; side < 2; side++) {
    g_autoptr (GPtrArray) queries = traffic_queries (bench->caps);

    for (guint i = 0; i < queries->len; i++) {
      if (traffic_query_suits (queries->pdata[i], bench->pads[side]))
        check_query (bench->pads[side], queries->pdata[i], __i__);
    }
  }
  expect_working (bench);
}
GST_END_TEST;

static void
check_event (GstEvent *event, gint side, gint place)
{
  g_autoptr (Bench) bench = bench_new ();
  const GstEventType type = GST_EVENT_TYPE (event);
  gboolean taken;

  if (!traffic_event_suits (event, bench->pads[side]))
    return;
  walk (bench, places[place].steps);
  bench->last_event = GST_EVENT_UNKNOWN;
  taken = gst_pad_send_event (bench->pads[side], gst_event_ref (event));
  fail_unless (taken == places[place].running,
      "after %s, the %s event on %s gives %d", places[place].steps,
      GST_EVENT_TYPE_NAME (event), GST_PAD_NAME (bench->pads[side]), taken);
  /* Caps that have not changed go no further. */
  if (type != GST_EVENT_CAPS || !places[place].negotiated)
    fail_unless_equals_int (bench->last_event, taken ? type : 0);
  if (type == GST_EVENT_FLUSH_START)
    gst_pad_send_event (bench->pads[side], gst_event_new_flush_stop (TRUE));
  expect_working (bench);
}

GST_START_TEST (every_event_passes_unless_the_element_is_stopped)
{
  g_autoptr (GstCaps) caps = gst_caps_from_string (INPUT);
  g_autoptr (GPtrArray) events = traffic_events (caps);

  for (guint i = 0; i < 2 * events->len; i++)
    check_event (events->pdata[i / 2], (gint) i % 2, __i__);
}
GST_END_TEST;

/* Sets @value to a valid one that is not the default. */
static void
get_other_value (GParamSpec *spec, GValue *value)
{
  g_value_init (value, spec->value_type);
  g_param_value_set_default (spec, value);
  if (G_VALUE_HOLDS_BOOLEAN (value))
    g_value_set_boolean (value, !g_value_get_boolean (value));
  else if (G_VALUE_HOLDS_ENUM (value))
    g_value_set_enum (value, !g_value_get_enum (value));
  else if (GST_VALUE_HOLDS_ARRAY (value))
    g_assert_true (gst_value_deserialize (value, "<0.5,0.25,0.25>"));
  else
    g_assert_true (gst_value_deserialize (value, "8"));
}

static gboolean
is_settable (const GParamSpec *spec)
{
  return spec->flags & G_PARAM_WRITABLE && spec->owner_type != GST_TYPE_OBJECT;
}

static void
check_property (GObject *object, GParamSpec *spec)
{
  g_auto (GValue) first = G_VALUE_INIT;
  g_auto (GValue) other = G_VALUE_INIT;
  g_auto (GValue) found = G_VALUE_INIT;

  g_object_get_property (object, spec->name, &first);
  if (!is_settable (spec))
    return;
  get_other_value (spec, &other);
  g_object_set_property (object, spec->name, &other);
  g_object_get_property (object, spec->name, &found);
  fail_unless (gst_value_compare (&found, &other) == GST_VALUE_EQUAL,
      "%s lost its value", spec->name);
  g_object_set_property (object, spec->name, &first);
}

GST_START_TEST (every_property_keeps_its_value_in_every_state)
{
  g_autoptr (Bench) bench = bench_new ();
  guint count;
  g_autofree GParamSpec **specs = g_object_class_list_properties (
      G_OBJECT_GET_CLASS (bench->element), &count);

  walk (bench, places[__i__].steps);
  for (guint i = 0; i < count; i++)
    check_property (G_OBJECT (bench->element), specs[i]);
  expect_working (bench);
}
GST_END_TEST;

/* The stream lock keeps a restart or a flush from coming between the events,
 * which GStreamer would then find out of order. */
static void
fire_frames (Bench *bench)
{
  const gchar *step = "sctfff";

  GST_PAD_STREAM_LOCK (bench->pads[0]);
  while (*step && take_step (bench, *step))
    step++;
  GST_PAD_STREAM_UNLOCK (bench->pads[0]);
}

static void
fire_queries (Bench *bench)
{
  GstPad *pad = bench->pads[g_random_boolean ()];
  g_autoptr (GPtrArray) queries = traffic_queries (bench->caps);

  for (guint i = 0; i < queries->len; i++) {
    if (traffic_query_suits (queries->pdata[i], pad))
      gst_pad_query (pad, queries->pdata[i]);
  }
}

static void
fire_events (Bench *bench)
{
  GstPad *pad = bench->pads[g_random_boolean ()];
  g_autoptr (GPtrArray) events = traffic_events (bench->caps);

  for (guint i = 0; i < events->len; i++) {
    GstEvent *event = events->pdata[i];
    const gboolean ends_flush = GST_EVENT_TYPE (event) == GST_EVENT_FLUSH_STOP;

    if (!traffic_event_suits (event, pad) || traffic_event_is_ordered (event))
      continue;
    /* This takes the segment away, so on either pad it waits for the frames. */
    if (ends_flush)
      GST_PAD_STREAM_LOCK (bench->pads[0]);
    gst_pad_send_event (pad, gst_event_ref (event));
    if (ends_flush)
      GST_PAD_STREAM_UNLOCK (bench->pads[0]);
  }
}

/* Controllable properties take another value for a while. The others are only
 * written again, since another value might not suit the stream. */
static void
fire_properties (Bench *bench)
{
  GObject *object = G_OBJECT (bench->element);
  guint count;
  g_autofree GParamSpec **specs =
      g_object_class_list_properties (G_OBJECT_GET_CLASS (object), &count);

  for (guint i = 0; i < count; i++) {
    g_auto (GValue) first = G_VALUE_INIT;
    g_auto (GValue) other = G_VALUE_INIT;

    g_object_get_property (object, specs[i]->name, &first);
    if (specs[i]->flags & GST_PARAM_CONTROLLABLE) {
      get_other_value (specs[i], &other);
      g_object_set_property (object, specs[i]->name, &other);
      g_usleep (20);
    }
    if (is_settable (specs[i]))
      g_object_set_property (object, specs[i]->name, &first);
  }
}

typedef struct {
  void (*fire) (Bench *bench);
  Bench *bench;
  GThread *thread;
} Gun;

static gpointer
keep_firing (gpointer data)
{
  const Gun *gun = data;

  while (!g_atomic_int_get (&gun->bench->finished)) {
    gun->fire (gun->bench);
    g_usleep (g_random_int_range (0, 200));
  }
  return NULL;
}

GST_START_TEST (a_storm_during_changes_of_state_does_no_harm)
{
  g_autoptr (Bench) bench = bench_new ();
  Gun guns[] = { { .fire = fire_frames }, { .fire = fire_queries },
    { .fire = fire_queries }, { .fire = fire_events },
    { .fire = fire_properties } };
  const guint stops = count_stops ();

  for (gsize i = 0; i < G_N_ELEMENTS (guns); i++) {
    guns[i].bench = bench;
    guns[i].thread = g_thread_new ("storm", keep_firing, &guns[i]);
  }
  for (guint i = 0; i < stops || g_atomic_int_get (&bench->frames) < 10; i++) {
    set_state (bench->element, GST_STATE_PAUSED + i / 2 % 2);
    wait_up_to_2_ms ();
    set_state (bench->element, GST_STATE_NULL + i % 2);
    g_usleep (g_random_int_range (0, 200));
  }
  g_atomic_int_set (&bench->finished, TRUE);
  for (gsize i = 0; i < G_N_ELEMENTS (guns); i++)
    g_thread_join (guns[i].thread);
  expect_working (bench);
}
GST_END_TEST;

/* A pipeline empties its bus on the way to NULL, so complaints are counted as
 * they are posted. */
static GstBusSyncReply
count_complaint (GstBus *bus, GstMessage *message, gpointer count)
{
  if (GST_MESSAGE_TYPE (message) & RIG_COMPLAINTS) {
    g_autoptr (GError) error = rig_complaint (message);

    g_printerr ("%s from %s: %s\n", GST_MESSAGE_TYPE_NAME (message),
        GST_MESSAGE_SRC_NAME (message), error->message);
    g_atomic_int_inc ((gint *) count);
  }
  gst_message_unref (message);
  return GST_BUS_DROP;
}

static gchar *
new_raw_file (void)
{
  gchar *path = NULL;
  const gint file = g_file_open_tmp (NULL, &path, NULL);

  fail_unless (file >= 0 && ftruncate (file, 100 * FRAME_SIZE) == 0);
  close (file);
  return path;
}

/* This stands in for a capsfilter, which ends the stream with an error if it is
 * stopped or flushed just as it sends its caps. */
static GstPadProbeReturn
send_caps_first (GstPad *pad, GstPadProbeInfo *info, gpointer data)
{
  if (GST_EVENT_TYPE (GST_PAD_PROBE_INFO_EVENT (info)) == GST_EVENT_SEGMENT) {
    g_autoptr (GstCaps) caps = gst_caps_from_string (INPUT);

    gst_pad_send_event (GST_PAD_PEER (pad), gst_event_new_caps (caps));
  }
  return GST_PAD_PROBE_OK;
}

#define FILE_SOURCE "filesrc name=file"

typedef struct {
  const gchar *before, *after;
  GstFormat seek;
} Neighbours;

/* The stops go to NULL and to @other in turn. */
static void
stop_early (const Neighbours *neighbours, GstState other)
{
  GstElement *pipeline = rig_pipeline_new (
      "%s ! cudagrayscale ! %s", neighbours->before, neighbours->after);
  g_autoptr (GstElement) file =
      gst_bin_get_by_name (GST_BIN (pipeline), "file");
  g_autofree gchar *path = new_raw_file ();
  gint complaints = 0;

  if (file) {
    g_object_set (file, "location", path, NULL);
    gst_pad_add_probe (file->srcpads->data, GST_PAD_PROBE_TYPE_EVENT_DOWNSTREAM,
        send_caps_first, NULL, NULL);
  }
  gst_bus_set_sync_handler (
      GST_ELEMENT_BUS (pipeline), count_complaint, &complaints, NULL);
  for (guint i = count_stops (); i > 0; i--) {
    set_state (pipeline, GST_STATE_PLAYING);
    wait_up_to_2_ms ();
    if (neighbours->seek) {
      gst_element_seek_simple (
          pipeline, neighbours->seek, GST_SEEK_FLAG_FLUSH, 0);
      g_usleep (g_random_int_range (0, 500));
    }
    set_state (pipeline, i % 2 ? other : GST_STATE_NULL);
  }
  rig_pipeline_free (pipeline);
  unlink (path);
  fail_unless_equals_int (complaints, 0);
}

GST_START_TEST (an_early_stop_is_silent)
{
  stop_early (&(Neighbours){ .before = "videotestsrc", .after = "fakesink" },
      GST_STATE_NULL);
}
GST_END_TEST;

GST_START_TEST (stops_beside_queues_files_and_seeks_are_silent)
{
  static const Neighbours cases[] = {
    { "videotestsrc ! queue", "queue ! fakesink", GST_FORMAT_UNDEFINED },
    { FILE_SOURCE, "fakesink", GST_FORMAT_UNDEFINED },
    { "videotestsrc", "fakesink", GST_FORMAT_TIME },
    { FILE_SOURCE, "fakesink", GST_FORMAT_BYTES },
  };

  stop_early (&cases[__i__], GST_STATE_READY);
}
GST_END_TEST;

/* The crop moves at every frame, so a stop often meets a new negotiation. */
GST_START_TEST (a_stop_during_a_ramp_is_silent)
{
  GstElement *pipeline = rig_pipeline_new (
      "videotestsrc ! " INPUT " ! cudagrayscale name=gray ! fakesink");
  g_autoptr (GstElement) gray =
      gst_bin_get_by_name (GST_BIN (pipeline), "gray");
  g_autoptr (GstControlSource) ramp = gst_interpolation_control_source_new ();
  gint complaints = 0, crop;

  g_object_set (ramp, "mode", GST_INTERPOLATION_MODE_LINEAR, NULL);
  for (guint second = 0; second < 100; second++) {
    gst_timed_value_control_source_set (GST_TIMED_VALUE_CONTROL_SOURCE (ramp),
        second * GST_SECOND, second % 2 ? 40 : 10);
  }
  gst_object_add_control_binding (GST_OBJECT (gray),
      gst_direct_control_binding_new_absolute (
          GST_OBJECT (gray), "crop-left", ramp));
  gst_bus_set_sync_handler (
      GST_ELEMENT_BUS (pipeline), count_complaint, &complaints, NULL);
  for (guint i = count_stops (); i > 0; i--) {
    set_state (pipeline, GST_STATE_PLAYING);
    fail_unless_equals_int (
        gst_element_get_state (pipeline, NULL, NULL, GST_CLOCK_TIME_NONE),
        GST_STATE_CHANGE_SUCCESS);
    wait_up_to_2_ms ();
    set_state (pipeline, GST_STATE_READY);
  }
  g_object_get (gray, "crop-left", &crop, NULL);
  rig_pipeline_free (pipeline);
  fail_unless (crop > 0);
  fail_unless_equals_int (complaints, 0);
}
GST_END_TEST;

static void
add_tests (TCase *tcase)
{
  const gint n_places = G_N_ELEMENTS (places);

  tcase_add_test (tcase, an_allocation_query_after_a_stop_fails);
  tcase_add_loop_test (
      tcase, a_negotiation_that_is_cut_short_leaves_no_trace, 0, 2);
  tcase_add_test (tcase, a_stop_that_has_begun_brings_no_error);
  tcase_add_loop_test (
      tcase, every_query_is_answered_in_every_state, 0, n_places);
  tcase_add_loop_test (
      tcase, every_event_passes_unless_the_element_is_stopped, 0, n_places);
  tcase_add_loop_test (
      tcase, every_property_keeps_its_value_in_every_state, 0, n_places);
  tcase_add_test (tcase, a_storm_during_changes_of_state_does_no_harm);
  tcase_add_test (tcase, an_early_stop_is_silent);
  tcase_add_loop_test (
      tcase, stops_beside_queues_files_and_seeks_are_silent, 0, 4);
  tcase_add_test (tcase, a_stop_during_a_ramp_is_silent);
}

RIG_MAIN ("states", FALSE)
