/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Queries, events and properties in every state and during changes of state.
 */

#include "tests/gst/stopping.h"
#include "tests/support/traffic.h"

#define GRAY_OF_RED 76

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
} Fixture;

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
  Fixture *fixture = gst_pad_get_element_private (pad);

  g_atomic_int_set (&fixture->last_event, GST_EVENT_TYPE (event));
  gst_event_unref (event);
  return TRUE;
}

static GstFlowReturn
note_frame (GstPad *pad, GstObject *parent, GstBuffer *buffer)
{
  Fixture *fixture = gst_pad_get_element_private (pad);
  guint8 level = 0;

  gst_buffer_extract (buffer, 0, &level, 1);
  gst_buffer_unref (buffer);
  g_atomic_int_set (&fixture->level, level);
  g_atomic_int_inc (&fixture->frames);
  return GST_FLOW_OK;
}

static GstPad *
new_peer (Fixture *fixture, GstPadDirection direction)
{
  g_autoptr (GstCaps) raw = gst_caps_new_empty_simple ("video/x-raw");
  g_autoptr (GstPadTemplate) template = gst_object_ref_sink (
      gst_pad_template_new ("peer", direction, GST_PAD_ALWAYS, raw));
  GstPad *pad =
      gst_object_ref_sink (gst_pad_new_from_template (template, NULL));

  gst_pad_set_element_private (pad, fixture);
  gst_pad_set_query_function (pad, answer_query);
  gst_pad_set_event_function (pad, note_event);
  if (direction == GST_PAD_SINK)
    gst_pad_set_chain_function (pad, note_frame);
  gst_pad_set_active (pad, TRUE);
  return pad;
}

static Fixture *
fixture_new (void)
{
  Fixture *fixture = g_new0 (Fixture, 1);

  fixture->element = rig_element_new ("");
  fixture->pads[0] = fixture->element->sinkpads->data;
  fixture->pads[1] = fixture->element->srcpads->data;
  fixture->peers[0] = new_peer (fixture, GST_PAD_SRC);
  fixture->peers[1] = new_peer (fixture, GST_PAD_SINK);
  fail_unless_equals_int (
      gst_pad_link (fixture->peers[0], fixture->pads[0]), GST_PAD_LINK_OK);
  fail_unless_equals_int (
      gst_pad_link (fixture->pads[1], fixture->peers[1]), GST_PAD_LINK_OK);
  fixture->caps = gst_caps_from_string (INPUT);
  fixture->red = rig_new_zeroed (FRAME_SIZE);
  for (gsize i = 0; i < FRAME_SIZE; i += 3)
    gst_buffer_memset (fixture->red, i, 255, 1);
  return fixture;
}

static void
fixture_free (Fixture *fixture)
{
  set_state (fixture->element, GST_STATE_NULL);
  rig_expect_silence (GST_ELEMENT_BUS (fixture->element));
  rig_element_free (fixture->element);
  gst_object_unref (fixture->peers[0]);
  gst_object_unref (fixture->peers[1]);
  gst_caps_unref (fixture->caps);
  gst_buffer_unref (fixture->red);
  g_free (fixture);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Fixture, fixture_free)

/* A digit is a state. The letters send stream-start, caps, a segment in time
 * and a frame. */
static gboolean
take_step (Fixture *fixture, gchar step)
{
  GstPad *pad = fixture->pads[0];
  GstSegment segment;

  switch (step) {
    case 's':
      return gst_pad_send_event (pad, gst_event_new_stream_start ("a"));
    case 'c':
      return gst_pad_send_event (pad, gst_event_new_caps (fixture->caps));
    case 't':
      gst_segment_init (&segment, GST_FORMAT_TIME);
      return gst_pad_send_event (pad, gst_event_new_segment (&segment));
    case 'f':
      return gst_pad_chain (pad, gst_buffer_ref (fixture->red)) == GST_FLOW_OK;
    default:
      return gst_element_set_state (fixture->element, step - '0') ==
          GST_STATE_CHANGE_SUCCESS;
  }
}

static void
walk (Fixture *fixture, const gchar *steps)
{
  for (const gchar *step = steps; *step; step++)
    fail_unless (take_step (fixture, *step), "%c failed in %s", *step, steps);
}

/* Converts a frame. A running element is flushed, but not restarted. */
static void
expect_working (Fixture *fixture)
{
  walk (fixture, "4");
  gst_pad_send_event (fixture->pads[0], gst_event_new_flush_start ());
  gst_pad_send_event (fixture->pads[0], gst_event_new_flush_stop (TRUE));
  fixture->level = -1;
  walk (fixture, "sctf");
  fail_unless_equals_int (fixture->level, GRAY_OF_RED);
}

