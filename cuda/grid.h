/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* How a job is dealt out to GPU threads: the contract between the host and the
 * kernels.
 *
 * Most pixels go in groups, one a thread, with vector loads and stores. The few
 * at the ends of each row, where a vector would reach outside it, take a thread
 * each in the first blocks of the grid, which are called edge blocks. The
 * pictures of a batch follow each other in both parts, so that small ones fill
 * the blocks. */

#pragma once

#include "core/step.h"
#include "cuda/mosaic.h"
#include "cuda/tiling.h"

#define CGS_BLOCK_THREADS 128
#define CGS_VECTOR_BYTES 16
#define CGS_RECIPROCAL_BITS 44

/* The most pixels in a launch of groups, and the most blocks along y or z. */
#define CGS_MAX_LAUNCH_PIXELS (1U << 31)
#define CGS_MAX_LAYERS 65535U

static inline uint32_t
cgs_divide_up (uint32_t a, uint32_t b)
{
  return (a + b - 1) / b;
}

/* The loaders that have a tone kernel of their own: the gray between two steps,
 * video's luma, and video's colours if they are decoded. Two more kernels read
 * any loader. A launch with tables has larger blocks, of which only a few stay
 * on each multiprocessor. */
#define CGS_FOR_EACH_TONE_LOADER(X) \
  X (MONO, F32)                     \
  X (MONO, U8)                      \
  X (FIELDS, U32) X (PLANAR_HALF, U16) X (SEMIPLANAR, U8) X (SEMIPLANAR, U16)
#define CGS_TONE_PIXELS 8
#define CGS_TONE_THREADS 384
#define CGS_TONE_LEAST_THREADS 256 /* of a block that has tables */
#define CGS_TONE_BLOCKS 2

/* The loaders that have a kernel for shrinking batches of narrow pictures. */
#define CGS_FOR_EACH_NARROW_LOADER(X) \
  X (MONO, U8) X (PACKED3, U8) X (PLANAR, U8)

/* The rows of a block that enlarges: no more than a warp has threads. */
#define CGS_ENLARGED_ROWS 32

/* The spots of a thread that finds percentiles. */
#define CGS_THREAD_SPOTS 16

/* Every group is aligned to a vector in the input, and for Bayer in the output
 * too. */
#define CGS_GRID_ALIGNED 1U
#define CGS_GRID_BATCHED (1U << 31) /* the batch has an axis */

/* The one argument of a pass, and the first of a tone step. All that a thread
 * needs before its first load comes first, and shares one line of the constant
 * cache. */
typedef struct {
  uint32_t edge_blocks;
  uint32_t groups; /* in all rows of a picture together */
  uint32_t groups_per_row;
  uint32_t first_x; /* the input column of a row's first group */
  uint64_t reciprocal; /* of groups_per_row, in fixed point */
  int32_t first_y; /* the first output row, plus the job's top */
  uint32_t flags;
  CgsJob job;
  int32_t rows; /* of the output */
  int32_t rows_ahead; /* a group prefetches the input this far below it */
  uint32_t blocks, block_rows, layers; /* of the whole launch */
  union {
    CgsTiling tiling; /* takes the place of the groups if the job resizes */
    CgsMosaic mosaic; /* for groups of Bayer */
  };
  struct {
    uint64_t reciprocal; /* for cgs_quotient () */
    uint32_t threads;
  } per_picture[2]; /* in the edge blocks and in the others */
  CgsBatch batch;
} CgsGrid;

/* The largest power of two, up to a whole vector, that divides @bytes. */
CGS_CONSTEXPR int
cgs_access_bytes (int bytes)
{
  return (bytes & -bytes) < CGS_VECTOR_BYTES ? bytes & -bytes
                                             : CGS_VECTOR_BYTES;
}

/* The pixels in a row of a group: enough to fill a vector store, unless their
 * input would take too many registers. */
CGS_CONSTEXPR int
cgs_group_pixels (CgsShape shape, CgsSample in, CgsSample out)
{
  int pixels = CGS_VECTOR_BYTES / (int) cgs_sample_bytes (out);

  /* Whole macropixels of six pixels fill three vectors, not one. */
  if (shape == CGS_V210)
    pixels *= 3;
  /* Packed macropixels must add up to whole registers. */
  while (cgs_row_bytes (shape, in, 0, pixels) % 4 != 0)
    pixels *= 2;
  while (pixels > 1 &&
      cgs_row_bytes (shape, in, 0, pixels) > (shape == CGS_BAYER ? 24 : 64))
    pixels /= 2;
  return pixels;
}

/* The pixels in a thread's group when it resizes. Each has a total in the
 * thread's registers. */
