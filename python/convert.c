/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Reads Python's arrays through DLPack or the buffer protocol, and converts
 * them. */

#include "python/convert.h"

#include "media/arrays.h"
#include "python/dlpack.h"
#include "python/options.h"

#define DTYPES "uint8, uint16, float16, bfloat16 or float32"

/* What keeps an array alive, beyond the object that it came from. */
typedef struct {
  const DlExchange *exchange;
  DlVersioned *exported;
} Loan;

static void
loan_clear (Loan *loan)
{
  PyObject *kind, *value, *traceback;

  /* A deleter may run Python code. */
  PyErr_Fetch (&kind, &value, &traceback);
  if (loan->exported && loan->exported->deleter)
    loan->exported->deleter (loan->exported);
  PyErr_Restore (kind, value, traceback);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Loan, loan_clear)

/* These two return CGS_N_SAMPLES for a dtype that cannot be converted. */
static CgsSample
sample_of_buffer (const Py_buffer *view)
{
  const gchar *letter = view->format + strspn (view->format, "@=<");

  for (CgsSample sample = 0; sample < CGS_N_SAMPLES; sample++) {
    if (g_strcmp0 (letter, cgs_dtypes[sample].letter) == 0)
      return sample;
  }
  return CGS_N_SAMPLES;
}

static CgsSample
sample_of_tensor (const DlTensor *tensor)
{
  for (CgsSample sample = 0; sample < CGS_N_SAMPLES; sample++) {
    if (cgs_dtypes[sample].name && cgs_dtypes[sample].code == tensor->code &&
        8 * cgs_sample_bytes (sample) == tensor->bits && tensor->lanes == 1)
      return sample;
  }
  return CGS_N_SAMPLES;
}

static gboolean
set_axes (CgsArray *array, gint n_axes, const gchar *name)
{
  array->n_axes = n_axes;
  return n_axes <= CGS_MAX_AXES ||
      REFUSE (PyExc_ValueError, "%s has over %d axes", name, CGS_MAX_AXES);
}

static gboolean
read_buffer (CgsArray *array, const Py_buffer *view, const gchar *name)
{
  array->data = view->buf;
  array->device = CGS_ON_HOST;
  array->sample = sample_of_buffer (view);
  if (array->sample == CGS_N_SAMPLES)
    return REFUSE (PyExc_TypeError,
        "The dtype of %s must be " DTYPES ", in the machine's byte order",
        name);
  for (gint i = 0; i < MIN (view->ndim, CGS_MAX_AXES); i++) {
    array->size[i] = view->shape[i];
    array->stride[i] = view->strides[i];
  }
  return set_axes (array, view->ndim, name);
}

static gboolean
read_tensor (CgsArray *array, const DlTensor *tensor, const gchar *name)
{
  const gint32 type = tensor->device_type;
  gint64 compact = tensor->bits / 8;

  array->data = (guint8 *) tensor->data + tensor->byte_offset;
  array->device =
      type == DL_CPU || type == DL_CUDA_HOST ? CGS_ON_HOST : tensor->device_id;
  if (array->device != CGS_ON_HOST && type != DL_CUDA &&
      type != DL_CUDA_MANAGED)
    return REFUSE (
        PyExc_ValueError, "%s is neither on the host nor on a CUDA GPU", name);
  array->sample = sample_of_tensor (tensor);
  if (array->sample == CGS_N_SAMPLES)
    return REFUSE (PyExc_TypeError, "The dtype of %s must be " DTYPES, name);
  for (gint i = MIN (tensor->ndim, CGS_MAX_AXES) - 1; i >= 0; i--) {
    array->size[i] = tensor->shape[i];
    array->stride[i] =
        tensor->strides ? tensor->strides[i] * (tensor->bits / 8) : compact;
    compact *= tensor->shape[i];
  }
  if (!tensor->data && compact > 0)
    return REFUSE (PyExc_ValueError, "%s has no memory", name);
  return set_axes (array, tensor->ndim, name);
}

static gboolean
read_versioned (CgsArray *array, const DlVersioned *from, const gchar *name)
{
  if (from->major != DL_MAJOR)
    return REFUSE (PyExc_BufferError, "%s has DLPack %u", name, from->major);
  if (from->flags & DL_READ_ONLY && g_str_equal (name, "out"))
    return REFUSE (PyExc_ValueError, "out cannot be written");
  return read_tensor (array, &from->tensor, name);
}

/* Finds the DLPack exchange table of an array. The last result is cached, with
 * a reference to its type. */
static const DlExchange *
find_exchange (PyObject *object)
{
  static PyObject *last_type;
  static const DlExchange *last;
  PyObject *type = (PyObject *) Py_TYPE (object);
  g_autoptr (PyObject) capsule = NULL;
  const DlExchange *exchange;

  if (type == last_type)
    return last;
  capsule = PyObject_GetAttrString (type, "__dlpack_c_exchange_api__");
  exchange =
      capsule ? PyCapsule_GetPointer (capsule, DL_EXCHANGE_CAPSULE) : NULL;
  while (exchange && exchange->major != DL_MAJOR)
    exchange = exchange->older;
  if (!exchange && !PyErr_Occurred ())
    PyErr_SetString (PyExc_BufferError, "The array has no DLPack 1");
  if (exchange) {
    last = exchange;
    Py_XSETREF (last_type, Py_NewRef (type));
  }
  return exchange;
}