/* The steps that lead to each situation, and what the element then is. */
static const struct {
  const gchar *steps;
  gboolean running, negotiated;
} situations[] = {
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
  g_autoptr (Fixture) fixture = fixture_new ();
  g_autoptr (GstQuery) query = gst_query_new_allocation (fixture->caps, TRUE);

  walk (fixture, "3sc2");
  fail_if (gst_pad_query (fixture->pads[0], query));
  fail_unless_equals_int (gst_query_get_n_allocation_pools (query), 0);
}
GST_END_TEST;

/* Negotiates a new crop while the source pad takes no caps, and takes the crop
 * back. */
GST_START_TEST (a_negotiation_that_is_cut_short_leaves_no_trace)
{
  g_autoptr (Fixture) fixture = fixture_new ();
  g_autoptr (GstQuery) query = gst_query_new_allocation (fixture->caps, TRUE);

  walk (fixture, "4sctf");
  g_object_set (fixture->element, "crop-left", 8, NULL);
  if (__i__)
    gst_pad_send_event (fixture->pads[0], gst_event_new_eos ());
  else
    gst_pad_push_event (fixture->pads[1], gst_event_new_flush_start ());
  gst_pad_query (fixture->pads[0], query);
  g_object_set (fixture->element, "crop-left", 0, NULL);
  expect_working (fixture);
}
GST_END_TEST;

/* A stop begins with the source pad, while upstream still runs. */
GST_START_TEST (a_stop_that_has_begun_brings_no_error)
{
  g_autoptr (Fixture) fixture = fixture_new ();

  walk (fixture, "4sctf");
  gst_pad_set_active (fixture->pads[1], FALSE);
  g_object_set (fixture->element, "crop-left", 8, NULL);
  walk (fixture, "sct");
  fail_unless_equals_int (
      gst_pad_chain (fixture->pads[0], gst_buffer_ref (fixture->red)),
      GST_FLOW_FLUSHING);
}
GST_END_TEST;

static void
check_query (GstPad *pad, GstQuery *query, gint situation)
{
  const gboolean answered = gst_pad_query (pad, query);
  GstCaps *caps;

  if (GST_QUERY_TYPE (query) == GST_QUERY_ALLOCATION) {
    fail_unless_equals_int (gst_query_get_n_allocation_pools (query) > 0,
        situations[situation].negotiated);
  }
  fail_unless (answered ==
          (situations[situation].running || !GST_QUERY_IS_SERIALIZED (query)),
      "after %s, the %s query on %s gives %d", situations[situation].steps,
      GST_QUERY_TYPE_NAME (query), GST_PAD_NAME (pad), answered);
  if (GST_QUERY_TYPE (query) == GST_QUERY_CAPS) {
    gst_query_parse_caps_result (query, &caps);
    fail_if (GST_PAD_IS_SINK (pad) && gst_caps_is_empty (caps));
  }
}

GST_START_TEST (every_query_is_answered_in_every_state)
{
  g_autoptr (Fixture) fixture = fixture_new ();

  walk (fixture, situations[__i__].steps);
  for (gint side = 0; side < 2; side++) {
    g_autoptr (GPtrArray) queries = traffic_queries (fixture->caps);

    for (guint i = 0; i < queries->len; i++) {
      if (traffic_query_suits (queries->pdata[i], fixture->pads[side]))
        check_query (fixture->pads[side], queries->pdata[i], __i__);
    }
  }
  expect_working (fixture);
}
GST_END_TEST;

static void
check_event (GstEvent *event, gint side, gint situation)
{
  g_autoptr (Fixture) fixture = fixture_new ();
  const GstEventType type = GST_EVENT_TYPE (event);
  gboolean taken;

  if (!traffic_event_suits (event, fixture->pads[side]))
    return;
  walk (fixture, situations[situation].steps);
  fixture->last_event = GST_EVENT_UNKNOWN;
  taken = gst_pad_send_event (fixture->pads[side], gst_event_ref (event));
  fail_unless (taken == situations[situation].running,
      "after %s, the %s event on %s gives %d", situations[situation].steps,
      GST_EVENT_TYPE_NAME (event), GST_PAD_NAME (fixture->pads[side]), taken);
  /* Caps that have not changed go no further. */
  if (type != GST_EVENT_CAPS || !situations[situation].negotiated)
    fail_unless_equals_int (fixture->last_event, taken ? type : 0);
  if (type == GST_EVENT_FLUSH_START)
    gst_pad_send_event (fixture->pads[side], gst_event_new_flush_stop (TRUE));
  expect_working (fixture);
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
  g_autoptr (Fixture) fixture = fixture_new ();
  guint count;
  g_autofree GParamSpec **specs = g_object_class_list_properties (
      G_OBJECT_GET_CLASS (fixture->element), &count);

  walk (fixture, situations[__i__].steps);
  for (guint i = 0; i < count; i++)
    check_property (G_OBJECT (fixture->element), specs[i]);
  expect_working (fixture);
}
GST_END_TEST;

