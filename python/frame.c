/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* cudagrayscale.Frame, which lends its pixels through DLPack and the buffer
 * protocol. */

#include "python/module.h"

#include "python/dlpack.h"
#include "python/retired.h"

#include <structmember.h>

typedef struct {
  PyObject base;
  CgsPlayed played;
  Py_ssize_t shape[2], strides[2];
} Frame;

/* It holds no Python object, so any thread may delete it at any time. */
typedef struct {
  union {
    DlManaged plain;
    DlVersioned versioned;
  };
  CgsPixels *pixels;
  gint64 shape[2], strides[2];
} Export;

/* The start of a boxed value, as pygobject.h declares it. */
typedef struct {
  PyObject base;
  gpointer value;
  GType type;
} Boxed;

static CgsPixels *
pixels_of (PyObject *frame)
{
  return ((Frame *) frame)->played.pixels;
}

PyObject *
cgs_py_frame_new (const CgsPlayed *played)
{
  Frame *self = PyObject_New (Frame, &cgs_py_frame_type);
  CgsPixels *pixels = played->pixels;

  if (!self) {
    cgs_pixels_unref (pixels);
    return NULL;
  }
  self->played = *played;
  self->shape[0] = pixels->height;
  self->shape[1] = pixels->width;
  self->strides[1] = cgs_sample_bytes (pixels->sample);
  self->strides[0] = pixels->width * self->strides[1];
  return &self->base;
}

static void
frame_dealloc (PyObject *self)
{
  cgs_pixels_unref (pixels_of (self));
  PyObject_Free (self);
}

static PyObject *
frame_from_sample (PyObject *type, PyObject *object)
{
  const Boxed *boxed = (const Boxed *) object;
  g_autoptr (GError) error = NULL;
  CgsPlayed played = { 0 };

  if (Py_TYPE (object)->tp_basicsize < (Py_ssize_t) sizeof (Boxed) ||
      !gst_is_initialized () || boxed->type != GST_TYPE_SAMPLE)
    return PyErr_Format (PyExc_TypeError, "%R is no Gst.Sample", object);
  WITHOUT_GIL (cgs_retired_collect ();
               played.pixels = cgs_pixels_new (boxed->value, &error));
  if (error)
    return cgs_raise (error);
  played.time = cgs_sample_time (boxed->value);
  return cgs_py_frame_new (&played);
}

/* DLPack */

static void
delete_export (gpointer data)
{
  g_autofree Export *export = data;

  cgs_pixels_unref (export->pixels);
}

static void
delete_plain (DlManaged *tensor)
{
  delete_export (tensor);
}

static void
delete_versioned (DlVersioned *tensor)
{
  delete_export (tensor);
}

/* A consumer renames the capsule when it takes the tensor over. */
static void
destroy_capsule (PyObject *capsule)
{
  const gchar *name = PyCapsule_GetName (capsule);

  if (g_str_has_prefix (name, DL_CAPSULE))
    delete_export (PyCapsule_GetPointer (capsule, name));
}

/* Takes over @pixels. */
static PyObject *
export_pixels (CgsPixels *pixels, gboolean versioned, guint64 flags)
{
  Export *export = g_new (Export, 1);
  const DlTensor tensor = { pixels->data,
    pixels->device == CGS_ON_HOST ? DL_CPU : DL_CUDA, MAX (pixels->device, 0),
    2, cgs_dtypes[pixels->sample].code, 8 * cgs_sample_bytes (pixels->sample),
    1, export->shape, export->strides, 0 };
  PyObject *capsule;

  *export = (Export){ .pixels = pixels,
    .shape = { pixels->height, pixels->width },
    .strides = { pixels->width, 1 } };
  if (versioned)
    export->versioned =
        (DlVersioned){ DL_MAJOR, 0, export, delete_versioned, flags, tensor };
  else
    export->plain = (DlManaged){ tensor, export, delete_plain };
  g_atomic_int_set (&pixels->is_shared, TRUE);
  capsule = PyCapsule_New (
      export, versioned ? DL_VERSIONED_CAPSULE : DL_CAPSULE, destroy_capsule);
  if (!capsule)
    delete_export (export);
  return capsule;
}

static PyObject *
frame_dlpack_device (PyObject *self, PyObject *unused)
{
  const gint device = pixels_of (self)->device;

  return Py_BuildValue (
      "ii", device == CGS_ON_HOST ? DL_CPU : DL_CUDA, MAX (device, 0));
}

/* A frame is complete, so the consumer's stream has nothing to wait for. */
static PyObject *
frame_dlpack (PyObject *self, PyObject *args, PyObject *keywords)
{
  static gchar *names[] = { "stream", "max_version", "dl_device", "copy",
    NULL };
  g_autoptr (PyObject) own_device = frame_dlpack_device (self, NULL);
  g_autoptr (GError) error = NULL;
  PyObject *stream, *version = Py_None, *device = Py_None;
  gint major = 0, minor, copies = FALSE;
  CgsPixels *pixels = pixels_of (self);

  if (!own_device ||
      !PyArg_ParseTupleAndKeywords (args, keywords, "|$OOOp:__dlpack__", names,
          &stream, &version, &device, &copies) ||
      (version != Py_None && !PyArg_Parse (version, "(ii)", &major, &minor)))
    return NULL;
  if (device != Py_None &&
      PyObject_RichCompareBool (device, own_device, Py_EQ) != 1)
    return PyErr_Format (PyExc_BufferError,
        "The frame lies on the DLPack device %R, not %R", own_device, device);
  if (!copies)
    return export_pixels (cgs_pixels_ref (pixels), major >= DL_MAJOR, 0);
  WITHOUT_GIL (pixels = cgs_pixels_copy (pixels, &error));
  return error ? cgs_raise (error)
               : export_pixels (pixels, major >= DL_MAJOR, DL_IS_COPIED);
}

