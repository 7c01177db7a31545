/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "media/worker.h"

#include "cpu/backend.h"

#include <string.h>

static GSList *idle;
static GMutex lock;

CgsWorker *
cgs_worker_take (void)
{
  CGS_LOCK (&lock);
  CgsWorker *worker = idle ? idle->data : g_new0 (CgsWorker, 1);

  idle = g_slist_remove (idle, worker);
  return worker;
}

void
cgs_worker_give_back (CgsWorker *worker)
{
  CGS_LOCK (&lock);

  idle = g_slist_prepend (idle, worker);
}

/* Most calls repeat the setup of the one before, and are spared the work. If
 * only padding bytes differ, the converter is configured again, which is
 * harmless. */
gboolean
cgs_worker_configure (CgsWorker *worker, const CgsSetup *setup)
{
  /* NOLINTNEXTLINE(*-memory-comparison,cert-exp42-c,cert-flp37-c) */
  if (memcmp (setup, &worker->setup, sizeof (*setup)) == 0)
    return TRUE;
  memset (&worker->setup, 0, sizeof (*setup));
  if (!cgs_converter_configure (
          &worker->converter, &setup->options, setup->in, setup->out))
    return FALSE;
  memcpy (&worker->setup, setup, sizeof (*setup));
  return TRUE;
}

CgsBackend *
cgs_worker_backend (CgsWorker *worker, gint device, GError **error)
{
  if (device != CGS_ON_HOST) {
    const CgsDevice *gpu = cgs_device_open (device, TRUE, error);

    return gpu ? gpu->queue : NULL;
  }
  if (!worker->cpu)
    worker->cpu = cgs_cpu_backend_new ();
  return worker->cpu;
}

void
cgs_worker_note_fork (void)
{
  idle = NULL;
  memset (&lock, 0, sizeof (lock));
}

CgsFormat
cgs_gray_format (CgsSample sample)
{
  const gint word = (gint) cgs_sample_bytes (sample);

  return (CgsFormat){ .model = CGS_MODEL_GRAY,
    .word_bytes = word,
    .is_float = cgs_is_float (sample),
    .is_bfloat = sample == CGS_BF16,
    .n_planes = 1,
    .plane = { { 1, word, 0 } },
    .component = { { .step = word, .depth = 8 * word } } };
}
