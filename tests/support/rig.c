/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "rig.h"

#include <math.h>

#ifdef HAVE_GST_CUDA
#include "gpu.h"
#else
#define gpu_pitch(buffer) 0
#endif

GstElement *
rig_parse (const gchar *description)
{
  g_autoptr (GError) error = NULL;
  GstElement *element = gst_parse_launch (description, &error);

  if (error)
    g_error ("%s: %s", description, error->message);
  return gst_object_ref_sink (element);
}

/* Other messages may hold the last reference to a linked pad, and a bus
 * deadlocks when it drops that. */
static GstBusSyncReply
keep_complaints (GstBus *bus, GstMessage *message, gpointer unused)
{
  if (GST_MESSAGE_TYPE (message) & RIG_COMPLAINTS)
    return GST_BUS_PASS;
  gst_message_unref (message);
  return GST_BUS_DROP;
}

GstElement *
rig_element_new (const gchar *properties)
{
  g_autofree gchar *description = g_strdup_printf (
      "cudagrayscale backend=%s %s", rig_backend (), properties);
  g_autoptr (GstBus) bus = gst_bus_new ();
  GstElement *element = rig_parse (description);

  gst_bus_set_sync_handler (bus, keep_complaints, NULL, NULL);
  gst_element_set_bus (element, bus);
  return element;
}

void
rig_element_free (RigElement *element)
{
  gst_element_set_state (element, GST_STATE_NULL);
  gst_bus_set_flushing (GST_ELEMENT_BUS (element), TRUE);
  gst_object_unref (element);
}

Rig *
rig_new_for (GstElement *element)
{
  Rig *rig = g_new0 (Rig, 1);

  rig->element = element;
  rig->bus = gst_element_get_bus (element);
  rig->harness = gst_harness_new_with_element (element, "sink", "src");
  return rig;
}

Rig *
rig_new (const gchar *properties)
{
  return rig_new_for (rig_element_new (properties));
}

void
rig_free (Rig *rig)
{
  gst_harness_teardown (rig->harness);
  rig_expect_silence (rig->bus);
  rig_element_free (rig->element);
  gst_object_unref (rig->bus);
  g_free (rig);
}

void
rig_set (Rig *rig, const gchar *property, const gchar *value)
{
  gst_util_set_object_arg (G_OBJECT (rig->element), property, value);
}

guint64
rig_stat (GstElement *element, const gchar *field)
{
  g_autoptr (GstStructure) stats = NULL;
  guint64 value = 0;

  g_object_get (element, "stats", &stats, NULL);
  fail_unless (gst_structure_get_uint64 (stats, field, &value));
  return value;
}

void
rig_negotiate (Rig *rig, GstCaps *in, const gchar *out)
{
  g_autofree gchar *text =
      g_str_has_prefix (out, "video/") || g_str_equal (out, "ANY")
      ? g_strdup (out)
      : g_strdup_printf ("video/x-raw, format=%s", out);

  gst_harness_set_sink_caps_str (rig->harness, text);
  gst_harness_set_src_caps (rig->harness, gst_caps_ref (in));
}

Picture *
rig_read (Rig *rig, GstBuffer *buffer)
{
  g_autoptr (GstCaps) caps = gst_pad_get_current_caps (rig->harness->sinkpad);

  return picture_new_from_buffer (caps, buffer, gpu_pitch (buffer));
}

Picture *
rig_pull (Rig *rig)
{
  g_autoptr (GstBuffer) buffer = gst_harness_try_pull (rig->harness);
  GstEvent *event;

  if (!buffer)
    rig_expect_silence (rig->bus);
  fail_unless (buffer != NULL, "no frame came out");
  while ((event = gst_harness_try_pull_event (rig->harness)))
    gst_event_unref (event);
  return rig_read (rig, buffer);
}

Picture *
rig_convert (Rig *rig, const Picture *in, const gchar *out)
{
  rig_negotiate (rig, in->caps, out);
  gst_harness_push (rig->harness, picture_wrap (in));
  return rig_pull (rig);
}

static const gchar *
nick_of (Rig *rig, const gchar *property)
{
  g_auto (GValue) value = G_VALUE_INIT;

  g_object_get_property (G_OBJECT (rig->element), property, &value);
  return g_enum_get_value (
      g_type_class_peek (G_VALUE_TYPE (&value)), g_value_get_enum (&value))
      ->value_nick;
}

