/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* For code that runs on any thread, with or without the GIL. A foreign thread
 * is one that Python has not started. */

#pragma once

#include "python/support.h"

/* PyGILState_Ensure () can crash while Python ends. This then returns FALSE
 * instead. After TRUE, call PyGILState_Release (). */
gboolean cgs_gil_ensure (PyGILState_STATE *state);

/* For the exit handler, which calls it without the GIL. From now on, no foreign
 * thread gets the GIL. It waits for those that are about to. */
void cgs_gil_note_exit (void);

/* Says that the caller has made a source that a foreign thread may read through
 * Python. If the caller is a later exit handler, such threads get the GIL
 * again. */
void cgs_gil_note_source (void);

/* For the child of a fork. */
void cgs_gil_note_fork (void);

/* Calls @function, and meanwhile lets go of the GIL if this thread has it. */
void cgs_gil_call_without (void (*function) (void));
