/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "python/gil.h"

/* Both are set atomically. */
static gint n_waiting; /* foreign threads inside cgs_gil_ensure () */
static gint refuses_foreign_threads;

static _Thread_local gboolean runs_exit_handlers;

gboolean
cgs_gil_ensure (PyGILState_STATE *state)
{
  gboolean is_foreign, is_safe;

  if (!Py_IsInitialized () && !runs_exit_handlers)
    return FALSE;
  is_foreign = !PyGILState_GetThisThreadState ();
  g_atomic_int_add (&n_waiting, is_foreign);
  is_safe = !is_foreign || !g_atomic_int_get (&refuses_foreign_threads);
  if (is_safe)
    *state = PyGILState_Ensure ();
  g_atomic_int_add (&n_waiting, -is_foreign);
  return is_safe;
}

void
cgs_gil_note_exit (void)
{
  runs_exit_handlers = TRUE;
  g_atomic_int_set (&refuses_foreign_threads, TRUE);
  while (g_atomic_int_get (&n_waiting) > 0)
    g_usleep (G_TIME_SPAN_MILLISECOND);
}

void
cgs_gil_note_source (void)
{
  if (runs_exit_handlers)
    g_atomic_int_set (&refuses_foreign_threads, FALSE);
}

void
cgs_gil_note_fork (void)
{
  n_waiting = 0;
}

void
cgs_gil_call_without (void (*function) (void))
{
  const PyThreadState *running = _PyThreadState_UncheckedGet ();

  /* PyGILState_Check () is always true once a subinterpreter has existed. */
  if (running && running == PyGILState_GetThisThreadState ())
    WITHOUT_GIL (function ());
  else
    function ();
}
