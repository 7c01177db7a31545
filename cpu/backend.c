/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "cpu/backend.h"

#include "core/error.h"
#include "core/steps.h"
#include "core/workers.h"
#include "cpu/narrow.h"
#include "cpu/step.h"

/* A byte takes about this many times as long in a tone step as in a pass. */
#define TONE_COST 8

/* Threads take whole pictures only if each gets at least this many. Otherwise
 * some would be idle. */
#define MIN_PICTURES_PER_THREAD 2

typedef struct {
  CgsBackend parent;
  CgsCpuFlags flags;
  CgsWorkers *workers;
  guint8 *scratch; /* for the gray between steps; it only grows */
  gsize scratch_bytes;

  /* The work that the threads are doing now. */
  const CgsStep *step;
  const CgsFrame *frame;
  guint count; /* of its pictures */
  gsize part_bytes; /* of the scratch memory, for each part of a batch */
} CpuBackend;

typedef struct {
  const CgsFrame *frame;
  guint8 *scratch;
} Unpacking;

/* Points @job at input row @y. An unpacked plane has a stride of 0, so the job
 * finds that row at any index. */
static void
unpack_row (CgsJob *job, gint y, gpointer data)
{
  const Unpacking *unpacking = data;

  job->in[0].data =
      cgs_frame_unpack_row (unpacking->frame, y, unpacking->scratch);
}

static void
convert_band (gconstpointer data, guint band, guint n_bands)
{
  const CpuBackend *self = data;
  const CgsFrame *frame = self->frame;
  const gint64 height = cgs_step_rows (self->step);
  g_autofree guint8 *unpacked = self->step->reads_input && frame->unpacker.func
      ? cgs_frame_new_row (frame)
      : NULL;
  Unpacking unpacking = { frame, unpacked };
  g_autofree gpointer scratch = g_malloc (cgs_step_scratch (self->step));
  const CgsBand rows = { .first = (gint) (height * band / n_bands),
    .end = (gint) (height * (band + 1) / n_bands),
    .scratch = scratch,
    .fetch = unpacked ? unpack_row : NULL,
    .data = &unpacking };

  cgs_step_run (self->step, &rows, self->flags);
}

/* The chroma is filled while any helpers start on the first step. */
static void
run_step (CpuBackend *self, gboolean is_first)
{
  const CgsRoute *route = &self->frame->route;
  const gboolean is_shared =
      route->n_bands > 1 && cgs_step_rows (self->step) > 1;

  if (is_shared) {
    cgs_workers_start (
        self->workers, route->n_threads, route->n_bands, convert_band, self);
  }
  if (is_first)
    cgs_frame_fill_chroma (self->frame);
  if (is_shared)
    cgs_workers_wait (self->workers, route->n_bands);
  else
    convert_band (self, 0, 1);
}

static gboolean
reserve_scratch (CpuBackend *self, gsize bytes, GError **error)
{
  if (bytes <= self->scratch_bytes)
    return TRUE;
  g_free (self->scratch);
  self->scratch = g_try_malloc (bytes);
  self->scratch_bytes = self->scratch ? bytes : 0;
  return self->scratch ||
      CGS_FAIL (error, CGS_ERROR, CGS_ERROR_MEMORY,
          "Could not allocate %" G_GSIZE_FORMAT " bytes to convert a frame in",
          bytes);
}

static void
plan_steps (CgsSteps *steps, const CgsFrame *frame, guint8 *scratch)
{
  const CgsLight *light = frame->plan->light;

  cgs_steps_init (steps, frame, scratch, light ? &light->tables : NULL);
}

/* Points @step at @picture. Until now it pointed at the picture before if it
 * @follows, and otherwise at picture 0. */
static void
go_to_picture (CgsStep *step, guint picture, gboolean follows)
{
  const CgsOffsets from =
      cgs_batch_offsets (&step->batch, follows ? picture - 1 : 0);
  const CgsOffsets to = cgs_batch_offsets (&step->batch, picture);

  cgs_step_move (step, (CgsOffsets){ to.in - from.in, to.out - from.out });
}

/* All threads share each picture. */
static void
convert_in_bands (CpuBackend *self, const CgsFrame *frame, CgsSteps *steps)
{
  self->frame = frame;
  for (guint picture = 0; picture < self->count; picture++) {
    for (guint i = 0; i < steps->count; i++) {
      go_to_picture (&steps->step[i], picture, picture > 0);
      self->step = &steps->step[i];
      run_step (self, i == 0);
    }
  }
  self->step = NULL;
}

/* Planning the rows of a small picture takes a third as long as converting
 * them, so a lone pass does it once for all pictures from @first to @end.
 * Returns FALSE if the steps are not of that kind. */
