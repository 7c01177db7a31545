/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Reads what the package says about a source and an output. These are
 * converters for PyArg_ParseTuple (), and _native.pyi names their types. */

#pragma once

#include "python/support.h"

#include "media/ffmpeg/input.h"

/* The caller drops the reference. */
int cgs_read_input (PyObject *object, CgsInput **input);

int cgs_read_output (PyObject *object, CgsOutput *output);
