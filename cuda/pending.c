/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "cuda/pending.h"

#include "cuda/wait.h"

/* This many frames keep the GPU busy, and let upstream's pool stay small. */
#define MAX_FRAMES 8

/* The watcher polls, because an event that can wake a sleeping thread costs the
 * GPU time after every kernel. While no frame ends, it polls less and less
 * often. */
#define MIN_POLL_US 50
#define MAX_POLL_US 1000

typedef struct {
  CUevent done;
  gpointer input;
  GDestroyNotify release;
} Frame;

struct _CgsPending {
  CgsCudaContext *context;
  CUstream spare;
  GThread *watcher;
  guint added; /* counts frames, atomically */

  GMutex lock; /* guards the rest */
  GCond changed;
  Frame frames[MAX_FRAMES]; /* a ring */
  guint oldest, count;
  GError *fault; /* of a frame, until it is reported */
  gboolean idle; /* the watcher waits for a signal */
  gboolean closing;
};

static gboolean
wait_for_event (CgsPending *self, CUevent event)
{
  return CGS_CALL (&self->fault, cuStreamWaitEvent, self->spare, event, 0) &&
      cgs_wait (self->spare, &self->fault);
}

/* Releases the inputs of frames that are done, and waits for as many more as it
 * takes to leave at most @limit. Returns whether it released any. */
static gboolean
retire (CgsPending *self, guint limit)
{
  const guint count = self->count;

  for (; self->count > 0; self->count--) {
    const Frame *frame = &self->frames[self->oldest];
    const CUresult result = cgs_driver.cuEventQuery (frame->done);

    if (result == CUDA_ERROR_NOT_READY && self->count <= limit)
      break;
    if (result == CUDA_ERROR_NOT_READY
            ? !wait_for_event (self, frame->done)
            : !cgs_driver_check (result, "cuEventQuery", &self->fault))
      cgs_driver.cuEventSynchronize (frame->done);
    frame->release (frame->input);
    self->oldest = (self->oldest + 1) % MAX_FRAMES;
  }
  return self->count < count;
}

/* Sleeps, and returns whether several frames were added meanwhile. Each of
 * those released the ones that were done, so polling would only get in their
 * way. */
static gboolean
sleep_through_frames (CgsPending *self, gulong microseconds)
{
  const guint before = g_atomic_int_get (&self->added);

  g_usleep (microseconds);
  return g_atomic_int_get (&self->added) - before > 1;
}

static gpointer
watch (gpointer data)
{
  CgsPending *self = data;
  CGS_ENTER (self->context);
  gulong pause = MIN_POLL_US;

  g_mutex_lock (&self->lock);
  while (!self->closing) {
    if (self->count == 0) {
      pause = MIN_POLL_US;
      self->idle = TRUE;
      g_cond_wait (&self->changed, &self->lock);
      continue;
    }
    g_mutex_unlock (&self->lock);
    while (sleep_through_frames (self, pause))
      continue;
    g_mutex_lock (&self->lock);
    pause =
        retire (self, MAX_FRAMES) ? MIN_POLL_US : MIN (2 * pause, MAX_POLL_US);
  }
  g_mutex_unlock (&self->lock);
  return NULL;
}

CgsPending *
cgs_pending_new (CgsCudaContext *context, CUstream spare, GError **error)
{
  CgsPending *self = g_new0 (CgsPending, 1);
  g_autoptr (GError) cause = NULL;
  gboolean ok = TRUE;

  self->context = context;
  self->spare = spare;
  g_mutex_init (&self->lock);
  g_cond_init (&self->changed);
  for (guint i = 0; ok && i < MAX_FRAMES; i++)
    ok = CGS_CALL (
        error, cuEventCreate, &self->frames[i].done, CU_EVENT_DISABLE_TIMING);
  if (ok)
    self->watcher = g_thread_try_new ("cgs-pending", watch, self, &cause);
  if (cause) {
    g_set_error (error, CGS_ERROR, CGS_ERROR_FAILED,
        "Could not start a thread for stream-ordered: %s", cause->message);
  }
  if (!self->watcher)
    g_clear_pointer (&self, cgs_pending_free);
  return self;
}

void
cgs_pending_free (CgsPending *pending)
{
  g_mutex_lock (&pending->lock);
  retire (pending, 0);
  pending->closing = TRUE;
  g_cond_signal (&pending->changed);
  g_mutex_unlock (&pending->lock);
  g_clear_pointer (&pending->watcher, g_thread_join);

  for (guint i = 0; i < MAX_FRAMES; i++)
    g_clear_pointer (&pending->frames[i].done, cgs_driver.cuEventDestroy);
  g_clear_error (&pending->fault);
  g_cond_clear (&pending->changed);
  g_mutex_clear (&pending->lock);
  g_free (pending);
}

static gboolean
report_fault (CgsPending *self, GError **error)
{
  if (!self->fault)
    return TRUE;
  g_propagate_error (error, g_steal_pointer (&self->fault));
  return FALSE;
}

gboolean
cgs_pending_add (CgsPending *pending, CUstream stream, gpointer input,
    GDestroyNotify release, GError **error)
{
  CGS_LOCK (&pending->lock);
  Frame *frame;

  retire (pending, MAX_FRAMES - 1);
  frame = &pending->frames[(pending->oldest + pending->count) % MAX_FRAMES];
  if (!report_fault (pending, error) ||
      !CGS_CALL (error, cuEventRecord, frame->done, stream))
    return FALSE;
  frame->input = input;
  frame->release = release;
  pending->count++;
  g_atomic_int_inc (&pending->added);
  if (pending->idle)
    g_cond_signal (&pending->changed);
  pending->idle = FALSE;
  return TRUE;
}

gboolean
cgs_pending_drain (CgsPending *pending, GError **error)
{
  CGS_LOCK (&pending->lock);

  retire (pending, 0);
  return report_fault (pending, error);
}
