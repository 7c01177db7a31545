/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "media/player.h"

#include "config.h"
#include "gst/buffer/cutter.h"
#include "gst/memory/cuda/interop.h"
#include "media/arrays.h"
#include "media/decoding.h"
#include "media/device.h"
#include "media/retired.h"

#include <gst/app/gstappsink.h>

/* The queue bridges the gap between two files. */
#define QUEUED_FRAMES 64
#define QUEUED_BYTES (32 << 20)
#define PATIENCE (G_TIME_SPAN_SECOND / 20)

/* The names keep clear of those in a user's description. */
#define TAIL                                                        \
  "cudagrayscale name=cgs_gray ! appsink name=cgs_sink sync=false " \
  "async=false enable-last-sample=false"

#define REFUSE(error, ...) \
  CGS_FAIL (error, GST_LIBRARY_ERROR, GST_LIBRARY_ERROR_SETTINGS, __VA_ARGS__)

GST_PLUGIN_STATIC_DECLARE (cudagrayscale);

struct _CgsPlayer {
  GstElement *pipeline; /* NULL once playing has finished */
  GstBus *bus;
  CgsDecoding decoding;
  guint every;
  gboolean newest, to_bfloat;
  GStrv uris;
  GThread *thread; /* it plays, and whoever takes it from here joins it */

  GMutex lock;
  GCond changed;
  GQueue frames;
  CgsProgress progress;
  GError *error; /* that the source in progress has ended with */
  gboolean is_stopped, has_finished;
  gint is_read; /* more frames may be asked for; it is set atomically */
};

/* A process can hold the element's types only once. */
gboolean
cgs_player_register (GError **error)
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

/* The streaming thread */

static void
free_frame (gpointer data)
{
  g_autofree CgsPlayed *frame = data;

  cgs_pixels_unref (frame->pixels);
}

static void
queue_frame (CgsPlayer *self, CgsPlayed *frame)
{
  const gsize most =
      CLAMP (QUEUED_BYTES / cgs_pixels_bytes (frame->pixels), 2, QUEUED_FRAMES);
  CgsPlayed *stale;

  g_mutex_lock (&self->lock);
  stale = self->newest ? g_queue_pop_head (&self->frames) : NULL;
  while (
      self->frames.length >= most && !self->is_stopped && !self->has_finished)
    g_cond_wait (&self->changed, &self->lock);
  g_queue_push_tail (&self->frames, frame);
  g_cond_broadcast (&self->changed);
  g_mutex_unlock (&self->lock);
  g_clear_pointer (&stale, free_frame);
}

static CgsArray
array_of (const CgsPixels *pixels)
{
  return (CgsArray){ pixels->data, pixels->device, pixels->sample, 2,
    { pixels->height, pixels->width },
    { cgs_pixels_row_bytes (pixels), cgs_sample_bytes (pixels->sample) } };
}

/* GStreamer has no format for bfloat16. This takes over @pixels, of floats. */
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
  CgsPlayer *self = data;
  g_autoptr (GstSample) sample = gst_app_sink_pull_sample (sink);
  g_autoptr (GError) error = NULL;
  CgsPlayed frame;

  if (!sample)
    return GST_FLOW_FLUSHING;
  g_mutex_lock (&self->lock);
  frame = (CgsPlayed){ NULL, cgs_sample_time (sample), self->progress };
  self->progress.frames++;
  g_mutex_unlock (&self->lock);
  if (frame.place.frames % self->every != 0)
    return GST_FLOW_OK;

  frame.pixels = cgs_sample_pixels (sample, &error);
  if (frame.pixels && self->to_bfloat)
    frame.pixels = round_to_bfloat (frame.pixels, &error);
  if (!frame.pixels) {
    GST_ELEMENT_ERROR (sink, RESOURCE, FAILED, ("%s", error->message), (NULL));
    return GST_FLOW_ERROR;
  }
  queue_frame (self, g_memdup2 (&frame, sizeof (frame)));
  return GST_FLOW_OK;
}

/* The pipeline itself would tell of only the first end. */
static void
wake_thread (GstAppSink *sink, gpointer data)
{
  CgsPlayer *self = data;

  gst_bus_post (self->bus,
      gst_message_new_application (NULL, gst_structure_new_empty ("cgs-wake")));
}

/* The playing thread */

/* The last line of a message's details often has the cause, and the first has
 * only a place in the source code. */
static void
explain (GstMessage *message, GError **error)
{
  g_autoptr (GError) cause = NULL;
  g_autofree gchar *details = NULL;
  const gchar *line;

  if (GST_MESSAGE_TYPE (message) == GST_MESSAGE_ERROR)
    gst_message_parse_error (message, &cause, &details);
  else
    gst_message_parse_warning (message, &cause, &details);
  line = details ? strrchr (g_strchomp (details), '\n') : NULL;
  g_clear_error (error);
  g_set_error (error, cause->domain, cause->code, line ? "%s (%s)" : "%s",
      cause->message, line ? line + 1 : NULL);
}