/* The stream lock keeps a restart or a flush from coming between the events,
 * which GStreamer would then find out of order. */
static void
send_frames (Fixture *fixture)
{
  const gchar *step = "sctfff";

  GST_PAD_STREAM_LOCK (fixture->pads[0]);
  while (*step && take_step (fixture, *step))
    step++;
  GST_PAD_STREAM_UNLOCK (fixture->pads[0]);
}

static void
send_queries (Fixture *fixture)
{
  GstPad *pad = fixture->pads[g_random_boolean ()];
  g_autoptr (GPtrArray) queries = traffic_queries (fixture->caps);

  for (guint i = 0; i < queries->len; i++) {
    if (traffic_query_suits (queries->pdata[i], pad))
      gst_pad_query (pad, queries->pdata[i]);
  }
}

static void
send_events (Fixture *fixture)
{
  GstPad *pad = fixture->pads[g_random_boolean ()];
  g_autoptr (GPtrArray) events = traffic_events (fixture->caps);

  for (guint i = 0; i < events->len; i++) {
    GstEvent *event = events->pdata[i];
    const gboolean ends_flush = GST_EVENT_TYPE (event) == GST_EVENT_FLUSH_STOP;

    if (!traffic_event_suits (event, pad) || traffic_event_is_ordered (event))
      continue;
    /* This takes the segment away, so on either pad it waits for the frames. */
    if (ends_flush)
      GST_PAD_STREAM_LOCK (fixture->pads[0]);
    gst_pad_send_event (pad, gst_event_ref (event));
    if (ends_flush)
      GST_PAD_STREAM_UNLOCK (fixture->pads[0]);
  }
}

/* Controllable properties take another value for a while. The others are only
 * written again, since another value might not suit the stream. */
static void
set_properties (Fixture *fixture)
{
  GObject *object = G_OBJECT (fixture->element);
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
  void (*send) (Fixture *fixture);
  Fixture *fixture;
  GThread *thread;
} Sender;

static gpointer
keep_sending (gpointer data)
{
  const Sender *sender = data;

  while (!g_atomic_int_get (&sender->fixture->finished)) {
    sender->send (sender->fixture);
    g_usleep (g_random_int_range (0, 200));
  }
  return NULL;
}

GST_START_TEST (a_storm_during_changes_of_state_does_no_harm)
{
  g_autoptr (Fixture) fixture = fixture_new ();
  Sender senders[] = { { .send = send_frames }, { .send = send_queries },
    { .send = send_queries }, { .send = send_events },
    { .send = set_properties } };
  const guint stops = count_stops ();

  for (gsize i = 0; i < G_N_ELEMENTS (senders); i++) {
    senders[i].fixture = fixture;
    senders[i].thread = g_thread_new ("storm", keep_sending, &senders[i]);
  }
  for (guint i = 0; i < stops || g_atomic_int_get (&fixture->frames) < 10;
       i++) {
    set_state (fixture->element, GST_STATE_PAUSED + i / 2 % 2);
    wait_up_to_2_ms ();
    set_state (fixture->element, GST_STATE_NULL + i % 2);
    g_usleep (g_random_int_range (0, 200));
  }
  g_atomic_int_set (&fixture->finished, TRUE);
  for (gsize i = 0; i < G_N_ELEMENTS (senders); i++)
    g_thread_join (senders[i].thread);
  expect_working (fixture);
}
GST_END_TEST;

static void
add_tests (TCase *tcase)
{
  const gint n_situations = G_N_ELEMENTS (situations);

  tcase_add_test (tcase, an_allocation_query_after_a_stop_fails);
  tcase_add_loop_test (
      tcase, a_negotiation_that_is_cut_short_leaves_no_trace, 0, 2);
  tcase_add_test (tcase, a_stop_that_has_begun_brings_no_error);
  tcase_add_loop_test (
      tcase, every_query_is_answered_in_every_state, 0, n_situations);
  tcase_add_loop_test (
      tcase, every_event_passes_unless_the_element_is_stopped, 0, n_situations);
  tcase_add_loop_test (
      tcase, every_property_keeps_its_value_in_every_state, 0, n_situations);
  tcase_add_test (tcase, a_storm_during_changes_of_state_does_no_harm);
}

RIG_MAIN ("states", FALSE)
