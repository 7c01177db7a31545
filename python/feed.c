/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "python/feed.h"

#include "media/ffmpeg/playback.h"
#include "media/pipeline.h"
#include "media/retired.h"
#include "python/pixels.h"
#include "python/source.h"

#include <gst/gst.h>

typedef struct {
  PyObject base;
  CgsFeed *feed;
  guint n_forks; /* cgs_n_forks when it was made */
} Feed;

/* In the child of a fork, a GStreamer that was started would wait for threads
 * that only the parent has. */
static gboolean gstreamer_is_stranded;

void
cgs_feed_note_fork (void)
{
  gstreamer_is_stranded = gst_is_initialized ();
}

static gboolean
is_running (const Feed *self)
{
  return self->n_forks == cgs_n_forks;
}

static Feed *
feed_new (gboolean newest, gboolean is_file)
{
  const CgsFeedKind kind = is_file ? CGS_FEED_FILE : CGS_FEED_LIVE;
  Feed *self = PyObject_New (Feed, &cgs_feed_type);

  if (self)
    *self = (Feed){ self->base, cgs_feed_new (newest ? CGS_FEED_NEWEST : kind),
      cgs_n_forks };
  return self;
}

PyObject *
cgs_play_video (PyObject *module, PyObject *args)
{
  g_autoptr (CgsInput) input = NULL;
  CgsPlayback playback = { 0 };
  PyObject *after;
  gboolean newest;
  Feed *self;

  if (!PyArg_ParseTuple (args, "O&O&IppO", cgs_read_input, &input,
          cgs_read_output, &playback.output, &playback.every, &newest,
          &playback.tolerant, &after) ||
      !(self = feed_new (newest, cgs_input_is_seekable (input))))
    return NULL;
  playback.input = input;
  if (Py_IS_TYPE (after, &cgs_feed_type))
    playback.after = ((Feed *) after)->feed;
  cgs_playback_start (&playback, self->feed);
  return &self->base;
}

PyObject *
cgs_play_pipeline (PyObject *module, PyObject *args)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (PyObject) self = NULL;
  CgsPipelineSettings settings;
  gboolean newest;

  if (!PyArg_ParseTuple (args, "zzO&Ip", &settings.description,
          &settings.camera, cgs_read_output, &settings.output, &settings.every,
          &newest))
    return NULL;
  if (gstreamer_is_stranded)
    return PyErr_Format (PyExc_RuntimeError,
        "GStreamer does not survive a fork, and this process's parent has "
        "started it. Start workers with multiprocessing's spawn or forkserver");
  self = (PyObject *) feed_new (newest, FALSE);
  if (self)
    WITHOUT_GIL (cgs_pipeline_play (&settings, ((Feed *) self)->feed, &error));
  return error ? cgs_raise (error) : g_steal_pointer (&self);
}

static PyObject *
feed_stop (Feed *self, PyObject *unused)
{
  if (is_running (self))
    WITHOUT_GIL (cgs_feed_stop (self->feed));
  Py_RETURN_NONE;
}

static void
feed_dealloc (Feed *self)
{
  if (is_running (self))
    WITHOUT_GIL (cgs_feed_stop (self->feed); cgs_feed_unref (self->feed));
  PyObject_Free (self);
}

static PyObject *
feed_read (Feed *self, PyObject *type)
{
  g_autoptr (GError) error = NULL;
  g_auto (CgsItem) item = { 0 };
  gboolean goes_on;

  WITHOUT_GIL (cgs_retired_collect ();
               goes_on = cgs_feed_read (self->feed, &item, &error));
  if (item.pixels)
    return Py_BuildValue ("NLK",
        cgs_py_pixels_new (
            (PyTypeObject *) type, g_steal_pointer (&item.pixels)),
        (long long) item.time, (unsigned long long) item.number);
  if (item.warning)
    return PyUnicode_DecodeFSDefault (item.warning);
  if (item.copy)
    return PyBytes_FromStringAndSize (g_bytes_get_data (item.copy, NULL),
        (Py_ssize_t) g_bytes_get_size (item.copy));
  return error ? cgs_raise (error) : PyBool_FromLong (goes_on);
}

static PyObject *
feed_progress (Feed *self, PyObject *unused)
{
  return PyLong_FromUnsignedLong (cgs_feed_progress (self->feed));
}

static PyMethodDef methods[] = {
  { "read", (PyCFunction) feed_read, METH_O, NULL },
  { "progress", (PyCFunction) feed_progress, METH_NOARGS, NULL },
  { "stop", (PyCFunction) feed_stop, METH_NOARGS, NULL },
  { NULL, NULL, 0, NULL },
};

PyTypeObject cgs_feed_type = {
  .ob_base = { PyObject_HEAD_INIT (NULL) 0 },
  .tp_name = "cudagrayscale._native.Feed",
  .tp_basicsize = sizeof (Feed),
  .tp_flags = Py_TPFLAGS_DEFAULT,
  .tp_dealloc = (destructor) feed_dealloc,
  .tp_methods = methods,
};
