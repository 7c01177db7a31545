/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The two phases of core/mean.h, a row at a time. The total of a column is a
 * double, which holds every total in fixed point exactly. */

#include "cpu/resize.h"

/* The bits of an integer sum, of a sum in fixed point, and of the significand
 * of a double. */
#define WHOLE_BITS 25
#define FIXED_BITS 30
#define DOUBLE_BITS 53

/* The totals and the weights of this many columns fit the first-level cache. */
#define STRIP_COLUMNS 1024
/* Where the height shrinks this much, whole rows are faster than strips. */
#define WHOLE_ROWS_RATIO 4

/* The parts of a band's scratch. */
typedef struct {
  double *columns, *next; /* the totals of one output row, and of the next */
  double *weights;
  float *means;
} Scratch;

static CgsFilter
size_filter (const CgsJob *job)
{
  const CgsAxis axis = job->area.columns;
  const ptrdiff_t most =
      (axis.out_length + 2 * axis.in_length - 2) / axis.in_length;

  return (CgsFilter){ axis, 0, cgs_round_up (job->width, CGS_QUAD),
    most <= 2 ? 2 : cgs_round_up (most, CGS_QUAD), NULL };
}

/* The last four pixels may reach past the source, with weights of 0. */
static ptrdiff_t
count_columns (const CgsJob *job, const CgsFilter *filter)
{
  return cgs_round_up (
      job->area.source_width + CGS_QUAD * filter->taps, CGS_QUAD);
}

size_t
cgs_resize_scratch (const CgsJob *job)
{
  const CgsFilter filter = size_filter (job);

  return (CGS_QUAD + 2 * count_columns (job, &filter)) * sizeof (double) +
      filter.width * (filter.taps * sizeof (double) + sizeof (float));
}

static Scratch
divide_scratch (const CgsJob *job, void *scratch)
{
  const CgsFilter filter = size_filter (job);
  const ptrdiff_t count = count_columns (job, &filter);
  /* Vectors that straddle lines of the cache take twice as long. */
  double *columns =
      (double *) cgs_round_up ((ptrdiff_t) scratch, CGS_QUAD * sizeof (double));
  double *weights = columns + 2 * count;

  return (Scratch){ columns, columns + count, weights,
    (float *) (weights + filter.width * filter.taps) };
}

/* Whether doubles hold the totals of whole pixels exactly too, so that the
 * columns can be added in any order. */
static bool
adds_exactly (const CgsJob *job)
{
  const CgsArea *area = &job->area;
  const int bits = cgs_sum_is_whole (job->plan.shape, job->plan.in)
      ? WHOLE_BITS
      : FIXED_BITS;
  const uint64_t most = (1U << (DOUBLE_BITS - bits)) / area->columns.out_length;

  return !cgs_is_float (job->plan.in) &&
      area->field[0].rows.out_length <= most &&
      area->field[1].rows.out_length <= most;
}

static void
fill_filter (CgsFilter *filter, int32_t first, int32_t width, double *weights)
{
  static const int places[CGS_QUAD] = { 0, 2, 1, 3 };
  const ptrdiff_t together = filter->taps == 2 ? 2 : CGS_QUAD;

  filter->first = first;
  filter->width = cgs_round_up (width, CGS_QUAD);
  filter->weights =
      memset (weights, 0, filter->width * filter->taps * sizeof (*weights));
  for (int32_t x = 0; x < width; x++) {
    double *own = weights + (x - x % CGS_QUAD) * filter->taps +
        places[x % CGS_QUAD] * together;
    CgsSpan span = cgs_span (&filter->axis, first + x);

    for (int32_t tap = 0; span.end > 0; tap++)
      own[(tap - tap % CGS_QUAD) * CGS_QUAD + tap % CGS_QUAD] =
          cgs_span_take (&filter->axis, &span);
  }
}

/* The portable way from the totals of @columns to @means, for any job. */
static void
find_means (const CgsJob *job, const CgsField *field, const double *columns,
    float *means)
{
  const CgsAxis axis = job->area.columns;
  const bool is_real = cgs_is_float (job->plan.in);

  for (int32_t x = 0; x < job->width; x++) {
    CgsSpan span = cgs_span (&axis, x);
    const double *column = columns + span.first;
    int64_t fixed = 0;
    double real = 0;

    while (is_real && span.end > 0)
      real += *column++ * cgs_span_take (&axis, &span);
    while (span.end > 0)
      fixed += (int64_t) *column++ * cgs_span_take (&axis, &span);
    means[x] = is_real ? cgs_mean_of_real (field, real)
                       : cgs_mean_of_fixed (field, fixed);
  }
}

/* Adds up the input rows of output row @y in @columns. An input row that two
 * output rows share is read only once: @started says that the row above has
 * already put it there. Returns whether this call has done so for @next. */
