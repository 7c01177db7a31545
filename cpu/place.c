/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "cpu/place.h"

/* The fields of an interlaced frame are enlarged apart. */
static CgsTaps
row_taps (const CgsPlacement *job, int32_t y)
{
  const int32_t step = job->interlaced ? 2 : 1, field = y % step;
  CgsTaps taps = cgs_taps ((job->in_height - field + step - 1) / step,
      (job->height - field + step - 1) / step, y / step);

  taps.first = taps.first * step + field;
  taps.second = taps.second * step + field;
  return taps;
}

/* An input row that has been enlarged across. */
typedef struct {
  int32_t y;
  float *values;
} WideRow;

/* Each field keeps its last two rows, which many output rows lie between. */
#define WIDE_ROWS 4

CGS_INLINE void
read_bytes (const CgsPlacement *job, const uint8_t *line, ptrdiff_t across,
    float *restrict grays)
{
  for (ptrdiff_t x = 0; x < job->in_width; x++)
    grays[x] = cgs_gray_of_byte (job, line[x * across]);
}

/* @grays is scratch memory for a row. */
static const float *
wide_row (WideRow *kept, const CgsPlacement *job, const CgsTaps *columns,
    int32_t y, float *grays)
{
  WideRow *row = &kept[y % WIDE_ROWS];
  const uint8_t *in = cgs_placed_pixel (job, 0, y);
  const float *line = job->reads_bytes ? grays : (const float *) in;
  const ptrdiff_t across =
      job->reads_bytes ? 1 : job->across / (ptrdiff_t) sizeof (float);

  if (row->y == y)
    return row->values;
  if (job->reads_bytes && job->across == 1)
    read_bytes (job, in, 1, grays);
  else if (job->reads_bytes)
    read_bytes (job, in, job->across, grays);
  for (int32_t x = 0; x < job->width; x++)
    row->values[x] = cgs_between (line[columns[x].first * across],
        line[columns[x].second * across], columns[x].share);
  row->y = y;
  return row->values;
}

size_t
cgs_enlarge_scratch (const CgsPlacement *job)
{
  return ((1 + WIDE_ROWS) * sizeof (float) + sizeof (CgsTaps)) * job->width;
}

void
cgs_enlarge_run (
    const CgsPlacement *job, const CgsBand *band, CgsCpuFlags flags)
{
  const ptrdiff_t width = job->width;
  float *values = band->scratch;
  CgsTaps *columns = (CgsTaps *) (values + (1 + WIDE_ROWS) * width);
  const CgsJob storing = cgs_storing_job (
      &job->store, values, job->out, job->out_stride, job->width);
  const CgsDivision division = cgs_divide_rows (&storing, flags);
  WideRow kept[WIDE_ROWS];

  for (int i = 0; i < WIDE_ROWS; i++)
    kept[i] = (WideRow){ -1, values + (1 + i) * width };
  for (int32_t x = 0; x < width; x++)
    columns[x] = cgs_taps (job->in_width, job->width, x);
  for (int32_t y = band->first; y < band->end; y++) {
    const CgsTaps rows = row_taps (job, y);
    const float *first = wide_row (kept, job, columns, rows.first, values);
    const float *second = wide_row (kept, job, columns, rows.second, values);

    for (ptrdiff_t x = 0; x < width; x++)
      values[x] = cgs_between (first[x], second[x], rows.share);
    cgs_convert_row (&storing, &division, y);
    for (ptrdiff_t x = 0; job->narrowing.limit && x < width; x++)
      cgs_narrow_stored (job->narrowing, job->out + y * job->out_stride, x);
  }
}

static void
fill_bar (
    const CgsBorders *borders, const CgsRectangle *bar, const CgsBand *band)
{
  const ptrdiff_t bytes = (ptrdiff_t) bar->width * borders->pixel_bytes;
  const uint32_t pattern = borders->pattern;

  for (int32_t y = band->first; y < band->end && y < bar->height; y++) {
    uint8_t *line = borders->out + (bar->top + y) * borders->out_stride +
        (ptrdiff_t) bar->left * borders->pixel_bytes;

    for (ptrdiff_t i = 0; i < bytes / 4; i++)
      memcpy (line + 4 * i, &pattern, 4);
    memcpy (line + bytes / 4 * 4, &pattern, bytes % 4);
  }
}

void
cgs_borders_run (const CgsBorders *borders, const CgsBand *band)
{
  fill_bar (borders, &borders->bar[0], band);
  fill_bar (borders, &borders->bar[1], band);
}
