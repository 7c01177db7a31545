/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "media/ffmpeg/track.h"

/* How long a source of unknown length is probed, unless that finds no video. */
#define BRIEF_PROBE (AV_TIME_BASE / 2)

/* An H.265 decoder holds no more. */
#define MOST_READY_FRAMES 32

CgsTrack *
cgs_track_new (CgsInput *input, AVIOInterruptCB interrupt, GError **error)
{
  g_autoptr (CgsTrack) self = g_new0 (CgsTrack, 1);
  CGS_LOG_TO (&self->log);

  self->input = cgs_input_ref (input);
  self->demuxer = cgs_input_open (input, interrupt, &self->log, error);
  self->log.demuxer = self->demuxer;
  return self->demuxer ? g_steal_pointer (&self) : NULL;
}

void
cgs_track_free (CgsTrack *track)
{
  CGS_LOG_TO (&(CgsLog){ 0 });

  g_clear_pointer (&track->demuxer, cgs_input_close);
  cgs_input_unref (track->input);
  g_free (track);
}

gint64
cgs_track_size (const CgsTrack *track)
{
  return track->demuxer->pb ? avio_size (track->demuxer->pb) : -1;
}

/* Choosing */

gboolean
cgs_check_size (gint width, gint height, GError **error)
{
  return (MAX (width, height) <= CGS_MAX_DIMENSION &&
             (gint64) width * height <= CGS_MAX_DECODED_PIXELS) ||
      CGS_SOURCE_FAIL (error,
          "A %dx%d picture is past the limits of %d pixels a side and %d in "
          "all",
          width, height, CGS_MAX_DIMENSION, CGS_MAX_DECODED_PIXELS);
}

/* A track with packets comes first, then a default one, then a large one. */
static gint64
merit_of (const AVStream *stream)
{
  const AVCodecParameters *codec = stream->codecpar;

  if (codec->codec_type != AVMEDIA_TYPE_VIDEO ||
      stream->disposition & AV_DISPOSITION_ATTACHED_PIC)
    return -1;
  return (gint64) codec->width * codec->height +
      (stream->disposition & AV_DISPOSITION_DEFAULT ? 5000000 : 0) +
      (stream->event_flags & AVSTREAM_EVENT_FLAG_NEW_PACKETS ? 100000000 : 0);
}

static AVStream *
best_stream (const AVFormatContext *demuxer)
{
  AVStream *best = NULL;

  for (guint i = 0; i < demuxer->nb_streams; i++) {
    if (merit_of (demuxer->streams[i]) > (best ? merit_of (best) : -1))
      best = demuxer->streams[i];
  }
  return best;
}

/* Decodes the first frames to find the parameters. A failure is ignored, since
 * the decoder may still find them. */
static void
probe (AVFormatContext *demuxer)
{
  const guint count = demuxer->nb_streams;
  g_autofree AVDictionary **options = g_new0 (AVDictionary *, count);

  for (guint i = 0; i < count; i++)
    av_dict_set_int (&options[i], "max_pixels", CGS_MAX_DECODED_PIXELS, 0);
  avformat_find_stream_info (demuxer, options);
  for (guint i = 0; i < count; i++)
    av_dict_free (&options[i]);
}

static gboolean
needs_no_probe (const CgsTrack *self)
{
  return self->input->uri &&
      av_match_name (self->demuxer->iformat->name, "rtsp,sdp,mpjpeg,mpegts");
}

/* Each tile of a HEIF photo is a track. */
static gboolean
has_tiles (const AVFormatContext *demuxer)
{
#if LIBAVFORMAT_VERSION_MAJOR >= 61
  for (guint i = 0; i < demuxer->nb_stream_groups; i++) {
    if (demuxer->stream_groups[i]->type == AV_STREAM_GROUP_PARAMS_TILE_GRID)
      return TRUE;
  }
#endif
  return FALSE;
}