static bool
total_columns (const CgsBand *band, CgsJob *job, const CgsDivision *division,
    int32_t y, bool started, double *columns, const double *next)
{
  const CgsAxis *axis = &cgs_field_of (job, y)->rows;
  /* Only one row at a time can be fetched. */
  const int32_t most = band->fetch ? 1 : CGS_MAX_STACK;
  CgsSpan span = cgs_span (axis, y >> job->interlaced);
  double weights[CGS_MAX_STACK + 1];
  CgsStack stack = { .weights = weights, .starts = !started };

  if (started)
    cgs_span_take (axis, &span);
  for (; span.end > 0; stack.starts = false) {
    stack.y = cgs_field_row (job, y, span.first);
    for (stack.count = 0; stack.count < most && span.end > 0; stack.count++)
      weights[stack.count] = cgs_span_take (axis, &span);
    if (span.end < 0 && !job->interlaced) {
      weights[stack.count] = -span.end;
      stack.carry = next - columns;
    }
    if (band->fetch)
      band->fetch (job, stack.y, band->data);
    cgs_add_rows (job, division, &stack, columns);
  }
  return stack.carry != 0;
}

/* Makes @width pixels of each row, from @first on. Without @loops, they must be
 * the whole row. */
static void
shrink_strip (const CgsBand *band, CgsJob *job, const CgsDivision *of_rows,
    const CgsLoops *loops, int32_t first, int32_t width, CgsCpuFlags flags)
{
  const Scratch scratch = divide_scratch (job, band->scratch);
  const CgsDivision of_source = cgs_divide_strip (*of_rows,
      (CgsColumns){ job->left + cgs_axis_floor (&job->area.columns, first),
          job->left + cgs_axis_ceiling (&job->area.columns, first + width) });
  const CgsJob storing = cgs_storing_job (&job->plan, scratch.means,
      job->out + first * cgs_sample_bytes (job->plan.out), job->out_stride,
      width);
  const CgsDivision of_means = cgs_divide_rows (&storing, flags);
  CgsFilter filter = size_filter (job);
  double *columns = scratch.columns, *next = scratch.next;
  bool started = false;

  if (loops)
    fill_filter (&filter, first, width, scratch.weights);
  for (int32_t y = band->first; y < band->end; y++) {
    const CgsField *field = cgs_field_of (job, y);

    started = total_columns (band, job, &of_source, y, started, columns, next);
    if (loops)
      loops->filter (&filter, columns, field->to_mean_float, scratch.means);
    else
      find_means (job, field, columns, scratch.means);
    cgs_convert_row (&storing, &of_means, y);
    if (started) {
      double *done = columns;

      columns = next;
      next = done;
    }
  }
}

/* Strips pay only for integer sums, which are so cheap that the cache limits
 * their speed. Unpacked input takes whole rows, since each strip would unpack
 * them again. */
static int32_t
strip_width (const CgsBand *band, const CgsJob *job, const CgsLoops *loops)
{
  const int32_t strips = (job->area.source_width - 1) / STRIP_COLUMNS + 1;

  if (!loops || band->fetch ||
      !cgs_sum_is_whole (job->plan.shape, job->plan.in) ||
      job->area.field[0].rows.ratio >= WHOLE_ROWS_RATIO)
    return job->width;
  return (int32_t) cgs_round_up ((job->width - 1) / strips + 1, loops->group);
}

static void
shrink_rows (const CgsBand *band, CgsJob *job, const CgsDivision *division,
    CgsCpuFlags flags)
{
  const CgsLoops *loops = adds_exactly (job) ? division->loops : NULL;
  const Scratch scratch = divide_scratch (job, band->scratch);
  const int32_t most = strip_width (band, job, loops);

  /* A total that has a weight of 0 must still be a number. */
  if (loops) {
    memset (scratch.columns, 0,
        (scratch.weights - scratch.columns) * sizeof (double));
  }
  for (int32_t x = 0; x < job->width; x += most) {
    shrink_strip (band, job, division, loops, x,
        job->width - x < most ? job->width - x : most, flags);
  }
}

static bool
can_halve (const CgsJob *job, const CgsLoops *loops)
{
  return loops && loops->halve && job->width >= loops->group &&
      cgs_axis_halves (&job->area.columns) &&
      cgs_axis_halves (&job->area.field[0].rows) &&
      cgs_axis_halves (&job->area.field[job->interlaced].rows);
}

void
cgs_resize_rows (const CgsBand *band, CgsJob job, CgsCpuFlags flags)
{
  const CgsDivision division = cgs_divide_rows (&job, flags);

  if (band->fetch || !can_halve (&job, division.loops)) {
    shrink_rows (band, &job, &division, flags);
    return;
  }
  for (int32_t y = band->first; y < band->end; y++)
    division.loops->halve (&job, y);
}
