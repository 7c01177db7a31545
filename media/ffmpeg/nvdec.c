/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "media/ffmpeg/nvdec.h"

#include "media/device.h"
#include "media/ffmpeg/guard.h"
#include "media/ffmpeg/nal.h"

#include <libavutil/hwcontext.h>
#include <libavutil/intreadwrite.h>

/* With these, FFmpeg's header does without the CUDA toolkit's. */
#define CUDA_VERSION 0
typedef gpointer CUcontext, CUstream;
#include <libavutil/hwcontext_cuda.h>

/* A job of so many pixels is worth starting NVDEC for. One CPU thread decodes
 * them in about a second, which is how long eight readers take to start a
 * decoder each. */
#define WORTH_A_START 400000000
/* A job of fewer pixels never starts NVDEC, since it takes a few
 * milliseconds. */
#define TOO_SMALL_TO_START 4000000
/* The size of a hash table. Kinds of track that collide only start sooner. */
#define KINDS_OF_TRACK 61
#define MAX_IDLE_DECODERS 8
#define MAX_H264_DELAY 15
/* The offset of the width in a VP8 key frame. The height follows. */
#define VP8_SIZE_AT 6
#define VP8_SIZE_MASK 0x3fff

typedef struct {
  AVCodecParameters *track; /* the kind that it decodes */
  gint device;
  CgsGuard guard;
  gboolean is_new_to_track, is_at_key_frame, has_met_monochrome;
  gboolean runs_ahead; /* each frame comes out one packet later than it could */
  gint64 held_dts; /* of the last packet */
  gboolean starts_drain; /* no frame has come since the end of the packets */
  gboolean uses_cpu; /* NVDEC may not or cannot decode the track any more */
} Nvdec;

static GMutex lock;
static GQueue idle; /* of AVCodecContext, the last used first */
/* The pixels that the CPU has decoded for want of an idle decoder. */
static gint64 missed[KINDS_OF_TRACK];
static gboolean is_forced;
static guint n_started;

/* Which tracks */

static gboolean
is_exact_format (enum AVPixelFormat format)
{
  return format == AV_PIX_FMT_YUV420P || format == AV_PIX_FMT_YUVJ420P ||
      format == AV_PIX_FMT_YUV420P10;
}

/* Whether NVDEC may give the CPU's bytes, as the standards of these codecs
 * demand. A live track has no format yet, and is judged in choose_format (). */
static gboolean
may_be_exact (const CgsTrack *track)
{
  const AVCodecParameters *of = track->stream->codecpar;

  if ((of->format != AV_PIX_FMT_NONE && !is_exact_format (of->format)) ||
      cgs_track_has_side_alpha (track))
    return FALSE;
  if (of->codec_id == AV_CODEC_ID_H264)
    return of->format != AV_PIX_FMT_YUV420P10 &&
        (of->profile < 0 || (of->profile & 0xff) <= CGS_H264_HIGH_PROFILE) &&
        !cgs_h264_extradata_is_monochrome (of->extradata, of->extradata_size);
  /* A change of size in VP8 or VP9 means reading the file again. */
  return of->codec_id == AV_CODEC_ID_HEVC ||
      ((of->codec_id == AV_CODEC_ID_VP8 || of->codec_id == AV_CODEC_ID_VP9) &&
          cgs_input_is_seekable (track->input));
}

/* Before 8.1, FFmpeg starts NVDEC anew whenever its H.264 decoder is flushed.
 * The library is asked, since a build for 8.1 also loads that of 8.0. */
gboolean
cgs_nvdec_stays_warm (enum AVCodecID codec)
{
  return avcodec_version () >= AV_VERSION_INT (62, 28, 100) ||
      codec != AV_CODEC_ID_H264;
}

/* Whether one decoder can serve both tracks. It keeps all of these parameters
 * from its first. */
static gboolean
are_alike (const AVCodecParameters *a, const AVCodecParameters *b)
{
  return a->codec_id == b->codec_id && a->codec_tag == b->codec_tag &&
      a->width == b->width && a->height == b->height &&
      a->format == b->format && a->video_delay == b->video_delay &&
      a->color_range == b->color_range && a->color_space == b->color_space &&
      a->color_trc == b->color_trc &&
      a->color_primaries == b->color_primaries &&
      a->sample_aspect_ratio.num == b->sample_aspect_ratio.num &&
      a->sample_aspect_ratio.den == b->sample_aspect_ratio.den &&
      a->extradata_size == b->extradata_size &&
      (a->extradata_size == 0 ||
          memcmp (a->extradata, b->extradata, a->extradata_size) == 0);
}

/* Call it with the lock. Many short jobs of one kind add up to a long one. */
static gboolean
is_worth_starting (const AVCodecParameters *track, gint64 pixels)
{
  guint kind = track->width * 31 + track->height;

  if (is_forced || pixels >= WORTH_A_START)
    return TRUE;
  if (!cgs_nvdec_stays_warm (track->codec_id) || pixels < TOO_SMALL_TO_START)
    return FALSE;
  for (gint i = 0; i < track->extradata_size; i++)
    kind = kind * 31 + track->extradata[i];
  missed[kind %= KINDS_OF_TRACK] += pixels;
  if (missed[kind] < WORTH_A_START)
    return FALSE;
  missed[kind] = 0;
  return TRUE;
}

