/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "media/pipeline.h"

#include "config.h"
#include "gst/buffer/cutter.h"
#include "gst/memory/cuda/interop.h"
#include "media/arrays.h"
#include "media/sample.h"

#include <gst/app/gstappsink.h>

/* The elements' names have a prefix, so as not to clash with a user's. */
#define CAMERA \
  "uridecodebin name=cgs_camera caps=\"video/x-raw(ANY);video/x-bayer\""
#define TAIL                                                           \
  " ! cudagrayscale name=cgs_gray ! appsink name=cgs_sink sync=false " \
  "async=false enable-last-sample=false"

#define REFUSE(error, ...) \
  CGS_FAIL (error, CGS_ERROR, CGS_ERROR_OPTION, __VA_ARGS__)

GST_PLUGIN_STATIC_DECLARE (cudagrayscale);

typedef struct {
  GstElement *pipeline, *gray;
  CgsFeed *feed; /* it outlives this */
  guint every;
  gboolean to_bfloat;

  /* The rest is the streaming thread's. In a segment with the time format each
   * buffer is a frame, so unwanted ones are dropped before the element. The
   * bytes of a raw file are cut into frames by the element, and so are counted
   * after it. */
  guint64 count;
  gboolean has_time_format;
  GError *loss; /* makes the end of the stream a failure; set atomically */
} Player;

/* A GType can be registered only once, so a copy of the element that the
 * process has loaded already is used, if its version is ours. */
gboolean
cgs_pipeline_register (GError **error)
{
  static GMutex lock;
  CGS_LOCK (&lock);
  g_autoptr (GstPlugin) plugin = NULL;

  if (!gst_init_check (NULL, NULL, error))
    return FALSE;
  if (!g_type_from_name ("GstCudaGrayscale"))
    GST_PLUGIN_STATIC_REGISTER (cudagrayscale);
  plugin = gst_registry_find_plugin (gst_registry_get (), "cudagrayscale");
  return !plugin || g_str_equal (gst_plugin_get_version (plugin), VERSION) ||
      CGS_FAIL (error, CGS_ERROR, CGS_ERROR_FAILED,
          "This process has loaded version %s of the element, and the package "
          "needs " VERSION
          ". Call cudagrayscale.register() before you make one",
          gst_plugin_get_version (plugin));
}

/* Frames */

static gboolean
takes_next (Player *self)
{
  cgs_feed_tick (self->feed);
  return self->count++ % self->every == 0;
}

static GstPadProbeReturn
drop_unwanted (GstPad *pad, GstPadProbeInfo *info, gpointer data)
{
  Player *self = data;
  const GstSegment *segment;

  if (info->type & GST_PAD_PROBE_TYPE_BUFFER)
    return !self->has_time_format || takes_next (self) ? GST_PAD_PROBE_OK
                                                       : GST_PAD_PROBE_DROP;
  if (GST_EVENT_TYPE (info->data) == GST_EVENT_SEGMENT) {
    gst_event_parse_segment (info->data, &segment);
    self->has_time_format = segment->format == GST_FORMAT_TIME;
  }
  return GST_PAD_PROBE_OK;
}

static CgsArray
array_of (const CgsPixels *pixels)
{
  return (CgsArray){ pixels->data, pixels->device, pixels->sample, 2,
    { pixels->height, pixels->width },
    { cgs_pixels_row_bytes (pixels), cgs_sample_bytes (pixels->sample) } };
}

/* GStreamer has no format for bfloat16, so the element makes floats. This takes
 * over those @pixels. */
static CgsPixels *
round_to_bfloat (CgsPixels *pixels, GError **error)
{
  g_autoptr (CgsPixels) floats = pixels;
  g_autoptr (CgsPixels) rounded = NULL;
  CgsPixels like = *floats;
  gpointer stream = like.device == CGS_ON_HOST
      ? NULL
      : cgs_device_open (like.device, FALSE, NULL)->stream;

  like.sample = CGS_BF16;
  rounded = cgs_pixels_new (&like, error);
  return rounded &&
          cgs_arrays_convert (
              &(CgsArrayJob){ array_of (floats), array_of (rounded), "y", 0,
                  cgs_options_default (), stream, TRUE },
              error)
      ? g_steal_pointer (&rounded)
      : NULL;
}

