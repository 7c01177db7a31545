/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* A feed as a Python object, and the functions that start one. */

#pragma once

#include "python/support.h"

extern PyTypeObject cgs_feed_type;

PyObject *cgs_play_video (PyObject *module, PyObject *args);
PyObject *cgs_play_pipeline (PyObject *module, PyObject *args);

/* For the child of a fork. */
void cgs_feed_note_fork (void);
