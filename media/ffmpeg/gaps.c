/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "media/ffmpeg/gaps.h"

#define GST_USE_UNSTABLE_API
#include <gst/codecparsers/gsth264parser.h>

/* The extradata of MP4 has here the number of its SPS, and each after a length.
 * The PPS follow in the same way. */
#define SPS_COUNT_AT 5
#define SPS_COUNT_MASK 0x1f
#define SET_LENGTH_SIZE 2

/* The memory management operation after which frame_num starts again. */
#define MMCO_RESET 5

struct CgsGaps {
  GstH264NalParser *parser;
  gboolean has_unread_sps; /* so that no frame_num can be trusted */
  gboolean is_counting;
  gboolean starts_open; /* the count has only just started, at no IDR frame */
  guint last; /* the frame_num of the last reference frame */
  gboolean was_reset; /* by that frame */
};

CgsGaps *
cgs_gaps_new (void)
{
  CgsGaps *self = g_new0 (CgsGaps, 1);

  self->parser = gst_h264_nal_parser_new ();
  return self;
}

void
cgs_gaps_free (CgsGaps *gaps)
{
  gst_h264_nal_parser_free (gaps->parser);
  g_free (gaps);
}

void
cgs_gaps_restart (CgsGaps *gaps)
{
  gaps->is_counting = FALSE;
}

static gboolean
resets_count (const GstH264DecRefPicMarking *marking)
{
  for (guint i = 0; i < marking->n_ref_pic_marking; i++) {
    if (marking->ref_pic_marking[i].memory_management_control_operation ==
        MMCO_RESET)
      return TRUE;
  }
  return FALSE;
}

/* A slice has the number of the last reference frame if it is a part of that
 * frame, and otherwise the next number. */
static gboolean
follows (const CgsGaps *self, guint number, const GstH264SPS *sps)
{
  return number == self->last ||
      number == (self->last + 1) % sps->max_frame_num ||
      (self->was_reset && number <= 1);
}

/* Returns whether a loss comes before the slice. After one, the count starts
 * again at the next key frame or I-frame. An I-frame needs no other, so a gap
 * before it is left for the next frame to show. A gap just after a start at an
 * open key is forgiven, since a cut may leave out the leading frames. */
static gboolean
count_slice (CgsGaps *self, const GstH264NalUnit *unit,
    const GstH264SliceHdr *slice, gboolean is_key)
{
  const gboolean is_intra = GST_H264_IS_I_SLICE (slice);
  const gboolean is_in_order = self->is_counting &&
      follows (self, slice->frame_num, slice->pps->sequence);

  if (!is_in_order && (is_key || (is_intra && !self->is_counting))) {
    self->is_counting = unit->ref_idc > 0;
    self->starts_open = !unit->idr_pic_flag;
  } else if (!is_in_order && (is_intra || !self->is_counting)) {
    return FALSE;
  } else if (!is_in_order && !self->starts_open) {
    self->is_counting = FALSE;
    return TRUE;
  } else if (unit->ref_idc > 0 && slice->frame_num != self->last) {
    self->starts_open = FALSE;
  }
  if (unit->ref_idc > 0) {
    self->last = slice->frame_num;
    self->was_reset = resets_count (&slice->dec_ref_pic_marking);
  }
  return FALSE;
}

static gboolean
read_slice (CgsGaps *self, GstH264NalUnit *unit, gboolean is_key)
{
  GstH264SliceHdr slice;

  if (!self->has_unread_sps &&
      gst_h264_parser_parse_slice_hdr (
          self->parser, unit, &slice, TRUE, TRUE) == GST_H264_PARSER_OK &&
      !slice.pps->sequence->gaps_in_frame_num_value_allowed_flag)
    return count_slice (self, unit, &slice, is_key || unit->idr_pic_flag);
  self->is_counting = FALSE;
  return FALSE;
}

/* Returns whether a loss comes before the current unit. */
static gboolean
read_unit (CgsGaps *self, const CgsNalUnits *units, gboolean is_key)
{
  const guint8 header = *units->unit;
  GstH264NalUnit unit = { .ref_idc = header >> 5 & 3,
    .type = header & 0x1f,
    .idr_pic_flag = (header & 0x1f) == GST_H264_NAL_SLICE_IDR,
    .size = units->unit_end - units->unit,
    .data = (guint8 *) units->unit,
    .header_bytes = 1 };
  GstH264SPS sps = { 0 };
  GstH264PPS pps = { 0 };

  while (unit.size > 0 && unit.data[unit.size - 1] == 0)
    unit.size--;
  if (unit.size == 0)
    return FALSE;
  if (unit.type == GST_H264_NAL_SPS &&
      gst_h264_parser_parse_sps (self->parser, &unit, &sps) !=
          GST_H264_PARSER_OK)
    self->has_unread_sps = TRUE;
  if (unit.type == GST_H264_NAL_PPS)
    gst_h264_parser_parse_pps (self->parser, &unit, &pps);
  gst_h264_sps_clear (&sps);
  gst_h264_pps_clear (&pps);
  return (unit.type == GST_H264_NAL_SLICE ||
             unit.type == GST_H264_NAL_SLICE_DPA || unit.idr_pic_flag) &&
      read_slice (self, &unit, is_key);
}

gboolean
cgs_gaps_find (CgsGaps *gaps, CgsNalUnits units, gboolean is_key)
{
  gboolean is_loss = FALSE;

  while (cgs_nal_next (&units))
    is_loss |= read_unit (gaps, &units, is_key);
  return is_loss;
}

/* Reads a byte that counts parameter sets, and then those sets. */
static void
read_counted_sets (CgsGaps *self, CgsNalUnits *units, guint count_mask)
{
  guint count =
      units->unit_end < units->end ? *units->unit_end++ & count_mask : 0;

  while (count-- > 0 && cgs_nal_next (units))
    read_unit (self, units, FALSE);
}

void
cgs_gaps_read_extradata (CgsGaps *gaps, const guint8 *data, gsize size)
{
  if (size > SPS_COUNT_AT && data[0] == 1) {
    CgsNalUnits units = {
      .unit_end = data + SPS_COUNT_AT, data + size, SET_LENGTH_SIZE
    };

    read_counted_sets (gaps, &units, SPS_COUNT_MASK);
    read_counted_sets (gaps, &units, G_MAXUINT8);
  } else if (size > 0) {
    cgs_gaps_find (
        gaps, cgs_nal_units (&(AVCodecParameters){ 0 }, data, size), FALSE);
  }
}