static GstFlowReturn
take_sample (GstAppSink *sink, gpointer data)
{
  Player *self = data;
  g_autoptr (GstSample) sample = gst_app_sink_pull_sample (sink);
  GError *error = NULL;
  CgsPixels *pixels;

  if (!sample)
    return GST_FLOW_FLUSHING;
  if (!self->has_time_format && !takes_next (self))
    return GST_FLOW_OK;
  pixels = cgs_sample_pixels (sample, &error);
  if (pixels && self->to_bfloat)
    pixels = round_to_bfloat (pixels, &error);
  if (!pixels) {
    cgs_feed_end (self->feed, error);
    return GST_FLOW_ERROR;
  }
  cgs_feed_push (self->feed,
      (CgsItem){ .pixels = pixels, cgs_sample_time (sample), self->count - 1 });
  return GST_FLOW_OK;
}

static void
end_stream (GstAppSink *sink, gpointer data)
{
  Player *self = data;
  const GError *loss = g_atomic_pointer_get (&self->loss);
  GError *error = loss ? g_error_copy (loss) : NULL;

  if (!error && self->count == 0)
    g_set_error (&error, CGS_SOURCE_ERROR, 0, "It has no frame");
  cgs_feed_end (self->feed, error);
}

/* Messages */

/* The last line of a message's details often has the cause, and the first has
 * only a place in the source code. */
static GError *
error_of_message (GstMessage *message)
{
  g_autoptr (GError) cause = NULL;
  g_autofree gchar *details = NULL;
  const gchar *line;

  if (GST_MESSAGE_TYPE (message) == GST_MESSAGE_ERROR)
    gst_message_parse_error (message, &cause, &details);
  else if (GST_MESSAGE_TYPE (message) == GST_MESSAGE_WARNING)
    gst_message_parse_warning (message, &cause, &details);
  else
    return g_error_new (CGS_SOURCE_ERROR, 0, "The server has stopped sending");
  line = details ? strrchr (g_strchomp (details), '\n') : NULL;
  return g_error_new (cause->domain, cause->code, line ? "%s (%s)" : "%s",
      cause->message, line ? line + 1 : NULL);
}

/* Whether @message means that frames are lost. The element only warns of a raw
 * file that is cut short. When rtspsrc loses its server, it only warns or posts
 * a timeout. Both then send an ordinary end of stream. */
static gboolean
tells_of_loss (Player *self, GstMessage *message)
{
  const GstStructure *details = NULL;

  if (GST_MESSAGE_TYPE (message) != GST_MESSAGE_WARNING)
    return gst_message_has_name (message, "GstRTSPSrcTimeout");
  if (message->src &&
      g_str_equal (G_OBJECT_TYPE_NAME (message->src), "GstRTSPSrc"))
    return cgs_feed_progress (self->feed) > 0;
  gst_message_parse_warning_details (message, &details);
  return details && gst_structure_has_name (details, CGS_LEFTOVER_DETAILS);
}

static GstBusSyncReply
follow_message (GstBus *bus, GstMessage *message, gpointer data)
{
  Player *self = data;
  g_autoptr (GError) cause = NULL;

  if (GST_MESSAGE_TYPE (message) == GST_MESSAGE_ERROR) {
    cgs_feed_end (self->feed, error_of_message (message));
  } else if (tells_of_loss (self, message)) {
    cause = error_of_message (message);
    if (g_atomic_pointer_compare_and_exchange (&self->loss, NULL, cause))
      cause = NULL;
  } else if (GST_MESSAGE_TYPE (message) == GST_MESSAGE_WARNING &&
      message->src == GST_OBJECT (self->gray)) {
    cause = error_of_message (message);
    cgs_feed_push (
        self->feed, (CgsItem){ .warning = g_strdup (cause->message) });
  }
  gst_message_unref (message);
  return GST_BUS_DROP;
}

/* Building */

/* jpegdec's default method can be tens of levels off. */
static void
decode_exactly (GstBin *bin, GstBin *parent, GstElement *element)
{
  if (g_str_equal (G_OBJECT_TYPE_NAME (element), "GstJpegDec"))
    gst_util_set_object_arg (G_OBJECT (element), "idct-method", "islow");
}

static void
set_properties (GObject *element, const CgsOptions *options)
{
  for (const CgsOption *option = cgs_options; option->name; option++) {
    g_auto (GValue) value = G_VALUE_INIT;
    gdouble numbers[3];

    cgs_option_get (option, options, numbers);
    if (option->type == CGS_OPTION_WEIGHTS) {
      if (!options->values.has_custom)
        continue;
      g_value_init (&value, GST_TYPE_ARRAY);
      for (gint i = 0; i < 3; i++) {
        GValue weight = G_VALUE_INIT;

        g_value_set_double (g_value_init (&weight, G_TYPE_DOUBLE), numbers[i]);
        gst_value_array_append_and_take_value (&value, &weight);
      }
    } else if (option->type == CGS_OPTION_DOUBLE) {
      g_value_set_double (g_value_init (&value, G_TYPE_DOUBLE), *numbers);
    } else {
      g_value_set_int (g_value_init (&value, G_TYPE_INT), (gint) *numbers);
    }
    g_object_set_property (element, option->name, &value);
  }
}

