/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gst/neighbours/decoder.h"

#include "gst/neighbours/exif.h"
#include "gst/neighbours/passes.h"
#include "gst/neighbours/sps.h"
#include "gst/neighbours/walk.h"

#define NOTE "cudagrayscale-decoder-input"
#define STREAM_ID "stream-id"
#define RANGE "range"
#define ORIENTATION "orientation"

static G_DEFINE_QUARK (cgs_is_watched, is_watched);

gboolean
cgs_decoder_is_note (GstEvent *event)
{
  return GST_EVENT_TYPE (event) == GST_EVENT_CUSTOM_DOWNSTREAM_STICKY &&
      gst_event_has_name (event, NOTE);
}

static GstEvent *
last_note (GstPad *pad)
{
  for (guint i = 0;; i++) {
    g_autoptr (GstEvent) event =
        gst_pad_get_sticky_event (pad, GST_EVENT_CUSTOM_DOWNSTREAM_STICKY, i);

    if (!event || cgs_decoder_is_note (event))
      return g_steal_pointer (&event);
  }
}

/* Writing notes */

static gboolean
is_byte_stream (const GstStructure *s)
{
  const gchar *format = gst_structure_get_string (s, "stream-format");

  return (gst_structure_has_name (s, "video/x-h264") ||
             gst_structure_has_name (s, "video/x-h265")) &&
      (!format || g_str_equal (format, "byte-stream"));
}

/* The field of a note that @buffer gives a @value to, or NULL. */
static const gchar *
read_buffer (const GstCaps *caps, GstBuffer *buffer, gint *value)
{
  const GstStructure *s = gst_caps_get_structure (caps, 0);
  const gboolean is_jpeg = gst_structure_has_name (s, "image/jpeg");
  GstVideoOrientationMethod method;
  const gchar *field = NULL;
  GstMapInfo map;

  if (!(is_jpeg || is_byte_stream (s)) ||
      !gst_buffer_map (buffer, &map, GST_MAP_READ))
    return NULL;
  if (!is_jpeg) {
    *value = cgs_sps_range_of_bytes (caps, map.data, map.size);
    field = *value != GST_VIDEO_COLOR_RANGE_UNKNOWN ? RANGE : NULL;
  } else if (cgs_exif_read_orientation (map.data, map.size, &method)) {
    *value = method;
    field = ORIENTATION;
  }
  gst_buffer_unmap (buffer, &map);
  return field;
}

/* The note about an input @buffer of the stream that is on @pad, or NULL if the
 * buffer says nothing. A JPEG decoder that is fed by filesrc gets no caps. */
static GstEvent *
write_note (GstVideoDecoder *decoder, GstPad *pad, GstBuffer *buffer)
{
  g_autoptr (GstCaps) caps = gst_pad_get_current_caps (decoder->sinkpad);
  g_autofree gchar *stream_id = gst_pad_get_stream_id (pad);
  const gchar *field;
  gint value;

  if (!caps)
    caps = gst_pad_get_pad_template_caps (decoder->sinkpad);
  field =
      gst_caps_get_size (caps) > 0 ? read_buffer (caps, buffer, &value) : NULL;
  if (!field)
    return NULL;
  return gst_event_new_custom (GST_EVENT_CUSTOM_DOWNSTREAM_STICKY,
      gst_structure_new (NOTE, STREAM_ID, G_TYPE_STRING, stream_id, field,
          G_TYPE_INT, value, NULL));
}

/* The decoder holds an event back until the frame that follows it is done. */
static GstPadProbeReturn
on_input (GstPad *sinkpad, GstPadProbeInfo *info, gpointer decoder)
{
  GstBuffer *buffer = GST_PAD_PROBE_INFO_BUFFER (info);
  g_autoptr (GstEvent) note = NULL;
  g_autoptr (GstEvent) last = NULL;

  if (!GST_BUFFER_FLAG_IS_SET (buffer, GST_BUFFER_FLAG_DELTA_UNIT))
    note = write_note (decoder, sinkpad, buffer);
  if (!note)
    return GST_PAD_PROBE_OK;
  last = last_note (sinkpad);
  if (!last ||
      !gst_structure_is_equal (
          gst_event_get_structure (last), gst_event_get_structure (note)))
    gst_pad_send_event (sinkpad, g_steal_pointer (&note));
  return GST_PAD_PROBE_OK;
}

