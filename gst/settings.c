/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gst/settings.h"

#include "core/error.h"

#include <gst/video/video.h>
#include <math.h>

G_STATIC_ASSERT ((gint) CGS_TURN_CUSTOM == GST_VIDEO_ORIENTATION_CUSTOM);

static GType
type_of_choices (const CgsOption *option)
{
  GType type = GST_TYPE_VIDEO_ORIENTATION_METHOD;

  if (option->type_name) {
    g_autofree gchar *name =
        g_strconcat ("GstCudaGrayscale", option->type_name, NULL);

    type = g_enum_register_static (name, option->choices);
    gst_type_mark_as_plugin_api (type, 0);
  }
  return type;
}

static GParamSpec *
describe (const CgsOption *of)
{
  const GParamFlags flags = G_PARAM_READWRITE | G_PARAM_STATIC_STRINGS |
      (of->flags & CGS_OPTION_WHEN_READY ? GST_PARAM_MUTABLE_READY : 0) |
      (of->flags & CGS_OPTION_WHEN_PLAYING ? GST_PARAM_MUTABLE_PLAYING : 0) |
      (of->flags & CGS_OPTION_ANIMATED ? GST_PARAM_CONTROLLABLE : 0);

  switch (of->type) {
    case CGS_OPTION_BOOLEAN:
      return g_param_spec_boolean (
          of->name, of->title, of->description, of->initial != 0, flags);
    case CGS_OPTION_INT:
      return g_param_spec_int (of->name, of->title, of->description,
          (gint) of->least, (gint) of->most, (gint) of->initial, flags);
    case CGS_OPTION_UINT:
      return g_param_spec_uint (of->name, of->title, of->description,
          (guint) of->least, (guint) of->most, (guint) of->initial, flags);
    case CGS_OPTION_CHOICE:
      return g_param_spec_enum (of->name, of->title, of->description,
          type_of_choices (of), (gint) of->initial, flags);
    case CGS_OPTION_DOUBLE:
      return g_param_spec_double (of->name, of->title, of->description,
          of->least, of->most, of->initial, flags);
    default:
      /* With a GParamSpec for its elements, the array would take only one type
       * of number. */
      return gst_param_spec_array (
          of->name, of->title, of->description, NULL, flags);
  }
}

guint
cgs_settings_install (GObjectClass *klass)
{
  guint id = 1;

  for (const CgsOption *option = cgs_options; option->name; option++)
    g_object_class_install_property (klass, id++, describe (option));
  return id;
}

void
cgs_settings_init (CgsProperties *properties, GstElement *element)
{
  *properties =
      (CgsProperties){ .element = element, .latest = cgs_options_default () };
  properties->settings.options = properties->latest;
}

void
cgs_settings_clear (CgsProperties *properties)
{
  g_value_unset (&properties->bad_weights);
}

/* We refuse bad weights ourselves. GObject's range check would only log a
 * warning, and let the pipeline run with other values. */
static void
set_weights (CgsProperties *self, const CgsOption *option, const GValue *array)
{
  const guint count = gst_value_array_get_size (array);
  gdouble weights[3];

  for (guint i = 0; i < MIN (count, 3); i++) {
    GValue number = G_VALUE_INIT;

    weights[i] = g_value_transform (gst_value_array_get_value (array, i),
                     g_value_init (&number, G_TYPE_DOUBLE))
        ? g_value_get_double (&number)
        : NAN;
  }
  self->settings.has_bad_weights =
      !cgs_option_check (option, weights, count, NULL);
  g_value_unset (&self->bad_weights);
  if (self->settings.has_bad_weights)
    g_value_copy (array, g_value_init (&self->bad_weights, GST_TYPE_ARRAY));
  else
    cgs_option_set (option, &self->latest, weights);
}

static void
get_weights (const CgsProperties *self, const gdouble *weights, GValue *array)
{
  if (self->settings.has_bad_weights)
    g_value_copy (&self->bad_weights, array);
  for (guint i = 0; !self->settings.has_bad_weights && i < 3; i++) {
    GValue weight = G_VALUE_INIT;

    g_value_set_double (g_value_init (&weight, G_TYPE_DOUBLE), weights[i]);
    gst_value_array_append_and_take_value (array, &weight);
  }
}

/* Copies the latest values to the settings that others read. The view is held
 * back while a g_object_set () has set only some of its properties. */
