/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Where the pictures of a batch lie. They are numbered along a few axes, the
 * first of which runs fastest.
 *
 * Compiled as C for the host and as C++ for the GPU. */

#pragma once

#include "core/loader.h"

#define CGS_BATCH_AXES 4

/* In bytes, on the two sides of a conversion. */
typedef struct {
  ptrdiff_t in, out;
} CgsOffsets;

typedef struct {
  CgsOffsets stride;
  uint64_t reciprocal; /* of the size, for cgs_quotient () */
  uint32_t size;
} CgsBatchAxis;

/* All zeros is a single picture. */
typedef struct {
  uint32_t n_axes;
  uint32_t first, last; /* of the pictures that are to be converted */
  CgsBatchAxis axis[CGS_BATCH_AXES];
} CgsBatch;

/* Whether a loader can read a batch. No array has the other shapes, so their
 * kernels leave out the code for batches. */
CGS_CONSTEXPR bool
cgs_takes_batches (CgsShape shape)
{
  return shape <= CGS_FIELDS || shape == CGS_PLANAR || shape == CGS_ALPHA4;
}

CGS_INLINE uint32_t
cgs_batch_count (const CgsBatch *batch)
{
  return batch->last - batch->first + 1;
}

/* Divides @number, which must be below UINT32_MAX, by a multiplication. The
 * @reciprocal of the divisor comes from cgs_reciprocal (). */
CGS_INLINE uint32_t
cgs_quotient (uint32_t number, uint64_t reciprocal)
{
  const uint64_t next = number + 1;

  return (uint32_t) ((next * (uint32_t) (reciprocal >> 32) +
                         (next * (uint32_t) reciprocal >> 32)) >>
      32);
}

/* The offsets from picture 0 to the picture that comes @nth after the batch's
 * first. */
CGS_INLINE CgsOffsets
cgs_batch_offsets (const CgsBatch *batch, uint32_t nth)
{
  CgsOffsets offsets = { 0, 0 };
  uint32_t rest = batch->first + nth;

  CGS_NO_UNROLL
  for (uint32_t i = 0; i < batch->n_axes; i++) {
    const CgsBatchAxis *axis = &batch->axis[i];
    const uint32_t quotient = cgs_quotient (rest, axis->reciprocal);
    const uint32_t place = rest - quotient * axis->size;

    offsets.in += place * axis->stride.in;
    offsets.out += place * axis->stride.out;
    rest = quotient;
  }
  return offsets;
}

#ifndef __CUDACC__
static inline uint64_t
cgs_reciprocal (uint32_t divisor)
{
  return UINT64_MAX / divisor;
}

/* Repeats all of @batch along one more axis. It must have fewer than
 * CGS_BATCH_AXES before, and fewer than 2^31 pictures afterwards. */
static inline void
cgs_batch_repeat (CgsBatch *batch, uint32_t size, CgsOffsets stride)
{
  batch->last = cgs_batch_count (batch) * size - 1;
  batch->axis[batch->n_axes++] =
      (CgsBatchAxis){ stride, cgs_reciprocal (size), size };
}
#endif