void
rig_verify (Rig *rig, const Picture *in, const Picture *out)
{
  g_auto (GValue) custom = G_VALUE_INIT;
  g_autofree gchar *fault = NULL;
  Recipe recipe = { .weights = nick_of (rig, "weights"),
    .background = nick_of (rig, "background"),
    .direction = nick_of (rig, "video-direction"),
    .transfer = nick_of (rig, "transfer"),
    .adjusts = TRUE,
    .row_step = rig->row_step };
  gboolean borders;

  g_object_get (rig->element, "input-bits", &recipe.input_bits, "gain",
      &recipe.gain, "offset", &recipe.offset, "crop-left", &recipe.left,
      "crop-right", &recipe.right, "crop-top", &recipe.top, "crop-bottom",
      &recipe.bottom, "resize", &recipe.resizes, "add-borders", &borders,
      "auto-contrast", &recipe.auto_contrast, NULL);
  recipe.stretches = !borders;
  if (g_str_equal (recipe.direction, "auto") && rig->followed)
    recipe.direction = rig->followed;
  g_object_get_property (G_OBJECT (rig->element), "custom-weights", &custom);
  for (guint i = 0; i < 3; i++)
    recipe.custom[i] =
        g_value_get_double (gst_value_array_get_value (&custom, i));

  fault = reference_compare (in, out, &recipe);
  fail_if (fault != NULL,
      "weights=%s background=%s video-direction=%s transfer=%s: %s",
      recipe.weights, recipe.background, recipe.direction, recipe.transfer,
      fault);
}

void
rig_check (Rig *rig, const Picture *in, const gchar *out)
{
  rig_negotiate (rig, in->caps, out);
  rig_check_buffer (rig, in, picture_wrap (in));
}

void
rig_check_buffer (Rig *rig, const Picture *in, GstBuffer *buffer)
{
  g_autoptr (Picture) out = NULL;

  gst_harness_push (rig->harness, buffer);
  out = rig_pull (rig);
  rig_verify (rig, in, out);
}

void
rig_expect_flat (
    Rig *rig, const Picture *in, const gchar *format, gdouble value)
{
  g_autoptr (Picture) out = rig_convert (rig, in, format);

  for (gint y = 0; y < out->height; y++) {
    for (gint x = 0; x < out->width; x++) {
      const gdouble found = reference_code (out, x, y);

      if (found != value && !(isnan (found) && isnan (value))) {
        ck_abort_msg ("%s to %s: pixel %d,%d is %.9g, not %.9g", in->format,
            out->format, x, y, found, value);
      }
    }
  }
}

Picture *
rig_convert_guarded (
    Rig *rig, const Picture *in, const gchar *out, gboolean at_end)
{
  rig_negotiate (rig, in->caps, out);
  gst_harness_push (rig->harness, guard_picture (in, in->size, at_end));
  return rig_pull (rig);
}

void
rig_expect_refused (Rig *rig, GstBuffer *buffer, const gchar *pattern)
{
  fail_unless_equals_int (
      gst_harness_push (rig->harness, buffer), GST_FLOW_ERROR);
  fail_unless_equals_int (gst_harness_buffers_in_queue (rig->harness), 0);
  rig_expect (rig->bus, GST_MESSAGE_ERROR, GST_STREAM_ERROR, pattern);
}

void
rig_point (Rig *rig, gdouble *x, gdouble *y)
{
  g_autoptr (GstEvent) event = NULL;

  gst_harness_push_upstream_event (rig->harness,
      gst_event_new_navigation (
          gst_structure_new ("application/x-gst-navigation", "event",
              G_TYPE_STRING, "mouse-move", "pointer_x", G_TYPE_DOUBLE, *x,
              "pointer_y", G_TYPE_DOUBLE, *y, NULL)));
  do {
    gst_clear_event (&event);
    event = gst_harness_pull_upstream_event (rig->harness);
  } while (GST_EVENT_TYPE (event) != GST_EVENT_NAVIGATION);
  fail_unless (gst_navigation_event_parse_mouse_move_event (event, x, y));
}

GstBuffer *
rig_new_zeroed (gsize size)
{
  GstBuffer *buffer = gst_buffer_new_allocate (NULL, size, NULL);

  gst_buffer_memset (buffer, 0, 0, size);
  return buffer;
}

void
rig_stream_bytes (Rig *rig)
{
  GstSegment bytes;

  gst_segment_init (&bytes, GST_FORMAT_BYTES);
  gst_harness_push_event (rig->harness, gst_event_new_segment (&bytes));
}

