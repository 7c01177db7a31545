/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "media/decoding.h"

#include "media/device.h"

#include <gst/video/video.h>

/* decodebin's signals take a GValueArray, and an enum that no header has. */
G_GNUC_BEGIN_IGNORE_DEPRECATIONS
enum {
  SELECT_TRY,
  SELECT_EXPOSE,
  SELECT_SKIP,
};

#define RAW_VIDEO "video/x-raw(ANY); video/x-bayer"

static GstStaticCaps raw_video = GST_STATIC_CAPS (RAW_VIDEO);
static GstStaticCaps pixbuf_pictures =
    GST_STATIC_CAPS ("image/bmp; image/tiff");
static GstStaticCaps gpu_codecs = GST_STATIC_CAPS (
    "video/x-h264; video/x-h265; video/x-vp8; video/x-vp9; video/x-av1; "
    "video/mpeg, systemstream=false");

static gboolean
is_among (const GstCaps *caps, GstStaticCaps *kinds)
{
  g_autoptr (GstCaps) known = gst_static_caps_get (kinds);

  return gst_caps_can_intersect (caps, known);
}

/* Choosing elements */

/* NVDEC comes first on its own GPU, and last for frames that go anywhere else.
 * The decoders of video with alpha have a much higher rank, and keep it. */
static gint
merit_of (const GValue *value, gint device)
{
  GstPluginFeature *feature = g_value_get_object (value);
  const gchar *name = GST_OBJECT_NAME (feature);
  const gint rank = (gint) gst_plugin_feature_get_rank (feature);
  g_autofree gchar *suffix = g_strdup_printf ("device%ddec", device);

  if (gst_element_factory_list_is_type (
          GST_ELEMENT_FACTORY (feature), GST_ELEMENT_FACTORY_TYPE_PARSER))
    return G_MAXINT / 2 + rank;
  if (g_strcmp0 (gst_plugin_feature_get_plugin_name (feature), "nvcodec") != 0)
    return rank;
  if (device == 0 ? !strstr (name, "device") : g_str_has_suffix (name, suffix))
    return rank + 3;
  return -1;
}

static gint
compare_merit (gconstpointer a, gconstpointer b, gpointer device)
{
  return merit_of (b, GPOINTER_TO_INT (device)) -
      merit_of (a, GPOINTER_TO_INT (device));
}

/* Returns the element that a still picture needs, and that has no rank. Only
 * jpegparse reads a photo's orientation. FFmpeg's decoders of the others need
 * the file in one buffer, and make some kinds of TIFF black. */
static const gchar *
element_for_picture (const GstCaps *caps)
{
  const GstStructure *s = gst_caps_get_structure (caps, 0);

  if (gst_structure_has_field (s, "framerate"))
    return NULL;
  if (gst_structure_has_name (s, "image/jpeg"))
    return "jpegparse";
  return is_among (caps, &pixbuf_pictures) ? "gdkpixbufdec" : NULL;
}

static GValueArray *
sort_factories (GstElement *bin, GstPad *pad, GstCaps *caps,
    GValueArray *factories, CgsDecoding *self)
{
  const gchar *name = element_for_picture (caps);
  GValueArray *sorted = g_value_array_sort_with_data (
      g_value_array_copy (factories), compare_merit,
      GINT_TO_POINTER (
          is_among (caps, &gpu_codecs) ? self->device : CGS_ON_HOST));
  g_auto (GValue) first = G_VALUE_INIT;

  g_value_take_object (g_value_init (&first, G_TYPE_OBJECT),
      name ? gst_element_factory_find (name) : NULL);
  return g_value_get_object (&first) ? g_value_array_prepend (sorted, &first)
                                     : sorted;
}

/* Sound and subtitles are never decoded. */
static gint
select_factory (GstElement *bin, GstPad *pad, GstCaps *caps,
    GstElementFactory *factory, CgsDecoding *self)
{
  const GstElementFactoryListType unwanted =
      GST_ELEMENT_FACTORY_TYPE_MEDIA_AUDIO |
      GST_ELEMENT_FACTORY_TYPE_MEDIA_SUBTITLE;

  /* After one damaged frame of a video, it would swallow all the others. */
  if (g_str_equal (GST_OBJECT_NAME (factory), "jpegparse") &&
      !element_for_picture (caps))
    return SELECT_SKIP;
  return gst_element_factory_list_is_type (
             factory, GST_ELEMENT_FACTORY_TYPE_DECODER) &&
          (is_among (caps, &gpu_codecs) ||
              gst_element_factory_list_is_type (factory, unwanted))
      ? SELECT_EXPOSE
      : SELECT_TRY;
}

/* Before 1.26, FFmpeg's demuxers are never told of the end of a file, and that
 * of GIF asks for ever. They stop at any answer but the usual one. */
