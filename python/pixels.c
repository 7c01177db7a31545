/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The base of cudagrayscale.Frame and Clip, which lends their pixels through
 * DLPack and the buffer protocol. */

#include "python/pixels.h"

#include "media/retired.h"
#include "media/sample.h"
#include "python/dlpack.h"

/* The axes are those of a clip. A frame shows only the last two. */
typedef struct {
  PyObject base;
  CgsPixels *pixels;
  Py_ssize_t shape[3], strides[3];
} Pixels;

/* A tensor that has been lent through DLPack. It holds no Python object, so any
 * thread may delete it at any time. */
typedef struct {
  union {
    DlManaged plain;
    DlVersioned versioned;
  };
  CgsPixels *pixels;
  gint64 shape[3], strides[3];
} Export;

/* The start of a boxed value, as pygobject.h declares it. */
typedef struct {
  PyObject base;
  gpointer value;
  GType type;
} Boxed;

PyObject *
cgs_py_pixels_new (PyTypeObject *type, CgsPixels *pixels)
{
  const Py_ssize_t size = cgs_sample_bytes (pixels->sample);
  Pixels *self = (Pixels *) type->tp_alloc (type, 0);

  if (!self) {
    cgs_pixels_unref (pixels);
    return NULL;
  }
  *self = (Pixels){ self->base, pixels,
    { pixels->count, pixels->height, pixels->width },
    { size * pixels->width * pixels->height, size * pixels->width, size } };
  return &self->base;
}

const CgsPixels *
cgs_py_pixels_get (PyObject *object)
{
  return ((Pixels *) object)->pixels;
}

static void
pixels_dealloc (PyObject *self)
{
  cgs_pixels_unref (((Pixels *) self)->pixels);
  Py_TYPE (self)->tp_free (self);
}

static PyObject *
pixels_of_sample (PyObject *type, PyObject *object)
{
  const Boxed *boxed = (const Boxed *) object;
  g_autoptr (GError) error = NULL;
  CgsPixels *pixels;

  if (Py_TYPE (object)->tp_basicsize < (Py_ssize_t) sizeof (Boxed) ||
      !gst_is_initialized () || boxed->type != GST_TYPE_SAMPLE)
    return PyErr_Format (PyExc_TypeError, "%R is no Gst.Sample", object);
  WITHOUT_GIL (cgs_retired_collect ();
               pixels = cgs_sample_pixels (boxed->value, &error));
  return error
      ? cgs_raise (error)
      : Py_BuildValue ("NL", cgs_py_pixels_new ((PyTypeObject *) type, pixels),
            (long long) cgs_sample_time (boxed->value));
}

static PyObject *
pixels_describe (PyObject *self, PyObject *unused)
{
  const CgsPixels *pixels = ((Pixels *) self)->pixels;

  return Py_BuildValue ("(ii)si", pixels->height, pixels->width,
      cgs_dtypes[pixels->sample].name, pixels->device);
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
    2 + pixels->is_clip, cgs_dtypes[pixels->sample].code,
    8 * cgs_sample_bytes (pixels->sample), 1, export->shape + !pixels->is_clip,
    export->strides + !pixels->is_clip, 0 };
  PyObject *capsule;

  *export = (Export){ .pixels = pixels,
    .shape = { pixels->count, pixels->height, pixels->width },
    .strides = { (gint64) pixels->width * pixels->height, pixels->width, 1 } };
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
pixels_export (PyObject *self, PyObject *args)
{
  CgsPixels *pixels = ((Pixels *) self)->pixels;
  g_autoptr (GError) error = NULL;
  gint versioned, copies, device;

  if (!PyArg_ParseTuple (args, "ppi", &versioned, &copies, &device))
    return NULL;
  if (!copies)
    return export_pixels (cgs_pixels_ref (pixels), versioned, 0);
  WITHOUT_GIL (pixels = cgs_pixels_copy (
                   pixels, cgs_pixels_row_bytes (pixels), device, &error));
  return error ? cgs_raise (error)
               : export_pixels (pixels, versioned, DL_IS_COPIED);
}

/* The buffer protocol */

static int
pixels_get_buffer (PyObject *object, Py_buffer *view, int flags)
{
  Pixels *self = (Pixels *) object;
  CgsPixels *pixels = self->pixels;

  view->obj = NULL;
  if (pixels->device != CGS_ON_HOST || pixels->sample == CGS_BF16) {
    PyErr_SetString (PyExc_BufferError,
        "The frame lies on the GPU or has bfloat16. Take it with from_dlpack");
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
    view->ndim = 2 + pixels->is_clip;
    view->itemsize = self->strides[2];
    view->shape = self->shape + !pixels->is_clip;
    view->strides = view->strides ? self->strides + !pixels->is_clip : NULL;
    view->format = view->format ? cgs_dtypes[pixels->sample].letter : NULL;
  }
  g_atomic_int_set (&pixels->is_shared, TRUE);
  return 0;
}

static PyMethodDef methods[] = {
  { "_of_sample", pixels_of_sample, METH_O | METH_CLASS, NULL },
  { "_describe", pixels_describe, METH_NOARGS, NULL },
  { "_export", pixels_export, METH_VARARGS, NULL },
  { NULL, NULL, 0, NULL },
};

PyTypeObject cgs_pixels_type = {
  .ob_base = { PyObject_HEAD_INIT (NULL) 0 },
  .tp_name = "cudagrayscale._native.Pixels",
  .tp_basicsize = sizeof (Pixels),
  .tp_flags = Py_TPFLAGS_DEFAULT | Py_TPFLAGS_BASETYPE,
  .tp_dealloc = pixels_dealloc,
  .tp_as_buffer = &(PyBufferProcs){ pixels_get_buffer, NULL },
  .tp_methods = methods,
};
