/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "media/ffmpeg/describe.h"

#include <gst/video/video-color.h>
#include <libavutil/intreadwrite.h>
#include <libavutil/mastering_display_metadata.h>
#include <libavutil/pixdesc.h>

/* As in the element, untagged YUV with more lines than this is BT.709. */
#define MAX_SD_HEIGHT 576

/* SMPTE ST 2086 sets these limits on the peak of a mastering display. */
#define MIN_DISPLAY_NITS 5
#define MAX_DISPLAY_NITS 10000

/* Side data */

static gconstpointer
find_side_data (const CgsTrack *track, const AVFrame *frame,
    enum AVFrameSideDataType of_frame, enum AVPacketSideDataType of_track,
    gsize size)
{
  const AVFrameSideData *own = av_frame_get_side_data (frame, of_frame);

  return own && own->size >= size ? own->data
                                  : cgs_track_side_data (track, of_track, size);
}

#define FIND(track, frame, name, type) \
  find_side_data (                     \
      track, frame, AV_FRAME_DATA_##name, AV_PKT_DATA_##name, sizeof (type))

guint
cgs_describe_peak (const CgsTrack *track, const AVFrame *frame)
{
  const AVContentLightMetadata *content =
      FIND (track, frame, CONTENT_LIGHT_LEVEL, AVContentLightMetadata);
  const AVMasteringDisplayMetadata *display = FIND (
      track, frame, MASTERING_DISPLAY_METADATA, AVMasteringDisplayMetadata);
  const gdouble nits =
      display && display->has_luminance ? av_q2d (display->max_luminance) : 0;

  if (content && content->MaxCLL > 0)
    return content->MaxCLL;
  return nits >= MIN_DISPLAY_NITS && nits <= MAX_DISPLAY_NITS &&
          nits > av_q2d (display->min_luminance)
      ? (guint) lround (nits)
      : 0;
}

/* The @matrix takes (x, y) to (x m0 + y m3, x m1 + y m4). Another angle counts
 * as the nearest quarter turn. */
static CgsTurn
turn_of (const gint32 *matrix)
{
  static const CgsTurn straight[2][2] = { { CGS_TURN_IDENTITY, CGS_TURN_VERT },
    { CGS_TURN_HORIZ, CGS_TURN_180 } };
  static const CgsTurn transposed[2][2] = { { CGS_TURN_UL_LR, CGS_TURN_90L },
    { CGS_TURN_90R, CGS_TURN_UR_LL } };

  if (!matrix)
    return CGS_TURN_IDENTITY;
  return llabs (matrix[1]) > llabs (matrix[0])
      ? transposed[matrix[3] < 0][matrix[1] < 0]
      : straight[matrix[0] < 0][matrix[4] < 0];
}

CgsPicture
cgs_describe_picture (const CgsTrack *track, AVFrame *frame, guint peak_nits)
{
  const enum AVCodecID codec = track->stream->codecpar->codec_id;
#if LIBAVCODEC_VERSION_INT >= AV_VERSION_INT(61, 19, 100)
  const guint8 *crop =
      cgs_track_side_data (track, AV_PKT_DATA_FRAME_CROPPING, 16);

  if (crop) {
    frame->crop_top += AV_RL32 (crop);
    frame->crop_bottom += AV_RL32 (crop + 4);
    frame->crop_left += AV_RL32 (crop + 8);
    frame->crop_right += AV_RL32 (crop + 12);
  }
#endif
  /* In AVI with these codecs, the fourth byte is often no alpha, but zero
   * padding. */
  if (frame->format == AV_PIX_FMT_BGRA &&
      cgs_demuxer_is (track->demuxer, "avi") &&
      (codec == AV_CODEC_ID_RAWVIDEO || codec == AV_CODEC_ID_HUFFYUV))
    frame->format = AV_PIX_FMT_BGR0;
  frame->sample_aspect_ratio =
      av_guess_sample_aspect_ratio (track->demuxer, track->stream, frame);
  return (CgsPicture){ frame,
    turn_of (FIND (track, frame, DISPLAYMATRIX, gint32[9])), peak_nits };
}

/* Formats */

static gboolean
describe_bayer (CgsFormat *format, const AVPixFmtDescriptor *of)
{
  const gint word = of->comp[0].step;

  format->model = CGS_MODEL_BAYER;
  format->word_bytes = word;
  format->component[0] = (CgsComponent){ .step = word, .depth = 8 * word };
  memcpy (format->cell, of->name + strlen ("bayer_"), sizeof (format->cell));
  return TRUE;
}

/* Fails unless all samples have one depth, and each has a word to itself. */
static gboolean
describe_components (CgsFormat *format, const AVPixFmtDescriptor *of)
{
  const gint colours = format->model == CGS_MODEL_GRAY ? 1 : 3;
  const gint word = format->word_bytes;

  for (gint i = 0; i < of->nb_components; i++) {
    const AVComponentDescriptor *c = &of->comp[i];
    const gboolean is_chroma = format->model == CGS_MODEL_YUV && i % 3 != 0;

    if (c->depth < 8 || c->depth != of->comp[0].depth ||
        c->shift != of->comp[0].shift || c->offset % word != 0 ||
        c->step % word != 0)
      return FALSE;
    *(i < colours ? &format->component[i] : &format->alpha) =
        (CgsComponent){ c->plane, c->offset, c->step, c->depth, c->shift,
          is_chroma ? of->log2_chroma_w : 0 };
    if (is_chroma && c->plane > 0)
      format->plane[c->plane].y_shift = of->log2_chroma_h;
  }
  return TRUE;
}

static CgsModel
model_of (const AVPixFmtDescriptor *of)
{
  if (of->flags &
          (AV_PIX_FMT_FLAG_RGB | AV_PIX_FMT_FLAG_PAL | AV_PIX_FMT_FLAG_BAYER) ||
      g_str_has_prefix (of->name, "xyz"))
    return CGS_MODEL_RGB;
  return of->nb_components < 3 ? CGS_MODEL_GRAY : CGS_MODEL_YUV;
}

/* It sets the model and word_bytes even if it fails, for cgs_scaler_unpack
 * (). */
gboolean
cgs_describe_format (CgsFormat *format, enum AVPixelFormat from)
{
  const AVPixFmtDescriptor *of = av_pix_fmt_desc_get (from);
  const gint bits = of->comp[0].depth + of->comp[0].shift;

  *format = (CgsFormat){ .model = model_of (of),
    .word_bytes = (of->comp[0].depth + 7) / 8,
    .is_float = of->flags & AV_PIX_FMT_FLAG_FLOAT,
    .big_endian = of->flags & AV_PIX_FMT_FLAG_BE,
    .n_planes = av_pix_fmt_count_planes (from) };
  g_strlcpy (format->name, of->name, sizeof (format->name));
  if (of->flags & AV_PIX_FMT_FLAG_BAYER)
    return describe_bayer (format, of);
  if (of->flags & (AV_PIX_FMT_FLAG_PAL | AV_PIX_FMT_FLAG_BITSTREAM) ||
      g_str_has_prefix (of->name, "xyz") || bits > 8 * format->word_bytes ||
      (format->is_float ? format->big_endian : bits > 16))
    return FALSE;
  return describe_components (format, of);
}

/* Colour. These functions of GStreamer need no gst_init (). */

void
cgs_describe_colour (CgsImageInfo *info, const AVFrame *frame)
{
  const AVPixFmtDescriptor *of = av_pix_fmt_desc_get (frame->format);
  const CgsModel model = model_of (of);
  const gint curve = gst_video_transfer_function_from_iso (frame->color_trc);

  info->width = frame->width;
  info->height = frame->height;
  info->par_n = frame->sample_aspect_ratio.num;
  info->par_d = info->par_n > 0 ? frame->sample_aspect_ratio.den : 0;
  if (frame->color_range == AVCOL_RANGE_UNSPECIFIED)
    info->limited =
        model == CGS_MODEL_YUV && !g_str_has_prefix (of->name, "yuvj");
  else
    info->limited =
        model != CGS_MODEL_RGB && frame->color_range == AVCOL_RANGE_MPEG;
  if (!gst_video_color_matrix_get_Kr_Kb (
          gst_video_color_matrix_from_iso (frame->colorspace), &info->kr,
          &info->kb))
    gst_video_color_matrix_get_Kr_Kb (frame->height > MAX_SD_HEIGHT
            ? GST_VIDEO_COLOR_MATRIX_BT709
            : GST_VIDEO_COLOR_MATRIX_BT601,
        &info->kr, &info->kb);
  info->curve = curve == CGS_FUNCTION_UNKNOWN ? CGS_FUNCTION_SRGB : curve;
  info->primaries = gst_video_color_primaries_from_iso (frame->color_primaries);
}
