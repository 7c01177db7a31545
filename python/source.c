/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "python/source.h"

#include "python/gil.h"
#include "python/options.h"

#include <fcntl.h>

/* The callable keeps any exception itself, and then returns None. */
static gssize
read_through_python (gpointer callable, gint64 offset, guint8 *to, gsize size)
{
  PyGILState_STATE state;
  PyObject *bytes;
  gssize count;

  if (!cgs_gil_ensure (&state))
    return -1;
  bytes = PyObject_CallFunction (
      callable, "Ln", (long long) offset, (Py_ssize_t) size);
  count = bytes && PyBytes_Check (bytes) ? PyBytes_GET_SIZE (bytes) : -1;
  if (count > (gssize) size)
    count = -1;
  if (count > 0)
    memcpy (to, PyBytes_AS_STRING (bytes), count);
  PyErr_Clear ();
  Py_XDECREF (bytes);
  PyGILState_Release (state);
  return count;
}

static void
release_callable (gpointer callable)
{
  PyGILState_STATE state;

  if (!cgs_gil_ensure (&state))
    return;
  Py_DECREF (callable);
  PyGILState_Release (state);
}

int
cgs_read_input (PyObject *object, CgsInput **input)
{
  CgsInput fields = { .size = -1, .fd = -1 };
  const gchar *text;
  long long size;
  PyObject *file;

  if (PyUnicode_Check (object)) {
    if (!PyArg_Parse (object, "s", &text))
      return FALSE;
    fields.uri = g_strdup (text);
    *input = cgs_input_new (&fields);
    return TRUE;
  }
  if (!PyArg_ParseTuple (object, "OLs", &file, &size, &text))
    return FALSE;
  if (PyCallable_Check (file)) {
    cgs_gil_note_source ();
    fields.read = read_through_python;
    fields.data = Py_NewRef (file);
    fields.release = release_callable;
  } else {
    fields.fd = fcntl (PyObject_AsFileDescriptor (file), F_DUPFD_CLOEXEC, 0);
    if (fields.fd < 0) {
      PyErr_SetFromErrno (PyExc_OSError);
      return FALSE;
    }
  }
  fields.size = size;
  fields.suffix = g_strdup (text);
  *input = cgs_input_new (&fields);
  return TRUE;
}

int
cgs_read_output (PyObject *object, CgsOutput *output)
{
  const gchar *dtype;
  PyObject *keywords;

  if (!PyArg_ParseTuple (object, "O!s(ii)i", &PyDict_Type, &keywords, &dtype,
          &output->height, &output->width, &output->device) ||
      !cgs_read_properties (keywords, &output->options))
    return FALSE;
  for (output->sample = 0; output->sample < CGS_N_SAMPLES; output->sample++) {
    if (g_strcmp0 (dtype, cgs_dtypes[output->sample].name) == 0)
      return TRUE;
  }
  return REFUSE (PyExc_ValueError, "%s is no dtype", dtype);
}
