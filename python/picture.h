/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Converts a picture that Pillow has decoded. */

#pragma once

#include "python/support.h"

PyObject *cgs_render_picture (PyObject *module, PyObject *args);
PyObject *cgs_check_picture_size (PyObject *module, PyObject *args);
