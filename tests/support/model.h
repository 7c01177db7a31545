/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* What a model in the same process does to the driver. */

#pragma once

#include "cuda/context.h"
#include "cuda/driver.h"

/* A call that the product has no use for. */
#define EXTRA(name) ((__typeof__ (name) *) model_find_call (G_STRINGIFY (name)))
gpointer model_find_call (const gchar *name);

/* A checked fixture that makes the first device's primary context current. */
void model_enter_context (void);
void model_leave_context (void);

/* Work that holds up a stream until it is released, or gives up after a
 * minute. Both calls need its context to be current. */
typedef struct _Hold Hold;

/* With @stream NULL, it holds a non-blocking stream of its own. */
Hold *hold_new (CUstream stream);

/* Fails the test if the hold gave up, so that something had waited for it. */
void hold_release (Hold *hold);
