/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "python/support.h"

PyObject *cgs_convert (PyObject *module, PyObject *args);
