/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* cudagrayscale._native, which _native.pyi describes. */

#include "python/support.h"

#include "config.h"
#include "media/ffmpeg/guard.h"
#include "media/ffmpeg/nvdec.h"
#include "media/pipeline.h"
#include "media/retired.h"
#include "media/worker.h"
#include "python/convert.h"
#include "python/cursor.h"
#include "python/feed.h"
#include "python/gil.h"
#include "python/options.h"
#include "python/picture.h"
#include "python/pixels.h"
#include "python/source.h"

#include <gst/gst.h>
#include <pthread.h>

static PyObject *
register_element (PyObject *module, PyObject *unused)
{
  g_autoptr (GError) error = NULL;

  WITHOUT_GIL (cgs_pipeline_register (&error));
  return error ? cgs_raise (error) : Py_NewRef (Py_None);
}

static PyObject *
gstreamer_version (PyObject *module, PyObject *unused)
{
  guint major, minor, micro, nano;

  gst_version (&major, &minor, &micro, &nano);
  return Py_BuildValue ("III", major, minor, micro);
}

static PyObject *
open_output (PyObject *module, PyObject *object)
{
  g_autoptr (GError) error = NULL;
  CgsOutput output;

  if (!cgs_read_output (object, &output))
    return NULL;
  if (output.device != CGS_ON_HOST)
    WITHOUT_GIL (cgs_device_open (output.device, FALSE, &error));
  return error ? cgs_raise (error) : Py_NewRef (Py_None);
}

static PyObject *
begin_reading (PyObject *module, PyObject *unused)
{
  cgs_pixels_begin_reading ();
  Py_RETURN_NONE;
}

static PyObject *
end_reading (PyObject *module, PyObject *unused)
{
  WITHOUT_GIL (cgs_pixels_end_reading ());
  Py_RETURN_NONE;
}

static PyObject *
collect (PyObject *module, PyObject *unused)
{
  WITHOUT_GIL (cgs_retired_collect ());
  Py_RETURN_NONE;
}

static PyObject *
note_exit (PyObject *module, PyObject *unused)
{
  WITHOUT_GIL (cgs_gil_note_exit ());
  Py_RETURN_NONE;
}

static PyObject *
force_nvdec (PyObject *module, PyObject *forces)
{
  return PyLong_FromUnsignedLong (cgs_nvdec_force (forces == Py_True));
}

static void
note_fork (void)
{
  cgs_n_forks++;
  cgs_device_note_fork ();
  cgs_feed_note_fork ();
  cgs_gil_note_fork ();
  cgs_guard_note_fork ();
  cgs_nvdec_note_fork ();
  cgs_retired_note_fork ();
  cgs_worker_note_fork ();
}

static PyMethodDef functions[] = {
  { "open_output", open_output, METH_O, NULL },
  { "begin_reading", begin_reading, METH_NOARGS, NULL },
  { "end_reading", end_reading, METH_NOARGS, NULL },
  { "collect", collect, METH_NOARGS, NULL },
  { "note_exit", note_exit, METH_NOARGS, NULL },
  { "play_video", cgs_play_video, METH_VARARGS, NULL },
  { "play_pipeline", cgs_play_pipeline, METH_VARARGS, NULL },
  { "render_picture", cgs_render_picture, METH_VARARGS, NULL },
  { "check_picture_size", cgs_check_picture_size, METH_VARARGS, NULL },
  { "force_nvdec", force_nvdec, METH_O, NULL },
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
  if (!module || PyModule_AddFunctions (module, cgs_cursor_functions) ||
      PyModule_AddObjectRef (module, "VideoError", cgs_video_error) ||
      PyModule_AddType (module, &cgs_pixels_type) ||
      PyModule_AddType (module, &cgs_feed_type) ||
      PyModule_AddStringConstant (module, "VERSION", VERSION) ||
      PyModule_AddStringConstant (module, "FFMPEG_VERSION", av_version_info ()))
    return NULL;
  /* The GPU work that dropped pixels wait for may itself need the GIL. */
  cgs_pixels_run_wait = cgs_gil_call_without;
  pthread_atfork (NULL, NULL, note_fork);
  return g_steal_pointer (&module);
}
