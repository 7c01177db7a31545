/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gst/buffer/unpack.h"

#include "gst/common/formats.h"

/* A multiple of the pixels in every macropixel. GStreamer unpacks some formats
 * wrongly if it is asked for a part of a macropixel. */
#define WHOLE_MACROPIXELS 96

/* UYVP and NV12_10LE32 read up to a word past the end of some rows. */
#define OVERREAD 16

/* GStreamer unpacks several formats wrongly unless it starts at column 0, so it
 * is given pointers to the start of a run instead. These are the formats whose
 * runs do not follow from their descriptions. A tiled run is whole tiles. */
static const struct {
  const gchar *name;
  CgsPixelRun run;
} named_runs[] = {
  { "IYU1", { 4, { 6 } } },
  { "UYVP", { 2, { 5 } } },
  { "GRAY10_LE32", { 3, { 4 } } },
  { "NV12_10LE32", { 6, { 8, 8 } } },
  { "NV16_10LE32", { 6, { 8, 8 } } },
  { "NV12_10LE40", { 4, { 5, 5 } } },
  { "NV16_10LE40", { 4, { 5, 5 } } },
  { "NV12_4L4", { 4, { 16, 16 } } },
  { "NV12_8L128", { 8, { 1024, 1024 } } },
  { "NV12_16L32S", { 16, { 512, 256 } } },
  { "NV12_32L32", { 32, { 1024, 1024 } } },
  { "NV12_10BE_8L128", { 32, { 5 * 1024, 5 * 1024 } } },
  { "NV12_10LE40_4L4", { 4, { 20, 20 } } },
  { "MT2110R", { 16, { 640, 320 } } },
  { "MT2110T", { 16, { 640, 320 } } },
  /* Its tiles lie in a zigzag, but unpacking can start at any tile. */
  { "NV12_64Z32", { 64, { 0 } } },
};

static CgsPixelRun
find_run (const CgsVideo *video)
{
  const CgsFormat *format = &video->format;
  CgsPixelRun run = { 0 };

  for (gsize i = 0; i < G_N_ELEMENTS (named_runs); i++) {
    if (g_str_equal (format->name, named_runs[i].name))
      return named_runs[i].run;
  }
  for (gint i = 0; i < format->n_planes; i++)
    run.pixels = MAX (run.pixels, format->plane[i].pixels);
  for (gint i = 0; i < format->n_planes && !cgs_video_is_palette (video, i);
       i++) {
    const CgsPlaneFormat *macropixel = &format->plane[i];

    if (macropixel->bytes == 0)
      return (CgsPixelRun){ 0 };
    run.bytes[i] = run.pixels / macropixel->pixels * macropixel->bytes;
  }
  return run;
}

/* The bytes of @plane ahead of the run that starts with column @x. */
static gsize
bytes_before (const CgsUnpackInput *input, gint plane, gint x)
{
  return x > 0 ? (gsize) (x / input->run.pixels) * input->run.bytes[plane] : 0;
}

/* Unpacks the columns from @first up to @end. @data points at column @first, or
 * at column 0 if the size of a run is not known. */
static void
unpack (const CgsUnpackInput *input, GstVideoPackFlags flags,
    const gpointer *data, const gint *stride, gint y, gint first, gint end,
    guint8 *row)
{
  const GstVideoFormatInfo *info = input->info;
  const gsize pixel_bytes =
      gst_video_format_get_info (info->unpack_format)->pixel_stride[0];

  info->unpack_func (info, flags, row + first * pixel_bytes, data, stride,
      input->run.bytes[0] > 0 ? 0 : first, y, end - first);
}

/* At two of every 32 widths, a row of NV12_10BE_8L128 ends inside its last
 * pixel's chroma, and GStreamer would read on past the plane. So that pixel is
 * unpacked from a blank plane of chroma, and then takes its neighbour's. */
static void
unpack_last_8l128 (const CgsUnpackInput *input, gint y, gint x, guint16 *row)
{
  enum {
    RUN_PIXELS = 32,
    RUN_TILES = 5,
    TILE_BYTES = 8 * 128
  };
  static const guint8 blank[RUN_TILES * TILE_BYTES];
  const CgsPlane *luma = &input->image.plane[0];
  const gpointer data[GST_VIDEO_MAX_PLANES] = {
    luma->data + (gsize) x / RUN_PIXELS * sizeof (blank), (gpointer) blank
  };
  const gint stride[GST_VIDEO_MAX_PLANES] = { (gint) luma->stride };
  guint16 *pixel = row + 4 * (gsize) x;

  input->info->unpack_func (
      input->info, 0, pixel, data, stride, x % RUN_PIXELS, y, 1);
  pixel[2] = pixel[-2];
  pixel[3] = pixel[-1];
}

