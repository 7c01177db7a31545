/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "media/ffmpeg/survey.h"

#define VP8_SHOWN 0x10
#define VP9_SUPERFRAME 0xc0

/* FFmpeg decodes 4:4:4 from an old x264 right only once it has read the
 * version, which is in the first packet alone. */
void
cgs_survey_init (CgsSurvey *survey, const CgsTrack *track)
{
  const AVCodecParameters *of = track->stream->codecpar;
  const gboolean is_h264 = of->codec_id == AV_CODEC_ID_H264;

  *survey = (CgsSurvey){ .is_regular =
                             !is_h264 || of->profile != CGS_H264_444_PROFILE,
    .track = track,
    .latest_pts = G_MININT64 };
  if (is_h264 || of->codec_id == AV_CODEC_ID_HEVC)
    survey->codec = cgs_track_new_codec (track, NULL);
  if (survey->codec && (survey->parser = av_parser_init (of->codec_id)))
    survey->parser->flags |= PARSER_FLAG_COMPLETE_FRAMES;
}

void
cgs_survey_clear (CgsSurvey *survey)
{
  av_parser_close (survey->parser);
  avcodec_free_context (&survey->codec);
}

/* H.264 and H.265 */

/* Whether the pts put a packet and the few before it in the order that their
 * own headers do. */
static gboolean
keeps_order (CgsSurvey *self, const AVPacket *packet)
{
  const gint order = self->parser->output_picture_number;
  gboolean agrees = TRUE;

  if (self->units & CGS_NAL_IDR)
    self->n_recent = 0;
  if (packet->flags & AV_PKT_FLAG_DISCARD)
    return TRUE;
  for (guint i = 0; i < MIN (self->n_recent, CGS_MOST_REORDERED); i++) {
    agrees &= order != self->recent[i].order &&
        (packet->pts > self->recent[i].pts) == (order > self->recent[i].order);
  }
  self->recent[self->n_recent % CGS_MOST_REORDERED].pts = packet->pts;
  self->recent[self->n_recent++ % CGS_MOST_REORDERED].order = order;
  return agrees;
}

/* Returns whether the packet is regular. */
static gboolean
parse_units (CgsSurvey *self, const AVPacket *packet)
{
  const CgsNalFlags units_before = self->units;
  const guint sps_before = self->sps;
  gboolean is_field, drops_pictures;
  guint8 *data;
  gint size;
  CGS_LOG_TO (&(CgsLog){ 0 });

  self->units = cgs_nal_scan (
      self->track->stream->codecpar, packet->data, packet->size, &self->sps);
  av_parser_parse2 (self->parser, self->codec, &data, &size, packet->data,
      packet->size, packet->pts, packet->dts, packet->pos);
  /* A gradual refresh starts at a packet that is marked as a key too. */
  self->is_key &= self->parser->pict_type == AV_PICTURE_TYPE_I;
  is_field = self->codec->codec_id == AV_CODEC_ID_H264 &&
      self->parser->picture_structure != AV_PICTURE_STRUCTURE_FRAME;
  drops_pictures = self->units & CGS_NAL_DROPS_PICTURES ||
      (self->units & CGS_NAL_OPEN_GOP &&
          (units_before | self->units) & CGS_NAL_END);
  /* A change of SPS is not regular, since a decoder keeps those colour tags of
   * the old one that the new one lacks. */
  return keeps_order (self, packet) && self->units & CGS_NAL_SLICE &&
      !is_field && (self->count == 0 || !drops_pictures) &&
      (sps_before == 0 || self->sps == sps_before);
}

/* Other codecs */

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

static gboolean
gives_one_frame (enum AVCodecID id, const AVPacket *packet)
{
  const AVCodecDescriptor *codec = avcodec_descriptor_get (id);

  if (id == AV_CODEC_ID_VP8)
    return (packet->data[0] & VP8_SHOWN) != 0;
  if (id == AV_CODEC_ID_VP9)
    return vp9_shows_frame (packet);
  return id == AV_CODEC_ID_AV1 || id == AV_CODEC_ID_FFV1 ||
      (codec && codec->props & AV_CODEC_PROP_INTRA_ONLY);
}

/* Whether @packet changes the decoder in a way that outlasts later key
 * frames. */
static gboolean
has_lasting_state (const AVPacket *packet)
{
  return av_packet_get_side_data (packet, AV_PKT_DATA_NEW_EXTRADATA, NULL) ||
      av_packet_get_side_data (packet, AV_PKT_DATA_PALETTE, NULL);
}

void
cgs_survey_add (CgsSurvey *survey, const AVPacket *packet)
{
  const AVCodecParameters *of = survey->track->stream->codecpar;
  const gboolean is_shown = !(packet->flags & AV_PKT_FLAG_DISCARD);
  const gboolean goes_back = is_shown && packet->pts <= survey->latest_pts;

  survey->is_key = (packet->flags & AV_PKT_FLAG_KEY) != 0;
  survey->is_regular &= survey->parser ? parse_units (survey, packet)
                                       : gives_one_frame (of->codec_id, packet);
  if (packet->pts == AV_NOPTS_VALUE || has_lasting_state (packet) ||
      (survey->count == 0 && !survey->is_key) ||
      (goes_back &&
          (survey->is_key || survey->units & CGS_NAL_IDR ||
              of->video_delay == 0)))
    survey->is_regular = FALSE;
  if (is_shown && !goes_back)
    survey->latest_pts = packet->pts;
  if (survey->count++ > 0)
    survey->later_units |= survey->units;
}