/* Reads the input that came before the watch began. The decoder sends its
 * segment while it finishes its first frame, and still has that frame's input.
 * Its thread holds the stream lock then. Nothing here waits for that lock. */
static GstPadProbeReturn
on_first_event (GstPad *srcpad, GstPadProbeInfo *info, gpointer data)
{
  GstVideoDecoder *decoder = data;
  g_autoptr (GstEvent) note = NULL;
  GList *frames;

  if (GST_EVENT_TYPE (GST_PAD_PROBE_INFO_EVENT (info)) != GST_EVENT_SEGMENT ||
      !g_rec_mutex_trylock (&decoder->stream_lock))
    return GST_PAD_PROBE_OK;
  frames = gst_video_decoder_get_frames (decoder);
  for (GList *item = frames; item && !note; item = item->next) {
    GstBuffer *input = ((GstVideoCodecFrame *) item->data)->input_buffer;

    note = input ? write_note (decoder, srcpad, input) : NULL;
  }
  g_list_free_full (frames, (GDestroyNotify) gst_video_codec_frame_unref);
  g_rec_mutex_unlock (&decoder->stream_lock);
  if (note)
    gst_pad_store_sticky_event (srcpad, note);
  return GST_PAD_PROBE_REMOVE;
}

/* The probes end with the decoder's pads, so they hold no reference to it. */
void
cgs_decoder_watch (GstPad *sinkpad)
{
  g_autofree gchar *stream_id = gst_pad_get_stream_id (sinkpad);
  g_autoptr (GstPad) pad =
      cgs_walk_upstream (sinkpad, stream_id, cgs_keeps_media);
  g_autoptr (GstElement) element =
      pad ? gst_pad_get_parent_element (pad) : NULL;

  if (!GST_IS_VIDEO_DECODER (element) ||
      !g_object_replace_qdata (G_OBJECT (element), is_watched_quark (), NULL,
          GINT_TO_POINTER (TRUE), NULL, NULL))
    return;
  gst_pad_add_probe (GST_VIDEO_DECODER_SINK_PAD (element),
      GST_PAD_PROBE_TYPE_BUFFER, on_input, element, NULL);
  gst_pad_add_probe (GST_VIDEO_DECODER_SRC_PAD (element),
      GST_PAD_PROBE_TYPE_EVENT_DOWNSTREAM, on_first_event, element, NULL);
}

/* Reading notes */

/* A note stays on a pad when a stream from elsewhere takes over. */
static gboolean
read_note (
    GstEvent *note, const gchar *stream_id, const gchar *field, gint *value)
{
  const GstStructure *s = note ? gst_event_get_structure (note) : NULL;

  return s &&
      g_strcmp0 (gst_structure_get_string (s, STREAM_ID), stream_id) == 0 &&
      gst_structure_get_int (s, field, value);
}

GstVideoColorRange
cgs_decoder_get_range (GstPad *sinkpad, const gchar *stream_id)
{
  g_autoptr (GstEvent) note = last_note (sinkpad);
  gint value;

  return read_note (note, stream_id, RANGE, &value)
      ? (GstVideoColorRange) value
      : GST_VIDEO_COLOR_RANGE_UNKNOWN;
}

gboolean
cgs_decoder_get_orientation (
    GstEvent *note, GstPad *sinkpad, GstVideoOrientationMethod *method)
{
  g_autofree gchar *stream_id = gst_pad_get_stream_id (sinkpad);
  gint value;

  if (!read_note (note, stream_id, ORIENTATION, &value))
    return FALSE;
  *method = (GstVideoOrientationMethod) value;
  return TRUE;
}
