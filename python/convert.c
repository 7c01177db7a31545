/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Reads Python's arrays through DLPack or the buffer protocol, and converts
 * them. */

#include "python/module.h"

#include "python/dlpack.h"

#define REFUSE(kind, ...) (PyErr_Format (kind, __VA_ARGS__), FALSE)
#define DTYPES "uint8, uint16, float16 or float32"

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
  const gchar *letter = view->format + strspn (view->format, "@=<");

  array->data = view->buf;
  array->device = CGS_ON_HOST;
  for (array->sample = 0;
       g_strcmp0 (letter, cgs_dtypes[array->sample].letter) != 0;) {
    if (++array->sample == CGS_N_SAMPLES)
      return REFUSE (PyExc_TypeError,
          "The dtype of %s must be " DTYPES ", in the machine's byte order",
          name);
  }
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
  for (array->sample = 0; !cgs_dtypes[array->sample].name ||
       cgs_dtypes[array->sample].code != tensor->code || tensor->lanes != 1 ||
       8 * cgs_sample_bytes (array->sample) != tensor->bits;) {
    if (++array->sample == CGS_N_SAMPLES)
      return REFUSE (PyExc_TypeError, "The dtype of %s must be " DTYPES, name);
  }
  for (gint i = MIN (tensor->ndim, CGS_MAX_AXES) - 1; i >= 0; i--) {
    array->size[i] = tensor->shape[i];
    array->stride[i] =
        tensor->strides ? tensor->strides[i] * (tensor->bits / 8) : compact;
    compact *= tensor->shape[i];
  }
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

static const DlExchange *
find_exchange (PyObject *object)
{
  g_autoptr (PyObject) capsule = PyObject_GetAttrString (
      (PyObject *) Py_TYPE (object), "__dlpack_c_exchange_api__");
  const DlExchange *exchange =
      capsule ? PyCapsule_GetPointer (capsule, DL_EXCHANGE_CAPSULE) : NULL;

  while (exchange && exchange->major != DL_MAJOR)
    exchange = exchange->older;
  if (!exchange && !PyErr_Occurred ())
    PyErr_SetString (PyExc_BufferError, "The array has no DLPack 1");
  return exchange;
}

/* A capsule is only borrowed, so it still frees its tensor. */
static gboolean
borrow (CgsArray *array, Loan *loan, PyObject *object, const gchar *name)
{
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

static gboolean
refuse_shape (const gchar *format, const CgsArray *array)
{
  g_autoptr (GString) shape = g_string_new (NULL);

  for (gint i = 0; i < array->n_axes; i++)
    g_string_append_printf (
        shape, "%s%" G_GINT64_FORMAT, i ? ", " : "", array->size[i]);
  return REFUSE (PyExc_ValueError, format, shape->str);
}

static gboolean
is_empty (const CgsArray *array)
{
  for (gint i = 0; i < array->n_axes; i++) {
    if (array->size[i] == 0)
      return TRUE;
  }
  return FALSE;
}

static gboolean
check_pair (const CgsArray *in, const CgsArray *out)
{
  const gint last = in->n_axes - 1;

  if (last < 2 || in->size[last] < 3 || in->size[last] > 4)
    return refuse_shape (
        "The shape of rgb must be (..., H, W, 3 or 4), not (%s)", in);
  if (out->n_axes != last ||
      memcmp (in->size, out->size, last * sizeof (gint64)) != 0)
    return refuse_shape (
        "The shape of out must be that of rgb without its channels, not (%s)",
        out);
  for (gint i = 0; i < last; i++) {
    if (out->size[i] > 1 && out->stride[i] == 0 && !is_empty (out))
      return REFUSE (PyExc_ValueError, "out is broadcast along axis %d", i);
  }
  return in->device == out->device ||
      REFUSE (PyExc_ValueError, "rgb and out lie on different devices");
}

PyObject *
cgs_convert (PyObject *module, PyObject *args)
{
  g_auto (Loan) in = { 0 };
  g_auto (Loan) out = { 0 };
  g_autoptr (GError) error = NULL;
  CgsArrayJob job;
  CgsValues *values = &job.values;
  PyObject *rgb, *gray;
  unsigned long long stream;
  gint has_custom;

  *values = cgs_values_default ();
  if (!PyArg_ParseTuple (args, "OOKp(ip(iii)ddiiI)", &rgb, &gray, &stream,
          &job.waits, &values->weights, &has_custom, &values->custom[0],
          &values->custom[1], &values->custom[2], &values->gain,
          &values->offset, &values->background, &values->input_bits,
          &job.n_threads) ||
      !borrow (&job.in, &in, rgb, "rgb") ||
      !borrow (&job.out, &out, gray, "out") || !check_pair (&job.in, &job.out))
    return NULL;
  if (is_empty (&job.in))
    Py_RETURN_TRUE;
  if (!cgs_arrays_suit (&job))
    Py_RETURN_FALSE;

  values->has_custom = has_custom;
  job.stream = (gpointer) stream;
  if (in.exchange && job.in.device != CGS_ON_HOST &&
      in.exchange->current_stream (DL_CUDA, job.in.device, &job.stream) != 0)
    return NULL;
  WITHOUT_GIL (cgs_arrays_convert (&job, &error));
  return error ? cgs_raise (error) : Py_NewRef (Py_True);
}
