/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Reads Python's arrays through DLPack or the buffer protocol, and converts
 * them. */

#include "python/convert.h"

#include "media/arrays.h"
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

/* Options */

static gboolean
read_choice (
    const CgsOption *option, PyObject *name, PyObject *value, gdouble *number)
{
  g_autoptr (GString) names = g_string_new (NULL);

  for (const GEnumValue *choice = option->choices; choice->value_nick;
       choice++) {
    *number = choice->value;
    if (PyUnicode_Check (value) &&
        PyUnicode_CompareWithASCIIString (value, choice->value_nick) == 0)
      return TRUE;
    g_string_append_printf (
        names, "%s%s", names->len ? ", " : "", choice->value_nick);
  }
  return REFUSE (PyExc_ValueError, "%U must be one of %s, not %R", name,
      names->str, value);
}

/* Returns how many numbers @value has. It reads no more than three. */
static guint
read_numbers (const CgsOption *option, PyObject *value, gdouble *numbers)
{
  g_autoptr (PyObject) items = NULL;

  if (option->type == CGS_OPTION_DOUBLE) {
    g_autoptr (PyObject) real = PyNumber_Float (value);

    *numbers = real ? PyFloat_AS_DOUBLE (real) : 0;
  } else if (option->type != CGS_OPTION_WEIGHTS) {
    *numbers = (gdouble) PyNumber_AsSsize_t (value, NULL);
  } else if ((items = PySequence_Tuple (value))) {
    for (Py_ssize_t i = 0; i < MIN (PyTuple_GET_SIZE (items), 3); i++)
      numbers[i] = PyFloat_AsDouble (PyTuple_GET_ITEM (items, i));
  }
  return items ? (guint) MIN (PyTuple_GET_SIZE (items), 4) : 1;
}

static gboolean
read_option (CgsOptions *options, PyObject *name, PyObject *value)
{
  const gchar *text = PyUnicode_AsUTF8 (name);
  const CgsOption *option = text ? cgs_option_find (text) : NULL;
  g_autoptr (GError) error = NULL;
  gdouble numbers[3] = { 0 };
  guint count = 1;

  if (!option || !(option->flags & CGS_OPTION_FOR_ARRAYS))
    return REFUSE (PyExc_TypeError, "convert has no keyword %R", name);
  if (value == Py_None && option->type == CGS_OPTION_WEIGHTS)
    return TRUE;
  if (option->choices)
    read_choice (option, name, value, numbers);
  else
    count = read_numbers (option, value, numbers);
  if (PyErr_Occurred ())
    return FALSE;
  /* The message starts with the option's name. */
  if (!cgs_option_check (option, numbers, count, &error))
    return REFUSE (
        PyExc_ValueError, "%U%s", name, error->message + strlen (text));
  cgs_option_set (option, options, numbers);
  return TRUE;
}

/* A converter for PyArg_ParseTuple (), from a dict of keywords. */
static int
read_options (PyObject *keywords, CgsOptions *options)
{
  static CgsOptions defaults;
  PyObject *name, *value;
  Py_ssize_t place = 0;

  if (defaults.values.gain == 0)
    defaults = cgs_options_default ();
  *options = defaults;
  while (PyDict_Next (keywords, &place, &name, &value)) {
    if (!read_option (options, name, value))
      return FALSE;
  }
  return TRUE;
}

static PyObject *
tuple_of (const gint64 *numbers, gint count)
{
  PyObject *tuple = PyTuple_New (count);

  for (gint i = 0; tuple && i < count; i++)
    PyTuple_SET_ITEM (tuple, i, PyLong_FromLongLong (numbers[i]));
  return tuple;
}

PyObject *
cgs_convert (PyObject *module, PyObject *args)
{
  g_auto (Loan) in = { 0 };
  g_auto (Loan) out = { 0 };
  g_autoptr (GError) error = NULL;
  unsigned long long stream;
  PyObject *rgb, *gray;
  CgsArrayJob job;

  if (!PyArg_ParseTuple (args, "OOKpO&", &rgb, &gray, &stream, &job.waits,
          read_options, &job.options) ||
      !borrow (&job.in, &in, rgb, "rgb") ||
      !borrow (&job.out, &out, gray, "out"))
    return NULL;
  if (job.in.device != job.out.device)
    return PyErr_Format (
        PyExc_ValueError, "rgb and out lie on different devices");
  if (!cgs_arrays_suit (&job))
    return Py_BuildValue ("NNN", tuple_of (job.in.size, job.in.n_axes),
        tuple_of (job.out.size, job.out.n_axes),
        tuple_of (job.out.stride, job.out.n_axes));

  /* A GPU needs no threads, and counting the processors takes microseconds. */
  if (job.in.device != CGS_ON_HOST)
    job.options.n_threads = 1;
  job.stream = (gpointer) stream;
  if (in.exchange && job.in.device != CGS_ON_HOST &&
      in.exchange->current_stream (DL_CUDA, job.in.device, &job.stream) != 0)
    return NULL;
  WITHOUT_GIL (cgs_arrays_convert (&job, &error));
  return error ? cgs_raise (error) : Py_NewRef (Py_None);
}
