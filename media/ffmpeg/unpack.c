/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "media/ffmpeg/unpack.h"

#include <libavutil/opt.h>
#include <libavutil/pixdesc.h>
#include <libswscale/swscale.h>

void
cgs_scaler_clear (CgsScaler *scaler)
{
  g_clear_pointer (&scaler->scaler, sws_freeContext);
  av_frame_free (&scaler->frame);
}

static enum AVPixelFormat
unpacked_format (enum AVPixelFormat packed, const CgsFormat *as)
{
  static const enum AVPixelFormat yuv[2][2] = { { AV_PIX_FMT_YUV444P,
                                                    AV_PIX_FMT_YUV444P16 },
    { AV_PIX_FMT_YUVA444P, AV_PIX_FMT_YUVA444P16 } };
  static const enum AVPixelFormat rgb[2][2] = { { AV_PIX_FMT_RGB24,
                                                    AV_PIX_FMT_RGB48 },
    { AV_PIX_FMT_RGBA, AV_PIX_FMT_RGBA64 } };
  const gboolean has_alpha =
      (av_pix_fmt_desc_get (packed)->flags & AV_PIX_FMT_FLAG_ALPHA) != 0;

  return (
      as->model == CGS_MODEL_RGB ? rgb : yuv)[has_alpha][as->word_bytes > 1];
}

/* With one range on both sides, swscale changes only the layout. */
static struct SwsContext *
new_scaler (const AVFrame *from, enum AVPixelFormat to)
{
  const struct {
    const gchar *name;
    gint value;
  } options[] = { { "srcw", from->width }, { "srch", from->height },
    { "src_format", from->format }, { "dstw", from->width },
    { "dsth", from->height }, { "dst_format", to }, { "src_range", TRUE },
    { "dst_range", TRUE },
    { "sws_flags",
        SWS_POINT | SWS_ACCURATE_RND | SWS_BITEXACT | SWS_FULL_CHR_H_INT |
            SWS_FULL_CHR_H_INP } };
  struct SwsContext *scaler = sws_alloc_context ();

  for (gsize i = 0; i < G_N_ELEMENTS (options); i++)
    av_opt_set_int (scaler, options[i].name, options[i].value, 0);
  if (sws_init_context (scaler, NULL, NULL) < 0)
    g_clear_pointer (&scaler, sws_freeContext);
  return scaler;
}

/* swscale 9 reads big-endian RGB of two bytes a pixel as little-endian. Returns
 * the memory that @view then lies in, or NULL for any other format. */
static guint8 *
swap_short_pixels (AVFrame *view)
{
  const AVPixFmtDescriptor *of = av_pix_fmt_desc_get (view->format);
  const gssize bytes = 2 * (gssize) view->width;
  guint8 *swapped;

  if (!(of->flags & AV_PIX_FMT_FLAG_BE) ||
      av_get_padded_bits_per_pixel (of) != 16 ||
      !(of->flags & AV_PIX_FMT_FLAG_RGB) || of->flags & AV_PIX_FMT_FLAG_BAYER)
    return NULL;
  swapped = g_malloc0 (bytes * view->height + AV_INPUT_BUFFER_PADDING_SIZE);
  for (gssize y = 0; y < view->height; y++) {
    for (gssize x = 0; x < bytes; x++)
      swapped[y * bytes + x] = view->data[0][y * view->linesize[0] + (x ^ 1)];
  }
  view->data[0] = swapped;
  view->linesize[0] = (gint) bytes;
  view->format = av_pix_fmt_swap_endianness (view->format);
  return swapped;
}

gboolean
cgs_scaler_unpack (CgsScaler *scaler, AVFrame *view, const CgsFormat *as)
{
  G_GNUC_UNUSED g_autofree guint8 *swapped = swap_short_pixels (view);
  AVFrame *to = scaler->frame;
  CGS_LOG_TO (&(CgsLog){ 0 });

  if (!to || scaler->from != view->format || to->width != view->width ||
      to->height != view->height) {
    cgs_scaler_clear (scaler);
    to = scaler->frame = av_frame_alloc ();
    to->format = unpacked_format (view->format, as);
    to->width = view->width;
    to->height = view->height;
    av_frame_get_buffer (to, 0);
    scaler->from = view->format;
    scaler->scaler = new_scaler (view, to->format);
  }
  if (!scaler->scaler || !to->data[0] ||
      sws_scale (scaler->scaler, (const guint8 *const *) view->data,
          view->linesize, 0, view->height, to->data, to->linesize) < 0)
    return FALSE;
  *view = *to;
  return TRUE;
}
