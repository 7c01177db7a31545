/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The keywords of convert and frames, which the table of options gives. */

#pragma once

#include "python/support.h"

#include "core/options.h"

/* Converters for PyArg_ParseTuple (), from a dict of keywords. Properties
 * include those that only the element has. */
int cgs_read_options (PyObject *keywords, CgsOptions *options);
int cgs_read_properties (PyObject *keywords, CgsOptions *options);

PyObject *cgs_check_options (PyObject *module, PyObject *keywords);
PyObject *cgs_list_options (PyObject *module, PyObject *unused);
