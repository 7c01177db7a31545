/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* How a job that resizes is dealt out to GPU threads: the contract between the
 * host and those kernels.
 *
 * A block makes a tile of the output, in the two phases of core/mean.h. First
 * each warp adds up a strip of input columns, a group of them for each thread.
 * Then the block adds across the strips.
 *
 * A tile has an output row for each warp. Tall pixels would leave the GPU too
 * few warps that way, so their tile is one row, whose input rows the warps
 * share. In a wide tile, a thread makes a column of the output. In a narrow
 * one, a team of threads makes each pixel. */

#pragma once

#include "core/mean.h"

#define CGS_WARP_THREADS 32
#define CGS_STRIP_BITS 2
#define CGS_TILE_STRIPS (1 << CGS_STRIP_BITS)

/* The output pixels of a thread that halves. */
#define CGS_HALVED_PIXELS 8

/* The groups of input columns that a block of cuda/narrow.cuh adds up. */
#define CGS_NARROW_GROUPS 256

/* The kernels of cuda/shortcuts.cuh and cuda/narrow.cuh, which may replace a
 * loader's own. */
typedef enum {
  CGS_NO_SHORTCUT,
  CGS_SHORTCUT_HALVES,
  CGS_SHORTCUT_ENDS,
  CGS_SHORTCUT_NARROW,
} CgsShortcut;

/* The output rows that a launch makes of one field. */
typedef struct {
  CgsAxis axis;
  uint32_t first, end; /* among the rows of the field */
  int32_t in_y, out_y; /* of the field's top rows */
} CgsFieldRows;

/* It repeats what a thread needs of the job before its first load, since each
 * line of the constant cache that it touches delays that load. */
typedef struct {
  uint32_t width; /* of a tile, in output pixels */
  uint32_t in_width; /* the most input columns that a tile covers */
  uint32_t left, right; /* of the source */
  uint32_t first_grouped, end_grouped; /* the columns that groups can load */
  uint32_t share_bits; /* 2 to this power of warps share an output row */
  uint32_t strip_rows; /* the most input rows that a warp adds up */
  uint32_t step; /* from one row of a field to the next */
  uint32_t team_bits; /* a team has 2 to this power of threads */
  bool has_teams;
  bool bytes_fit_32; /* an output pixel's total of bytes fits 32 bits */
  uint8_t shortcut; /* a CgsShortcut */
  CgsAxis columns;
  CgsFieldRows field[2]; /* of even and odd layers of blocks */
  /* For narrow pictures: the groups in a row, the output rows of a block, and
   * what cgs_quotient () needs to divide by the first and by the width. */
  uint32_t row_groups, block_rows;
  uint64_t per_row_group, per_column;
} CgsTiling;

typedef struct {
  const CgsFieldRows *field;
  uint32_t x, row; /* its first output column, and its first row of the field */
  /* The input columns that it covers, and perhaps the next. */
  uint32_t first, end;
} CgsTile;

/* The tile of a block. It may reach beyond the last column and row. */
CGS_INLINE CgsTile
cgs_tile (
    const CgsTiling *tiling, uint32_t block_x, uint32_t block_y, uint32_t layer)
{
  const uint32_t x = block_x * tiling->width;
  const uint32_t first = tiling->left + cgs_axis_floor (&tiling->columns, x);
  const uint32_t end = first + tiling->in_width;
  const CgsFieldRows *field = &tiling->field[layer % 2];
  const CgsTile tile = { field, x,
    field->first + (block_y << CGS_STRIP_BITS >> tiling->share_bits), first,
    end < tiling->right ? end : tiling->right };

  return tile;
}

/* Part @n of a span, where parts have @pixels. Past the span it is empty. */
CGS_INLINE CgsSpan
cgs_span_part (const CgsAxis *axis, CgsSpan span, uint32_t n, uint32_t pixels)
{
  const int32_t length = (int32_t) (pixels * axis->in_length);
  const int32_t rest = span.end - (int32_t) n * length;
  const CgsSpan part = { span.first + n * pixels, n == 0 ? span.start : 0,
    rest < length ? rest : length };

  return part;
}

/* The input rows of its field that a strip of @tile adds up. Below the rows of
 * the launch there are none. */
CGS_INLINE CgsSpan
cgs_strip_span (const CgsTiling *tiling, const CgsTile *tile, uint32_t strip)
{
  const CgsAxis *axis = &tile->field->axis;
  const uint32_t below = strip >> tiling->share_bits;
  CgsSpan span = cgs_span_part (axis, cgs_span (axis, tile->row + below),
      strip - (below << tiling->share_bits), tiling->strip_rows);

  if (tile->row + below >= tile->field->end)
    span.end = 0;
  return span;
}

/* The place of a thread in a tile that has teams. */
typedef struct {
  uint32_t x, row; /* of its pixel, counted from the tile's first */
  uint32_t member;
} CgsTeam;

CGS_INLINE CgsTeam
cgs_team (const CgsTiling *tiling, uint32_t thread)
{
  const uint32_t in_row =
      thread & ((CGS_WARP_THREADS << tiling->share_bits) - 1);
  const CgsTeam team = { in_row >> tiling->team_bits,
    thread / CGS_WARP_THREADS >> tiling->share_bits,
    thread & ((1U << tiling->team_bits) - 1) };

  return team;
}

/* Whether the pixel at @x and @row, counted from the tile's first, is made. */
CGS_INLINE bool
cgs_tile_has (const CgsTiling *tiling, const CgsJob *job, const CgsTile *tile,
    uint32_t x, uint32_t row)
{
  const bool has_column =
      x < tiling->width && tile->x + x < (uint32_t) job->width;
  const bool has_row = tile->row + row < tile->field->end;

  return has_column && has_row;
}

/* The output row that is @row below the tile's first. */
CGS_INLINE int32_t
cgs_tile_y (const CgsTiling *tiling, const CgsTile *tile, uint32_t row)
{
  return tile->field->out_y + (int32_t) ((tile->row + row) * tiling->step);
}