static GstCaps *
caps_of (const CgsOutput *output)
{
  GstCaps *caps = gst_caps_new_simple ("video/x-raw", "format", G_TYPE_STRING,
      cgs_sample_format (output->sample), NULL);

  if (output->device != CGS_ON_HOST)
    gst_caps_set_features (
        caps, 0, gst_caps_features_from_string (CGS_CAPS_FEATURE_CUDA));
  if (output->width > 0)
    gst_caps_set_simple (caps, "width", G_TYPE_INT, output->width, "height",
        G_TYPE_INT, output->height, NULL);
  if (output->width > 0 && output->options.view.add_borders)
    gst_caps_set_simple (
        caps, "pixel-aspect-ratio", GST_TYPE_FRACTION, 1, 1, NULL);
  return caps;
}

static gboolean
build (Player *self, const CgsPipelineSettings *settings, GError **error)
{
  g_autofree gchar *text = g_strconcat (
      settings->description ? settings->description : CAMERA, TAIL, NULL);
  g_autoptr (GstCaps) caps = caps_of (&settings->output);
  g_autoptr (GError) cause = NULL;
  g_autoptr (GstElement) sink = NULL;
  g_autoptr (GstElement) camera = NULL;

  self->pipeline =
      gst_parse_launch_full (text, NULL, GST_PARSE_FLAG_FATAL_ERRORS, &cause);
  if (!self->pipeline)
    return REFUSE (error, "The pipeline cannot be made: %s", cause->message);
  gst_object_ref_sink (self->pipeline);
  self->gray = gst_bin_get_by_name (GST_BIN (self->pipeline), "cgs_gray");
  sink = gst_bin_get_by_name (GST_BIN (self->pipeline), "cgs_sink");
  if (!self->gray || !sink)
    return REFUSE (error, "The pipeline has a quote that is not closed");
  if (!settings->description) {
    camera = gst_bin_get_by_name (GST_BIN (self->pipeline), "cgs_camera");
    g_object_set (camera, "uri", settings->camera, NULL);
    g_signal_connect (
        camera, "deep-element-added", G_CALLBACK (decode_exactly), NULL);
  }

  set_properties (G_OBJECT (self->gray), &settings->output.options);
  gst_pad_add_probe (GST_BASE_TRANSFORM_SINK_PAD (self->gray),
      GST_PAD_PROBE_TYPE_BUFFER | GST_PAD_PROBE_TYPE_EVENT_DOWNSTREAM,
      drop_unwanted, self, NULL);
  gst_app_sink_set_caps (GST_APP_SINK (sink), caps);
  gst_app_sink_set_callbacks (GST_APP_SINK (sink),
      &(GstAppSinkCallbacks){ .eos = end_stream, .new_sample = take_sample },
      self, NULL);
  gst_bus_set_sync_handler (
      GST_ELEMENT_BUS (self->pipeline), follow_message, self, NULL);
  return TRUE;
}

static void
stop (gpointer data)
{
  g_autofree Player *self = data;

  if (self->pipeline) {
    gst_element_set_state (self->pipeline, GST_STATE_NULL);
    gst_bus_set_sync_handler (
        GST_ELEMENT_BUS (self->pipeline), NULL, NULL, NULL);
  }
  gst_clear_object (&self->gray);
  gst_clear_object (&self->pipeline);
  g_clear_error (&self->loss);
  cgs_feed_end (self->feed, NULL);
}

gboolean
cgs_pipeline_play (
    const CgsPipelineSettings *settings, CgsFeed *feed, GError **error)
{
  const gint device = settings->output.device;
  Player *self = g_new0 (Player, 1);

  *self = (Player){ .feed = feed,
    .every = settings->every,
    .to_bfloat = settings->output.sample == CGS_BF16 };
  cgs_feed_set_source (feed, self, stop);
  if (device != CGS_ON_HOST && !HAVE_GST_CUDA)
    return CGS_FAIL (error, CGS_ERROR, CGS_ERROR_FAILED,
        "A pipeline's frames on the GPU need a build with libgstcuda 1.22 or "
        "later");
  if (!cgs_pipeline_register (error) || !build (self, settings, error))
    return FALSE;
  if (gst_element_set_state (self->pipeline, GST_STATE_PLAYING) ==
      GST_STATE_CHANGE_FAILURE)
    cgs_feed_end (feed, g_error_new (CGS_SOURCE_ERROR, 0, "It did not start"));
  return TRUE;
}