/* A capsule is only borrowed, so it still frees its tensor. */
static gboolean
borrow (CgsArray *array, Loan *loan, PyObject *object, const gchar *name)
{
  /* The buffer protocol has no bfloat16, so such an array comes as a tuple with
   * a view of its bits. */
  if (PyTuple_Check (object)) {
    const gboolean ok =
        PyArg_ParseTuple (object, "O!", &PyMemoryView_Type, &object) &&
        read_buffer (array, PyMemoryView_GET_BUFFER (object), name);

    if (ok && array->sample == CGS_U16)
      array->sample = CGS_BF16;
    return ok;
  }
  if (PyMemoryView_Check (object))
    return read_buffer (array, PyMemoryView_GET_BUFFER (object), name);
  if (PyCapsule_IsValid (object, DL_CAPSULE))
    return read_tensor (array, PyCapsule_GetPointer (object, DL_CAPSULE), name);
  if (PyCapsule_IsValid (object, DL_VERSIONED_CAPSULE))
    return read_versioned (
        array, PyCapsule_GetPointer (object, DL_VERSIONED_CAPSULE), name);
  loan->exchange = find_exchange (object);
  return loan->exchange &&
      loan->exchange->export_tensor (object, &loan->exported) == 0 &&
      read_versioned (array, loan->exported, name);
}

static PyObject *
tuple_of (const gint64 *numbers, gint count)
{
  PyObject *tuple = PyTuple_New (count);

  for (gint i = 0; tuple && i < count; i++)
    PyTuple_SET_ITEM (tuple, i, PyLong_FromLongLong (numbers[i]));
  return tuple;
}

/* How the arrays hold their pictures. */
typedef struct {
  PyObject *channel_axis; /* an int or None */
  gboolean keepdims;
  const gchar *order; /* or NULL */
  gint height, width; /* that the output must have, or zeros */
} Layout;

/* Takes the channels out of the axes. Returns whether the shapes suit that. */
static gboolean
follow_layout (CgsArrayJob *job, const Layout *layout)
{
  static const gchar *const usual[] = { [1] = "y", [3] = "rgb", [4] = "rgba" };
  CgsArray *in = &job->in, *out = &job->out;
  Py_ssize_t axis;
  gint64 channels = 1;

  job->channel_stride = 0;
  if (layout->channel_axis != Py_None) {
    axis = PyNumber_AsSsize_t (layout->channel_axis, NULL);
    axis += axis < 0 ? in->n_axes : 0;
    if (axis < 0 || axis >= in->n_axes ||
        (layout->keepdims && (axis >= out->n_axes || out->size[axis] != 1)))
      return FALSE;
    channels = in->size[axis];
    job->channel_stride = cgs_array_remove_axis (in, (gint) axis);
    if (layout->keepdims)
      cgs_array_remove_axis (out, (gint) axis);
  }
  job->order =
      layout->order ? layout->order : usual[channels <= 4 ? channels : 0];
  job->options.view.resize =
      layout->height > 0 ? CGS_RESIZE_AREA : CGS_RESIZE_NONE;
  return job->order && (gint64) strlen (job->order) == channels &&
      out->n_axes >= 2 &&
      (layout->height == 0 ||
          (out->size[out->n_axes - 2] == layout->height &&
              out->size[out->n_axes - 1] == layout->width));
}

PyObject *
cgs_convert (PyObject *module, PyObject *args)
{
  g_auto (Loan) in_loan = { 0 };
  g_auto (Loan) out_loan = { 0 };
  g_autoptr (GError) error = NULL;
  unsigned long long stream;
  gboolean is_done = FALSE;
  PyObject *rgb, *gray;
  CgsArray in, out;
  CgsArrayJob job;
  Layout layout;

  if (!PyArg_ParseTuple (args, "OOKp(Opz(ii)O&)", &rgb, &gray, &stream,
          &job.waits, &layout.channel_axis, &layout.keepdims, &layout.order,
          &layout.height, &layout.width, cgs_read_options, &job.options) ||
      !borrow (&in, &in_loan, rgb, "rgb") ||
      !borrow (&out, &out_loan, gray, "out"))
    return NULL;
  if (in.device != out.device)
    return PyErr_Format (
        PyExc_ValueError, "rgb and out lie on different devices");
  job.in = in;
  job.out = out;
  job.stream = (gpointer) stream;
  if (in_loan.exchange && in.device != CGS_ON_HOST &&
      in_loan.exchange->current_stream (DL_CUDA, in.device, &job.stream) != 0)
    return NULL;

  if (follow_layout (&job, &layout) && !PyErr_Occurred ())
    WITHOUT_GIL (is_done = cgs_arrays_convert (&job, &error));
  if (error || PyErr_Occurred ())
    return error ? cgs_raise (error) : NULL;
  return is_done
      ? Py_NewRef (Py_None)
      : Py_BuildValue ("NNN", tuple_of (in.size, in.n_axes),
            tuple_of (out.size, out.n_axes), tuple_of (out.stride, out.n_axes));
}
