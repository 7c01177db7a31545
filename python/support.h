/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* What the files that call Python share. Each call needs the GIL. */

#pragma once

#define PY_SSIZE_T_CLEAN
#include <Python.h>

#include "core/loader.h"

#include <glib.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PyObject, Py_DecRef)

/* Raises an exception, and is FALSE. */
#define REFUSE(kind, ...) (PyErr_Format (kind, __VA_ARGS__), FALSE)

/* Runs a statement while other Python threads go on. */
#define WITHOUT_GIL(statement)                   \
  G_STMT_START                                   \
  {                                              \
    PyThreadState *saved = PyEval_SaveThread (); \
    statement;                                   \
    PyEval_RestoreThread (saved);                \
  }                                              \
  G_STMT_END

/* A sample type as Python and DLPack name it. */
typedef struct {
  const gchar *name;
  gchar *letter; /* of the buffer protocol, or NULL if that lacks it */
  guint8 code;
} CgsDtype;

/* A type of sample that Python cannot ask for has no name. */
extern const CgsDtype cgs_dtypes[CGS_N_SAMPLES];

/* How many forks lie between this process and the one that imported the module.
 * An object that was made at another count has lost its threads. */
extern guint cgs_n_forks;

/* cudagrayscale.VideoError. The module makes it when it is imported. */
extern PyObject *cgs_video_error;

/* Raises the exception that suits @error, and returns NULL. */
PyObject *cgs_raise (const GError *error);
