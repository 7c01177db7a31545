/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "core/workers.h"

#include <string.h>

/* More threads than this gain little on work whose speed is limited by
 * memory. */
#define MAX_AUTO_THREADS 8

struct _CgsWorkers {
  GThreadPool *pool;
  guint n_helpers;

  GMutex lock;
  GCond progress;
  CgsSliceFunc func;
  gconstpointer data;
  guint n_slices;
  guint next; /* the first slice that nobody has taken */
  guint finished; /* every slice before this one is done */
  guint8 done[CGS_MAX_SLICES];
};

/* Called with the lock, which it drops while it works. */
static void
run_next_slice (CgsWorkers *self)
{
  const guint slice = self->next++;

  g_mutex_unlock (&self->lock);
  self->func (self->data, slice, self->n_slices);
  g_mutex_lock (&self->lock);

  self->done[slice] = TRUE;
  while (self->finished < self->n_slices && self->done[self->finished])
    self->finished++;
}

/* The work of a thread of the pool. Only these signal progress: the calling
 * thread is the only one that waits, and a signal is a system call. */
static void
help (gpointer task, gpointer user_data)
{
  CgsWorkers *self = task;

  g_mutex_lock (&self->lock);
  while (self->next < self->n_slices) {
    run_next_slice (self);
    g_cond_signal (&self->progress);
  }
  g_mutex_unlock (&self->lock);
}

CgsWorkers *
cgs_workers_new (void)
{
  CgsWorkers *self = g_new0 (CgsWorkers, 1);

  g_mutex_init (&self->lock);
  g_cond_init (&self->progress);
  self->pool = g_thread_pool_new (help, NULL, 0, TRUE, NULL);
  return self;
}

void
cgs_workers_free (CgsWorkers *workers)
{
  g_thread_pool_free (workers->pool, TRUE, TRUE);
  g_cond_clear (&workers->progress);
  g_mutex_clear (&workers->lock);
  g_free (workers);
}

guint
cgs_workers_limit (guint wanted)
{
  guint cores;

  if (wanted > 0)
    return MIN (wanted, CGS_MAX_THREADS);
  /* This is a system call, which MIN () would make twice. */
  cores = g_get_num_processors ();
  return MIN (cores, MAX_AUTO_THREADS);
}

void
cgs_workers_start (CgsWorkers *workers, guint n_threads, guint n_slices,
    CgsSliceFunc func, gconstpointer data)
{
  const guint n_helpers = n_threads - 1;

  g_mutex_lock (&workers->lock);
  workers->func = func;
  workers->data = data;
  workers->n_slices = n_slices;
  workers->next = workers->finished = 0;
  memset (workers->done, FALSE, n_slices);
  g_mutex_unlock (&workers->lock);

  if (n_helpers != workers->n_helpers) {
    g_thread_pool_set_max_threads (workers->pool, (gint) n_helpers, NULL);
    workers->n_helpers = n_helpers;
  }
  /* A call that is still queued from the last frame serves this one too. */
  for (guint i = n_helpers ? g_thread_pool_unprocessed (workers->pool) : 0;
       i < n_helpers; i++)
    g_thread_pool_push (workers->pool, workers, NULL);
}

void
cgs_workers_wait (CgsWorkers *workers, guint n_slices)
{
  g_mutex_lock (&workers->lock);
  while (workers->finished < n_slices) {
    if (workers->next < workers->n_slices)
      run_next_slice (workers);
    else
      g_cond_wait (&workers->progress, &workers->lock);
  }
  g_mutex_unlock (&workers->lock);
}
