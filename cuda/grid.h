/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* How a job is dealt out to GPU threads: the contract between the host and the
 * kernels.
 *
 * Most pixels go in groups, one a thread, with vector loads and stores. The few
 * at the ends of each row, where a vector would reach outside it, take a thread
 * each in the first blocks of the grid. */

#pragma once

#include "core/pixel.h"

#define CGS_BLOCK_THREADS 128
#define CGS_VECTOR_BYTES 16
#define CGS_RECIPROCAL_BITS 44

/* The one argument of every kernel. */
typedef struct {
  uint32_t edge_blocks;
  uint32_t groups; /* in all rows together */
  uint32_t groups_per_row;
  uint32_t first_x; /* of a row's first group; 0 if rows are aligned */
  uint64_t reciprocal; /* of groups_per_row, in fixed point */
  int32_t first_row, rows;
  CgsJob job;
} CgsGrid;

/* The pixels of a group: enough to fill a vector store, unless their input
 * would take too many registers. */
CGS_CONSTEXPR int
cgs_group_pixels (CgsShape shape, CgsSample in, CgsSample out)
{
  int pixels = CGS_VECTOR_BYTES / (int) cgs_sample_bytes (out);

  while (cgs_row_bytes (shape, in, 0, pixels) > 64)
    pixels /= 2;
  return pixels;
}