static GstPadProbeReturn
refuse_beyond_end (GstPad *pad, GstPadProbeInfo *info, gpointer unused)
{
  gint64 size;

  return gst_pad_peer_query_duration (pad, GST_FORMAT_BYTES, &size) &&
          info->offset >= (guint64) size
      ? GST_PAD_PROBE_HANDLED
      : GST_PAD_PROBE_PASS;
}

static GstPadProbeReturn
drop_end (GstPad *pad, GstPadProbeInfo *info, gpointer unused)
{
  return GST_EVENT_TYPE (info->data) == GST_EVENT_EOS ? GST_PAD_PROBE_DROP
                                                      : GST_PAD_PROBE_OK;
}

static void link_first_video (GstElement *bin, CgsDecoding *self);

static void
adjust_element (
    GstBin *bin, GstBin *parent, GstElement *element, CgsDecoding *self)
{
  const gchar *class =
      gst_element_get_metadata (element, GST_ELEMENT_METADATA_KLASS);

  /* decodebin swallows the error of a demuxer that fails as soon as it starts,
   * and the stream then never ends. */
  if (class && strstr (class, "Codec/Demuxer"))
    gst_element_set_bus (element, GST_ELEMENT_BUS (self->pipeline));
  if (g_str_equal (G_OBJECT_TYPE_NAME (element), "avdemux_gif")) {
    gst_pad_add_probe (element->sinkpads->data,
        GST_PAD_PROBE_TYPE_BLOCK | GST_PAD_PROBE_TYPE_PULL |
            GST_PAD_PROBE_TYPE_BUFFER,
        refuse_beyond_end, NULL, NULL);
  }
  /* In 1.28, the end of the alpha overtakes the last frame, which is then lost.
   */
  if (g_str_equal (G_OBJECT_TYPE_NAME (element), "GstAlphaCombine")) {
    g_autoptr (GstPad) alpha = gst_element_get_static_pad (element, "alpha");

    gst_pad_add_probe (
        alpha, GST_PAD_PROBE_TYPE_EVENT_DOWNSTREAM, drop_end, NULL, NULL);
  }
  /* An RTSP source would wait for all its streams, also a silent one. */
  if (g_str_equal (G_OBJECT_TYPE_NAME (element), "GstDecodeBin"))
    g_signal_connect (
        element, "no-more-pads", G_CALLBACK (link_first_video), self);
  /* A live stream recovers from a loss, but a file would lack frames. */
  if (GST_IS_VIDEO_DECODER (element) && self->is_file && !self->tolerant)
    gst_video_decoder_set_max_errors (GST_VIDEO_DECODER (element), 0);
  /* Its default method can be tens of levels off. */
  if (g_str_equal (G_OBJECT_TYPE_NAME (element), "GstJpegDec"))
    gst_util_set_object_arg (G_OBJECT (element), "idct-method", "islow");
}

static GstElement *
add_bin (CgsDecoding *self, const gchar *factory)
{
  GstElement *bin =
      gst_element_factory_make_full (factory, "async-handling", TRUE, NULL);

  if (!bin) {
    GST_ELEMENT_ERROR (self->pipeline, CORE, MISSING_PLUGIN,
        ("GStreamer has no %s. Install its base plugins", factory), (NULL));
    return NULL;
  }
  g_object_connect (bin, "signal::autoplug-sort", sort_factories, self,
      "signal::deep-element-added", adjust_element, self, NULL);
  gst_bin_add (self->pipeline, bin);
  return bin;
}

static void
remove_bin (CgsDecoding *self, GstElement **bin)
{
  if (*bin) {
    gst_element_set_state (*bin, GST_STATE_NULL);
    gst_bin_remove (self->pipeline, g_steal_pointer (bin));
  }
}

/* A source may complain as it is taken away. Its messages must not outlive it
 * either: they keep its decodebin, which would call it once it is freed. */
static void
remove_source (CgsDecoding *self)
{
  gst_bus_set_flushing (GST_ELEMENT_BUS (self->pipeline), TRUE);
  remove_bin (self, &self->source);
  gst_bus_set_flushing (GST_ELEMENT_BUS (self->pipeline), FALSE);
}

/* Linking */

static void
link_decoded (GstElement *bin, GstPad *pad, CgsDecoding *self)
{
  gst_pad_link_full (pad, self->target, GST_PAD_LINK_CHECK_NOTHING);
}

/* Leaves out what a decoder takes from each stream anew. The size stays, since
 * NVDEC can give wrong frames once it has been reconfigured for another. */
static GstCaps *
lasting_fields_of (const GstCaps *caps)
{
  GstCaps *lasting = gst_caps_copy (caps);

  gst_structure_remove_fields (gst_caps_get_structure (lasting, 0), "framerate",
      "profile", "level", "tier", "codec_data", NULL);
  return lasting;
}

