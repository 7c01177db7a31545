/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "media/ffmpeg/losses.h"

#include "media/ffmpeg/gaps.h"

struct CgsLosses {
  AVCodecParameters *track;
  CgsGaps *gaps; /* for H.264, or NULL */

  /* For H.265 */
  gboolean has_met_key;
  gboolean is_at_open_key; /* or at its leading frames */
};

CgsLosses *
cgs_losses_new (const AVCodecParameters *track)
{
  CgsLosses *self = g_new0 (CgsLosses, 1);

  self->track = avcodec_parameters_alloc ();
  avcodec_parameters_copy (self->track, track);
  if (track->codec_id == AV_CODEC_ID_H264) {
    self->gaps = cgs_gaps_new ();
    cgs_gaps_read_extradata (
        self->gaps, track->extradata, track->extradata_size);
  }
  return self;
}

void
cgs_losses_free (CgsLosses *losses)
{
  avcodec_parameters_free (&losses->track);
  g_clear_pointer (&losses->gaps, cgs_gaps_free);
  g_free (losses);
}

static gboolean
follows_gap (CgsLosses *self, const AVPacket *packet)
{
  size_t size = 0;
  const guint8 *extradata =
      av_packet_get_side_data (packet, AV_PKT_DATA_NEW_EXTRADATA, &size);

  cgs_gaps_read_extradata (self->gaps, extradata, size);
  return cgs_gaps_find (self->gaps,
      cgs_nal_units (self->track, packet->data, packet->size),
      packet->flags & AV_PKT_FLAG_KEY);
}

static gboolean
may_refer_before_key (CgsLosses *self, const AVPacket *packet)
{
  const CgsNalFlags units =
      cgs_nal_scan (self->track, packet->data, packet->size, NULL);

  if (units & CGS_NAL_SLICE && !(units & CGS_NAL_LEADING))
    self->is_at_open_key =
        (units & (CGS_NAL_OPEN_GOP | CGS_NAL_DROPS_PICTURES)) != 0;
  if (self->is_at_open_key || units & CGS_NAL_IDR)
    self->has_met_key = TRUE;
  return !self->has_met_key ||
      (self->is_at_open_key && units & CGS_NAL_LEADING);
}

CgsPacketState
cgs_losses_judge (CgsLosses *losses, const AVPacket *packet)
{
  if (losses->gaps && follows_gap (losses, packet))
    return CGS_PACKET_FOLLOWS_LOSS;
  return losses->track->codec_id == AV_CODEC_ID_HEVC &&
          may_refer_before_key (losses, packet)
      ? CGS_PACKET_MAY_LACK_REFERENCES
      : CGS_PACKET_NEEDS_REFERENCES;
}

void
cgs_losses_restart (CgsLosses *losses)
{
  losses->has_met_key = losses->is_at_open_key = FALSE;
  if (losses->gaps)
    cgs_gaps_restart (losses->gaps);
}
