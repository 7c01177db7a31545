/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The player as a Python object, which cudagrayscale.Reader is built on. */

#include "python/player.h"

#include "media/player.h"
#include "python/pixels.h"

typedef struct {
  PyObject base;
  CgsPlayer *player;
} Player;

/* GStreamer would wait for threads that only the parent has. */
static gboolean is_stranded;

void
cgs_player_note_fork (void)
{
  is_stranded = gst_is_initialized ();
}

static PyObject *
refuse_fork (void)
{
  return PyErr_Format (PyExc_RuntimeError,
      "GStreamer does not survive a fork, and this process's parent has "
      "started it. Start workers with multiprocessing's spawn or forkserver");
}

static CgsPlayer *
player_of (PyObject *self)
{
  return ((Player *) self)->player;
}

static gboolean
is_running (PyObject *self)
{
  return player_of (self) && !is_stranded;
}

/* A converter for PyArg_ParseTuple (), from a list of strings. */
static int
read_strings (PyObject *list, GStrv *strings)
{
  const Py_ssize_t count = PyList_Size (list);

  if (count < 0)
    return FALSE;
  *strings = g_new0 (gchar *, count + 1);
  for (Py_ssize_t i = 0; i < count; i++) {
    const gchar *text;

    if (!PyArg_Parse (PyList_GET_ITEM (list, i), "s", &text))
      return FALSE;
    (*strings)[i] = g_strdup (text);
  }
  return TRUE;
}

static PyObject *
player_new (PyTypeObject *type, PyObject *args, PyObject *keywords)
{
  g_auto (GStrv) uris = NULL;
  g_auto (GStrv) properties = NULL;
  g_autoptr (GError) error = NULL;
  g_autoptr (PyObject) self = type->tp_alloc (type, 0);
  CgsPlayerSettings settings;

  if (!self ||
      !PyArg_ParseTuple (args, "zO&sO&ipIpp", &settings.description,
          read_strings, &uris, &settings.caps, read_strings, &properties,
          &settings.device, &settings.to_bfloat, &settings.every,
          &settings.newest, &settings.tolerant))
    return NULL;
  if (is_stranded)
    return refuse_fork ();
  settings.uris = uris;
  settings.properties = properties;
  WITHOUT_GIL (((Player *) self)->player = cgs_player_new (&settings, &error));
  return error ? cgs_raise (error) : g_steal_pointer (&self);
}

static void
player_dealloc (PyObject *self)
{
  if (is_running (self))
    WITHOUT_GIL (cgs_player_free (player_of (self)));
  Py_TYPE (self)->tp_free (self);
}

static PyObject *
player_read (PyObject *self, PyObject *type)
{
  g_autoptr (GError) error = NULL;
  CgsPlayed played;
  gboolean goes_on;

  if (is_stranded)
    return refuse_fork ();
  WITHOUT_GIL (goes_on = cgs_player_read (player_of (self), &played, &error));
  if (!played.pixels)
    return error ? cgs_raise (error) : PyBool_FromLong (goes_on);
  return Py_BuildValue ("NLKI",
      cgs_py_pixels_new ((PyTypeObject *) type, played.pixels),
      (long long) played.time, (unsigned long long) played.place.frames,
      played.place.source);
}

static PyObject *
player_progress (PyObject *self, PyObject *unused)
{
  const CgsProgress now = cgs_player_get_progress (player_of (self));

  return Py_BuildValue ("IK", now.source, (unsigned long long) now.frames);
}

static PyObject *
player_stop (PyObject *self, PyObject *unused)
{
  if (is_running (self))
    WITHOUT_GIL (cgs_player_stop (player_of (self)));
  Py_RETURN_NONE;
}

static PyMethodDef methods[] = {
  { "read", player_read, METH_O, NULL },
  { "progress", player_progress, METH_NOARGS, NULL },
  { "stop", player_stop, METH_NOARGS, NULL },
  { NULL, NULL, 0, NULL },
};

PyTypeObject cgs_player_type = {
  .ob_base = { PyObject_HEAD_INIT (NULL) 0 },
  .tp_name = "cudagrayscale._native.Player",
  .tp_basicsize = sizeof (Player),
  .tp_flags = Py_TPFLAGS_DEFAULT,
  .tp_new = player_new,
  .tp_dealloc = player_dealloc,
  .tp_methods = methods,
};
