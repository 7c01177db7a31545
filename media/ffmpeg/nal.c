/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "media/ffmpeg/nal.h"

#define H264_SPS 7

/* Parameter sets come before the slices, but may follow a long SEI. */
#define SEARCHED_BYTES 4096

/* It looks at every byte, and so needs to know no framing. After the profile,
 * the constraints and the level come two Exp-Golomb codes: the set's id, of at
 * most 11 bits, and the chroma format, which for 0 is a single bit of 1. */
gboolean
cgs_h264_may_be_monochrome (const guint8 *data, gsize size)
{
  for (gsize i = 2; i + 6 <= MIN (size, SEARCHED_BYTES); i++) {
    const guint codes = data[i + 4] << 8 | data[i + 5];

    /* The two bytes before end a start code, or a length below 512. */
    if (data[i - 2] <= 1 && (data[i] & 0x9f) == H264_SPS &&
        data[i + 1] == CGS_H264_HIGH_PROFILE && codes >= 1 << 10 &&
        codes >> (2 * g_bit_storage (codes) - 18) & 1)
      return TRUE;
  }
  return FALSE;
}
