/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "cpu/backend.h"

#include "core/workers.h"
#include "cpu/rows.h"

/* A thread takes about as long to wake as this much takes to convert. */
#define BYTES_PER_THREAD (2 << 20)
/* Several slices each, so that a thread that starts late delays nobody. */
#define SLICES_PER_THREAD 4

typedef struct {
  CgsBackend parent;
  CgsCpuLevel level;
  CgsWorkers *workers;
} CpuBackend;

typedef struct {
  const CgsFrame *frame;
  CgsJob job;
  CgsRowFunc convert_row;
} Task;

static void
convert_slice (gconstpointer data, guint slice, guint n_slices)
{
  const Task *task = data;
  const gint end = cgs_frame_cut (task->frame, slice + 1, n_slices);

  for (gint y = cgs_frame_cut (task->frame, slice, n_slices); y < end; y++)
    task->convert_row (&task->job, y);
}

static gboolean
cpu_backend_convert (CgsBackend *backend, const CgsFrame *frame, GError **error)
{
  CpuBackend *self = (CpuBackend *) backend;
  const gsize bytes =
      cgs_image_bytes (&frame->in) + cgs_image_bytes (&frame->out);
  const guint n_threads =
      cgs_workers_count (frame->max_threads, bytes / BYTES_PER_THREAD);
  const guint n_slices = n_threads * SLICES_PER_THREAD;
  Task task = { frame, cgs_frame_job (frame), NULL };

  task.convert_row = cgs_row_func (&task.job, self->level);
  cgs_workers_start (self->workers, n_threads, n_slices, convert_slice, &task);
  cgs_image_fill_chroma (&frame->out);
  cgs_workers_wait (self->workers, n_slices);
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

  self->parent.convert = cpu_backend_convert;
  self->parent.free = cpu_backend_free;
  self->level = cgs_cpu_level ();
  self->workers = cgs_workers_new ();
  g_strlcpy (self->parent.device,
      self->level == CGS_CPU_AVX2 ? "CPU (AVX2)" : "CPU",
      sizeof (self->parent.device));
  return &self->parent;
}
