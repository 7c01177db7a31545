/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "cpu/backend.h"

#include "core/workers.h"
#include "cpu/band.h"

typedef struct {
  CgsBackend parent;
  CgsCpuFlags flags;
  CgsWorkers *workers;
  const CgsFrame *frame; /* the one that the workers are on */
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
  g_autofree guint8 *scratch =
      frame->unpacker.func ? cgs_frame_new_scratch (frame) : NULL;
  Unpacking unpacking = { frame, scratch };
  const CgsJob job = cgs_frame_job (frame);
  g_autofree gpointer room = g_malloc (cgs_band_room (&job));
  const CgsBand rows = { .first = cgs_frame_cut (frame, band, n_bands),
    .end = cgs_frame_cut (frame, band + 1, n_bands),
    .room = room,
    .fetch = scratch ? unpack_row : NULL,
    .data = &unpacking };

  cgs_band_convert (&rows, &job, self->flags);
}

static gboolean
cpu_backend_convert (CgsBackend *backend, CgsFrame *frame, GError **error)
{
  CpuBackend *self = (CpuBackend *) backend;

  frame->route = cgs_route_on_cpu (
      cgs_image_bytes (&frame->in) + cgs_image_bytes (&frame->out),
      frame->max_threads);
  self->frame = frame;
  cgs_workers_start (self->workers, frame->route.n_threads,
      frame->route.n_bands, convert_band, self);
  cgs_image_fill_chroma (&frame->out);
  cgs_workers_wait (self->workers, frame->route.n_bands);
  return TRUE;
}

static void
cpu_backend_free (CgsBackend *backend)
{
  cgs_workers_free (((CpuBackend *) backend)->workers);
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
