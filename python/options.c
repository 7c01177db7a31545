/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "python/options.h"

static gboolean
read_choice (
    const CgsOption *option, PyObject *name, PyObject *value, gdouble *number)
{
  g_autoptr (GString) names = g_string_new (NULL);
  g_autoptr (PyObject) text = PyObject_Str (value);

  /* Python runs its signal handlers there, so even a string can raise. */
  if (!text)
    return FALSE;
  for (const GEnumValue *choice = option->choices; choice->value_nick;
       choice++) {
    *number = choice->value;
    if (PyUnicode_CompareWithASCIIString (text, choice->value_nick) == 0)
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
  } else if (option->type == CGS_OPTION_BOOLEAN) {
    *numbers = PyObject_IsTrue (value);
  } else if (option->type != CGS_OPTION_WEIGHTS) {
    *numbers = (gdouble) PyNumber_AsSsize_t (value, NULL);
  } else if ((items = PySequence_Tuple (value))) {
    for (Py_ssize_t i = 0; i < MIN (PyTuple_GET_SIZE (items), 3); i++)
      numbers[i] = PyFloat_AsDouble (PyTuple_GET_ITEM (items, i));
  }
  return items ? (guint) MIN (PyTuple_GET_SIZE (items), 4) : 1;
}

static gboolean
read_option (
    CgsOptions *options, PyObject *name, PyObject *value, gboolean takes_all)
{
  const gchar *text = PyUnicode_AsUTF8 (name);
  const CgsOption *option = text ? cgs_option_find (text) : NULL;
  g_autoptr (GError) error = NULL;
  gdouble numbers[3] = { 0 };
  guint count = 1;

  if (!option)
    return REFUSE (PyExc_TypeError, "There is no keyword %R", name);
  if (!takes_all && !(option->flags & CGS_OPTION_FOR_ARRAYS))
    return REFUSE (PyExc_TypeError,
        "The keyword %R is only for cameras and pipelines", name);
  if (value == Py_None && option->type == CGS_OPTION_WEIGHTS)
    return TRUE;
  /* Python would take "false" for true. */
  if (option->type == CGS_OPTION_BOOLEAN && PyUnicode_Check (value))
    return REFUSE (
        PyExc_TypeError, "%U must be True or False, not %R", name, value);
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

static gboolean
read_keywords (PyObject *keywords, CgsOptions *options, gboolean takes_all)
{
  static CgsOptions defaults;
  PyObject *name, *value;
  Py_ssize_t place = 0;

  if (defaults.values.gain == 0)
    defaults = cgs_options_default ();
  *options = defaults;
  options->view.add_borders = FALSE;
  while (PyDict_Next (keywords, &place, &name, &value)) {
    if (!read_option (options, name, value, takes_all))
      return FALSE;
  }
  return TRUE;
}

int
cgs_read_options (PyObject *keywords, CgsOptions *options)
{
  return read_keywords (keywords, options, FALSE);
}

int
cgs_read_properties (PyObject *keywords, CgsOptions *options)
{
  return read_keywords (keywords, options, TRUE);
}

PyObject *
cgs_check_options (PyObject *module, PyObject *keywords)
{
  CgsOptions options;

  return cgs_read_options (keywords, &options) ? Py_NewRef (Py_None) : NULL;
}

PyObject *
cgs_list_options (PyObject *module, PyObject *unused)
{
  static const gchar *const types[] = { [CGS_OPTION_BOOLEAN] = "bool",
    [CGS_OPTION_INT] = "int",
    [CGS_OPTION_UINT] = "int",
    [CGS_OPTION_CHOICE] = "str",
    [CGS_OPTION_DOUBLE] = "float",
    [CGS_OPTION_WEIGHTS] = "float[]" };
  g_autoptr (PyObject) found = PyDict_New ();

  for (const CgsOption *option = cgs_options; found && option->name; option++) {
    g_autofree gchar *keyword =
        g_strdelimit (g_strdup (option->name), "-", '_');
    g_autoptr (PyObject) type = PyUnicode_FromString (types[option->type]);

    if (option->flags & CGS_OPTION_FOR_ARRAYS &&
        (!type || PyDict_SetItemString (found, keyword, type)))
      return NULL;
  }
  return g_steal_pointer (&found);
}
