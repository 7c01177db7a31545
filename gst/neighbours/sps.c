/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gst/neighbours/sps.h"

#define GST_USE_UNSTABLE_API
#include <gst/codecparsers/gsth264parser.h>
#include <gst/codecparsers/gsth265parser.h>

/* The offsets of the count of SPSs in H.264's codec_data, and of the count of
 * arrays in H.265's. Each unit there follows its length. The byte before that
 * count gives the size of the lengths in frames. */
#define AVC_COUNT_AT 5
#define HEVC_COUNT_AT 22
#define LENGTH_BYTES 2

#define UNKNOWN GST_VIDEO_COLOR_RANGE_UNKNOWN

static GstVideoColorRange
range_of (gboolean full_range_flag)
{
  return full_range_flag ? GST_VIDEO_COLOR_RANGE_0_255
                         : GST_VIDEO_COLOR_RANGE_16_235;
}

static GstVideoColorRange
read_h264_unit (GstH264NalUnit *unit)
{
  GstVideoColorRange range;
  GstH264SPS sps;

  if (unit->type != GST_H264_NAL_SPS ||
      gst_h264_parse_sps (unit, &sps) != GST_H264_PARSER_OK)
    return UNKNOWN;
  range = range_of (sps.vui_parameters.video_full_range_flag);
  gst_h264_sps_clear (&sps);
  return range;
}

static GstVideoColorRange
read_h265_unit (GstH265Parser *parser, GstH265NalUnit *unit)
{
  g_autofree GstH265SPS *sps = NULL;

  /* An SPS may need the VPS that comes before it. */
  if (unit->type == GST_H265_NAL_VPS)
    gst_h265_parser_parse_nal (parser, unit);
  if (unit->type != GST_H265_NAL_SPS)
    return UNKNOWN;
  sps = g_new0 (GstH265SPS, 1);
  return gst_h265_parse_sps (parser, unit, sps, TRUE) == GST_H265_PARSER_OK
      ? range_of (sps->vui_params.video_full_range_flag)
      : UNKNOWN;
}

/* The codecparsers of 1.22 cannot find the units in this record. An array of
 * them starts with a byte for its type and two for its count. */
static GstVideoColorRange
read_h265_record (const guint8 *data, gsize size)
{
  GstH265Parser *parser = gst_h265_parser_new ();
  GstVideoColorRange range = UNKNOWN;
  guint at = HEVC_COUNT_AT + 1, left = 0;

  while (range == UNKNOWN && at + 3 < size) {
    GstH265NalUnit unit;

    if (left == 0) {
      left = 256 * data[at + 1] + data[at + 2];
      at += 3;
      continue;
    }
    if (gst_h265_parser_identify_nalu_hevc (
            parser, data, at, size, LENGTH_BYTES, &unit) != GST_H265_PARSER_OK)
      break;
    range = read_h265_unit (parser, &unit);
    at = unit.offset + unit.size;
    left--;
  }
  gst_h265_parser_free (parser);
  return range;
}

/* Each unit follows its length, or a start code if @length_bytes is 0. The
 * unchecked search for a start code takes the rest of the data for the unit,
 * and the parsers stop where its syntax ends. */
static GstVideoColorRange
read_h264_frame (const guint8 *data, gsize size, guint8 length_bytes)
{
  GstH264NalParser *parser = gst_h264_nal_parser_new ();
  GstVideoColorRange range = UNKNOWN;
  GstH264NalUnit unit = { 0 };

  while (range == UNKNOWN) {
    const GstH264ParserResult result = length_bytes > 0
        ? gst_h264_parser_identify_nalu_avc (
              parser, data, unit.offset + unit.size, size, length_bytes, &unit)
        : gst_h264_parser_identify_nalu_unchecked (
              parser, data, unit.offset, size, &unit);

    if (result != GST_H264_PARSER_OK || unit.type <= GST_H264_NAL_SLICE_IDR)
      break;
    range = read_h264_unit (&unit);
  }
  gst_h264_nal_parser_free (parser);
  return range;
}

static GstVideoColorRange
read_h265_frame (const guint8 *data, gsize size, guint8 length_bytes)
{
  GstH265Parser *parser = gst_h265_parser_new ();
  GstVideoColorRange range = UNKNOWN;
  GstH265NalUnit unit = { 0 };

  while (range == UNKNOWN) {
    const GstH265ParserResult result = length_bytes > 0
        ? gst_h265_parser_identify_nalu_hevc (
              parser, data, unit.offset + unit.size, size, length_bytes, &unit)
        : gst_h265_parser_identify_nalu_unchecked (
              parser, data, unit.offset, size, &unit);

    if (result != GST_H265_PARSER_OK || unit.type < GST_H265_NAL_VPS)
      break;
    range = read_h265_unit (parser, &unit);
  }
  gst_h265_parser_free (parser);
  return range;
}

static gboolean
is_h264 (const GstCaps *caps)
{
  return gst_structure_has_name (
      gst_caps_get_structure (caps, 0), "video/x-h264");
}

GstVideoColorRange
cgs_sps_range_of_codec_data (const GstCaps *caps)
{
  g_autoptr (GstBuffer) record = NULL;
  GstVideoColorRange range = UNKNOWN;
  GstMapInfo map;

  if (!gst_structure_get (gst_caps_get_structure (caps, 0), "codec_data",
          GST_TYPE_BUFFER, &record, NULL) ||
      !record || !gst_buffer_map (record, &map, GST_MAP_READ))
    return UNKNOWN;
  if (!is_h264 (caps))
    range = read_h265_record (map.data, map.size);
  else if (map.size > AVC_COUNT_AT)
    range = read_h264_frame (
        map.data + AVC_COUNT_AT + 1, map.size - AVC_COUNT_AT - 1, LENGTH_BYTES);
  gst_buffer_unmap (record, &map);
  return range;
}

/* The bytes of the length ahead of each unit of a frame, or 0 for none. */
static guint8
find_length_bytes (const GstCaps *caps)
{
  const GstStructure *s = gst_caps_get_structure (caps, 0);
  g_autoptr (GstBuffer) record = NULL;
  guint8 byte;

  if (g_strcmp0 (
          gst_structure_get_string (s, "stream-format"), "byte-stream") == 0 ||
      !gst_structure_get (s, "codec_data", GST_TYPE_BUFFER, &record, NULL) ||
      !record ||
      !gst_buffer_extract (record,
          (is_h264 (caps) ? AVC_COUNT_AT : HEVC_COUNT_AT) - 1, &byte, 1))
    return 0;
  return (byte & 3) + 1;
}

GstVideoColorRange
cgs_sps_range_of_frame (const GstCaps *caps, const guint8 *data, gsize size)
{
  const guint8 length_bytes = find_length_bytes (caps);
  const GstVideoColorRange range = is_h264 (caps)
      ? read_h264_frame (data, size, length_bytes)
      : read_h265_frame (data, size, length_bytes);

  return range == UNKNOWN && length_bytes > 0
      ? cgs_sps_range_of_codec_data (caps)
      : range;
}
