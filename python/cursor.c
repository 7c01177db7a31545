/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "python/cursor.h"

#include "media/ffmpeg/cursor.h"
#include "media/ffmpeg/renderer.h"
#include "media/retired.h"
#include "python/gil.h"
#include "python/pixels.h"
#include "python/source.h"

#define CHECK_MICROS (G_TIME_SPAN_SECOND / 20)

/* Defines wrap_name (), which makes a capsule that owns a Type, and read_name
 * (), a converter for PyArg_ParseTuple (). The child of a fork frees none of
 * its parent's objects, since it lacks their threads. */
#define DEFINE_CAPSULE(Type, name)                                        \
  static void free_##name (PyObject *capsule)                             \
  {                                                                       \
    gpointer pointer = PyCapsule_GetPointer (capsule, #Type);             \
                                                                          \
    if (PyCapsule_GetContext (capsule) == GUINT_TO_POINTER (cgs_n_forks)) \
      WITHOUT_GIL (cgs_##name##_free (pointer));                          \
  }                                                                       \
  static PyObject *wrap_##name (gpointer pointer)                         \
  {                                                                       \
    PyObject *capsule = PyCapsule_New (pointer, #Type, free_##name);      \
                                                                          \
    if (capsule)                                                          \
      PyCapsule_SetContext (capsule, GUINT_TO_POINTER (cgs_n_forks));     \
    return capsule;                                                       \
  }                                                                       \
  static int read_##name (PyObject *capsule, gpointer *pointer)           \
  {                                                                       \
    return (*pointer = PyCapsule_GetPointer (capsule, #Type)) != NULL;    \
  }

DEFINE_CAPSULE (CgsCursor, cursor)
DEFINE_CAPSULE (CgsIndex, index)
DEFINE_CAPSULE (CgsCanvas, canvas)

/* A long call, which runs without the GIL. */
typedef struct {
  PyObject *check; /* is called now and then, and ends the call if it raises */
  gint64 due;
  CgsRenderer *renderer;
  CgsCanvas *canvas;
  const guint32 *slots;
} Call;

/* Calls the check once in CHECK_MICROS. Any Python code also runs the handlers
 * of signals, so even an empty check notices Ctrl-C. */
static int
is_interrupted (void *data)
{
  Call *call = data;
  const gint64 now = g_get_monotonic_time ();
  PyGILState_STATE state;
  PyObject *result;

  if (call->due == 0)
    call->due = now + CHECK_MICROS;
  if (now < call->due || !cgs_gil_ensure (&state))
    return FALSE;
  call->due = 0;
  result = PyObject_CallNoArgs (call->check);
  Py_XDECREF (result);
  PyGILState_Release (state);
  return result == NULL;
}

static PyObject *
fail (const GError *error)
{
  return PyErr_Occurred () ? NULL : cgs_raise (error);
}

static PyObject *
new_cursor (PyObject *module, PyObject *source)
{
  g_autoptr (CgsInput) input = NULL;

  return cgs_read_input (source, &input) ? wrap_cursor (cgs_cursor_new (input))
                                         : NULL;
}

static PyObject *
rest (PyObject *module, PyObject *capsule)
{
  gpointer cursor;

  if (!read_cursor (capsule, &cursor))
    return NULL;
  WITHOUT_GIL (cgs_cursor_rest (cursor));
  Py_RETURN_NONE;
}

static PyObject *
describe_index (CgsIndex *index, const AVCodecParameters *track)
{
  const guint count = index->frames->len;
  g_autofree gdouble *times = g_new (gdouble, count);
  g_autoptr (GArray) starts = g_array_new (FALSE, FALSE, sizeof (guint32));
  guint digest = 0;

  for (guint i = 0; i < index->packets->len; i++)
    digest = digest * 31 + CGS_INDEXED (index, Packet, packets, i)->checksum;
  for (guint32 i = 0; i < count; i++) {
    const CgsIndexedFrame *frame = CGS_INDEXED (index, Frame, frames, i);

    times[i] = (gdouble) frame->time / 1e9;
    if (i == 0 || frame->key != frame[-1].key)
      g_array_append_val (starts, i);
  }
  return Py_BuildValue ("Ny#y#dLI", wrap_index (index), times,
      (Py_ssize_t) (count * sizeof (*times)), starts->data,
      (Py_ssize_t) (starts->len * sizeof (guint32)), index->rate,
      (long long) track->width * track->height, digest);
}

static PyObject *
make_index (PyObject *module, PyObject *args)
{
  g_autoptr (GError) error = NULL;
  CgsCursor *cursor;
  CgsIndex *index;
  guint n_threads;
  Call call = { 0 };

  if (!PyArg_ParseTuple (
          args, "O&IO", read_cursor, &cursor, &n_threads, &call.check))
    return NULL;
  WITHOUT_GIL (index = cgs_cursor_index (cursor, TRUE, n_threads,
                   (AVIOInterruptCB){ is_interrupted, &call }, &error));
  return index ? describe_index (index, cursor->seeker.track->stream->codecpar)
               : fail (error);
}

static gboolean
draw (gpointer data, gsize nth, const CgsPicture *picture, GError **error)
{
  const Call *call = data;

  return cgs_renderer_draw (
      call->renderer, picture, call->canvas, (gint) call->slots[nth], error);
}

static gboolean
draw_all (CgsCursor *cursor, CgsIndex *index, const CgsOutput *output,
    const CgsRequest *request, GError **error)
{
  g_autoptr (CgsRenderer) renderer = cgs_renderer_new (output);

  ((Call *) request->interrupt.opaque)->renderer = renderer;
  return cgs_cursor_read (cursor, index, request, error);
}

static PyObject *
fetch (PyObject *module, PyObject *args)
{
  g_autoptr (GError) error = NULL;
  Call call = { 0 };
  CgsRequest request = { .deliver = draw,
    .interrupt = { is_interrupted, &call } };
  Py_ssize_t bytes;
  CgsCursor *cursor;
  CgsOutput output;
  CgsIndex *index;
  gboolean ok;

  if (!PyArg_ParseTuple (args, "O&O&O&O&y#y#LIpO", read_cursor, &cursor,
          read_index, &index, cgs_read_output, &output, read_canvas,
          &call.canvas, &request.numbers, &bytes, &call.slots, &bytes,
          &request.demand.frames, &request.demand.n_threads, &request.goes_on,
          &call.check))
    return NULL;
  request.count = bytes / sizeof (guint32);
  request.demand.device = output.device;
  WITHOUT_GIL (ok = draw_all (cursor, index, &output, &request, &error));
  return ok ? Py_NewRef (Py_None) : fail (error);
}

static PyObject *
new_canvas (PyObject *module, PyObject *args)
{
  gboolean is_clip;
  gint count;

  if (!PyArg_ParseTuple (args, "pi", &is_clip, &count))
    return NULL;
  WITHOUT_GIL (cgs_retired_collect ());
  return wrap_canvas (cgs_canvas_new (is_clip, count));
}

static PyObject *
paste (PyObject *module, PyObject *args)
{
  g_autoptr (GError) error = NULL;
  const CgsPixels *from;
  CgsCanvas *canvas;
  PyObject *frame;
  CgsPixels to;
  gboolean ok;
  gint slot;

  if (!PyArg_ParseTuple (
          args, "O&iO!", read_canvas, &canvas, &slot, &cgs_pixels_type, &frame))
    return NULL;
  from = cgs_py_pixels_get (frame);
  to = *from;
  WITHOUT_GIL (ok = cgs_canvas_find_slot (canvas, slot, &to, &error) &&
          cgs_pixels_copy_into (
              &to, from, cgs_pixels_row_bytes (from), &error));
  return ok ? Py_NewRef (Py_None) : cgs_raise (error);
}

static PyObject *
finish (PyObject *module, PyObject *args)
{
  g_autoptr (GError) error = NULL;
  PyTypeObject *type;
  CgsCanvas *canvas;
  CgsOutput output;

  if (!PyArg_ParseTuple (args, "O&O!O&", read_canvas, &canvas, &PyType_Type,
          &type, cgs_read_output, &output))
    return NULL;
  if (!canvas->pixels &&
      !cgs_canvas_find_slot (canvas, 0,
          &(CgsPixels){ .device = output.device,
              .sample = output.sample,
              .width = output.width,
              .height = output.height },
          &error))
    return cgs_raise (error);
  return cgs_py_pixels_new (type, g_steal_pointer (&canvas->pixels));
}

PyMethodDef cgs_cursor_functions[] = {
  { "new_cursor", new_cursor, METH_O, NULL },
  { "rest", rest, METH_O, NULL },
  { "make_index", make_index, METH_VARARGS, NULL },
  { "fetch", fetch, METH_VARARGS, NULL },
  { "new_canvas", new_canvas, METH_VARARGS, NULL },
  { "paste", paste, METH_VARARGS, NULL },
  { "finish", finish, METH_VARARGS, NULL },
  { NULL, NULL, 0, NULL },
};
