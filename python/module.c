/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* cudagrayscale._native, which _native.pyi describes. */

#include "python/support.h"

#include "config.h"
#include "media/player.h"
#include "media/retired.h"
#include "media/worker.h"
#include "python/convert.h"
#include "python/options.h"
#include "python/pixels.h"
#include "python/player.h"

#include <pthread.h>

/* Another library may drop pixels on any thread, with or without the GIL. The
 * work that they wait for may need it. */
static void
wait_without_gil (void (*wait) (void))
{
  const PyThreadState *running = _PyThreadState_UncheckedGet ();

  /* PyGILState_Check () is always true once a subinterpreter has existed. */
  if (running && running == PyGILState_GetThisThreadState ())
    WITHOUT_GIL (wait ());
  else
    wait ();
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
  { "check_options", cgs_check_options, METH_O, NULL },
  { "list_options", cgs_list_options, METH_NOARGS, NULL },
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

  cgs_video_error = PyErr_NewExceptionWithDoc ("cudagrayscale.VideoError",
      "A source cannot be read to its end.", PyExc_RuntimeError, NULL);
  if (!module ||
      PyModule_AddObjectRef (module, "VideoError", cgs_video_error) ||
      PyModule_AddType (module, &cgs_pixels_type) ||
      PyModule_AddType (module, &cgs_player_type) ||
      PyModule_AddStringConstant (module, "VERSION", VERSION))
    return NULL;
  cgs_pixels_run_wait = wait_without_gil;
  pthread_atfork (NULL, NULL, cgs_worker_forget_all);
  pthread_atfork (NULL, NULL, cgs_retired_forget);
  pthread_atfork (NULL, NULL, cgs_player_note_fork);
  return g_steal_pointer (&module);
}
