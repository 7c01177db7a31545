/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* A libFuzzer target that drives the element through its pads, on the CPU. An
 * input is a first negotiation and a frame, followed by any further steps. */

#include "fuzz.h"

#include "../support/traffic.h"

#include <stdlib.h>

#define MAX_STEPS 8

GST_PLUGIN_STATIC_DECLARE (cudagrayscale);

typedef struct {
  Input input;
  GstElement *element;
  GstPad *upstream;
  GstCaps *caps;
  Downstream downstream;
  gboolean announced; /* the element has had stream-start, caps and a segment */
} Stream;

static void
push_segment (Stream *stream)
{
  GstSegment segment;

  gst_segment_init (&segment,
      take_rarely (&stream->input, 8) ? GST_FORMAT_BYTES : GST_FORMAT_TIME);
  gst_pad_push_event (stream->upstream, gst_event_new_segment (&segment));
}

static void
choose_input (Stream *stream)
{
  gst_clear_caps (&stream->caps);
  stream->caps =
      take_input_caps (&stream->input, stream->element->sinkpads->data);
  stream->downstream.input_pixels = count_pixels (stream->caps);
}

static void
choose_output (Stream *stream)
{
  Downstream *downstream = &stream->downstream;

  gst_caps_unref (downstream->caps);
  downstream->caps = take_output_caps (
      &stream->input, stream->element->srcpads->data, stream->caps);
  take_allocation (&stream->input, downstream);
  GST_INFO ("Downstream takes %" GST_PTR_FORMAT, downstream->caps);
  gst_pad_push_event (downstream->pad, gst_event_new_reconfigure ());
}

static void
push_caps (Stream *stream)
{
  GST_INFO ("Upstream sends %" GST_PTR_FORMAT, stream->caps);
  gst_caps_unref (gst_pad_peer_query_caps (stream->upstream, stream->caps));
  gst_pad_push_event (stream->upstream, gst_event_new_caps (stream->caps));
  if (take_rarely (&stream->input, 4)) {
    g_autoptr (GstQuery) query = gst_query_new_allocation (
        stream->caps, take_rarely (&stream->input, 2));

    gst_pad_peer_query (stream->upstream, query);
  }
}

/* Returns whether a frame came out. */
static gboolean
push (Stream *stream, const Recipe *recipe, gsize size)
{
  const guint before = stream->downstream.frames;
  GstBuffer *buffer = new_buffer (recipe, size);

  GST_INFO ("Upstream sends %" GST_PTR_FORMAT, buffer);
  gst_pad_push (stream->upstream, buffer);
  return stream->downstream.frames > before;
}

/* Bisects for the smallest buffer that the element takes. Its last byte is
 * next to a guard, whatever the format, the metas and the properties. */
static gsize
find_least_size (Stream *stream, const Recipe *recipe)
{
  gsize refused = 0, taken = MAX_BUFFER_SIZE;

  if (!push (stream, recipe, taken))
    return 0;
  while (taken - refused > 1) {
    const gsize size = (refused + taken) / 2;

    if (push (stream, recipe, size))
      taken = size;
    else
      refused = size;
  }
  return taken;
}

static void
push_frames (Stream *stream)
{
  Input *input = &stream->input;
  GstVideoInfo info;
  Recipe recipe;
  gsize size;

  guess_layout (&info, stream->caps);
  take_recipe (input, &recipe, &info);
  switch (take (input, 6)) {
    case 1:
      size = info.size + (gsize) take_number (input);
      break;
    case 2:
      size = (gsize) take_number (input) * info.height;
      break;
    case 3:
    case 4:
      size = find_least_size (stream, &recipe);
      break;
    default:
      size = info.size;
      break;
  }
  /* The second frame is written to the buffer whose slack is now poisoned. */
  if (push (stream, &recipe, size))
    push (stream, &recipe, size);
  gst_buffer_unref (recipe.empty);
}

static gboolean
is_running (const Stream *stream)
{
  return GST_STATE (stream->element) >= GST_STATE_PAUSED;
}

/* Upstream stops with the element, as it would in a pipeline. */
static void
set_state (Stream *stream, GstState state)
{
  GST_INFO ("The state becomes %s", gst_element_state_get_name (state));
  gst_element_set_state (stream->element, state);
  if (!is_running (stream)) {
    gst_pad_set_active (stream->upstream, FALSE);
    stream->announced = FALSE;
  }
}

/* Sends the events that must come before a frame, if they are missing. */
static void
announce (Stream *stream)
{
  if (stream->announced || !is_running (stream))
    return;
  gst_pad_set_active (stream->upstream, TRUE);
  gst_pad_push_event (stream->upstream, gst_event_new_stream_start ("fuzz"));
  push_caps (stream);
  push_segment (stream);
  stream->announced = TRUE;
}

static GstPad *
take_pad (Stream *stream)
{
  return take (&stream->input, 2) ? stream->element->srcpads->data
                                  : stream->element->sinkpads->data;
}

static void
send_query (Stream *stream)
{
  g_autoptr (GPtrArray) queries = traffic_queries (stream->caps);
  GstQuery *query = queries->pdata[take (&stream->input, queries->len)];
  GstPad *pad = take_pad (stream);

  if (traffic_query_suits (query, pad)) {
    GST_INFO_OBJECT (pad, "A peer asks %" GST_PTR_FORMAT, query);
    gst_pad_query (pad, query);
  }
}