static void
publish (CgsProperties *self)
{
  const CgsView before = self->settings.options.view;

  self->settings.options = self->latest;
  if (self->unsettled != 0)
    self->settings.options.view = before;
  if (memcmp (&before, &self->settings.options.view, sizeof (before)) != 0) {
    self->settings.view_version++;
    g_atomic_int_inc (&self->settings.version);
  }
}

void
cgs_settings_set (CgsProperties *properties, guint id, const GValue *value)
{
  const CgsOption *option = &cgs_options[id - 1];
  const gboolean is_in_view = option->offset >= offsetof (CgsOptions, view) &&
      option->offset < offsetof (CgsOptions, view) + sizeof (CgsView);
  GValue number = G_VALUE_INIT;

  g_value_init (&number, G_TYPE_INT);
  GST_OBJECT_LOCK (properties->element);
  if (option->type == CGS_OPTION_WEIGHTS)
    set_weights (properties, option, value);
  else if (option->type == CGS_OPTION_DOUBLE)
    cgs_option_set (
        option, &properties->latest, &(gdouble){ g_value_get_double (value) });
  else if (g_value_transform (value, &number))
    cgs_option_set (
        option, &properties->latest, &(gdouble){ g_value_get_int (&number) });
  g_atomic_int_inc (&properties->settings.version);
  if (is_in_view && properties->syncing != g_thread_self () &&
      GST_STATE_TARGET (properties->element) >= GST_STATE_PAUSED)
    properties->unsettled |= 1U << id;
  publish (properties);
  GST_OBJECT_UNLOCK (properties->element);
}

void
cgs_settings_get (CgsProperties *properties, guint id, GValue *value)
{
  const CgsOption *option = &cgs_options[id - 1];
  GValue whole = G_VALUE_INIT;
  gdouble numbers[3];

  GST_OBJECT_LOCK (properties->element);
  cgs_option_get (option, &properties->latest, numbers);
  if (option->type == CGS_OPTION_WEIGHTS) {
    get_weights (properties, numbers, value);
  } else if (option->type == CGS_OPTION_DOUBLE) {
    g_value_set_double (value, *numbers);
  } else {
    g_value_set_int (g_value_init (&whole, G_TYPE_INT), (gint) *numbers);
    g_value_transform (&whole, value);
  }
  GST_OBJECT_UNLOCK (properties->element);
}

void
cgs_settings_settle (CgsProperties *properties, guint n, GParamSpec **pspecs)
{
  GST_OBJECT_LOCK (properties->element);
  for (guint i = 0; i < n; i++) {
    const CgsOption *option = cgs_option_find (pspecs[i]->name);

    if (option)
      properties->unsettled &= ~(1U << (option - cgs_options + 1));
  }
  publish (properties);
  GST_OBJECT_UNLOCK (properties->element);
}

static void
set_syncing (CgsProperties *self, GThread *thread)
{
  GST_OBJECT_LOCK (self->element);
  self->syncing = thread;
  GST_OBJECT_UNLOCK (self->element);
}

/* Controlled values are never unsettled. They would wait for their
 * notifications, which GObject holds back while any thread sets a property. */
void
cgs_settings_sync (CgsProperties *properties, GstClockTime time)
{
  set_syncing (properties, g_thread_self ());
  gst_object_sync_values (GST_OBJECT (properties->element), time);
  set_syncing (properties, NULL);
}

CgsSettings
cgs_settings_read (CgsProperties *properties)
{
  CgsSettings settings;

  GST_OBJECT_LOCK (properties->element);
  settings = properties->settings;
  GST_OBJECT_UNLOCK (properties->element);
  return settings;
}

void
cgs_settings_refresh (CgsProperties *properties, CgsSettings *copy)
{
  if ((guint) g_atomic_int_get (&properties->settings.version) != copy->version)
    *copy = cgs_settings_read (properties);
}

CgsInputSettings
cgs_settings_of_input (const CgsSettings *settings)
{
  return (CgsInputSettings){ settings->options.stride,
    settings->options.packing, settings->options.values.input_bits,
    settings->has_bad_weights };
}

gboolean
cgs_settings_check_input (const CgsInputSettings *input, GError **error)
{
  const gdouble bits = input->bits;

  if (input->has_bad_weights) {
    return CGS_FAIL (error, CGS_ERROR, CGS_ERROR_OPTION,
        "custom-weights needs three numbers from -%d to %d, as in "
        "\"<-1,2,-1>\"",
        CGS_CUSTOM_LIMIT, CGS_CUSTOM_LIMIT);
  }
  return (input->bits == 0 ||
      cgs_option_check (cgs_option_find ("input-bits"), &bits, 1, error));
}
