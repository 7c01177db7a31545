/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "cpu/tone.h"

#include "cpu/portable.h"

/* This many spots are prefetched at once. */
#define SPOT_STRIP 32

/* Converting one spot alone takes as long as this many pixels of a whole
 * row. */
#define PIXELS_PER_LONE_SPOT 16

/* A band of a tone step, as one thread makes it. */
typedef struct {
  const CgsJob *job;
  const CgsTone *tone;
  const CgsBand *band;
  CgsCpuFlags flags;
  const CgsToneLoops *loops;
  CgsJob loading[3]; /* each makes the levels of a channel, for one strip */
  int32_t fetched; /* the input row that those point at */
  float *values, *totals; /* rows of scratch memory */
  float *levels; /* three strips of it */
  ptrdiff_t strip; /* the floats that each has room for */
} Toning;

static ptrdiff_t
pitch_of (const CgsJob *job)
{
  return cgs_round_up (job->width, CGS_TONE_GROUP);
}

static ptrdiff_t
strip_of (const CgsJob *job)
{
  return pitch_of (job) < CGS_TONE_STRIP ? pitch_of (job) : CGS_TONE_STRIP;
}

size_t
cgs_tone_scratch (const CgsJob *job)
{
  return sizeof (float) * (2 * pitch_of (job) + 3 * strip_of (job)) +
      CGS_CACHE_LINE;
}

static void
decode_values (const CgsSegment *table, float weight, bool starts,
    float *levels, float *light, ptrdiff_t count)
{
  for (ptrdiff_t x = 0; x < count; x++)
    levels[x] = cgs_decode_place (levels[x]);
  for (ptrdiff_t x = 0; x < count; x++) {
    light[x] = (starts ? CGS_NO_LIGHT : light[x]) +
        cgs_decode (table, levels[x]) * weight;
  }
}

static void
curve_values (
    const CgsSegment *table, float to_curve, float *values, ptrdiff_t count)
{
  for (ptrdiff_t x = 0; x < count; x++)
    values[x] = cgs_curve_place (to_curve, values[x]);
  for (ptrdiff_t x = 0; x < count; x++)
    values[x] = cgs_curve (table, values[x]);
}

static void
contrast_values (CgsContrast contrast, float *values, ptrdiff_t count)
{
  for (ptrdiff_t x = 0; x < count; x++)
    values[x] = cgs_apply_contrast (&contrast, values[x]);
}

static void
add_values (float *restrict totals, const float *restrict values, float share,
    ptrdiff_t count)
{
  for (ptrdiff_t x = 0; x < count; x++)
    totals[x] += values[x] * share;
}

/* With a byte of alpha, gray is finite and alpha lies from 0 to 1. So blending
 * gives what cgs_flatten () does, and has no branch that would prevent
 * vectorising. */
CGS_INLINE void
flatten_bytes (ptrdiff_t step, CgsAlpha alpha, const uint8_t *restrict row,
    float *restrict values, ptrdiff_t width)
{
  for (ptrdiff_t x = 0; x < width; x++)
    values[x] = cgs_blend (
        values[x], (float) row[x * step] * alpha.unit, alpha.background);
}

static void
flatten_values (
    CgsAlpha alpha, const uint8_t *row, float *values, ptrdiff_t count)
{
  flatten_bytes (1, alpha, row, values, count);
}

static const CgsToneLoops portable_loops = { decode_values, curve_values,
  contrast_values, flatten_values };

/* Flattens @width values, from input column @x of row @y on. */
static void
flatten (
    const Toning *self, int32_t x, int32_t y, float *values, ptrdiff_t width)
{
  const CgsAlpha alpha = self->tone->alpha;
  const uint8_t *row =
      cgs_alpha_row (&alpha, self->loading, y) + (ptrdiff_t) x * alpha.step;

  if (alpha.sample == CGS_U8 && alpha.step == 1) {
    self->loops->flatten (alpha, row, values, width);
  } else if (alpha.sample == CGS_U8) {
    flatten_bytes (alpha.step, alpha, row, values, width);
  } else {
    for (ptrdiff_t i = 0; i < width; i++)
      values[i] = cgs_flatten (
          values[i], cgs_load_alpha (&alpha, row, i), alpha.background);
  }
}

static void
fetch (Toning *self, int32_t y)
{
  if (!self->band->fetch || y == self->fetched)
    return;
  self->band->fetch (self->loading, y, self->band->data);
  self->loading[1].in[0] = self->loading[2].in[0] = self->loading[0].in[0];
  self->fetched = y;
}

/* Where the levels of a strip's channel @i go, on the way to its @values. */
static float *
levels_of (const Toning *self, ptrdiff_t i, float *values)
{
  return self->tone->decode ? self->levels + i * self->strip : values;
}

/* Takes the levels of a strip through the tables. */
static void
apply_tables (const Toning *self, float *values, ptrdiff_t count)
{
  const CgsTone *tone = self->tone;

  for (int i = 0; tone->decode && i < tone->channels; i++) {
    self->loops->decode (tone->decode, tone->weight[i], i == 0,
        levels_of (self, i, values), values, count);
  }
  if (tone->curve)
    self->loops->curve (tone->curve, tone->to_curve, values, count);
}

/* Makes the values of a strip of the spots. Each lies far from the last, so all
 * are prefetched before any is read. */