/* Returns the sink pad of a decodebin that takes @caps. */
static GstPad *
find_decoder (CgsDecoding *self, GstCaps *caps)
{
  g_autoptr (GstCaps) lasting = lasting_fields_of (caps);
  g_autoptr (GstPad) pad =
      self->decoder ? gst_element_get_static_pad (self->decoder, "sink") : NULL;

  if (pad && gst_caps_is_equal (lasting, self->coded) &&
      gst_pad_query_accept_caps (pad, caps))
    return g_steal_pointer (&pad);
  remove_bin (self, &self->decoder);
  gst_caps_replace (&self->coded, lasting);
  self->decoder = add_bin (self, "decodebin");
  if (!self->decoder)
    return NULL;
  g_signal_connect (
      self->decoder, "pad-added", G_CALLBACK (link_decoded), self);
  gst_element_sync_state_with_parent (self->decoder);
  return gst_element_get_static_pad (self->decoder, "sink");
}

static GstCaps *
caps_of (GstPad *pad)
{
  GstCaps *current = gst_pad_get_current_caps (pad);

  return current ? current : gst_pad_query_caps (pad, NULL);
}

/* Pads come in an order of their own, but stream ids have that of the tracks.
 */
static gboolean
keep_if_earlier (GstElement *bin, GstPad *pad, gpointer data)
{
  GstPad **first = data;
  g_autoptr (GstCaps) caps = caps_of (pad);
  g_autofree gchar *id = gst_pad_get_stream_id (pad);
  g_autofree gchar *first_id = *first ? gst_pad_get_stream_id (*first) : NULL;

  if ((is_among (caps, &raw_video) || is_among (caps, &gpu_codecs)) &&
      (!*first || g_strcmp0 (id, first_id) < 0))
    gst_object_replace ((GstObject **) first, GST_OBJECT (pad));
  return TRUE;
}

static void
link_first_video (GstElement *bin, CgsDecoding *self)
{
  g_autoptr (GstPad) pad = NULL;
  g_autoptr (GstPad) next = NULL;
  g_autoptr (GstCaps) caps = NULL;

  gst_element_foreach_src_pad (self->source, keep_if_earlier, &pad);
  if (!pad ||
      !g_atomic_int_compare_and_exchange (&self->has_video, FALSE, TRUE))
    return;
  caps = caps_of (pad);
  if (is_among (caps, &raw_video)) {
    remove_bin (self, &self->decoder);
    next = gst_object_ref (self->target);
  } else {
    next = find_decoder (self, caps);
  }
  if (next)
    gst_pad_link_full (pad, next, GST_PAD_LINK_CHECK_NOTHING);
}

static void
note_undecodable (
    GstElement *bin, GstPad *pad, GstCaps *caps, CgsDecoding *self)
{
  const gchar *type = gst_caps_get_size (caps) > 0
      ? gst_structure_get_name (gst_caps_get_structure (caps, 0))
      : "";

  if (g_str_has_prefix (type, "video/") || g_str_has_prefix (type, "image/"))
    g_atomic_pointer_set (&self->undecodable, g_intern_string (type));
}

static void
require_video (GstElement *bin, CgsDecoding *self)
{
  const gchar *type = g_atomic_pointer_get (&self->undecodable);

  link_first_video (bin, self);
  if (g_atomic_int_get (&self->has_video))
    return;
  if (type) {
    GST_ELEMENT_ERROR (bin, STREAM, CODEC_NOT_FOUND,
        ("GStreamer has no decoder for its %s", type), (NULL));
  } else {
    GST_ELEMENT_ERROR (bin, STREAM, WRONG_TYPE, ("It has no video"), (NULL));
  }
}

void
cgs_decoding_start (CgsDecoding *decoding, const gchar *uri)
{
  g_autoptr (GstCaps) raw = gst_caps_from_string (RAW_VIDEO "; audio/x-raw");

  if (decoding->is_file != gst_uri_has_protocol (uri, "file"))
    remove_bin (decoding, &decoding->decoder);
  decoding->is_file = gst_uri_has_protocol (uri, "file");
  decoding->has_video = FALSE;
  decoding->undecodable = NULL;
  decoding->source = add_bin (decoding, "uridecodebin");
  if (!decoding->source)
    return;
  g_object_set (decoding->source, "uri", uri, "caps", raw, NULL);
  g_object_connect (decoding->source, "signal::autoplug-select", select_factory,
      decoding, "signal::unknown-type", note_undecodable, decoding,
      "signal::no-more-pads", require_video, decoding, NULL);
  gst_element_sync_state_with_parent (decoding->source);
}

void
cgs_decoding_end (CgsDecoding *decoding)
{
  g_autoptr (GstPad) first = NULL;

  remove_source (decoding);
  first = decoding->decoder
      ? gst_element_get_static_pad (decoding->decoder, "sink")
      : gst_object_ref (decoding->target);
  gst_pad_send_event (first, gst_event_new_flush_start ());
  gst_pad_send_event (first, gst_event_new_flush_stop (FALSE));
}

/* The source comes first, since its threads add the other bin. */
void
cgs_decoding_stop (CgsDecoding *decoding)
{
  remove_source (decoding);
  remove_bin (decoding, &decoding->decoder);
  gst_clear_caps (&decoding->coded);
}
