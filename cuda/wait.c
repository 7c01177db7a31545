/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "cuda/wait.h"

/* A wait spins until this long after the work was due. */
#define SPIN_US 100

/* A thread that sleeps may wake this much too late. */
#define WAKE_US 200

/* Until shortly before the work is due, a wait sleeps in pieces of at most this
 * length. After a longer sleep a core wakes late, and with cold caches. */
#define LONGEST_SLEEP_US 100

/* After the spin, a wait polls between naps for POLLING_US, and then sleeps on
 * an event. The event comes last, since on a blocking stream it waits for the
 * legacy stream too. But it is needed, since polling never finds a stream idle
 * that others keep busy. */
#define NAP_US 50
#define POLLING_US 2000

/* For longer frames it hardly matters that the thread wakes late. */
#define LONGEST_DUE_US 4000

gboolean
cgs_wait_asleep (CUstream stream, GError **error)
{
  CUevent event = NULL;
  const gboolean ok = CGS_CALL (error, cuEventCreate, &event,
                          CU_EVENT_DISABLE_TIMING | CU_EVENT_BLOCKING_SYNC) &&
      CGS_CALL (error, cuEventRecord, event, stream) &&
      CGS_CALL (error, cuEventSynchronize, event);

  g_clear_pointer (&event, cgs_driver.cuEventDestroy);
  if (!ok)
    cgs_driver.cuStreamSynchronize (stream);
  return ok;
}

/* @took becomes the best guess of when the work ended. */
static gboolean
wait_until_idle (CUstream stream, gint64 due, gint64 *took, GError **error)
{
  const gint64 start = g_get_monotonic_time ();
  gboolean slept_early = FALSE;
  CUresult result;

  *took = 0;
  while ((result = cgs_driver.cuStreamQuery (stream)) == CUDA_ERROR_NOT_READY) {
    *took = g_get_monotonic_time () - start;
    slept_early = *took + NAP_US < due - WAKE_US;
    if (slept_early)
      g_usleep (MIN (due - WAKE_US - *took, LONGEST_SLEEP_US));
    else if (*took > due + POLLING_US)
      return cgs_wait_asleep (stream, error);
    else if (*took > due + SPIN_US)
      g_usleep (NAP_US + (*took - due) / 8);
  }
  if (slept_early)
    *took = due / 2;
  if (result != CUDA_SUCCESS)
    cgs_driver.cuStreamSynchronize (stream);
  return cgs_driver_check (result, "cuStreamQuery", error);
}

gboolean
cgs_wait (CUstream stream, GError **error)
{
  gint64 took;

  return wait_until_idle (stream, 0, &took, error);
}

gboolean
cgs_wait_for_frame (CgsPace *pace, gsize bytes, CUstream stream, GError **error)
{
  gint64 due;

  if (pace->bytes != bytes)
    *pace = (CgsPace){ .bytes = bytes };
  due = MIN (pace->micros[0], pace->micros[1]);
  pace->micros[1] = pace->micros[0];
  return wait_until_idle (
      stream, MIN (due, LONGEST_DUE_US), &pace->micros[0], error);
}