/* The element only warns of a raw file that is cut short. */
static gboolean
warns_of_leftover (GstMessage *message)
{
  const GstStructure *details = NULL;

  if (GST_MESSAGE_TYPE (message) == GST_MESSAGE_WARNING)
    gst_message_parse_warning_details (message, &details);
  return details && gst_structure_has_name (details, CGS_LEFTOVER_DETAILS);
}

/* Waits for the end of a source. When rtspsrc loses its server, it only warns
 * or tells of a timeout, and then ends the stream as if all was well. */
static void
await_end (CgsPlayer *self, GError **error)
{
  for (;;) {
    g_autoptr (GstMessage) message =
        gst_bus_timed_pop (self->bus, GST_CLOCK_TIME_NONE);
    const GstMessageType type = GST_MESSAGE_TYPE (message);
    const gboolean from_rtsp = GST_MESSAGE_SRC (message) &&
        g_str_equal (G_OBJECT_TYPE_NAME (message->src), "GstRTSPSrc");

    if (type == GST_MESSAGE_ERROR ||
        (type == GST_MESSAGE_WARNING && from_rtsp &&
            cgs_player_get_progress (self).frames > 0) ||
        (warns_of_leftover (message) && !self->decoding.tolerant))
      explain (message, error);
    else if (!*error && gst_message_has_name (message, "GstRTSPSrcTimeout"))
      g_set_error (error, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_READ,
          "The server has stopped sending");
    if (type == GST_MESSAGE_ERROR || gst_message_has_name (message, "cgs-wake"))
      return;
  }
}

/* Plays source @n until its end or a stop. Returns whether another may follow.
 */
static gboolean
play (CgsPlayer *self, guint n, GError **error)
{
  if (n > 0)
    cgs_decoding_end (&self->decoding);
  g_mutex_lock (&self->lock);
  self->progress = (CgsProgress){ n, 0 };
  g_mutex_unlock (&self->lock);
  if (n == 0 &&
      gst_element_set_state (self->pipeline, GST_STATE_PLAYING) ==
          GST_STATE_CHANGE_FAILURE)
    GST_ELEMENT_ERROR (
        self->pipeline, CORE, STATE_CHANGE, ("It did not start"), (NULL));
  else if (*self->uris[n])
    cgs_decoding_start (&self->decoding, self->uris[n]);
  await_end (self, error);
  return !*error &&
      (cgs_player_get_progress (self).frames > 0 ||
          CGS_FAIL (error, GST_STREAM_ERROR, GST_STREAM_ERROR_DECODE,
              "It has no frame that could be decoded"));
}

static void
announce (CgsPlayer *self, gboolean *flag)
{
  g_mutex_lock (&self->lock);
  *flag = TRUE;
  g_cond_broadcast (&self->changed);
  g_mutex_unlock (&self->lock);
}

static gboolean
is_stopped (CgsPlayer *self)
{
  CGS_LOCK (&self->lock);

  return self->is_stopped;
}

static gpointer
play_all (gpointer data)
{
  CgsPlayer *self = data;

  for (guint n = 0;
       self->uris[n] && !is_stopped (self) && play (self, n, &self->error); n++)
    continue;
  announce (self, &self->has_finished);
  cgs_decoding_stop (&self->decoding);
  gst_element_set_state (self->pipeline, GST_STATE_NULL);
  gst_clear_object (&self->pipeline);
  return NULL;
}

/* The user's threads */

static gboolean
set_property (
    GObject *element, const gchar *name, const gchar *text, GError **error)
{
  GParamSpec *spec =
      g_object_class_find_property (G_OBJECT_GET_CLASS (element), name);
  g_auto (GValue) value = G_VALUE_INIT;

  if (!spec || spec->owner_type != G_OBJECT_TYPE (element) ||
      !(spec->flags & G_PARAM_WRITABLE))
    return CGS_FAIL (error, GST_PARSE_ERROR, GST_PARSE_ERROR_NO_SUCH_PROPERTY,
        "%s is neither a keyword nor a property of the element", name);
  if (!gst_value_deserialize (g_value_init (&value, spec->value_type), text) ||
      g_param_value_validate (spec, &value))
    return REFUSE (error, "%s cannot be %s", name, text);
  g_object_set_property (element, name, &value);
  return TRUE;
}