CGS_CONSTEXPR int
cgs_strip_pixels (CgsShape shape, CgsSample in)
{
  if (shape == CGS_MONO)
    return cgs_group_pixels (shape, in, in == CGS_U8 ? CGS_U8 : CGS_U16);
  return cgs_group_pixels (shape, in, shape == CGS_V210 ? CGS_F32 : CGS_U16);
}

/* The rows of a group. Bayer rows share their input with their neighbours,
 * which saves most where samples must be picked apart. */
CGS_CONSTEXPR int
cgs_group_rows (CgsShape shape, CgsSample in)
{
  if (shape != CGS_BAYER)
    return 1;
  return in == CGS_U8 ? 2 : 4;
}

/* A tile of a kernel that turns has this many bytes in a row, and is square. */
#define CGS_TILE_BYTES 8

/* The tiles in a row of a block that turns. */
CGS_CONSTEXPR int
cgs_turn_tiles_across (bool transposes)
{
  return transposes ? 8 : CGS_WARP_THREADS;
}

/* The input pixel that a thread converts, or the first pixel of its group. */
typedef struct {
  uint32_t x;
  int32_t y;
  CgsOffsets picture;
  uint32_t nth; /* picture of the launch */
} CgsPoint;

CGS_INLINE bool
cgs_grid_is_batched (const CgsGrid *grid, CgsShape shape)
{
  return cgs_takes_batches (shape) &&
      __builtin_expect (grid->flags & CGS_GRID_BATCHED, 0);
}

/* A shape that takes no batches has no other flag, which saves an
 * instruction. */
CGS_INLINE bool
cgs_grid_is_aligned (const CgsGrid *grid, CgsShape shape)
{
  return cgs_takes_batches (shape) ? grid->flags & CGS_GRID_ALIGNED
                                   : grid->flags;
}

/* Finds the picture of @thread. Returns the index that the thread would have in
 * the first picture, or UINT32_MAX if it lies past the last. */
CGS_INLINE uint32_t
cgs_grid_find_picture (
    const CgsGrid *grid, CgsShape shape, uint32_t thread, CgsPoint *point)
{
  const uint32_t first_grouped = grid->edge_blocks * CGS_BLOCK_THREADS;
  const bool is_group = thread >= first_grouped;
  uint32_t nth;

  point->picture.in = point->picture.out = point->nth = 0;
  if (!cgs_grid_is_batched (grid, shape))
    return thread;
  nth = cgs_quotient (thread - (is_group ? first_grouped : 0),
      grid->per_picture[is_group].reciprocal);
  point->nth = nth;
  point->picture = cgs_batch_offsets (&grid->batch, nth);
  return nth < cgs_batch_count (&grid->batch)
      ? thread - nth * grid->per_picture[is_group].threads
      : UINT32_MAX;
}

/* Returns whether @thread converts a group. A group has @rows of @pixels,
 * but those at the bottom may be cut short. Bayer groups lie higher than @point
 * by the mosaic's lead, so those at the top may be too. */
CGS_INLINE bool
cgs_grid_group (const CgsGrid *grid, uint32_t thread, uint32_t pixels, int rows,
    CgsPoint *point)
{
  /* In the edge blocks this wraps around, to more than any count. */
  const uint32_t group = thread - grid->edge_blocks * CGS_BLOCK_THREADS;
  const uint32_t nth_row = group * grid->reciprocal >> CGS_RECIPROCAL_BITS;

  point->x = grid->first_x + (group - nth_row * grid->groups_per_row) * pixels;
  point->y = grid->first_y + (int32_t) nth_row * rows;
  return group < grid->groups;
}

/* Returns whether @thread converts a single pixel. */
CGS_INLINE bool
cgs_grid_edge (
    const CgsGrid *grid, uint32_t thread, uint32_t pixels, CgsPoint *point)
{
  const uint32_t grouped = grid->groups_per_row * pixels;
  const uint32_t per_row = grid->job.width - grouped;

  if (thread >= per_row * grid->rows)
    return false;
  point->x = grid->job.left + thread % per_row;
  point->x += point->x < grid->first_x ? 0 : grouped;
  point->y = grid->first_y + (int32_t) (thread / per_row);
  return true;
}

#ifndef __CUDACC__
/* Deals out rows @first_row up to @end_row of each picture of a @batch. */
void cgs_grid_deal (CgsGrid *grid, const CgsJob *job, const CgsBatch *batch,
    int32_t first_row, int32_t end_row);

/* The same for a tone step. Without groups, every pixel takes a thread. */
void cgs_grid_deal_tone (CgsGrid *grid, const CgsJob *job,
    const CgsBatch *batch, bool in_groups, int32_t first_row, int32_t end_row);

/* Whether each store of a warp fills one run of bytes. Other stores to host
 * memory can take ten times as long as a download. */
bool cgs_stores_coalesce (const CgsJob *job);
#endif