static gboolean
convert_narrow_pictures (
    const CpuBackend *self, const CgsSteps *steps, guint first, guint end)
{
  const CgsStep *step = steps->step;
  const CgsBand rows = { .end = cgs_step_rows (step) };
  CgsBatch batch = step->batch;

  if (steps->count > 1 || step->kind != CGS_STEP_PASS || first == end ||
      !cgs_rows_are_narrow (&rows, &step->job, self->flags))
    return FALSE;
  batch.first = first;
  batch.last = end - 1;
  cgs_convert_narrow_rows (&rows, &step->job, &batch, self->flags);
  return TRUE;
}

/* One thread takes a @part of a batch through all steps, a picture at a time,
 * so that the gray between them stays in its cache. */
static void
convert_pictures (gconstpointer data, guint part, guint n_parts)
{
  const CpuBackend *self = data;
  const guint first = (guint64) self->count * part / n_parts;
  const guint end = (guint64) self->count * (part + 1) / n_parts;
  g_autofree gpointer scratch = NULL;
  gsize most = 0;
  CgsSteps steps;

  plan_steps (&steps, self->frame,
      self->scratch ? self->scratch + part * self->part_bytes : NULL);
  if (convert_narrow_pictures (self, &steps, first, end))
    return;
  for (guint i = 0; i < steps.count; i++)
    most = MAX (most, cgs_step_scratch (&steps.step[i]));
  scratch = g_malloc (most);
  for (guint picture = first; picture < end; picture++) {
    for (CgsStep *step = steps.step; step < steps.step + steps.count; step++) {
      go_to_picture (step, picture, picture > first);
      cgs_step_run (step,
          &(CgsBand){ .end = cgs_step_rows (step), .scratch = scratch },
          self->flags);
    }
  }
}

static gboolean
convert_in_parts (CpuBackend *self, const CgsFrame *frame, gsize scratch_bytes,
    GError **error)
{
  const CgsRoute *route = &frame->route;
  /* Each part has scratch memory of its own, so if the steps need any, each
   * thread gets only one part. */
  const guint n_parts = scratch_bytes > 0 ? route->n_threads : route->n_bands;

  self->frame = frame;
  self->part_bytes = cgs_round_up ((gssize) scratch_bytes, CGS_CACHE_LINE);
  if (!reserve_scratch (self, n_parts * self->part_bytes, error))
    return FALSE;
  cgs_workers_start (
      self->workers, route->n_threads, n_parts, convert_pictures, self);
  cgs_workers_wait (self->workers, n_parts);
  return TRUE;
}

static gboolean
cpu_backend_convert (CgsBackend *backend, CgsFrame *frame, GError **error)
{
  CpuBackend *self = (CpuBackend *) backend;
  const gboolean tones = frame->plan->auto_contrast ||
      cgs_frame_plan_starts_with_tone (frame->plan);
  const gsize bytes =
      (cgs_image_bytes (&frame->in) + cgs_image_bytes (&frame->out)) *
      (tones ? TONE_COST : 1);
  const guint last = frame->batch.last;
  CgsSteps steps;
  gboolean ok;

  /* The steps get scratch memory for one picture at a time. */
  self->count = cgs_batch_count (&frame->batch);
  frame->batch.last = frame->batch.first;
  plan_steps (&steps, frame, self->scratch);
  frame->route = cgs_route_on_cpu (bytes * self->count, frame->max_threads);
  if (self->count >= MIN_PICTURES_PER_THREAD * frame->route.n_threads) {
    ok = convert_in_parts (self, frame, steps.scratch_bytes, error);
  } else {
    const gboolean grows = steps.scratch_bytes > self->scratch_bytes;

    frame->route = cgs_route_on_cpu (bytes, frame->max_threads);
    ok = reserve_scratch (self, steps.scratch_bytes, error);
    if (grows)
      plan_steps (&steps, frame, self->scratch);
    if (ok)
      convert_in_bands (self, frame, &steps);
  }
  frame->batch.last = last;
  return ok;
}

static void
cpu_backend_free (CgsBackend *backend)
{
  cgs_workers_free (((CpuBackend *) backend)->workers);
  g_free (((CpuBackend *) backend)->scratch);
  g_free (backend);
}

CgsBackend *
cgs_cpu_backend_new (void)
{
  CpuBackend *self = g_new0 (CpuBackend, 1);

  self->parent.name = "cpu";
  self->parent.convert = cpu_backend_convert;
  self->parent.free = cpu_backend_free;
  self->flags = cgs_cpu_flags ();
  self->workers = cgs_workers_new ();
  g_snprintf (self->parent.device, sizeof (self->parent.device), "CPU (%s)",
      cgs_cpu_name (self->flags));
  return &self->parent;
}