static gboolean
build (CgsPlayer *self, const CgsPlayerSettings *settings, GError **error)
{
  g_autofree gchar *text = settings->description
      ? g_strconcat (settings->description, " ! " TAIL, NULL)
      : g_strdup (TAIL);
  g_autoptr (GstCaps) caps = gst_caps_from_string (settings->caps);
  g_autoptr (GError) cause = NULL;
  g_autoptr (GstElement) gray = NULL;
  g_autoptr (GstElement) sink = NULL;

  self->pipeline =
      gst_parse_launch_full (text, NULL, GST_PARSE_FLAG_FATAL_ERRORS, &cause);
  if (!self->pipeline)
    return REFUSE (error, "The pipeline cannot be made: %s", cause->message);
  gst_object_ref_sink (self->pipeline);
  gray = gst_bin_get_by_name (GST_BIN (self->pipeline), "cgs_gray");
  sink = gst_bin_get_by_name (GST_BIN (self->pipeline), "cgs_sink");
  if (!gray || !sink)
    return REFUSE (error, "The pipeline has a quote that is not closed");

  for (GStrv pair = settings->properties; *pair; pair += 2) {
    if (!set_property (G_OBJECT (gray), pair[0], pair[1], error))
      return FALSE;
  }
  gst_app_sink_set_caps (GST_APP_SINK (sink), caps);
  gst_app_sink_set_callbacks (GST_APP_SINK (sink),
      &(GstAppSinkCallbacks){ .eos = wake_thread, .new_sample = take_sample },
      self, NULL);
  self->bus = gst_element_get_bus (self->pipeline);
  self->decoding = (CgsDecoding){ .pipeline = GST_BIN (self->pipeline),
    .target = GST_BASE_TRANSFORM_SINK_PAD (gray),
    .device = settings->device,
    .tolerant = settings->tolerant };
  return TRUE;
}

static gboolean
open_device (gint device, gboolean with_queue, GError **error)
{
  return device == CGS_ON_HOST ||
      (cgs_device_open (device, with_queue, error) &&
          (HAVE_GST_CUDA ||
              CGS_FAIL (error, CGS_ERROR, CGS_ERROR_FAILED,
                  "Frames on the GPU need a build with libgstcuda 1.22 or "
                  "later")));
}

CgsPlayer *
cgs_player_new (const CgsPlayerSettings *settings, GError **error)
{
  CgsPlayer *self = g_new0 (CgsPlayer, 1);

  g_mutex_init (&self->lock);
  g_cond_init (&self->changed);
  self->every = settings->every;
  self->newest = settings->newest;
  self->to_bfloat = settings->to_bfloat;
  self->uris = g_strdupv (settings->uris);
  if (!cgs_player_register (error) || !build (self, settings, error) ||
      !open_device (settings->device, settings->to_bfloat, error)) {
    cgs_player_free (self);
    return NULL;
  }
  self->is_read = TRUE;
  cgs_pixels_begin_reading ();
  self->thread = g_thread_new ("cudagrayscale", play_all, self);
  return self;
}

static void
end_reading (CgsPlayer *self)
{
  if (g_atomic_int_compare_and_exchange (&self->is_read, TRUE, FALSE))
    cgs_pixels_end_reading ();
}

gboolean
cgs_player_read (CgsPlayer *player, CgsPlayed *frame, GError **error)
{
  const gint64 deadline = g_get_monotonic_time () + PATIENCE;
  g_autofree CgsPlayed *next = NULL;
  gboolean goes_on;

  cgs_retired_collect ();
  g_mutex_lock (&player->lock);
  while (player->frames.length == 0 && !player->is_stopped &&
      !player->has_finished &&
      g_cond_wait_until (&player->changed, &player->lock, deadline))
    continue;
  next = player->is_stopped ? NULL : g_queue_pop_head (&player->frames);
  goes_on = next || !(player->is_stopped || player->has_finished);
  if (!goes_on && !player->is_stopped && player->error)
    *error = g_error_copy (player->error);
  g_cond_broadcast (&player->changed);
  g_mutex_unlock (&player->lock);

  if (!goes_on)
    end_reading (player);
  *frame = next ? *next : (CgsPlayed){ 0 };
  return goes_on;
}

CgsProgress
cgs_player_get_progress (CgsPlayer *player)
{
  CGS_LOCK (&player->lock);

  return player->progress;
}

void
cgs_player_stop (CgsPlayer *player)
{
  GThread *thread =
      __atomic_exchange_n (&player->thread, NULL, __ATOMIC_ACQ_REL);

  if (!thread)
    return;
  announce (player, &player->is_stopped);
  wake_thread (NULL, player);
  g_thread_join (thread);
  g_queue_clear_full (&player->frames, free_frame);
  end_reading (player);
}

void
cgs_player_free (CgsPlayer *player)
{
  cgs_player_stop (player);
  g_strfreev (player->uris);
  g_clear_error (&player->error);
  gst_clear_object (&player->pipeline);
  if (player->bus)
    gst_bus_set_flushing (player->bus, TRUE);
  gst_clear_object (&player->bus);
  g_cond_clear (&player->changed);
  g_mutex_clear (&player->lock);
  g_free (player);
}
