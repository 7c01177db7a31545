/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gst/buffer/unpack.h"

#include "gst/caps/formats.h"

/* A multiple of the pixels in every macropixel. Some formats get a macropixel
 * wrong if they are asked for a part of it. */
#define WHOLE_MACROPIXELS 96

/* UYVP and NV12_10LE32 read up to a word past the end of some rows. */
#define OVERREAD 16

/* At two of every 32 widths, a row of NV12_10BE_8L128 ends inside its last
 * pixel's chroma, and GStreamer would read on past the plane. So that pixel is
 * unpacked from a blank plane of chroma, and then takes its neighbour's. */
static void
unpack_last_8l128 (const CgsRarePicture *rare, gint y, gint x, guint16 *row)
{
  enum {
    RUN_PIXELS = 32,
    RUN_TILES = 5,
    TILE_BYTES = 8 * 128
  };
  static const guint8 blank[RUN_TILES * TILE_BYTES];
  const CgsPlane *luma = &rare->image.plane[0];
  const gpointer data[GST_VIDEO_MAX_PLANES] = {
    luma->data + (gsize) x / RUN_PIXELS * sizeof (blank), (gpointer) blank
  };
  const gint stride[GST_VIDEO_MAX_PLANES] = { (gint) luma->stride };
  guint16 *pixel = row + 4 * (gsize) x;

  rare->info->unpack_func (
      rare->info, 0, pixel, data, stride, x % RUN_PIXELS, y, 1);
  pixel[2] = pixel[-2];
  pixel[3] = pixel[-1];
}

/* GStreamer finds the tiles of row @y itself. */
static void
unpack_tiles (const CgsRarePicture *rare, gint y, gint width, guint8 *row)
{
  const CgsPlane *planes = rare->image.plane;
  const gpointer data[GST_VIDEO_MAX_PLANES] = { planes[0].data,
    planes[1].data };
  const gint stride[GST_VIDEO_MAX_PLANES] = { (gint) planes[0].stride,
    (gint) planes[1].stride };
  const gboolean ends_early =
      g_str_equal (rare->info->name, "NV12_10BE_8L128") &&
      GST_ROUND_UP_2 (width) * 10 > GST_VIDEO_TILE_X_TILES (stride[1]) * 64;

  /* These leave out a last tile that the row does not fill. */
  if (g_str_has_prefix (rare->info->name, "MT2110"))
    width = GST_ROUND_UP_16 (width);
  rare->info->unpack_func (rare->info,
      rare->interlaced ? GST_VIDEO_PACK_FLAG_INTERLACED : 0, row, data, stride,
      0, y, width - ends_early);
  if (ends_early)
    unpack_last_8l128 (rare, y, width - 1, (guint16 *) row);
}

/* GStreamer gets just the rows that it needs, as a picture of one row. So it
 * reads no row that we have not checked. */
static void
unpack_rows (const CgsRarePicture *rare, gint y, gint width, guint8 *row)
{
  const gint stride[GST_VIDEO_MAX_PLANES] = { 0 };
  gpointer data[GST_VIDEO_MAX_PLANES] = { NULL };
  guint8 *copies[GST_VIDEO_MAX_PLANES] = { NULL };

  for (gint i = 0; i < rare->image.n_planes; i++) {
    const CgsPlane *plane = &rare->image.plane[i];

    data[i] = plane->data;
    if (!cgs_video_is_palette (rare->video, i)) {
      data[i] = plane->data +
          plane->stride *
              cgs_plane_row (y, rare->video->format.plane[i].y_shift,
                  rare->interlaced, plane->rows);
    }
    if (GST_VIDEO_FORMAT_INFO_IS_COMPLEX (rare->info)) {
      copies[i] = g_malloc (plane->row_bytes + OVERREAD);
      memset (copies[i] + plane->row_bytes, 0, OVERREAD);
      data[i] = memcpy (copies[i], data[i], plane->row_bytes);
    }
  }
  rare->info->unpack_func (rare->info, 0, row, data, stride, 0, 0, width);
  for (gint i = 0; i < rare->image.n_planes; i++)
    g_free (copies[i]);
}

/* Always from the first column, since several formats get any other wrong. */
static void
unpack_row (gconstpointer data, gint y, gint width, guint8 *row)
{
  const CgsRarePicture *rare = data;

  width =
      (width + WHOLE_MACROPIXELS - 1) / WHOLE_MACROPIXELS * WHOLE_MACROPIXELS;
  width = MIN (width, rare->image.width);
  if (GST_VIDEO_FORMAT_INFO_IS_TILED (rare->info))
    unpack_tiles (rare, y, width, row);
  else
    unpack_rows (rare, y, width, row);
}

gboolean
cgs_unpack_plan (CgsPlans *plans, gboolean *unpacks, const CgsVideo *in,
    const CgsVideo *out, const CgsValues *values, const CgsLight *light,
    GError **error)
{
  const CgsCoding to = cgs_video_coding (out);
  CgsCoding from = cgs_video_coding (in);
  CgsValues adjusted = *values;
  CgsFormat unpacked;

  *unpacks = !cgs_plans_init (plans, &from, &to, values, light);
  if (!*unpacks)
    return TRUE;
  cgs_format_describe_unpacked (&unpacked, in->gst_format);
  from.format = &unpacked;
  /* Float has one range and one depth, even once it is unpacked to integers. */
  if (in->format.is_float) {
    adjusted.input_range = CGS_RANGE_FULL;
    adjusted.input_bits = 0;
  }
  return cgs_plans_init (plans, &from, &to, &adjusted, light) ||
      CGS_FAIL (error, GST_STREAM_ERROR, GST_STREAM_ERROR_FORMAT,
          "GStreamer unpacks %s to %s, which this version cannot read. Put "
          "videoconvert ahead",
          in->format.name, unpacked.name);
}

void
cgs_unpack_attach (CgsFrame *frame, CgsRarePicture *rare, const CgsVideo *video)
{
  *rare =
      (CgsRarePicture){ video, gst_video_format_get_info (video->gst_format),
        frame->in, frame->interlaced };
  frame->unpacker = (CgsUnpacker){ .func = unpack_row, .data = rare };
  frame->in.n_planes = 1;
  frame->in.plane[0] = (CgsPlane){ .rows = frame->in.height };
}
