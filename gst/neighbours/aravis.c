/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gst/neighbours/aravis.h"

#include "gst/common/report.h"
#include "gst/neighbours/passes.h"
#include "gst/neighbours/walk.h"

#define RAW "video/x-raw, format="
#define BAYER "video/x-bayer, format="
#define DEEP "(1[0246])(p|Packed)?"

/* Patterns for GenICam's names, and the caps of each. Packed samples get the
 * caps of unpacked ones, as they do from aravissrc, and need input-packing. */
static const struct {
  const gchar *name, *caps;
} formats[] = {
  { "Mono8", RAW "GRAY8" },
  { "Mono" DEEP, RAW "GRAY16_LE, depth=\\1" },
  { "BayerRG8", BAYER "rggb" },
  { "BayerGR8", BAYER "grbg" },
  { "BayerGB8", BAYER "gbrg" },
  { "BayerBG8", BAYER "bggr" },
  { "BayerRG" DEEP, BAYER "rggb\\1le" },
  { "BayerGR" DEEP, BAYER "grbg\\1le" },
  { "BayerGB" DEEP, BAYER "gbrg\\1le" },
  { "BayerBG" DEEP, BAYER "bggr\\1le" },
  { "(RGB|BGR)8(Packed)?", RAW "\\1" },
  { "YUV422Packed|YUV422_8_UYVY", RAW "UYVY" },
  { "YUV422_YUYV_Packed|YUV422_8", RAW "YUY2" },
};

/* Returns NULL unless aravissrc feeds @sinkpad and has features set. */
static gchar *
read_features (GstPad *sinkpad)
{
  g_autoptr (GstPad) pad = cgs_walk_upstream (sinkpad, cgs_keeps_format);
  g_autoptr (GstElement) source = pad ? gst_pad_get_parent_element (pad) : NULL;
  gchar *features = NULL;

  if (source && CGS_IS_NAMED (pad, "aravissrc") &&
      g_object_class_find_property (G_OBJECT_GET_CLASS (source), "features"))
    g_object_get (source, "features", &features, NULL);
  return features;
}

/* If @pattern matches @text, returns @result with the groups filled in. */
static gchar *
match (const gchar *pattern, const gchar *text, const gchar *result)
{
  g_autofree gchar *whole = g_strconcat ("^(?:", pattern, ")$", NULL);
  g_autoptr (GRegex) regex = g_regex_new (whole, G_REGEX_DOTALL, 0, NULL);
  g_autoptr (GMatchInfo) found = NULL;

  return g_regex_match (regex, text, 0, &found)
      ? g_match_info_expand_references (found, result, NULL)
      : NULL;
}

/* The caps of the last PixelFormat in @features, if it is one of those above.
 */
static GstCaps *
find_caps (const gchar *features)
{
  g_autofree gchar *name =
      match ("(?:.*\\s)?PixelFormat=['\"]?(\\w+).*", features, "\\1");

  for (gsize i = 0; name && i < G_N_ELEMENTS (formats); i++) {
    g_autofree gchar *text = match (formats[i].name, name, formats[i].caps);

    if (text)
      return gst_caps_from_string (text);
  }
  return NULL;
}

/* The @stated caps, with the format and the depth that @format has. */
static GstCaps *
with_format (const GstCaps *stated, GstCaps *format)
{
  g_autoptr (GstCaps) rest = gst_caps_copy (stated);
  GstStructure *s = gst_caps_get_structure (rest, 0);

  gst_structure_set_name (
      s, gst_structure_get_name (gst_caps_get_structure (format, 0)));
  gst_structure_remove_fields (s, "format", "depth", NULL);
  gst_caps_set_features (rest, 0, NULL);
  return gst_caps_intersect (rest, format);
}

gboolean
cgs_aravis_follow_features (CgsVideo *video, GstPad *sinkpad, GError **error)
{
  g_autofree gchar *features = read_features (sinkpad);
  g_autoptr (GstCaps) stated = gst_pad_get_current_caps (sinkpad);
  g_autoptr (GstCaps) format = features ? find_caps (features) : NULL;

  if (stated && format) {
    g_autoptr (GstCaps) sent = with_format (stated, format);

    GST_INFO_OBJECT (
        sinkpad, "by its features, aravissrc sends %" GST_PTR_FORMAT, sent);
    if (!cgs_video_from_caps (video, sent, error))
      return FALSE;
  }
  if (features) {
    video->mismatch_hint =
        "aravissrc's features may have changed the format or the size, "
        "which its caps do not follow: name those in caps behind aravissrc";
  }
  return TRUE;
}