GstBufferPool *
rig_proposed_pool (Rig *rig)
{
  g_autoptr (GstCaps) caps = gst_pad_get_current_caps (rig->harness->srcpad);
  g_autoptr (GstQuery) query = gst_query_new_allocation (caps, TRUE);
  GstBufferPool *pool = NULL;

  fail_unless (gst_pad_peer_query (rig->harness->srcpad, query));
  gst_query_parse_nth_allocation_pool (query, 0, &pool, NULL, NULL, NULL);
  fail_unless (gst_buffer_pool_set_active (pool, TRUE));
  return pool;
}

GstBuffer *
rig_fill_from_pool (GstBufferPool *pool, const Picture *picture)
{
  GstBuffer *buffer = NULL;

  fail_unless_equals_int (
      gst_buffer_pool_acquire_buffer (pool, &buffer, NULL), GST_FLOW_OK);
  fail_unless_equals_uint64 (gst_buffer_get_size (buffer), picture->size);
  gst_buffer_fill (buffer, 0, picture->data, picture->size);
  return buffer;
}

GError *
rig_complaint (GstMessage *message)
{
  GError *error = NULL;

  gst_structure_get (gst_message_get_structure (message), "gerror",
      G_TYPE_ERROR, &error, NULL);
  return error;
}

void
rig_expect (
    GstBus *bus, GstMessageType type, GQuark domain, const gchar *pattern)
{
  g_autoptr (GstMessage) message = gst_bus_pop_filtered (bus, RIG_COMPLAINTS);
  g_autoptr (GError) error = NULL;

  fail_unless (message != NULL, "no message like \"%s\"", pattern);
  error = rig_complaint (message);
  fail_unless (GST_MESSAGE_TYPE (message) == type && error->domain == domain &&
          g_pattern_match_simple (pattern, error->message),
      "the %s \"%s\" in %s is not like \"%s\"", GST_MESSAGE_TYPE_NAME (message),
      error->message, g_quark_to_string (error->domain), pattern);
}

void
rig_expect_silence (GstBus *bus)
{
  GstMessage *message = gst_bus_pop_filtered (bus, RIG_COMPLAINTS);

  if (message)
    ck_abort_msg ("unexpected: %s", rig_complaint (message)->message);
}

void
rig_expect_no_gpu (const gchar *pattern)
{
  static const gchar *const demands[] = { "backend=cuda",
    "backend=auto cuda-device-id=0" };
  g_autoptr (Rig) rig = rig_new ("backend=auto");
  g_autoptr (Picture) in = picture_new ("RGB", 33, 5, NULL);

  rig_expect (rig->bus, GST_MESSAGE_WARNING, GST_RESOURCE_ERROR, pattern);
  picture_randomise (in, 1);
  rig_check (rig, in, RIG_CUDA_CAPS "; video/x-raw");
  rig_expect_caps (rig->element, "src", "video/x-raw");

  for (gsize i = 0; i < G_N_ELEMENTS (demands); i++) {
    g_autoptr (RigElement) element = rig_element_new (demands[i]);

    fail_unless_equals_int (gst_element_set_state (element, GST_STATE_READY),
        GST_STATE_CHANGE_FAILURE);
    rig_expect (GST_ELEMENT_BUS (element), GST_MESSAGE_ERROR,
        GST_RESOURCE_ERROR, pattern);
    rig_expect_silence (GST_ELEMENT_BUS (element));
  }
}

GStrv
rig_formats (const gchar *pad)
{
  return rig_formats_within (pad, "ANY");
}

GStrv
rig_formats_within (const gchar *pad, const gchar *filter)
{
  g_autoptr (RigElement) element = rig_element_new ("");
  g_autoptr (GstCaps) wanted = gst_caps_from_string (filter);
  g_autoptr (GstCaps) all =
      gst_pad_template_get_caps (gst_element_get_pad_template (element, pad));
  g_autoptr (GstCaps) caps = gst_caps_normalize (
      gst_caps_intersect_full (all, wanted, GST_CAPS_INTERSECT_FIRST));
  GPtrArray *names = g_ptr_array_new ();

  for (guint i = 0; i < gst_caps_get_size (caps); i++) {
    const gchar *name =
        gst_structure_get_string (gst_caps_get_structure (caps, i), "format");

    if (!g_ptr_array_find_with_equal_func (names, name, g_str_equal, NULL))
      g_ptr_array_add (names, g_strdup (name));
  }
  fail_unless (names->len > 0);
  g_ptr_array_add (names, NULL);
  return (GStrv) g_ptr_array_free (names, FALSE);
}

guint
rig_count_raw_formats (void)
{
  guint count;

  gst_video_formats_raw (&count);
  return count;
}

const GstVideoFormatInfo *
rig_raw_format (guint n)
{
  guint count;

  return gst_video_format_get_info (gst_video_formats_raw (&count)[n]);
}
