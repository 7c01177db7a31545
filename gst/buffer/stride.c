/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gst/buffer/stride.h"

#define PAGE_BYTES 4096

/* Enough for an alignment to each power of two up to a row, and one more. */
#define MAX_STRIDES 20

/* Distinct strides, in rising order. */
typedef struct {
  gsize stride[MAX_STRIDES];
  guint count;
} Strides;

static void
add (Strides *strides, gsize stride)
{
  if (strides->count == 0 || stride > strides->stride[strides->count - 1])
    strides->stride[strides->count++] = stride;
}

/* The strides that cameras use, which are a row aligned to a power of two, as
 * long as the frame fits in @size. */
static Strides
list_usual (const CgsVideo *video, gsize size)
{
  const gsize row = cgs_video_row_bytes (video, 0);
  const gsize most = MAX (2 * row - 1, (gsize) video->default_layout.stride[0]);
  Strides usual = { 0 };

  for (gsize unit = 1, stride = row;
       stride <= most && stride * (video->rows - 1) + row <= size;
       unit *= 2, stride = GST_ROUND_UP_N (row, unit))
    add (&usual, stride);
  return usual;
}

/* The @strides that explain @size, as whole rows or as a frame rounded up to
 * whole pages. A stride that leaves exactly one spare row, as Linux's IPU6
 * driver does, rules out the smaller ones. */
static Strides
list_explaining (const Strides *strides, gsize rows, gsize size)
{
  Strides explaining = { 0 };

  for (guint i = 0; i < strides->count; i++) {
    const gsize stride = strides->stride[i];
    const gboolean in_pages =
        size == GST_ROUND_UP_N (stride * rows, (gsize) PAGE_BYTES);

    if (size == stride * (rows + 1) && size % PAGE_BYTES != 0)
      explaining.count = 0;
    if (size % stride == 0 || in_pages)
      add (&explaining, stride);
  }
  return explaining;
}

static gboolean
fail_to_choose (const CgsVideo *video, gsize size, const Strides *candidates,
    GError **error)
{
  g_autoptr (GString) list = g_string_new (NULL);

  for (guint i = 0; i < candidates->count; i++) {
    if (i > 0)
      g_string_append (list, i + 1 < candidates->count ? ", " : " or ");
    g_string_append_printf (list, "%" G_GSIZE_FORMAT, candidates->stride[i]);
  }
  return CGS_FAIL (error, GST_STREAM_ERROR, GST_STREAM_ERROR_FORMAT,
      "A buffer of %" G_GSIZE_FORMAT " bytes may hold its %dx%d %s frame in "
      "rows of %s bytes. Set input-stride to the camera's bytes a line",
      size, video->width, video->rows, video->format.name, list->str);
}

gboolean
cgs_stride_infer (
    gsize *stride, const CgsVideo *video, gsize size, GError **error)
{
  const gsize rows = video->rows, exact = size % rows == 0 ? size / rows : 0;
  Strides candidates = list_usual (video, size);

  *stride = video->default_layout.stride[0];
  if (candidates.count == 0)
    return TRUE;
  for (guint i = 0; i < candidates.count; i++) {
    if (candidates.stride[i] == exact) {
      *stride = exact;
      return TRUE;
    }
  }
  if (exact > 0 && exact % 4 == 0) {
    add (&candidates, exact);
  } else {
    const Strides explaining = list_explaining (&candidates, rows, size);

    if (explaining.count > 0)
      candidates = explaining;
  }
  *stride = candidates.stride[0];
  return candidates.count == 1 ||
      fail_to_choose (video, size, &candidates, error);
}