/* Decoding */

/* FFmpeg calls this at each change of size or format, and again without CUDA if
 * NVDEC does not start. VP8 and VP9 may change between key frames, where a new
 * start would lose the reference frames, so that fails. */
static enum AVPixelFormat
choose_format (AVCodecContext *codec, const enum AVPixelFormat *offered)
{
  Nvdec *self = codec->opaque;

  cgs_guard_note_start (&self->guard);
  if (!self->is_at_key_frame && codec->codec_id != AV_CODEC_ID_H264 &&
      codec->codec_id != AV_CODEC_ID_HEVC)
    return AV_PIX_FMT_NONE;
  for (const enum AVPixelFormat *format = offered; !self->uses_cpu &&
       !self->has_met_monochrome && *format != AV_PIX_FMT_NONE;
       format++) {
    if (*format == AV_PIX_FMT_CUDA && is_exact_format (codec->sw_pix_fmt) &&
        (codec->coded_width | codec->coded_height) % 2 == 0)
      return AV_PIX_FMT_CUDA;
  }
  self->uses_cpu = TRUE;
  return codec->sw_pix_fmt;
}

/* FFmpeg waits for each frame as it comes out. If that is one frame later than
 * need be, NVDEC has the next to work on meanwhile. Only its H.264 decoder can
 * be told so. */
static void
begin_track (AVCodecContext *codec, const CgsTrack *track)
{
  Nvdec *self = codec->opaque;

  codec->pkt_timebase = track->stream->time_base;
  codec->skip_frame = AVDISCARD_DEFAULT;
  codec->flags2 &= ~AV_CODEC_FLAG2_SHOW_ALL;
  self->is_new_to_track = TRUE;
  self->has_met_monochrome = FALSE;
  self->runs_ahead = codec->codec_id == AV_CODEC_ID_H264 && !track->is_live &&
      self->track->video_delay < MAX_H264_DELAY;
  self->held_dts = AV_NOPTS_VALUE;
  codec->has_b_frames = self->track->video_delay + self->runs_ahead;
}

/* A frame gets the dts of the packet that lets it out. So while frames are held
 * back by one packet, each dts is too. */
static gint64
exchange_dts (Nvdec *self, gint64 dts)
{
  const gint64 held = self->held_dts;

  self->held_dts = dts;
  return self->runs_ahead ? held : dts;
}

static void
prepare_packet (AVCodecContext *codec, AVPacket *packet)
{
  Nvdec *self = codec->opaque;
  const gint size = self->track->extradata_size;
  size_t own_size = 0;
  const guint8 *own =
      av_packet_get_side_data (packet, AV_PKT_DATA_NEW_EXTRADATA, &own_size);
  guint8 *added;

  packet->dts = exchange_dts (self, packet->dts);
  self->is_at_key_frame = packet->flags & AV_PKT_FLAG_KEY;
  if (codec->codec_id == AV_CODEC_ID_H264 &&
      ((self->is_at_key_frame &&
           cgs_nal_scan (self->track, packet->data, packet->size, NULL) &
               CGS_NAL_MONOCHROME) ||
          cgs_h264_extradata_is_monochrome (own, own_size)))
    self->has_met_monochrome = TRUE;
  /* A reused decoder gets the extradata again, since its last track may have
   * replaced those parameter sets. */
  if (self->is_new_to_track && !own && size > 0 &&
      (added = av_packet_new_side_data (
           packet, AV_PKT_DATA_NEW_EXTRADATA, size)))
    memcpy (added, self->track->extradata, size);
  self->is_new_to_track = FALSE;
}

/* FFmpeg does not call choose_format () when VP8 changes its size, and would
 * leave NVDEC at the old one. A key frame starts with a bit of 0, and a packet
 * is padded, so its header can always be read. */
static gboolean
changes_size_unnoticed (const AVCodecContext *codec, const AVPacket *packet)
{
  return codec->codec_id == AV_CODEC_ID_VP8 &&
      codec->pix_fmt == AV_PIX_FMT_CUDA && packet->size > 0 &&
      !(packet->data[0] & 1) &&
      ((AV_RL16 (packet->data + VP8_SIZE_AT) & VP8_SIZE_MASK) != codec->width ||
          (AV_RL16 (packet->data + VP8_SIZE_AT + 2) & VP8_SIZE_MASK) !=
              codec->height);
}

gint
cgs_nvdec_send (AVCodecContext *codec, AVPacket *packet)
{
  Nvdec *self = codec->opaque;

  if (packet && changes_size_unnoticed (codec, packet))
    return AVERROR_INPUT_CHANGED;
  self->starts_drain = !packet;
  if (packet)
    prepare_packet (codec, packet);
  return cgs_guard_send (&self->guard, codec, self->track, packet);
}

