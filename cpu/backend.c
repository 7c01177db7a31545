/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "cpu/backend.h"

#include "core/error.h"
#include "core/steps.h"
#include "core/workers.h"
#include "cpu/step.h"

/* A byte takes about so many times as long in a tone step as in a pass. */
#define TONE_COST 8

typedef struct {
  CgsBackend parent;
  CgsCpuFlags flags;
  CgsWorkers *workers;
  guint8 *scratch; /* for the gray between steps; it only grows */
  gsize scratch_bytes;

  /* What the workers are on. Only the first step has a frame. */
  const CgsStep *step;
  const CgsFrame *frame;
} CpuBackend;

typedef struct {
  const CgsFrame *frame;
  guint8 *scratch;
} Unpacking;

/* An unpacked plane has a stride of 0, so one row serves as any. */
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
  g_autofree guint8 *unpacked =
      frame && frame->unpacker.func ? cgs_frame_new_row (frame) : NULL;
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
run_step (CpuBackend *self, const CgsRoute *route)
{
  const gboolean is_shared = route->n_bands > 1;

  if (is_shared) {
    cgs_workers_start (
        self->workers, route->n_threads, route->n_bands, convert_band, self);
  }
  if (self->frame)
    cgs_frame_fill_chroma (self->frame);
  if (is_shared)
    cgs_workers_wait (self->workers, route->n_bands);
  else
    convert_band (self, 0, 1);
}

static gboolean
plan_steps (
    CpuBackend *self, const CgsFrame *frame, CgsSteps *steps, GError **error)
{
  const CgsLight *light = frame->plan->light;
  const CgsTables *tables = light ? &light->tables : NULL;

  cgs_steps_init (steps, frame, self->scratch, tables);
  if (steps->scratch_bytes <= self->scratch_bytes)
    return TRUE;
  g_free (self->scratch);
  self->scratch = g_try_malloc (steps->scratch_bytes);
  self->scratch_bytes = self->scratch ? steps->scratch_bytes : 0;
  cgs_steps_init (steps, frame, self->scratch, tables);
  return self->scratch ||
      CGS_FAIL (error, CGS_ERROR, CGS_ERROR_MEMORY,
          "Could not allocate %" G_GSIZE_FORMAT " bytes to convert a frame in",
          steps->scratch_bytes);
}

static gboolean
cpu_backend_convert (CgsBackend *backend, CgsFrame *frame, GError **error)
{
  CpuBackend *self = (CpuBackend *) backend;
  const gsize bytes =
      cgs_image_bytes (&frame->in) + cgs_image_bytes (&frame->out);
  const gint count = frame->count;
  CgsSteps steps;
  gboolean ok;

  /* The pictures of a batch take turns with the scratch memory of one. */
  frame->count = 1;
  ok = plan_steps (self, frame, &steps, error);
  frame->count = count;
  frame->route = cgs_route_on_cpu (
      cgs_frame_plan_starts_with_tone (frame->plan) ? TONE_COST * bytes : bytes,
      frame->max_threads);
  for (gint picture = 0; ok && picture < count; picture++) {
    for (guint i = 0; i < steps.count; i++) {
      self->step = &steps.step[i];
      self->frame = i == 0 ? frame : NULL;
      run_step (self, &frame->route);
      cgs_step_advance (&steps.step[i], 1);
    }
  }
  self->step = NULL;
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
