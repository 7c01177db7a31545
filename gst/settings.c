/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gst/settings.h"

#include "gst/properties.h"

#include <math.h>

void
cgs_settings_init (CgsWanted *wanted, GstElement *element)
{
  *wanted = (CgsWanted){ .element = element,
    .settings = { .device_id = -1, .values = cgs_values_default () },
    .moving = {
        .direction = GST_VIDEO_ORIENTATION_AUTO, .add_borders = TRUE } };
  wanted->settings.view = wanted->moving;
}

void
cgs_settings_clear (CgsWanted *wanted)
{
  g_value_unset (&wanted->bad_weights);
}

/* We refuse bad weights ourselves. GObject's range check would only log a
 * warning, and let the pipeline run with other values. */
static void
set_custom_weights (CgsWanted *self, const GValue *array)
{
  gboolean valid = gst_value_array_get_size (array) == 3;
  gint custom[3];

  for (guint i = 0; valid && i < 3; i++) {
    GValue number = G_VALUE_INIT;
    gdouble weight;

    g_value_init (&number, G_TYPE_DOUBLE);
    valid = g_value_transform (gst_value_array_get_value (array, i), &number);
    weight = g_value_get_double (&number);
    valid = valid && fabs (weight) <= CGS_CUSTOM_LIMIT;
    custom[i] = valid ? (gint) lround (weight * CGS_CUSTOM_UNIT) : 0;
  }
  self->settings.reading.has_bad_weights = !valid;
  g_value_unset (&self->bad_weights);
  if (valid) {
    memcpy (self->settings.values.custom, custom, sizeof (custom));
    self->settings.values.has_custom = true;
  } else {
    g_value_copy (array, g_value_init (&self->bad_weights, GST_TYPE_ARRAY));
  }
}

static void
get_custom_weights (const CgsWanted *self, GValue *array)
{
  if (self->settings.reading.has_bad_weights) {
    g_value_copy (&self->bad_weights, array);
    return;
  }
  for (guint i = 0; i < 3; i++) {
    GValue weight = G_VALUE_INIT;

    g_value_set_double (g_value_init (&weight, G_TYPE_DOUBLE),
        (gdouble) self->settings.values.custom[i] / CGS_CUSTOM_UNIT);
    gst_value_array_append_and_take_value (array, &weight);
  }
}

static gpointer
field_of (CgsWanted *self, guint id)
{
  static const gsize offsets[] = {
    [PROP_BACKEND] = offsetof (CgsWanted, settings.backend),
    [PROP_CUDA_DEVICE_ID] = offsetof (CgsWanted, settings.device_id),
    [PROP_STREAM_ORDERED] = offsetof (CgsWanted, settings.stream_ordered),
    [PROP_PIN_INPUT] = offsetof (CgsWanted, settings.pin_input),
    [PROP_N_THREADS] = offsetof (CgsWanted, settings.n_threads),
    [PROP_WEIGHTS] = offsetof (CgsWanted, settings.values.weights),
    [PROP_GAIN] = offsetof (CgsWanted, settings.values.gain),
    [PROP_OFFSET] = offsetof (CgsWanted, settings.values.offset),
    [PROP_BACKGROUND] = offsetof (CgsWanted, settings.values.background),
    [PROP_INPUT_BITS] = offsetof (CgsWanted, settings.reading.bits),
    [PROP_INPUT_RANGE] = offsetof (CgsWanted, settings.values.input_range),
    [PROP_INPUT_PACKING] = offsetof (CgsWanted, settings.reading.packing),
    [PROP_INPUT_STRIDE] = offsetof (CgsWanted, settings.reading.stride),
    [PROP_CROP_LEFT] = offsetof (CgsWanted, moving.left),
    [PROP_CROP_RIGHT] = offsetof (CgsWanted, moving.right),
    [PROP_CROP_TOP] = offsetof (CgsWanted, moving.top),
    [PROP_CROP_BOTTOM] = offsetof (CgsWanted, moving.bottom),
    [PROP_RESIZE] = offsetof (CgsWanted, moving.resize),
    [PROP_VIDEO_DIRECTION] = offsetof (CgsWanted, moving.direction),
    [PROP_ADD_BORDERS] = offsetof (CgsWanted, moving.add_borders),
    [PROP_TRANSFER] = offsetof (CgsWanted, moving.transfer),
  };

  return G_STRUCT_MEMBER_P (self, offsets[id]);
}

static void
publish_view (CgsWanted *self)
{
  if (self->unsettled == 0 &&
      memcmp (&self->moving, &self->settings.view, sizeof (CgsView)) != 0) {
    self->settings.view = self->moving;
    self->settings.view_version++;
    g_atomic_int_inc (&self->settings.version);
  }
}

