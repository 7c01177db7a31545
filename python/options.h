/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The keywords of convert, which the table of options gives. */

#pragma once

#include "python/support.h"

#include "core/options.h"

/* A converter for PyArg_ParseTuple (), from a dict of keywords. */
int cgs_read_options (PyObject *keywords, CgsOptions *options);

PyObject *cgs_check_options (PyObject *module, PyObject *keywords);
PyObject *cgs_list_options (PyObject *module, PyObject *unused);