/* The buffer protocol */

static PyObject *
refuse_host_access (PyObject *kind)
{
  PyErr_SetString (kind,
      "The frame lies on the GPU. Take it with from_dlpack, or read frames "
      "with device=\"cpu\"");
  return NULL;
}

static int
frame_get_buffer (PyObject *object, Py_buffer *view, int flags)
{
  Frame *self = (Frame *) object;
  CgsPixels *pixels = self->played.pixels;

  view->obj = NULL;
  if (pixels->device != CGS_ON_HOST) {
    refuse_host_access (PyExc_BufferError);
    return -1;
  }
  if ((flags & PyBUF_F_CONTIGUOUS) == PyBUF_F_CONTIGUOUS) {
    PyErr_SetString (PyExc_BufferError, "A frame lies row by row");
    return -1;
  }
  if (PyBuffer_FillInfo (view, object, pixels->data,
          (Py_ssize_t) cgs_pixels_bytes (pixels), FALSE, flags))
    return -1;
  if (view->shape) {
    view->ndim = 2;
    view->itemsize = self->strides[1];
    view->shape = self->shape;
    view->strides = view->strides ? self->strides : NULL;
    view->format = view->format ? cgs_dtypes[pixels->sample].letter : NULL;
  }
  g_atomic_int_set (&pixels->is_shared, TRUE);
  return 0;
}

/* Attributes */

/* numpy looks here when it gets no buffer, and would otherwise make an array
 * of one object. */
static PyObject *
frame_get_array_interface (PyObject *self, gpointer unused)
{
  return pixels_of (self)->device == CGS_ON_HOST
      ? PyErr_Format (PyExc_AttributeError, "__array_interface__")
      : refuse_host_access (PyExc_TypeError);
}

static PyObject *
frame_get_shape (PyObject *self, gpointer unused)
{
  return Py_BuildValue (
      "ii", pixels_of (self)->height, pixels_of (self)->width);
}

static PyObject *
frame_get_dtype (PyObject *self, gpointer unused)
{
  return PyUnicode_FromString (cgs_dtypes[pixels_of (self)->sample].name);
}

static PyObject *
frame_get_device (PyObject *self, gpointer unused)
{
  const gint device = pixels_of (self)->device;

  return device == CGS_ON_HOST ? PyUnicode_FromString ("cpu")
                               : PyUnicode_FromFormat ("cuda:%d", device);
}

static PyObject *
frame_get_time (PyObject *self, gpointer unused)
{
  const GstClockTime time = ((Frame *) self)->played.time;

  return GST_CLOCK_TIME_IS_VALID (time)
      ? PyFloat_FromDouble ((gdouble) time / GST_SECOND)
      : Py_NewRef (Py_None);
}

static PyObject *
frame_repr (PyObject *object)
{
  const CgsPlayed *played = &((Frame *) object)->played;
  g_autoptr (PyObject) device = frame_get_device (object, NULL);

  return device
      ? PyUnicode_FromFormat ("<Frame %llu of source %u: (%d, %d) %s on %U>",
            (unsigned long long) played->number, played->source,
            played->pixels->height, played->pixels->width,
            cgs_dtypes[played->pixels->sample].name, device)
      : NULL;
}

static PyMethodDef methods[] = {
  { "from_sample", frame_from_sample, METH_O | METH_CLASS,
      "Wraps a PyGObject Gst.Sample of the element's gray output." },
  { "__dlpack__", (PyCFunction) (GCallback) frame_dlpack,
      METH_VARARGS | METH_KEYWORDS, NULL },
  { "__dlpack_device__", frame_dlpack_device, METH_NOARGS, NULL },
  { NULL, NULL, 0, NULL },
};

static PyMemberDef members[] = {
  { "number", T_ULONGLONG, offsetof (Frame, played.number), READONLY,
      "How many frames of its source came before it." },
  { "source", T_UINT, offsetof (Frame, played.source), READONLY,
      "The index of its source in the list." },
  { NULL, 0, 0, 0, NULL },
};

static PyGetSetDef attributes[] = {
  { "shape", frame_get_shape, NULL, "The height and the width.", NULL },
  { "dtype", frame_get_dtype, NULL, "A name such as \"uint8\".", NULL },
  { "device", frame_get_device, NULL, "\"cpu\", or such as \"cuda:0\".", NULL },
  { "time", frame_get_time, NULL, "Seconds into its source, or None.", NULL },
  { "__array_interface__", frame_get_array_interface, NULL, NULL, NULL },
  { NULL, NULL, NULL, NULL, NULL },
};

static PyBufferProcs buffer = { frame_get_buffer, NULL };

PyTypeObject cgs_py_frame_type = {
  .ob_base = { PyObject_HEAD_INIT (NULL) 0 },
  .tp_name = "cudagrayscale.Frame",
  .tp_doc = "A gray frame, which numpy.asarray or any from_dlpack takes with "
            "no copy. It is yours to keep and to write.",
  .tp_basicsize = sizeof (Frame),
  .tp_flags = Py_TPFLAGS_DEFAULT,
  .tp_dealloc = frame_dealloc,
  .tp_repr = frame_repr,
  .tp_as_buffer = &buffer,
  .tp_methods = methods,
  .tp_members = members,
  .tp_getset = attributes,
};