gboolean
cgs_track_choose (CgsTrack *track, GError **error)
{
  CGS_LOG_TO (&track->log);
  AVFormatContext *demuxer = track->demuxer;
  const gboolean is_remote = track->input->uri != NULL;

  /* A full probe would hold back the first frame of a live source for several
   * seconds. */
  if (cgs_track_size (track) <= 0 && !needs_no_probe (track)) {
    demuxer->max_analyze_duration = BRIEF_PROBE;
    demuxer->fps_probe_size = 0;
    probe (demuxer);
    demuxer->max_analyze_duration = 0;
  }
  if (cgs_track_size (track) > 0 || !best_stream (demuxer))
    probe (demuxer);
  track->is_live = is_remote && demuxer->duration <= 0 &&
      (cgs_track_size (track) <= 0 || cgs_demuxer_is (demuxer, "hls"));
  track->stream = best_stream (demuxer);
  /* FFmpeg would draw a text file as a terminal does. */
  if (!track->stream || cgs_demuxer_is (demuxer, "tty"))
    return CGS_SOURCE_FAIL (error, "It has no video");
  if (has_tiles (demuxer))
    return CGS_SOURCE_FAIL (
        error, "It is a picture in tiles, which needs a plugin for Pillow");
  for (guint i = 0; i < demuxer->nb_streams; i++) {
    if (demuxer->streams[i] != track->stream)
      demuxer->streams[i]->discard = AVDISCARD_ALL;
  }
  return cgs_check_size (
      track->stream->codecpar->width, track->stream->codecpar->height, error);
}

gconstpointer
cgs_track_side_data (
    const CgsTrack *track, enum AVPacketSideDataType type, gsize size)
{
#if LIBAVFORMAT_VERSION_MAJOR >= 61
  const AVPacketSideData *all = track->stream->codecpar->coded_side_data;
  const gint count = track->stream->codecpar->nb_coded_side_data;
#else
  const AVPacketSideData *all = track->stream->side_data;
  const gint count = track->stream->nb_side_data;
#endif

  for (gint i = 0; i < count; i++) {
    if (all[i].type == type && all[i].size >= size)
      return all[i].data;
  }
  return NULL;
}

/* Only libvpx decodes the alpha of WebM. */
static const AVCodec *
find_decoder (const AVStream *stream, gboolean with_alpha)
{
  const enum AVCodecID id = stream->codecpar->codec_id;

  if (with_alpha)
    return avcodec_find_decoder_by_name (
        id == AV_CODEC_ID_VP8 ? "libvpx" : "libvpx-vp9");
  return avcodec_find_decoder (id);
}

gboolean
cgs_track_has_side_alpha (const CgsTrack *track)
{
  const enum AVCodecID id = track->stream->codecpar->codec_id;
  const AVDictionaryEntry *mode =
      av_dict_get (track->stream->metadata, "alpha_mode", NULL, 0);

  return (id == AV_CODEC_ID_VP8 || id == AV_CODEC_ID_VP9) && mode &&
      g_str_equal (mode->value, "1");
}

AVCodecContext *
cgs_track_new_codec (const CgsTrack *track, GError **error)
{
  const enum AVCodecID id = track->stream->codecpar->codec_id;
  const gboolean with_alpha = cgs_track_has_side_alpha (track);
  const AVCodec *decoder = find_decoder (track->stream, with_alpha);
  AVCodecContext *codec = decoder ? avcodec_alloc_context3 (decoder) : NULL;

  if (!codec ||
      avcodec_parameters_to_context (codec, track->stream->codecpar) < 0) {
    g_set_error (error, CGS_SOURCE_ERROR, 0,
        "FFmpeg has no decoder for its %s%s", avcodec_get_name (id),
        with_alpha ? " with alpha" : "");
    avcodec_free_context (&codec);
    return NULL;
  }
  codec->pkt_timebase = track->stream->time_base;
  codec->log_level_offset = CGS_LOG_SILENCE;
  codec->max_pixels = CGS_MAX_DECODED_PIXELS;
  codec->apply_cropping = FALSE;
  /* FFmpeg 8 would give an untagged frame the range of a later one. */
  if (id == AV_CODEC_ID_H264 && codec->color_range == AVCOL_RANGE_UNSPECIFIED)
    codec->color_range = AVCOL_RANGE_MPEG;
  /* Adding their film grain is optional, and NVDEC never does. */
  if (id == AV_CODEC_ID_H264 || id == AV_CODEC_ID_HEVC)
    codec->export_side_data |= AV_CODEC_EXPORT_DATA_FILM_GRAIN;
  return codec;
}

/* A flush of FFmpeg 8's H.265 decoder leaves the frames that were ready to come
 * out. */
void
cgs_codec_flush (AVCodecContext *codec)
{
  AVFrame *frame = av_frame_alloc ();

  avcodec_flush_buffers (codec);
  for (gint i = 0; i < MOST_READY_FRAMES; i++) {
    if (avcodec_receive_frame (codec, frame) == AVERROR (EAGAIN))
      break;
  }
  av_frame_free (&frame);
}