/* GStreamer finds the tiles of row @y itself. */
static void
unpack_tiles (
    const CgsUnpackInput *input, gint y, gint first, gint end, guint8 *row)
{
  const CgsPlane *planes = input->image.plane;
  const gpointer data[GST_VIDEO_MAX_PLANES] = { planes[0].data +
        bytes_before (input, 0, first),
    planes[1].data + bytes_before (input, 1, first) };
  const gint stride[GST_VIDEO_MAX_PLANES] = { (gint) planes[0].stride,
    (gint) planes[1].stride };
  const gboolean ends_early =
      g_str_equal (input->info->name, "NV12_10BE_8L128") &&
      GST_ROUND_UP_2 (end) * 10 > GST_VIDEO_TILE_X_TILES (stride[1]) * 64;

  /* For these formats, GStreamer leaves out a last tile that is partly used. */
  if (g_str_has_prefix (input->info->name, "MT2110"))
    end = GST_ROUND_UP_16 (end);
  unpack (input, input->interlaced ? GST_VIDEO_PACK_FLAG_INTERLACED : 0, data,
      stride, y, first, end - ends_early, row);
  if (ends_early)
    unpack_last_8l128 (input, y, end - 1, (guint16 *) row);
}

/* GStreamer gets just the rows that it needs, as a picture of one row. So it
 * reads no row that we have not checked. */
static void
unpack_rows (
    const CgsUnpackInput *input, gint y, gint first, gint end, guint8 *row)
{
  const gint stride[GST_VIDEO_MAX_PLANES] = { 0 };
  gpointer data[GST_VIDEO_MAX_PLANES] = { NULL };
  guint8 *copies[GST_VIDEO_MAX_PLANES] = { NULL };

  for (gint i = 0; i < input->image.n_planes; i++) {
    const CgsPlane *plane = &input->image.plane[i];
    const gsize before = bytes_before (input, i, first);

    data[i] = plane->data;
    if (!cgs_video_is_palette (input->video, i)) {
      data[i] = plane->data + before +
          plane->stride *
              cgs_plane_row (y, input->video->format.plane[i].y_shift,
                  input->interlaced, plane->rows);
    }
    if (GST_VIDEO_FORMAT_INFO_IS_COMPLEX (input->info)) {
      const gboolean ends_with_run =
          input->run.pixels > 0 && end < input->image.width;
      const gsize bytes =
          (ends_with_run ? bytes_before (input, i, end) : plane->row_bytes) -
          before;

      copies[i] = g_malloc (bytes + OVERREAD);
      memset (copies[i] + bytes, 0, OVERREAD);
      data[i] = memcpy (copies[i], data[i], bytes);
    }
  }
  unpack (input, 0, data, stride, 0, first, end, row);
  for (gint i = 0; i < input->image.n_planes; i++)
    g_free (copies[i]);
}

/* Unpacks at least the columns from @first up to @end, in whole runs. */
static void
unpack_row (gconstpointer data, gint y, gint first, gint end, guint8 *row)
{
  const CgsUnpackInput *input = data;
  const gboolean has_runs = input->run.pixels > 0;
  const gint step = has_runs ? input->run.pixels : WHOLE_MACROPIXELS;

  first = has_runs ? first / step * step : 0;
  end = MIN ((end + step - 1) / step * step, input->image.width);
  if (GST_VIDEO_FORMAT_INFO_IS_TILED (input->info))
    unpack_tiles (input, y, first, end, row);
  else
    unpack_rows (input, y, first, end, row);
}

gboolean
cgs_unpack_configure (CgsConverter *converter, gboolean *unpacks,
    CgsOptions options, CgsImageInfo in, GstVideoFormat format,
    CgsImageInfo out, GError **error)
{
  const CgsFormat stored = in.format;

  *unpacks = !cgs_converter_configure (converter, &options, in, out);
  if (!*unpacks)
    return TRUE;
  cgs_format_describe_unpacked (&in.format, format);
  /* Float has one range and one depth, even once it is unpacked to integers. */
  if (stored.is_float) {
    options.values.input_range = CGS_RANGE_FULL;
    options.values.input_bits = 0;
  }
  return cgs_converter_configure (converter, &options, in, out) ||
      CGS_FAIL (error, GST_STREAM_ERROR, GST_STREAM_ERROR_FORMAT,
          "GStreamer unpacks %s to %s, which this version cannot read. Put "
          "videoconvert ahead",
          stored.name, in.format.name);
}

void
cgs_unpack_attach (
    CgsFrame *frame, CgsUnpackInput *input, const CgsVideo *video)
{
  *input =
      (CgsUnpackInput){ video, gst_video_format_get_info (video->gst_format),
        find_run (video), frame->in, frame->interlaced };
  frame->unpacker = (CgsUnpacker){ .func = unpack_row, .data = input };
  frame->in.n_planes = 1;
  frame->in.plane[0] = (CgsPlane){ .rows = frame->in.height };
}
