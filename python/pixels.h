/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "python/support.h"

#include "media/pixels.h"

extern PyTypeObject cgs_pixels_type;

/* Returns an object of @type, a subtype of that, which takes over @pixels. */
PyObject *cgs_py_pixels_new (PyTypeObject *type, CgsPixels *pixels);

/* @object must be of that type. */
const CgsPixels *cgs_py_pixels_get (PyObject *object);
