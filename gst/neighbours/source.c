/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gst/neighbours/source.h"

#include "gst/common/report.h"
#include "gst/neighbours/decoder.h"
#include "gst/neighbours/passes.h"
#include "gst/neighbours/sps.h"
#include "gst/neighbours/walk.h"

typedef struct {
  GstPad *sinkpad; /* our own */
  GstPad *pad; /* the source's source pad */
  GstPad *feed; /* the source pad ahead of the source, or NULL */
  gchar *stream_id; /* that our frames had there */
  gchar *colorimetry; /* as the source's caps have it, or NULL */
  const CgsVideo *video; /* as our own caps have it */
} Source;

static void
source_clear (Source *source)
{
  g_clear_object (&source->pad);
  g_clear_object (&source->feed);
  g_free (source->stream_id);
  g_free (source->colorimetry);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Source, source_clear)

/* Walks upstream from @sinkpad, past each element that @passes. */
static Source
find_source (GstPad *sinkpad, const CgsVideo *video, CgsPasses passes)
{
  Source source = { .sinkpad = sinkpad,
    .stream_id = gst_pad_get_stream_id (sinkpad),
    .video = video };
  g_autoptr (GstCaps) caps = NULL;

  source.pad = cgs_walk_stream (sinkpad, &source.stream_id, passes);
  if (!source.pad)
    return source;
  source.feed = cgs_walk_feed (source.pad, source.stream_id);
  caps = gst_pad_get_current_caps (source.pad);
  if (caps) {
    source.colorimetry = g_strdup (gst_structure_get_string (
        gst_caps_get_structure (caps, 0), "colorimetry"));
  }
  return source;
}

/* A decoder that reads a file by itself gets no caps. */
static gboolean
decodes (const Source *source, const gchar *media)
{
  g_autoptr (GstCaps) wanted = NULL;
  g_autoptr (GstCaps) coded = NULL;

  if (!source->feed ||
      !cgs_walk_is_a (source->pad, GST_ELEMENT_FACTORY_TYPE_DECODER))
    return FALSE;
  wanted = gst_caps_from_string (media);
  coded = gst_pad_get_current_caps (source->feed);
  return coded ? gst_caps_can_intersect (coded, wanted)
               : gst_element_factory_can_sink_any_caps (
                     cgs_walk_factory (source->pad), wanted);
}

static gboolean
lacks_codec_data (GstPad *before, GstPad *after)
{
  g_autoptr (GstCaps) h26x = gst_caps_from_string (CGS_H26X_CAPS);
  g_autoptr (GstCaps) in = gst_pad_get_current_caps (before);
  g_autoptr (GstCaps) out = gst_pad_get_current_caps (after);

  return in && out && gst_caps_can_intersect (in, h26x) &&
      !gst_structure_has_field (gst_caps_get_structure (out, 0), "codec_data");
}

/* For a decoder that takes a byte stream, codec_data is ahead of the parser. */
static gboolean
codec_data_says_full_range (const Source *source)
{
  g_autoptr (GstPad) pad = cgs_walk_upstream (source->feed, lacks_codec_data);
  g_autoptr (GstCaps) caps = gst_pad_get_current_caps (pad);

  return caps && cgs_walk_carries (pad, source->stream_id) &&
      cgs_sps_range_of_codec_data (caps) == GST_VIDEO_COLOR_RANGE_0_255;
}

static gboolean
has_luma (const Source *source)
{
  return source->video->format.model == CGS_MODEL_YUV ||
      source->video->format.model == CGS_MODEL_GRAY;
}

static gboolean
is_v4l2_gray (const Source *source)
{
  return source->video->format.model == CGS_MODEL_GRAY &&
      CGS_IS_NAMED (source->pad, "v4l2src");
}

static gboolean
is_v4l2_alpha (const Source *source)
{
  return source->video->format.alpha.depth > 0 &&
      CGS_IS_NAMED (source->pad, "v4l2src");
}

static gboolean
is_untagged_genicam_yuv (const Source *source)
{
  return source->video->format.model == CGS_MODEL_YUV && !source->colorimetry &&
      CGS_IS_NAMED (source->pad, "aravissrc", "pylonsrc", "vmbsrc");
}

/* Whether the source decodes JPEG, and its range cannot be trusted. Only
 * avdec_mjpeg recognises the limited-range JPEG that FFmpeg writes. It is
 * trusted except behind v4l2src, whose wrong range it repeats. */
static gboolean
is_jpeg (const Source *source)
{
  g_autoptr (GstPad) origin = NULL;

  if (!has_luma (source) || !decodes (source, "image/jpeg"))
    return FALSE;
  if (!CGS_IS_NAMED (source->pad, "avdec_mjpeg"))
    return TRUE;
  origin = cgs_walk_upstream (source->feed, cgs_keeps_media);
  return CGS_IS_NAMED (origin, "v4l2src");
}

