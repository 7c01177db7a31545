/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* How samples lie in a row. A shape and a sample type name a loader, which
 * serves every format that differs only in channel order or bit depth.
 *
 * Compiled as C for the host and as C++ for the GPU. */

#pragma once

#include "core/common.h"
#include "core/format.h"

/* The most planes that a pixel is computed from, or that an output has. */
#define CGS_MAX_PLANES 3

typedef enum {
  CGS_U8,
  CGS_U16,
  CGS_U32, /* as a store, gray in three bytes and 255 in the fourth */
  CGS_F16,
  CGS_BF16, /* bfloat16, which only arrays have */
  CGS_F32,
  CGS_PAIRS, /* two packed samples in three bytes */
  CGS_QUADS, /* four packed samples in five bytes */
  CGS_N_SAMPLES
} CgsSample;

typedef enum {
  CGS_MONO, /* one sample a pixel */
  CGS_PACKED3, /* three samples a pixel */
  CGS_PACKED4, /* four samples a pixel */
  CGS_FIELDS, /* one word a pixel, with three fields of bits */
  CGS_PACKED422, /* two luma and two chroma samples for two pixels */
  CGS_PLANAR, /* three planes of full width */
  CGS_PLANAR_HALF, /* luma, and two chroma planes of half width */
  CGS_SEMIPLANAR, /* luma, and a plane with a chroma pair for two pixels */
  CGS_SEMIPLANAR_FULL, /* the same, with a pair for every pixel */
  CGS_V210, /* 4:2:2 with three 10-bit samples in each word */
  CGS_BAYER,
  CGS_ALPHA4, /* four samples a pixel, of which the first or last is alpha */
  CGS_N_SHAPES
} CgsShape;

/* Every loader. Each back end instantiates its loop from this list. */
#define CGS_FOR_EACH_LOADER(X) \
  X (MONO, U8)                 \
  X (MONO, U16)                \
  X (MONO, F16)                \
  X (MONO, BF16)               \
  X (MONO, F32)                \
  X (MONO, PAIRS)              \
  X (MONO, QUADS)              \
  X (PACKED3, U8)              \
  X (PACKED3, U16)             \
  X (PACKED3, F16)             \
  X (PACKED3, BF16)            \
  X (PACKED3, F32)             \
  X (PACKED4, U8)              \
  X (PACKED4, U16)             \
  X (PACKED4, F16)             \
  X (PACKED4, BF16)            \
  X (PACKED4, F32)             \
  X (ALPHA4, U8)               \
  X (ALPHA4, U16)              \
  X (ALPHA4, F16)              \
  X (ALPHA4, BF16)             \
  X (ALPHA4, F32)              \
  X (FIELDS, U32)              \
  X (PACKED422, U8)            \
  X (PACKED422, U16)           \
  X (V210, U32)                \
  X (PLANAR, U8)               \
  X (PLANAR, U16)              \
  X (PLANAR, F16)              \
  X (PLANAR, BF16)             \
  X (PLANAR, F32)              \
  X (PLANAR_HALF, U8)          \
  X (PLANAR_HALF, U16)         \
  X (SEMIPLANAR, U8)           \
  X (SEMIPLANAR, U16)          \
  X (SEMIPLANAR_FULL, U8)      \
  X (BAYER, U8)                \
  X (BAYER, U16)               \
  X (BAYER, PAIRS)             \
  X (BAYER, QUADS)

/* Every store. @shape and @in are only passed on to X. */
#define CGS_FOR_EACH_STORE(X, shape, in) \
  X (shape, in, U8)                      \
  X (shape, in, U16)                     \
  X (shape, in, U32) X (shape, in, F16) X (shape, in, BF16) X (shape, in, F32)

CGS_CONSTEXPR ptrdiff_t
cgs_sample_bytes (CgsSample sample)
{
  if (sample == CGS_U8)
    return 1;
  return sample == CGS_U16 || sample == CGS_F16 || sample == CGS_BF16 ? 2 : 4;
}

CGS_CONSTEXPR bool
cgs_is_float (CgsSample sample)
{
  return sample == CGS_F16 || sample == CGS_BF16 || sample == CGS_F32;
}

/* The samples in a macropixel, or 1 if they are not packed. A packed one
 * has one byte more than samples. */
CGS_CONSTEXPR int
cgs_macropixel_samples (CgsSample sample)
{
  if (sample == CGS_QUADS)
    return 4;
  return sample == CGS_PAIRS ? 2 : 1;
}

CGS_CONSTEXPR bool
cgs_has_four_samples (CgsShape shape)
{
  return shape == CGS_PACKED4 || shape == CGS_ALPHA4;
}

/* The planes that a loader reads. */
CGS_CONSTEXPR int
cgs_shape_planes (CgsShape shape)
{
  if (shape == CGS_PLANAR || shape == CGS_PLANAR_HALF)
    return 3;
  return shape == CGS_SEMIPLANAR || shape == CGS_SEMIPLANAR_FULL ? 2 : 1;
}

/* The rows of the input that one row of the output is computed from. */
CGS_CONSTEXPR int
cgs_shape_lines (CgsShape shape)
{
  return shape == CGS_BAYER ? 3 : cgs_shape_planes (shape);
}

/* The number of pixels after which the layout of samples repeats, on a whole
 * byte of every plane. */
CGS_CONSTEXPR int
cgs_period (CgsShape shape, CgsSample sample)
{
  if (cgs_macropixel_samples (sample) > 1)
    return cgs_macropixel_samples (sample);
  if (shape == CGS_V210)
    return 6;
  return shape == CGS_PACKED422 || shape == CGS_PLANAR_HALF ||
          shape == CGS_SEMIPLANAR || shape == CGS_BAYER
      ? 2
      : 1;
}

/* The bytes that @width pixels take in a row of @plane. */
CGS_CONSTEXPR ptrdiff_t
cgs_row_bytes (CgsShape shape, CgsSample sample, int plane, ptrdiff_t width)
{
  const ptrdiff_t size = cgs_sample_bytes (sample);
  const ptrdiff_t pairs = (width + 1) / 2;
  const ptrdiff_t count = cgs_macropixel_samples (sample);

  if (count > 1)
    return (width + count - 1) / count * (count + 1);
  switch (shape) {
    case CGS_PACKED3:
      return 3 * size * width;
    case CGS_PACKED4:
    case CGS_ALPHA4:
      return 4 * size * width;
    case CGS_PACKED422:
      return 4 * size * pairs;
    case CGS_PLANAR_HALF:
      return size * (plane == 0 ? width : pairs);
    case CGS_SEMIPLANAR:
      return size * (plane == 0 ? width : 2 * pairs);
    case CGS_SEMIPLANAR_FULL:
      return size * width * (plane == 0 ? 1 : 2);
    case CGS_V210:
      return (width + 5) / 6 * 16;
    default:
      return size * width;
  }
}

typedef struct {
  CgsShape shape;
  CgsSample sample;
  int slot[3]; /* the place of each component among the samples of a pixel */
} CgsLoader;

#ifndef __CUDACC__
/* The type of a word of @format. */
CgsSample cgs_word_sample (const CgsFormat *format);

/* Finds the loader that reads @format, or only its first component if
 * @first_only. Returns false if there is none. */
bool cgs_loader_find (
    CgsLoader *loader, const CgsFormat *format, bool first_only);
#endif
