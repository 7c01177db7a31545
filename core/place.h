/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The arithmetic of the steps that put gray in its place in the output, for the
 * CPU and the GPU alike: turning, enlarging and borders. */

#pragma once

#include "core/pixel.h"

typedef struct {
  int32_t left, top, width, height;
} CgsRectangle;

/* Rows and columns are swapped first, and then mirrored. */
typedef struct {
  bool transposes, mirrors_x, mirrors_y;
} CgsOrientation;

/* Fits the samples of a 16-bit store to a format of fewer bits, such as P010:
 * each is clamped to @limit, and then shifted to the left. */
typedef struct {
  uint16_t limit; /* or 0 to leave samples as they are */
  uint8_t shift;
} CgsNarrowing;

/* Gray that goes to a rectangle of the output. A step that turns it copies
 * finished pixels. One that enlarges it reads floats or bytes. */
typedef struct {
  const uint8_t *in; /* the top left pixel, once upright */
  ptrdiff_t across, down; /* to the next pixel, in bytes */
  int32_t in_width, in_height; /* upright */
  uint8_t *out;
  ptrdiff_t out_stride;
  int32_t width, height;
  bool transposes, interlaced;
  bool reads_bytes;
  CgsLevel of_bytes; /* takes those bytes to gray from 0 to 1 */
  CgsNarrowing narrowing;
  CgsPlan store; /* only its scale, offset and store are used */
} CgsPlacement;

typedef struct {
  uint8_t *out;
  ptrdiff_t out_stride;
  CgsRectangle bar[2]; /* the second is no smaller than the first */
  int32_t pixel_bytes;
  uint32_t pattern; /* the border pixel, repeated to fill four bytes */
} CgsBorders;

/* Narrows each of four samples. */
CGS_INLINE uint64_t
cgs_narrow (CgsNarrowing how, uint64_t samples)
{
  uint64_t narrowed = 0;

  for (int i = 0; i < 64; i += 16) {
    const uint64_t sample = samples >> i & UINT16_MAX;

    narrowed |= (sample < how.limit ? sample : how.limit) << (i + how.shift);
  }
  return narrowed;
}

CGS_INLINE const uint8_t *
cgs_placed_pixel (const CgsPlacement *job, ptrdiff_t x, ptrdiff_t y)
{
  return job->in + x * job->across + y * job->down;
}

/* The two input pixels that an output pixel lies between, along one axis. */
typedef struct {
  int32_t first, second;
  float share; /* of the second */
} CgsTaps;

/* Pixels have their centres at halves, and the edges are clamped. */
CGS_INLINE CgsTaps
cgs_taps (uint32_t in_pixels, uint32_t out_pixels, uint32_t i)
{
  const uint32_t centre = (2 * i + 1) * in_pixels, unit = 2 * out_pixels;
  const uint32_t at = centre > out_pixels ? centre - out_pixels : 0;
  const uint32_t first = at / unit, rest = at % unit;
  const CgsTaps taps = { (int32_t) first,
    (int32_t) first + (rest > 0 && first + 1 < in_pixels),
    (float) rest / (float) unit };

  return taps;
}

/* Pixels are interpolated across a row first, and then between two rows. */
CGS_INLINE float
cgs_between (float first, float second, float share)
{
  return first + (second - first) * share;
}

CGS_INLINE float
cgs_gray_of_byte (const CgsPlacement *job, uint8_t byte)
{
  return (float) (int32_t) byte * job->of_bytes.scale + job->of_bytes.offset;
}

/* Narrows a sample that has been stored. The compiler vectorises a loop of
 * this, but not one of cgs_narrow (). */
CGS_INLINE void
cgs_narrow_stored (CgsNarrowing how, uint8_t *line, ptrdiff_t x)
{
  uint16_t sample;

  memcpy (&sample, line + 2 * x, sizeof (sample));
  sample = (uint16_t) ((sample < how.limit ? sample : how.limit) << how.shift);
  memcpy (line + 2 * x, &sample, sizeof (sample));
}