static gboolean
is_full_range_h26x (const Source *source)
{
  GstVideoColorRange noted =
      cgs_decoder_get_range (source->sinkpad, source->stream_id);

  if (!has_luma (source) || !decodes (source, CGS_H26X_CAPS))
    return FALSE;
  /* A mixer does not pass the decoder's note on. */
  if (noted == GST_VIDEO_COLOR_RANGE_UNKNOWN)
    noted = cgs_decoder_get_range (source->pad, source->stream_id);
  return noted == GST_VIDEO_COLOR_RANGE_UNKNOWN
      ? codec_data_says_full_range (source)
      : noted == GST_VIDEO_COLOR_RANGE_0_255;
}

static gboolean
is_rgb_av1 (const Source *source)
{
  GstVideoColorimetry tagged;

  return CGS_IS_NAMED (source->pad, "av1dec") &&
      g_str_has_prefix (source->video->format.name, "Y444") &&
      source->colorimetry &&
      gst_video_colorimetry_from_string (&tagged, source->colorimetry) &&
      tagged.matrix == GST_VIDEO_COLOR_MATRIX_RGB;
}

static gboolean
is_old_deep_png (const Source *source)
{
  return source->video->gst_format == GST_VIDEO_FORMAT_ARGB64 &&
      CGS_IS_NAMED (source->pad, "pngdec") &&
      !gst_plugin_feature_check_version (
          GST_PLUGIN_FEATURE (cgs_walk_factory (source->pad)), 1, 22, 4);
}

typedef enum {
  FULL_RANGE,
  FULL_RANGE_BT601,
  ALPHA_IS_PADDING,
  PLANES_ARE_GBR,
  SCRAMBLED
} Fault;

/* Each row names the elements that pass its fault on, and a test for the first
 * element upstream that is not one of those. */
static const struct {
  CgsPasses passes;
  gboolean (*applies) (const Source *source);
  Fault fault;
  const gchar *reason;
} sources[] = {
  { cgs_keeps_alpha, is_v4l2_alpha, ALPHA_IS_PADDING, "its alpha is padding" },
  { cgs_keeps_range, is_v4l2_gray, FULL_RANGE, "its gray is full range" },
  { cgs_keeps_range, is_untagged_genicam_yuv, FULL_RANGE,
      "its untagged YUV is full range" },
  { cgs_keeps_range, is_jpeg, FULL_RANGE_BT601,
      "JPEG is full range and BT.601" },
  { cgs_keeps_range, is_full_range_h26x, FULL_RANGE,
      "its SPS says full range" },
  { cgs_keeps_format, is_rgb_av1, PLANES_ARE_GBR, "its planes are G, B and R" },
  { cgs_keeps_format, is_old_deep_png, SCRAMBLED,
      "pngdec before 1.22.4 scrambles 16-bit RGB, and gives 16-bit RGBA the "
      "same caps. Use a newer GStreamer, or gdkpixbufdec for 8 bits" },
};

static void
read_as_gbr (CgsVideo *video, const gchar *colorimetry)
{
  const CgsFormat yuv = video->format;

  video->format.model = CGS_MODEL_RGB;
  for (gint c = 0; c < 3; c++)
    video->format.component[c] = yuv.component[(c + 2) % 3];
  gst_video_colorimetry_from_string (&video->colorimetry, colorimetry);
}

static gboolean
apply_row (gsize row, CgsVideo *video, GstPad *sinkpad, GError **error)
{
  g_auto (Source) source = find_source (sinkpad, video, sources[row].passes);

  if (!source.pad || !sources[row].applies (&source))
    return TRUE;
  GST_INFO_OBJECT (sinkpad, "neighbour %" GST_PTR_FORMAT ": %s", source.pad,
      sources[row].reason);
  switch (sources[row].fault) {
    case FULL_RANGE_BT601:
      video->colorimetry.matrix = GST_VIDEO_COLOR_MATRIX_BT601;
      /* fall through */
    case FULL_RANGE:
      video->colorimetry.range = GST_VIDEO_COLOR_RANGE_0_255;
      break;
    case ALPHA_IS_PADDING:
      video->format.alpha = (CgsComponent){ 0 };
      break;
    case PLANES_ARE_GBR:
      read_as_gbr (video, source.colorimetry);
      break;
    case SCRAMBLED:
      return CGS_FAIL (error, GST_STREAM_ERROR, GST_STREAM_ERROR_FORMAT, "%s",
          sources[row].reason);
  }
  return TRUE;
}

gboolean
cgs_source_correct (CgsVideo *video, GstPad *sinkpad, GError **error)
{
  for (gsize row = 0; row < G_N_ELEMENTS (sources); row++) {
    if (!apply_row (row, video, sinkpad, error))
      return FALSE;
  }
  return TRUE;
}

gboolean
cgs_source_sends_bytes (GstPad *sinkpad)
{
  g_autoptr (GstPad) pad = cgs_walk_upstream (sinkpad, cgs_keeps_bytes);

  return pad && CGS_IS_NAMED (pad, "filesrc", "fdsrc");
}
