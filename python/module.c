/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* cudagrayscale._native, which _native.pyi describes. */

#include "python/module.h"

#include "config.h"
#include "core/error.h"
#include "python/dlpack.h"

#include <pthread.h>

const CgsDtype cgs_dtypes[CGS_N_SAMPLES] = {
  [CGS_U8] = { "uint8", "B", DL_UINT },
  [CGS_U16] = { "uint16", "H", DL_UINT },
  [CGS_F16] = { "float16", "e", DL_FLOAT },
  [CGS_F32] = { "float32", "f", DL_FLOAT },
};

static PyObject *video_error;

PyObject *
cgs_raise (const GError *error)
{
  g_autofree gchar *message = g_utf8_make_valid (error->message, -1);
  PyObject *kind = video_error;

  if (g_error_matches (error, GST_LIBRARY_ERROR, GST_LIBRARY_ERROR_SETTINGS))
    kind = PyExc_ValueError;
  else if (error->domain == GST_PARSE_ERROR)
    kind = PyExc_TypeError;
  else if (error->domain == CGS_ERROR)
    kind = error->code == CGS_ERROR_MEMORY ? PyExc_MemoryError
                                           : PyExc_RuntimeError;
  PyErr_SetString (kind, message);
  return NULL;
}

static PyObject *
register_element (PyObject *module, PyObject *unused)
{
  g_autoptr (GError) error = NULL;

  WITHOUT_GIL (cgs_player_register (&error));
  return error ? cgs_raise (error) : Py_NewRef (Py_None);
}

static PyObject *
gstreamer_version (PyObject *module, PyObject *unused)
{
  guint major, minor, micro, nano;

  gst_version (&major, &minor, &micro, &nano);
  return Py_BuildValue ("III", major, minor, micro);
}

static PyMethodDef functions[] = {
  { "convert", cgs_convert, METH_VARARGS, NULL },
  { "register", register_element, METH_NOARGS,
      "Initialises GStreamer and gives it the element, for pipelines of your "
      "own." },
  { "gstreamer_version", gstreamer_version, METH_NOARGS,
      "The major, minor and micro version of the GStreamer in use." },
  { NULL, NULL, 0, NULL },
};

static PyModuleDef definition = { PyModuleDef_HEAD_INIT,
  .m_name = "cudagrayscale._native", .m_size = -1, .m_methods = functions };

PyMODINIT_FUNC PyInit__native (void);

PyMODINIT_FUNC
PyInit__native (void)
{
  g_autoptr (PyObject) module = PyModule_Create (&definition);

  video_error = PyErr_NewExceptionWithDoc ("cudagrayscale.VideoError",
      "A source cannot be read to its end.", PyExc_RuntimeError, NULL);
  if (!module || PyModule_AddObjectRef (module, "VideoError", video_error) ||
      PyModule_AddType (module, &cgs_py_frame_type) ||
      PyModule_AddType (module, &cgs_player_type) ||
      PyModule_AddStringConstant (module, "VERSION", VERSION))
    return NULL;
  pthread_atfork (NULL, NULL, cgs_arrays_forget_threads);
  pthread_atfork (NULL, NULL, cgs_player_note_fork);
  return g_steal_pointer (&module);
}
