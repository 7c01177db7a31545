/* SPDX-License-Identifier: LGPL-2.1-or-later */

#define _GNU_SOURCE /* for memmem () */

#include "media/ffmpeg/nal.h"

#include <string.h>

enum {
  H264_IDR = 5,
  H264_SPS = 7,
  H264_PPS
};
enum {
  H265_FIRST_LEADING = 6,
  H265_LAST_LEADING = 9,
  H265_BLA = 16,
  H265_IDR = 19,
  H265_CRA = 21,
  H265_LAST_SLICE = 31,
  H265_SPS = 33,
  H265_PPS,
  H265_END = 36,
  H265_END_OF_ALL
};

#define START_CODE_SIZE 3

/* Where the extradata of MP4 says how long the length of a unit is. */
#define H264_LENGTH_SIZE_AT 4
#define H265_LENGTH_SIZE_AT 21

/* The first SPS in the extradata of MP4. */
#define H264_FIRST_SPS_AT 8

/* After the profile, the constraints and the level come two Exp-Golomb codes:
 * the set's id, of at most 11 bits, and the chroma format, which for 0 is one
 * bit of 1. */
static gboolean
is_monochrome (const guint8 *sps)
{
  const guint codes = sps[4] << 8 | sps[5];

  return sps[1] >= CGS_H264_HIGH_PROFILE && codes >= 1 << 10 &&
      codes >> (2 * g_bit_storage (codes) - 18) & 1;
}

static CgsNalFlags
flags_of_h264 (const guint8 *unit)
{
  const gint type = unit[0] & 0x1f;

  if (type == H264_SPS)
    return CGS_NAL_SPS | (is_monochrome (unit) ? CGS_NAL_MONOCHROME : 0);
  if (type == H264_PPS)
    return CGS_NAL_PPS;
  if (type == H264_IDR)
    return CGS_NAL_SLICE | CGS_NAL_IDR;
  return type > 0 && type < H264_IDR ? CGS_NAL_SLICE : 0;
}

/* The second bit of a key frame's slice is no_output_of_prior_pics_flag. */
static CgsNalFlags
flags_of_h265 (const guint8 *unit)
{
  const gint type = unit[0] >> 1 & 0x3f;
  CgsNalFlags flags = CGS_NAL_SLICE;

  if (type == H265_SPS || type == H265_PPS)
    return type == H265_SPS ? CGS_NAL_SPS : CGS_NAL_PPS;
  if (type > H265_LAST_SLICE)
    return type == H265_END || type == H265_END_OF_ALL ? CGS_NAL_END : 0;
  if ((unit[1] & 7) > 1)
    flags |= CGS_NAL_UPPER_LAYER;
  if (type >= H265_FIRST_LEADING && type <= H265_LAST_LEADING)
    flags |= CGS_NAL_LEADING;
  if (type >= H265_IDR && type < H265_CRA)
    flags |= CGS_NAL_IDR;
  if (type == H265_CRA)
    flags |= CGS_NAL_OPEN_GOP;
  else if (type >= H265_BLA && (type < H265_IDR || unit[2] & 0x40))
    flags |= CGS_NAL_DROPS_PICTURES;
  return flags;
}

/* The bytes of the length before each unit, or 0 if start codes part them. */
static gsize
length_size_of (const AVCodecParameters *track)
{
  const gint at = track->codec_id == AV_CODEC_ID_H264 ? H264_LENGTH_SIZE_AT
                                                      : H265_LENGTH_SIZE_AT;
  const guint8 *extra = track->extradata;

  return track->extradata_size > at && (extra[0] || extra[1] || extra[2] > 1)
      ? (extra[at] & 3) + 1
      : 0;
}

/* Returns the next start code, or @end. */
static const guint8 *
find_start_code (const guint8 *from, const guint8 *end)
{
  const guint8 *code = memmem (from, end - from, "\0\0\1", START_CODE_SIZE);

  return code ? code : end;
}

CgsNalUnits
cgs_nal_units (const AVCodecParameters *track, const guint8 *data, gsize size)
{
  const gsize length_size = length_size_of (track);

  return (CgsNalUnits){
    .unit_end = length_size ? data : find_start_code (data, data + size),
    .end = data + size,
    .length_size = length_size,
  };
}

gboolean
cgs_nal_next (CgsNalUnits *units)
{
  const guint8 *prefix = units->unit_end;
  const gsize prefix_size =
      units->length_size ? units->length_size : START_CODE_SIZE;
  gsize length = 0;

  if ((gsize) (units->end - prefix) <= prefix_size)
    return FALSE;
  units->unit = prefix + prefix_size;
  while (prefix < units->unit)
    length = length << 8 | *prefix++;
  units->unit_end = units->length_size
      ? units->unit + MIN (length, (gsize) (units->end - units->unit))
      : find_start_code (units->unit, units->end);
  return TRUE;
}

/* It skips the bytes of 0, which may pad the unit. */
static guint
hash_of (const guint8 *unit, const guint8 *end)
{
  guint hash = 0;

  for (; unit < end; unit++)
    hash = *unit > 0 ? hash * 31 + *unit : hash;
  return hash;
}

/* A packet is padded, so the first bytes of a unit can always be read. */
CgsNalFlags
cgs_nal_scan (
    const AVCodecParameters *track, const guint8 *data, gsize size, guint *sps)
{
  CgsNalUnits units = cgs_nal_units (track, data, size);
  CgsNalFlags all = 0;

  while (cgs_nal_next (&units)) {
    const CgsNalFlags flags = track->codec_id == AV_CODEC_ID_H264
        ? flags_of_h264 (units.unit)
        : flags_of_h265 (units.unit);

    if (sps && flags & CGS_NAL_SPS)
      *sps = hash_of (units.unit, units.unit_end);
    all |= flags;
  }
  return all;
}

gboolean
cgs_h264_extradata_is_monochrome (const guint8 *data, gsize size)
{
  if (size == 0)
    return FALSE;
  if (size > H264_FIRST_SPS_AT && data[0] == 1)
    return is_monochrome (data + H264_FIRST_SPS_AT);
  return (cgs_nal_scan (&(AVCodecParameters){ .codec_id = AV_CODEC_ID_H264 },
              data, size, NULL) &
             CGS_NAL_MONOCHROME) != 0;
}
