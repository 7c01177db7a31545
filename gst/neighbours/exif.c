/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gst/neighbours/exif.h"

#include <string.h>

#define MARKER 0xff
#define START_OF_IMAGE 0xd8
#define START_OF_SCAN 0xda
#define APP1 0xe1
#define EXIF_NAME "Exif\0"

#define TIFF_HEADER_BYTES 8
#define ENTRY_BYTES 12
#define ENTRY_VALUE_AT 8
#define ORIENTATION_TAG 0x112

/* What makes a picture upright, for each value of the tag. */
static const GstVideoOrientationMethod methods[] = {
  [2] = GST_VIDEO_ORIENTATION_HORIZ,
  [3] = GST_VIDEO_ORIENTATION_180,
  [4] = GST_VIDEO_ORIENTATION_VERT,
  [5] = GST_VIDEO_ORIENTATION_UL_LR,
  [6] = GST_VIDEO_ORIENTATION_90R,
  [7] = GST_VIDEO_ORIENTATION_UR_LL,
  [8] = GST_VIDEO_ORIENTATION_90L,
};

/* Reads a number of @n bytes, in the byte order that the TIFF header gives. */
static guint32
read_number (const guint8 *tiff, gsize at, gint n)
{
  guint32 number = 0;

  for (gint i = 0; i < n; i++)
    number = number << 8 | tiff[at + (tiff[0] == 'M' ? i : n - 1 - i)];
  return number;
}

/* The value of the tag in the first directory of a TIFF structure, or 0. */
static guint
read_tag (const guint8 *tiff, gsize size)
{
  gsize at = size >= TIFF_HEADER_BYTES ? read_number (tiff, 4, 4) : size;
  guint entries;

  if (at >= size || size - at < 2)
    return 0;
  entries = read_number (tiff, at, 2);
  for (at += 2; entries-- > 0 && size - at >= ENTRY_BYTES; at += ENTRY_BYTES) {
    if (read_number (tiff, at, 2) == ORIENTATION_TAG)
      return read_number (tiff, at + ENTRY_VALUE_AT, 2);
  }
  return 0;
}

/* A segment is a marker of two bytes, and then a length that counts itself. */
gboolean
cgs_exif_read_orientation (
    const guint8 *data, gsize size, GstVideoOrientationMethod *method)
{
  gsize at = 2;
  guint value = 0;

  if (size < 3 || data[0] != MARKER || data[1] != START_OF_IMAGE ||
      data[2] != MARKER)
    return FALSE;
  while (
      at + 4 <= size && data[at] == MARKER && data[at + 1] != START_OF_SCAN) {
    const gsize name = at + 4, tiff = name + sizeof (EXIF_NAME);
    const gsize end = at + 2 + (data[at + 2] << 8 | data[at + 3]);

    if (data[at + 1] == APP1 && tiff <= MIN (end, size) &&
        memcmp (data + name, EXIF_NAME, sizeof (EXIF_NAME)) == 0) {
      value = read_tag (data + tiff, MIN (end, size) - tiff);
      break;
    }
    /* Any marker may follow bytes of fill. */
    at = data[at + 1] == MARKER ? at + 1 : end;
  }
  *method = methods[value < G_N_ELEMENTS (methods) ? value : 0];
  return TRUE;
}
