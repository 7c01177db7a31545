/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gst/neighbours/codec-data.h"

#define GST_USE_UNSTABLE_API
#include <gst/codecparsers/gsth264parser.h>
#include <gst/codecparsers/gsth265parser.h>

/* Where the count of SPSs lies in H.264's codec_data, and the count of arrays
 * in H.265's. Each unit there follows its length. */
#define AVC_COUNT_AT 5
#define HEVC_COUNT_AT 22
#define LENGTH_BYTES 2

static gboolean
avc_is_full_range (const guint8 *data, gsize size)
{
  GstH264NalParser *parser = gst_h264_nal_parser_new ();
  GstH264NalUnit unit;
  GstH264SPS sps;
  gboolean is_full = FALSE;

  if (size > AVC_COUNT_AT &&
      gst_h264_parser_identify_nalu_avc (parser, data, AVC_COUNT_AT + 1, size,
          LENGTH_BYTES, &unit) == GST_H264_PARSER_OK &&
      unit.type == GST_H264_NAL_SPS &&
      gst_h264_parse_sps (&unit, &sps) == GST_H264_PARSER_OK) {
    is_full = sps.vui_parameters.video_full_range_flag;
    gst_h264_sps_clear (&sps);
  }
  gst_h264_nal_parser_free (parser);
  return is_full;
}

/* The codecparsers of 1.22 cannot find the units in this record. An array of
 * them starts with a byte for its type and two for its count. */
static gboolean
hevc_is_full_range (const guint8 *data, gsize size)
{
  GstH265Parser *parser = gst_h265_parser_new ();
  g_autofree GstH265SPS *sps = g_new0 (GstH265SPS, 1);
  guint at = HEVC_COUNT_AT + 1, left = 0;
  gboolean is_full = FALSE;

  while (at + 3 < size) {
    GstH265NalUnit unit;

    if (left == 0) {
      left = 256 * data[at + 1] + data[at + 2];
      at += 3;
      continue;
    }
    if (gst_h265_parser_identify_nalu_hevc (
            parser, data, at, size, LENGTH_BYTES, &unit) != GST_H265_PARSER_OK)
      break;
    if (unit.type == GST_H265_NAL_SPS) {
      is_full =
          gst_h265_parse_sps (parser, &unit, sps, TRUE) == GST_H265_PARSER_OK &&
          sps->vui_params.video_full_range_flag;
      break;
    }
    /* An SPS may need the VPS that comes before it. */
    if (unit.type == GST_H265_NAL_VPS)
      gst_h265_parser_parse_nal (parser, &unit);
    at = unit.offset + unit.size;
    left--;
  }
  gst_h265_parser_free (parser);
  return is_full;
}

gboolean
cgs_codec_data_is_full_range (const GstCaps *caps)
{
  const GstStructure *s = gst_caps_get_structure (caps, 0);
  g_autoptr (GstBuffer) record = NULL;
  GstMapInfo map;
  gboolean is_full;

  if (!gst_structure_get (s, "codec_data", GST_TYPE_BUFFER, &record, NULL) ||
      !record || !gst_buffer_map (record, &map, GST_MAP_READ))
    return FALSE;
  is_full = gst_structure_has_name (s, "video/x-h264")
      ? avc_is_full_range (map.data, map.size)
      : hevc_is_full_range (map.data, map.size);
  gst_buffer_unmap (record, &map);
  return is_full;
}
