/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "python/support.h"

#include "media/pixels.h"

extern PyTypeObject cgs_pixels_type;

/* Returns a Python object that takes over @pixels. */
PyObject *cgs_py_pixels_new (CgsPixels *pixels);