void
cgs_settings_set (CgsWanted *wanted, guint id, const GValue *value)
{
  gpointer field = field_of (wanted, id);

  GST_OBJECT_LOCK (wanted->element);
  if (id == PROP_CUSTOM_WEIGHTS)
    set_custom_weights (wanted, value);
  else if (G_VALUE_HOLDS_ENUM (value))
    *(gint *) field = g_value_get_enum (value);
  else if (G_VALUE_HOLDS_BOOLEAN (value))
    *(gboolean *) field = g_value_get_boolean (value);
  else if (G_VALUE_HOLDS_DOUBLE (value))
    *(gdouble *) field = g_value_get_double (value);
  else if (G_VALUE_HOLDS_INT (value))
    *(gint *) field = g_value_get_int (value);
  else
    *(guint *) field = g_value_get_uint (value);
  g_atomic_int_inc (&wanted->settings.version);
  if (id >= PROP_CROP_LEFT && wanted->syncing != g_thread_self () &&
      GST_STATE_TARGET (wanted->element) >= GST_STATE_PAUSED)
    wanted->unsettled |= 1U << id;
  publish_view (wanted);
  GST_OBJECT_UNLOCK (wanted->element);
}

void
cgs_settings_get (CgsWanted *wanted, guint id, GValue *value)
{
  gconstpointer field = field_of (wanted, id);

  GST_OBJECT_LOCK (wanted->element);
  if (id == PROP_CUSTOM_WEIGHTS)
    get_custom_weights (wanted, value);
  else if (G_VALUE_HOLDS_ENUM (value))
    g_value_set_enum (value, *(const gint *) field);
  else if (G_VALUE_HOLDS_BOOLEAN (value))
    g_value_set_boolean (value, *(const gboolean *) field);
  else if (G_VALUE_HOLDS_DOUBLE (value))
    g_value_set_double (value, *(const gdouble *) field);
  else if (G_VALUE_HOLDS_INT (value))
    g_value_set_int (value, *(const gint *) field);
  else
    g_value_set_uint (value, *(const guint *) field);
  GST_OBJECT_UNLOCK (wanted->element);
}

void
cgs_settings_settle (CgsWanted *wanted, guint n, GParamSpec **pspecs)
{
  GST_OBJECT_LOCK (wanted->element);
  for (guint i = 0; i < n; i++) {
    for (guint id = PROP_CROP_LEFT; id < N_PROPERTIES; id++)
      wanted->unsettled &=
          ~((pspecs[i] == cgs_property_spec (id) ? 1U : 0) << id);
  }
  publish_view (wanted);
  GST_OBJECT_UNLOCK (wanted->element);
}

static void
set_syncing (CgsWanted *self, GThread *thread)
{
  GST_OBJECT_LOCK (self->element);
  self->syncing = thread;
  GST_OBJECT_UNLOCK (self->element);
}

/* These values do not wait for their notifications, which a call on any other
 * thread would hold back. */
void
cgs_settings_sync (CgsWanted *wanted, GstClockTime time)
{
  set_syncing (wanted, g_thread_self ());
  gst_object_sync_values (GST_OBJECT (wanted->element), time);
  set_syncing (wanted, NULL);
}

CgsSettings
cgs_settings_read (CgsWanted *wanted)
{
  CgsSettings settings;

  GST_OBJECT_LOCK (wanted->element);
  settings = wanted->settings;
  GST_OBJECT_UNLOCK (wanted->element);
  return settings;
}

void
cgs_settings_refresh (CgsWanted *wanted, CgsSettings *copy)
{
  if ((guint) g_atomic_int_get (&wanted->settings.version) != copy->version)
    *copy = cgs_settings_read (wanted);
}

gboolean
cgs_reading_check (const CgsReading *reading, GError **error)
{
  if (reading->has_bad_weights) {
    return CGS_FAIL (error, GST_LIBRARY_ERROR, GST_LIBRARY_ERROR_SETTINGS,
        "custom-weights needs three numbers from -%d to %d, as in "
        "\"<-1,2,-1>\"",
        CGS_CUSTOM_LIMIT, CGS_CUSTOM_LIMIT);
  }
  if (reading->bits > 0 && reading->bits < 8) {
    return CGS_FAIL (error, GST_LIBRARY_ERROR, GST_LIBRARY_ERROR_SETTINGS,
        "input-bits must be 0 or from 8 to 16, not %u", reading->bits);
  }
  return TRUE;
}