gint
cgs_nvdec_receive (AVCodecContext *codec, AVFrame *frame)
{
  Nvdec *self = codec->opaque;
  const gint result = cgs_guard_receive (&self->guard, codec, frame);

  if (result < 0)
    return result;
  if (self->starts_drain && self->runs_ahead)
    frame->pkt_dts = exchange_dts (self, AV_NOPTS_VALUE);
  self->starts_drain = FALSE;
  return result;
}

void
cgs_nvdec_flush (AVCodecContext *codec)
{
  Nvdec *self = codec->opaque;

  cgs_guard_flush (&self->guard, codec, cgs_nvdec_stays_warm (codec->codec_id));
}

gpointer
cgs_nvdec_stream (const AVFrame *frame)
{
  const AVHWFramesContext *frames = (gpointer) frame->hw_frames_ctx->data;

  return ((const AVCUDADeviceContext *) frames->device_ctx->hwctx)->stream;
}

/* Starting and keeping */

static void
close_stream (AVHWDeviceContext *device)
{
  cgs_cuda_close_stream (
      device->user_opaque, ((AVCUDADeviceContext *) device->hwctx)->stream);
}

/* Each decoder has a stream of its own, in the context of the tensor libraries.
 */
static AVBufferRef *
open_device (gint index)
{
  const CgsDevice *gpu = cgs_device_open (index, FALSE, NULL);
  AVBufferRef *reference =
      gpu ? av_hwdevice_ctx_alloc (AV_HWDEVICE_TYPE_CUDA) : NULL;
  AVHWDeviceContext *device;
  AVCUDADeviceContext *cuda;

  if (!reference)
    return NULL;
  device = (gpointer) reference->data;
  cuda = device->hwctx;
  cuda->cuda_ctx = gpu->context->handle;
  cuda->stream = cgs_cuda_open_stream (gpu->context, NULL);
  device->user_opaque = gpu->context;
  device->free = cuda->stream ? close_stream : NULL;
  if (!cuda->stream || av_hwdevice_ctx_init (reference) < 0)
    av_buffer_unref (&reference);
  return reference;
}

static void
destroy (AVCodecContext *codec)
{
  g_autofree Nvdec *self = codec->opaque;

  cgs_guard_free_context (&self->guard, codec);
  avcodec_parameters_free (&self->track);
}

static AVCodecContext *
start (const CgsTrack *track, gint device)
{
  AVCodecContext *codec = cgs_track_new_codec (track, NULL);
  Nvdec *self;

  if (!codec)
    return NULL;
  self = codec->opaque = g_new0 (Nvdec, 1);
  *self = (Nvdec){ .track = avcodec_parameters_alloc (), .device = device };
  codec->get_format = choose_format;
  codec->extra_hw_frames = 1; /* for running ahead */
  codec->hw_device_ctx = open_device (device);
#if LIBAVCODEC_VERSION_MAJOR >= 61
  /* The decoder would put this track's turn on the frames of later ones. */
  av_packet_side_data_free (
      &codec->coded_side_data, &codec->nb_coded_side_data);
#endif
  if (codec->hw_device_ctx &&
      avcodec_parameters_copy (self->track, track->stream->codecpar) >= 0 &&
      avcodec_open2 (codec, NULL, NULL) >= 0)
    return codec;
  destroy (codec);
  return NULL;
}

/* Call it with the lock. */
static AVCodecContext *
remove_idle (const AVCodecParameters *track, gint device)
{
  for (GList *link = idle.head; link; link = link->next) {
    AVCodecContext *codec = link->data;
    const Nvdec *self = codec->opaque;

    if (self->device == device && are_alike (self->track, track)) {
      g_queue_delete_link (&idle, link);
      return codec;
    }
  }
  return NULL;
}

AVCodecContext *
cgs_nvdec_take (const CgsTrack *track, gint device, gint64 pixels)
{
  const AVCodecParameters *kind = track->stream->codecpar;
  AVCodecContext *codec = NULL;
  gboolean starts;

  if (device == CGS_ON_HOST || !may_be_exact (track))
    return NULL;
  g_mutex_lock (&lock);
  if (cgs_nvdec_stays_warm (kind->codec_id) || is_worth_starting (kind, pixels))
    codec = remove_idle (kind, device);
  starts = !codec && is_worth_starting (kind, pixels);
  n_started += starts;
  g_mutex_unlock (&lock);
  if (starts)
    codec = start (track, device);
  if (codec)
    begin_track (codec, track);
  return codec;
}

void
cgs_nvdec_give_back (AVCodecContext *codec, gboolean is_sound)
{
  if (is_sound && !((Nvdec *) codec->opaque)->uses_cpu) {
    cgs_nvdec_flush (codec);
    g_mutex_lock (&lock);
    g_queue_push_head (&idle, codec);
    codec = idle.length > MAX_IDLE_DECODERS ? g_queue_pop_tail (&idle) : NULL;
    g_mutex_unlock (&lock);
  }
  if (codec)
    destroy (codec);
}

guint
cgs_nvdec_force (gboolean forces)
{
  CGS_LOCK (&lock);

  is_forced = forces;
  return n_started;
}

void
cgs_nvdec_note_fork (void)
{
  g_queue_init (&idle);
  memset (&lock, 0, sizeof (lock));
}