static void
find_lone_spots (Toning *self, int32_t first, int32_t count)
{
  const CgsJob *job = self->job;
  float *values = self->values + first;
  int32_t x[SPOT_STRIP], y[SPOT_STRIP];

  for (int32_t n = 0; n < count; n++) {
    cgs_find_spot (job, self->tone, first + n, &x[n], &y[n]);
    __builtin_prefetch (
        (void *) ((uintptr_t) job->in[0].data + y[n] * job->in[0].stride +
            cgs_row_bytes (job->plan.shape, job->plan.in, 0, x[n])));
  }
  for (int32_t n = 0; n < count; n++) {
    fetch (self, y[n]);
    for (int i = 0; i < self->tone->channels; i++)
      levels_of (self, i, values)[n] =
          cgs_portable_level (&self->loading[i], x[n], y[n]);
  }
  apply_tables (self, values, count);
  for (int32_t n = 0; self->tone->alpha.step > 0 && n < count; n++) {
    fetch (self, y[n]);
    flatten (self, x[n], y[n], values + n, 1);
  }
}

/* Makes the @values of a strip of input row @y. */
static void
find_strip (
    Toning *self, int32_t y, int32_t first, int32_t count, float *values)
{
  CgsDivision division;

  for (int i = 0; i < self->tone->channels; i++) {
    self->loading[i].left = self->job->left + first;
    self->loading[i].width = count;
    self->loading[i].out = (uint8_t *) levels_of (self, i, values);
  }
  division = cgs_divide_rows (self->loading, self->flags);
  cgs_convert_channels (
      self->loading, self->tone->channels, &division, y - self->job->top);
  apply_tables (self, values, count);
  if (self->tone->alpha.step > 0)
    flatten (self, self->job->left + first, y, values, count);
}

/* Makes the @values of input row @y. Strips keep the tables in the first-level
 * cache, and give the prefetches of the next strip time to finish. */
static void
find_row (Toning *self, int32_t y, int32_t width, float *values)
{
  const CgsTone *tone = self->tone;
  const int32_t strip = tone->decode || tone->curve ? CGS_TONE_STRIP : width;

  fetch (self, y);
  for (int32_t x = 0; x < width; x += strip)
    find_strip (self, y, x, width - x < strip ? width - x : strip, values + x);
}

/* Makes the values of the spots. Where they lie close together, it picks them
 * from whole rows, which it makes in the totals. */
static void
find_spots (Toning *self)
{
  const int32_t count = self->job->width, width = self->tone->sampled_width;
  const int32_t pixels = width * self->tone->sampled_height;

  if (width > count || pixels > PIXELS_PER_LONE_SPOT * count) {
    for (int32_t n = 0; n < count; n += SPOT_STRIP)
      find_lone_spots (
          self, n, count - n < SPOT_STRIP ? count - n : SPOT_STRIP);
    return;
  }
  for (int32_t y = 0, n = 0; n < count; y++) {
    find_row (self, self->job->top + y, width, self->totals);
    if (pixels == count) {
      memcpy (self->values + n, self->totals, width * sizeof (float));
      n += width;
      continue;
    }
    for (; n < count; n++) {
      const int32_t x = (int32_t) cgs_spot_pixel (pixels, n) - y * width;

      if (x >= width)
        break;
      self->values[n] = self->totals[x];
    }
  }
}

/* Makes the means of output row @y in the totals. The values of a row that it
 * shares with the one above are still there. */
static void
find_means (Toning *self, int32_t y)
{
  const CgsField *field = &self->job->area.field[0];
  const ptrdiff_t width = self->job->width;

  memset (self->totals, 0, width * sizeof (float));
  for (CgsSpan span = cgs_span (&field->rows, y); span.end > 0;) {
    if (span.start == 0 || y == self->band->first)
      find_row (self, self->job->top + (int32_t) span.first, self->job->width,
          self->values);
    add_values (
        self->totals, self->values, cgs_take_row_share (field, &span), width);
  }
}

static void
store_fixed (
    const CgsTone *tone, const float *values, float *line, ptrdiff_t count)
{
  for (ptrdiff_t x = 0; x < count; x++)
    line[x] = cgs_as_fixed (tone, values[x]);
}

void
cgs_tone_run (const CgsJob *job, const CgsTone *tone, const CgsBand *band,
    CgsCpuFlags flags)
{
  const CgsToneLoops *loops = cgs_cpu_tone_loops (flags);
  const ptrdiff_t pitch = pitch_of (job);
  float *values = memset (
      (uint8_t *) band->scratch + -(uintptr_t) band->scratch % CGS_CACHE_LINE,
      0, cgs_tone_scratch (job) - CGS_CACHE_LINE);
  Toning self = { job, tone, band, flags, loops ? loops : &portable_loops,
    .fetched = -1, .values = values, .totals = values + pitch,
    .levels = values + 2 * pitch, .strip = strip_of (job) };
  const CgsJob storing = cgs_storing_job (&tone->store,
      cgs_job_resizes (job) ? self.totals : values, job->out, job->out_stride,
      job->width);
  const CgsDivision of_values = cgs_divide_rows (&storing, flags);

  for (int i = 0; i < tone->channels; i++) {
    self.loading[i] = *job;
    self.loading[i].plan = tone->channel[i];
    self.loading[i].area.source_width = 0;
    /* With a stride of 0, every row is written to the same floats. */
    self.loading[i].out_stride = 0;
  }
  for (int32_t y = band->first; y < band->end; y++) {
    if (tone->sampled_width > 0)
      find_spots (&self);
    else if (cgs_job_resizes (job))
      find_means (&self, y);
    else
      find_row (&self, job->top + y, job->width, values);
    if (tone->contrast)
      self.loops->contrast (*tone->contrast, values, job->width);
    if (tone->to_fixed > 0)
      store_fixed (
          tone, values, (float *) (job->out + y * job->out_stride), job->width);
    else
      cgs_convert_row (&storing, &of_values, y);
  }
}