static void
send_event (Stream *stream)
{
  g_autoptr (GPtrArray) events = traffic_events (stream->caps);
  GstEvent *event = events->pdata[take (&stream->input, events->len)];
  GstPad *pad = take_pad (stream);

  /* A running element gets the ordered events from other steps. */
  if (!traffic_event_suits (event, pad) ||
      (traffic_event_is_ordered (event) && is_running (stream)))
    return;
  GST_INFO_OBJECT (pad, "A peer sends %" GST_PTR_FORMAT, event);
  gst_pad_send_event (pad, gst_event_ref (event));
  /* A flush takes the segment away. */
  if (GST_EVENT_TYPE (event) == GST_EVENT_FLUSH_STOP)
    stream->announced = FALSE;
}

/* Changes of state, queries, events and properties, with no frame between. */
static void
wander (Stream *stream)
{
  Input *input = &stream->input;

  for (guint count = 1 + take (input, 8); count > 0; count--) {
    switch (take (input, 5)) {
      case 1:
        set_state (stream, GST_STATE_PLAYING - take (input, 4));
        break;
      case 2:
        send_event (stream);
        break;
      case 3:
        take_property (input, stream->element);
        break;
      case 4:
        announce (stream);
        break;
      default:
        send_query (stream);
        break;
    }
  }
}

static void
push_tag (Stream *stream)
{
  static const gchar *const names[] = { "rotate-90", "rotate-0", "rotate-180",
    "rotate-270", "flip-rotate-0", "flip-rotate-90", "flip-rotate-180",
    "flip-rotate-270", "nonsense" };
  GstTagList *tags = gst_tag_list_new (GST_TAG_TITLE, "a", NULL);

  for (guint count = (1 + take (&stream->input, 3)) % 3; count > 0; count--) {
    gst_tag_list_add (tags, GST_TAG_MERGE_APPEND, GST_TAG_IMAGE_ORIENTATION,
        TAKE_FROM (&stream->input, names), NULL);
  }
  if (take_rarely (&stream->input, 3))
    gst_tag_list_set_scope (tags, GST_TAG_SCOPE_GLOBAL);
  GST_INFO ("Upstream sends %" GST_PTR_FORMAT, tags);
  gst_pad_push_event (stream->upstream, gst_event_new_tag (tags));
}

static void
take_step (Stream *stream)
{
  switch (take (&stream->input, 11)) {
    case 1:
    case 2:
      take_property (&stream->input, stream->element);
      break;
    case 3:
    case 4:
      choose_input (stream);
      push_caps (stream);
      break;
    case 5:
      choose_output (stream);
      break;
    case 6:
      gst_pad_push_event (stream->upstream, gst_event_new_flush_start ());
      gst_pad_push_event (stream->upstream, gst_event_new_flush_stop (TRUE));
      push_segment (stream);
      break;
    case 7:
      set_state (stream, GST_STATE_READY);
      set_state (stream, GST_STATE_PLAYING);
      break;
    case 8:
    case 9:
      announce (stream);
      push_tag (stream);
      break;
    case 10:
      stream->announced = FALSE;
      break;
    default:
      wander (stream);
      break;
  }
  announce (stream);
  push_frames (stream);
}

/* GLib's own fatal messages raise SIGTRAP, on which libFuzzer saves no input.
 */
static void
abort_on_message (const gchar *domain, GLogLevelFlags level,
    const gchar *message, gpointer data)
{
  g_log_default_handler (domain, level, message, data);
  if (level & (G_LOG_LEVEL_ERROR | G_LOG_LEVEL_CRITICAL | G_LOG_LEVEL_WARNING))
    abort ();
}

int
LLVMFuzzerTestOneInput (const guint8 *data, gsize size)
{
  Stream stream = { .input = { data, size } };

  if (!gst_is_initialized ()) {
    g_log_set_default_handler (abort_on_message, NULL);
    g_setenv ("GST_REGISTRY_DISABLE", "yes", TRUE);
    gst_init (NULL, NULL);
    GST_PLUGIN_STATIC_REGISTER (cudagrayscale);
  }
  stream.element = gst_element_factory_make ("cudagrayscale", NULL);
  gst_util_set_object_arg (G_OBJECT (stream.element), "backend", "cpu");
  stream.upstream = gst_pad_new ("src", GST_PAD_SRC);
  downstream_init (&stream.downstream);
  gst_pad_link_full (stream.upstream, stream.element->sinkpads->data,
      GST_PAD_LINK_CHECK_NOTHING);
  gst_pad_link_full (stream.element->srcpads->data, stream.downstream.pad,
      GST_PAD_LINK_CHECK_NOTHING);

  choose_input (&stream);
  choose_output (&stream);
  for (guint count = take (&stream.input, 6); count > 0; count--)
    take_property (&stream.input, stream.element);
  set_state (&stream, GST_STATE_PLAYING);
  announce (&stream);
  push_frames (&stream);
  for (guint i = 0; i < MAX_STEPS && stream.input.size > 0; i++)
    take_step (&stream);

  gst_element_set_state (stream.element, GST_STATE_NULL);
  gst_object_unref (stream.element);
  gst_object_unref (stream.upstream);
  gst_object_unref (stream.downstream.pad);
  gst_caps_unref (stream.downstream.caps);
  gst_caps_unref (stream.caps);
  return 0;
}
