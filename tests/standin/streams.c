/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Streams and events, and the order in which their work runs. */

#include "streams.h"

/* Asking this often whether an event has passed counts as waiting for it. */
#define PATIENT_QUERIES 2

static struct CUstream_st legacy = { .blocking = TRUE };
/* Never freed, so that events can outlive their stream. Those that have ended
 * with no work left are set aside, since each legacy call visits the others. */
static GSList *streams, *ended;

CUstream
standin_resolve (CUstream stream)
{
  return !stream || stream == CU_STREAM_LEGACY ? &legacy : stream;
}

/* A host function may take any time, so only a caller that @blocks gets past
 * one. Returns whether @position was reached. */
static gboolean
/* NOLINTNEXTLINE(misc-no-recursion): a wait runs the stream that it is for */
run_until (CUstream stream, guint64 position, gboolean blocks)
{
  for (; stream && stream->done < position; stream->done++) {
    const Work *work = g_queue_peek_head (&stream->work);

    if ((work->kind == CALL && !blocks) ||
        (work->kind == WAIT &&
            !run_until (work->event.stream, work->event.position, blocks)))
      return FALSE;
    standin_do (work);
    g_free (g_queue_pop_head (&stream->work));
  }
  return TRUE;
}

static void
append (CUstream stream, const Work *work)
{
  Work *copy = g_new (Work, 1);

  *copy = *work;
  g_queue_push_tail (&stream->work, copy);
  stream->queued++;
}

static void
order_after (CUstream stream, CUstream other)
{
  if (stream->blocking && other->blocking && other->done < other->queued)
    append (
        stream, &(Work){ .kind = WAIT, .event = { other, other->queued, 0 } });
}

/* The legacy stream waits for every blocking one, and they wait for it. */
static CUstream
order_implicitly (CUstream stream)
{
  stream = standin_resolve (stream);
  if (stream != &legacy)
    order_after (stream, &legacy);
  for (GSList *link = streams; stream == &legacy && link; link = link->next)
    order_after (stream, link->data);
  return stream;
}

CUresult
standin_queue (CUstream stream, Work work)
{
  append (order_implicitly (stream), &work);
  return CUDA_SUCCESS;
}

/* Waiting for a blocking stream queues nothing behind the legacy one. */
void
standin_run (CUstream stream)
{
  stream = standin_resolve (stream);
  if (stream == &legacy)
    order_implicitly (stream);
  run_until (stream, stream->queued, TRUE);
}

void
standin_run_everything (void)
{
  for (GSList *link = streams; link; link = link->next)
    standin_run (link->data);
  standin_run (&legacy);
}

CUresult
cuCtxGetStreamPriorityRange (int *leastPriority, int *greatestPriority)
{
  ENTER_IN_CONTEXT;
  if (leastPriority)
    *leastPriority = 0;
  *greatestPriority = HIGHEST_PRIORITY;
  return CUDA_SUCCESS;
}

static CUresult
create_stream (CUstream *stream, guint flags, gint priority)
{
  *stream = g_new0 (struct CUstream_st, 1);
  (*stream)->blocking = !(flags & CU_STREAM_NON_BLOCKING);
  (*stream)->priority = priority;
  streams = g_slist_prepend (streams, *stream);
  standin.live++;
  return CUDA_SUCCESS;
}

CUresult
cuStreamCreate (CUstream *phStream, unsigned int Flags)
{
  ENTER_IN_CONTEXT;
  return create_stream (phStream, Flags, 0);
}

CUresult
cuStreamCreateWithPriority (
    CUstream *phStream, unsigned int flags, int priority)
{
  ENTER_IN_CONTEXT;
  return create_stream (phStream, flags, priority);
}

CUresult
cuStreamDestroy (CUstream hStream)
{
  ENTER_TO_RELEASE;
  if (hStream->done == hStream->queued) {
    streams = g_slist_remove (streams, hStream);
    ended = g_slist_prepend (ended, hStream);
  }
  standin.live--;
  return fault;
}

CUresult
cuStreamSynchronize (CUstream hStream)
{
  ENTER;
  /* Only the legacy stream takes its context from the thread. */
  if (standin_resolve (hStream) == &legacy && !standin_has_context ())
    return CUDA_ERROR_INVALID_CONTEXT;
  if (standin_unsafe_call ())
    return CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED;
  standin_run (hStream);
  return CUDA_SUCCESS;
}

CUresult
cuStreamQuery (CUstream hStream)
{
  ENTER_UNSAFE;
  hStream = standin_resolve (hStream);
  if (hStream == &legacy)
    order_implicitly (hStream);
  return run_until (hStream, hStream->queued, FALSE) ? CUDA_SUCCESS
                                                     : CUDA_ERROR_NOT_READY;
}

CUresult
cuStreamWaitEvent (CUstream hStream, CUevent hEvent, unsigned int Flags)
{
  ENTER_IN_CONTEXT;
  return standin_queue (hStream, (Work){ .kind = WAIT, .event = *hEvent });
}

CUresult
cuEventCreate (CUevent *phEvent, unsigned int Flags)
{
  ENTER_IN_CONTEXT;
  *phEvent = g_new0 (struct CUevent_st, 1);
  standin.live++;
  return CUDA_SUCCESS;
}

CUresult
cuEventDestroy (CUevent hEvent)
{
  ENTER_TO_RELEASE;
  g_free (hEvent);
  standin.live--;
  return fault;
}

CUresult
cuEventRecord (CUevent hEvent, CUstream hStream)
{
  ENTER_IN_CONTEXT;
  hStream = order_implicitly (hStream);
  *hEvent = (struct CUevent_st){ hStream, hStream->queued, 0 };
  return CUDA_SUCCESS;
}

CUresult
cuEventQuery (CUevent hEvent)
{
  ENTER_UNSAFE;
  if (++hEvent->queries >= PATIENT_QUERIES)
    run_until (hEvent->stream, hEvent->position, FALSE);
  return hEvent->stream && hEvent->stream->done < hEvent->position
      ? CUDA_ERROR_NOT_READY
      : CUDA_SUCCESS;
}

CUresult
cuEventSynchronize (CUevent hEvent)
{
  ENTER_UNSAFE;
  run_until (hEvent->stream, hEvent->position, TRUE);
  return CUDA_SUCCESS;
}
