/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "media/ffmpeg/survey.h"

#define VP8_SHOWN 0x10
#define VP9_SUPERFRAME 0xc0

static gboolean
has_nal_units (const AVCodecParameters *track)
{
  return track->codec_id == AV_CODEC_ID_H264 ||
      track->codec_id == AV_CODEC_ID_HEVC;
}

/* A superframe ends with a shown frame. Any other starts with its profile, of
 * two bits or three, and the flags show_existing_frame, frame_type and
 * show_frame. */
static gboolean
vp9_shows_frame (const AVPacket *packet)
{
  const guint flags = packet->data[0] << ((packet->data[0] & 0x30) == 0x30);

  return (packet->data[packet->size - 1] & 0xe0) == VP9_SUPERFRAME ||
      flags & 0x0a;
}

/* Each field of an interlaced frame may have a packet of its own. */
static gboolean
is_at_a_field (const CgsTrack *track)
{
  const AVCodecParserContext *parser = av_stream_get_parser (track->stream);

  return parser &&
      (parser->picture_structure == AV_PICTURE_STRUCTURE_TOP_FIELD ||
          parser->picture_structure == AV_PICTURE_STRUCTURE_BOTTOM_FIELD);
}

static gboolean
gives_one_frame (const CgsSurvey *self, const CgsTrack *track,
    const AVPacket *packet, CgsNalFlags units)
{
  const enum AVCodecID id = track->stream->codecpar->codec_id;
  const AVCodecDescriptor *codec = avcodec_descriptor_get (id);
  const gboolean drops = units & CGS_NAL_DROPS_PICTURES ||
      (units & CGS_NAL_OPEN_GOP && (self->last_units | units) & CGS_NAL_END);

  if (has_nal_units (track->stream->codecpar))
    return units & CGS_NAL_SLICE && !is_at_a_field (track) &&
        (self->count == 0 || !drops);
  if (id == AV_CODEC_ID_VP8 || id == AV_CODEC_ID_VP9)
    return id == AV_CODEC_ID_VP8 ? packet->data[0] & VP8_SHOWN
                                 : vp9_shows_frame (packet);
  return id == AV_CODEC_ID_AV1 ||
      (codec && codec->props & AV_CODEC_PROP_INTRA_ONLY);
}

/* A decoder keeps these past later key frames. */
static gboolean
has_lasting_state (const AVPacket *packet)
{
  return av_packet_get_side_data (packet, AV_PKT_DATA_NEW_EXTRADATA, NULL) ||
      av_packet_get_side_data (packet, AV_PKT_DATA_PALETTE, NULL);
}

CgsNalFlags
cgs_survey_add (
    CgsSurvey *survey, const CgsTrack *track, const AVPacket *packet)
{
  const AVCodecParameters *codec = track->stream->codecpar;
  const guint sps_before = survey->sps;
  const CgsNalFlags units = has_nal_units (codec)
      ? cgs_nal_scan (codec, packet->data, packet->size, &survey->sps)
      : 0;
  const gboolean is_key = packet->flags & AV_PKT_FLAG_KEY;

  if (packet->pts == AV_NOPTS_VALUE || (survey->count == 0 && !is_key) ||
      !gives_one_frame (survey, track, packet, units) ||
      has_lasting_state (packet))
    survey->is_doubtful = TRUE;
  /* A decoder keeps the tags of one SPS that the next one lacks. */
  survey->is_doubtful |= sps_before != 0 && survey->sps != sps_before;
  if (!(packet->flags & AV_PKT_FLAG_DISCARD)) {
    const gboolean goes_back =
        survey->has_shown && packet->pts <= survey->latest_pts;

    survey->is_doubtful |= goes_back && is_key;
    survey->is_reordered |= goes_back;
    survey->latest_pts = goes_back ? survey->latest_pts : packet->pts;
    survey->has_shown = TRUE;
  }
  survey->later_units |= survey->count++ > 0 ? units : 0;
  survey->last_units = units;
  return units;
}

/* Some muxers give reordered frames the stamps of their packets. FFmpeg reads
 * old 4:4:4 of x264 right only after a note that the first packet has. */
gboolean
cgs_survey_tells_frames (const CgsSurvey *survey, const CgsTrack *track)
{
  const AVCodecParameters *codec = track->stream->codecpar;

  return !survey->is_doubtful &&
      survey->is_reordered == (codec->video_delay > 0) &&
      !(codec->codec_id == AV_CODEC_ID_H264 &&
          codec->profile == CGS_H264_444_PROFILE);
}
