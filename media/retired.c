/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "media/retired.h"

#include "cuda/fence.h"

#include <string.h>

/* One fence serves this many frames, or bytes. */
#define BATCH_FRAMES 32
#define BATCH_BYTES (32 << 20)
/* While no reader collects, so many bytes are worth a wait for the GPU. */
#define MOST_UNFENCED_BYTES (64 << 20)
/* With more than this behind fences, a reader waits for the GPU. */
#define MOST_BYTES (1 << 30)

typedef struct {
  gpointer owner;
  GDestroyNotify release;
} Entry;

typedef struct {
  CgsCudaContext *context;
  GArray *entries;
  gsize bytes;
  gpointer fence;
} Batch;

/* It is never held during a driver call. */
static GMutex lock;
static GQueue filling, full, fenced; /* of batches, oldest first */
static gsize unfenced_bytes, fenced_bytes;

static gint
compare_context (gconstpointer batch, gconstpointer context)
{
  return ((const Batch *) batch)->context != context;
}

gboolean
cgs_retired_add (CgsCudaContext *context, gsize bytes, gpointer owner,
    GDestroyNotify release)
{
  CGS_LOCK (&lock);
  const GList *link = g_queue_find_custom (&filling, context, compare_context);
  Batch *batch = link ? link->data : g_new0 (Batch, 1);
  gboolean is_full;

  if (link)
    g_queue_remove (&filling, batch);
  else
    *batch = (Batch){ .context = context,
      .entries = g_array_new (FALSE, FALSE, sizeof (Entry)) };
  g_array_append_vals (batch->entries, &(Entry){ owner, release }, 1);
  batch->bytes += bytes;
  is_full = batch->entries->len >= BATCH_FRAMES || batch->bytes >= BATCH_BYTES;
  g_queue_push_tail (is_full ? &full : &filling, batch);
  unfenced_bytes += bytes;
  return unfenced_bytes >= MOST_UNFENCED_BYTES;
}

static Batch *
take (GQueue *queue)
{
  CGS_LOCK (&lock);

  return g_queue_pop_head (queue);
}

static void
release_batch (Batch *batch)
{
  for (guint i = 0; i < batch->entries->len; i++) {
    const Entry *entry = &g_array_index (batch->entries, Entry, i);

    entry->release (entry->owner);
  }
  g_array_unref (batch->entries);
  g_free (batch);
}

/* Returns whether the oldest batch behind a fence has been released. */
static gboolean
release_fenced (gboolean waits)
{
  Batch *batch;

  g_mutex_lock (&lock);
  waits = waits || fenced_bytes > MOST_BYTES;
  batch = g_queue_pop_head (&fenced);
  fenced_bytes -= batch ? batch->bytes : 0;
  g_mutex_unlock (&lock);

  if (!batch)
    return FALSE;
  if (!batch->fence || cgs_fence_pass (batch->context, batch->fence, waits)) {
    release_batch (batch);
    return TRUE;
  }
  g_mutex_lock (&lock);
  g_queue_push_head (&fenced, batch);
  fenced_bytes += batch->bytes;
  g_mutex_unlock (&lock);
  return FALSE;
}

/* Returns whether the oldest batch of @queue has been put behind a fence. */
static gboolean
fence_one (GQueue *queue)
{
  Batch *batch = take (queue);
  const gboolean ok = batch && cgs_fence_new (batch->context, &batch->fence);
  CGS_LOCK (&lock);

  if (batch)
    g_queue_push_tail (ok ? &fenced : &full, batch);
  if (ok) {
    unfenced_bytes -= batch->bytes;
    fenced_bytes += batch->bytes;
  }
  return ok;
}

void
cgs_retired_collect (void)
{
  while (fence_one (&full) || release_fenced (FALSE))
    continue;
}

void
cgs_retired_flush (void)
{
  while (fence_one (&full) || fence_one (&filling) || release_fenced (TRUE))
    continue;
}

void
cgs_retired_note_fork (void)
{
  filling = full = fenced = (GQueue) G_QUEUE_INIT;
  unfenced_bytes = fenced_bytes = 0;
  memset (&lock, 0, sizeof (lock));
}
