/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gst/neighbours/decoder.h"

#include "gst/neighbours/exif.h"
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

/* Reads a range or an orientation from @buffer into @value. Returns the name of
 * the note's field for it, or NULL if there is neither. */
static const gchar *
read_buffer (const GstCaps *caps, GstBuffer *buffer, gint *value)
{
  const GstStructure *s = gst_caps_get_structure (caps, 0);
  const gboolean is_jpeg = gst_structure_has_name (s, "image/jpeg");
  GstVideoOrientationMethod method;
  const gchar *field = NULL;
  GstMapInfo map;

  if (!(is_jpeg || gst_structure_has_name (s, "video/x-h264") ||
          gst_structure_has_name (s, "video/x-h265")) ||
      !gst_buffer_map (buffer, &map, GST_MAP_READ))
    return NULL;
  if (!is_jpeg) {
    *value = cgs_sps_range_of_frame (caps, map.data, map.size);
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

/* Sends the decoder a note if a key frame says something new. The decoder holds
 * an event back until the frame that follows it is done. */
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

/* Reads the input that came before the watch began. A decoder still has the
 * input of its first frame while it sends its segment, and its thread holds the
 * stream lock then. Nothing here waits for that lock. */
static void
read_pending_frames (GstVideoDecoder *decoder)
{
  g_autoptr (GstEvent) segment =
      gst_pad_get_sticky_event (decoder->srcpad, GST_EVENT_SEGMENT, 0);
  g_autoptr (GstEvent) note = NULL;
  GList *frames;

  if (!segment || !g_rec_mutex_trylock (&decoder->stream_lock))
    return;
  frames = gst_video_decoder_get_frames (decoder);
  for (GList *item = frames; item && !note; item = item->next) {
    GstBuffer *input = ((GstVideoCodecFrame *) item->data)->input_buffer;

    note = input ? write_note (decoder, decoder->srcpad, input) : NULL;
  }
  g_list_free_full (frames, (GDestroyNotify) gst_video_codec_frame_unref);
  if (note)
    gst_pad_store_sticky_event (decoder->srcpad, note);
  g_rec_mutex_unlock (&decoder->stream_lock);
}

static GstPadProbeReturn
on_output_event (GstPad *srcpad, GstPadProbeInfo *info, gpointer decoder)
{
  if (GST_EVENT_TYPE (GST_PAD_PROBE_INFO_EVENT (info)) != GST_EVENT_SEGMENT)
    return GST_PAD_PROBE_OK;
  read_pending_frames (decoder);
  return GST_PAD_PROBE_REMOVE;
}

/* Finding decoders */

/* Returns TRUE for only one caller. */
static gboolean
claim (gpointer object)
{
  return g_object_replace_qdata (
      object, is_watched_quark (), NULL, GINT_TO_POINTER (TRUE), NULL, NULL);
}

/* The probes end with the decoder's pads, so they hold no reference to it. */
static void
watch_decoder (GstVideoDecoder *decoder)
{
  if (!claim (decoder))
    return;
  gst_pad_add_probe (
      decoder->sinkpad, GST_PAD_PROBE_TYPE_BUFFER, on_input, decoder, NULL);
  gst_pad_add_probe (decoder->srcpad, GST_PAD_PROBE_TYPE_EVENT_DOWNSTREAM,
      on_output_event, decoder, NULL);
  read_pending_frames (decoder);
}

static GstPadProbeReturn
on_late_link (GstPad *sinkpad, GstPadProbeInfo *info, gpointer data)
{
  if (GST_EVENT_TYPE (GST_PAD_PROBE_INFO_EVENT (info)) ==
      GST_EVENT_STREAM_START)
    cgs_decoder_watch (sinkpad);
  return GST_PAD_PROBE_OK;
}

/* decodebin links its decoder only once that has begun. A probe on the open pad
 * then runs on the decoder's thread, before any frame has left it. */
static gboolean
watch_input (GstElement *unused, GstPad *sinkpad, gpointer seen)
{
  g_autoptr (GstPad) peer = cgs_walk_peer (sinkpad);
  g_autoptr (GstElement) element =
      peer ? gst_pad_get_parent_element (peer) : NULL;

  if (!peer && claim (sinkpad)) {
    gst_pad_add_probe (
        sinkpad, GST_PAD_PROBE_TYPE_EVENT_DOWNSTREAM, on_late_link, NULL, NULL);
  } else if (GST_IS_VIDEO_DECODER (element)) {
    watch_decoder (GST_VIDEO_DECODER (element));
  } else if (element && g_hash_table_add (seen, element)) {
    gst_element_foreach_sink_pad (element, watch_input, seen);
  }
  return TRUE;
}

void
cgs_decoder_watch (GstPad *sinkpad)
{
  /* A pipeline may run in a circle. */
  g_autoptr (GHashTable) seen = g_hash_table_new (NULL, NULL);

  watch_input (NULL, sinkpad, seen);
}

/* Reading notes */

/* This checks the stream id, since a note stays on a pad when another stream
 * takes over. */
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
cgs_decoder_get_range (GstPad *pad, const gchar *stream_id)
{
  g_autoptr (GstEvent) note = last_note (pad);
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
