/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gst/properties.h"

#include "core/error.h"

#include <math.h>

struct _CgsProperties {
  GstElement *element; /* its object lock guards the rest */
  CgsOptions options;
  GValue bad_weights; /* custom-weights as it was set, if it cannot be used */
  GHashTable *unsettled; /* geometry properties whose notify signal is due */
  GThread *syncing; /* the thread that is setting controlled values, if any */
};

CgsProperties *
cgs_properties_new (GstElement *element)
{
  CgsProperties *self = g_new0 (CgsProperties, 1);

  self->element = element;
  self->options.device_id = -1;
  self->options.settings = cgs_values_default ();
  self->unsettled = g_hash_table_new (NULL, NULL);
  return self;
}

void
cgs_properties_free (CgsProperties *properties)
{
  g_value_unset (&properties->bad_weights);
  g_hash_table_unref (properties->unsettled);
  g_free (properties);
}

/* We refuse bad weights ourselves. GObject's range check would only log a
 * warning, and let the pipeline run with other values. */
static void
set_custom_weights (CgsProperties *self, const GValue *array)
{
  CgsOptions *options = &self->options;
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
  options->has_bad_weights = !valid;
  g_value_unset (&self->bad_weights);
  if (!valid) {
    g_value_copy (array, g_value_init (&self->bad_weights, GST_TYPE_ARRAY));
    return;
  }
  memcpy (options->settings.custom, custom, sizeof (custom));
  options->settings.has_custom = true;
}

static void
get_custom_weights (const CgsProperties *self, GValue *array)
{
  const CgsOptions *options = &self->options;

  if (options->has_bad_weights) {
    g_value_copy (&self->bad_weights, array);
    return;
  }
  for (guint i = 0; i < 3; i++) {
    GValue weight = G_VALUE_INIT;

    g_value_init (&weight, G_TYPE_DOUBLE);
    g_value_set_double (
        &weight, (gdouble) options->settings.custom[i] / CGS_CUSTOM_UNIT);
    gst_value_array_append_and_take_value (array, &weight);
  }
}

static gpointer
field_of (CgsOptions *options, guint id)
{
  return G_STRUCT_MEMBER_P (options, id - CGS_FIRST_PROPERTY_ID);
}

static void
set_field (gpointer field, const GValue *value)
{
  if (G_VALUE_HOLDS_ENUM (value))
    *(gint *) field = g_value_get_enum (value);
  else if (G_VALUE_HOLDS_BOOLEAN (value))
    *(gboolean *) field = g_value_get_boolean (value);
  else if (G_VALUE_HOLDS_DOUBLE (value))
    *(gdouble *) field = g_value_get_double (value);
  else if (G_VALUE_HOLDS_INT (value))
    *(gint *) field = g_value_get_int (value);
  else
    *(guint *) field = g_value_get_uint (value);
}

static void
get_field (gconstpointer field, GValue *value)
{
  if (G_VALUE_HOLDS_ENUM (value))
    g_value_set_enum (value, *(const gint *) field);
  else if (G_VALUE_HOLDS_BOOLEAN (value))
    g_value_set_boolean (value, *(const gboolean *) field);
  else if (G_VALUE_HOLDS_DOUBLE (value))
    g_value_set_double (value, *(const gdouble *) field);
  else if (G_VALUE_HOLDS_INT (value))
    g_value_set_int (value, *(const gint *) field);
  else
    g_value_set_uint (value, *(const guint *) field);
}

static gboolean
is_geometry (guint id)
{
  return id >= CGS_PROPERTY_ID (wanted) &&
      id < CGS_PROPERTY_ID (wanted) + sizeof (CgsGeometry);
}

void
cgs_properties_set (
    CgsProperties *properties, guint id, const GValue *value, GParamSpec *pspec)
{
  CgsOptions *options = &properties->options;

  GST_OBJECT_LOCK (properties->element);
  if (id == CGS_PROPERTY_ID (settings.custom))
    set_custom_weights (properties, value);
  else
    set_field (field_of (options, id), value);
  options->version++;
  if (is_geometry (id) && properties->syncing != g_thread_self ())
    g_hash_table_add (properties->unsettled, pspec);
  GST_OBJECT_UNLOCK (properties->element);
}

void
cgs_properties_get (CgsProperties *properties, guint id, GValue *value)
{
  GST_OBJECT_LOCK (properties->element);
  if (id == CGS_PROPERTY_ID (settings.custom))
    get_custom_weights (properties, value);
  else
    get_field (field_of (&properties->options, id), value);
  GST_OBJECT_UNLOCK (properties->element);
}

void
cgs_properties_settle (CgsProperties *properties, guint n, GParamSpec **pspecs)
{
  GST_OBJECT_LOCK (properties->element);
  for (guint i = 0; i < n; i++)
    g_hash_table_remove (properties->unsettled, pspecs[i]);
  GST_OBJECT_UNLOCK (properties->element);
}

static void
set_syncing (CgsProperties *self, GThread *thread)
{
  GST_OBJECT_LOCK (self->element);
  self->syncing = thread;
  GST_OBJECT_UNLOCK (self->element);
}

/* These values do not wait for their notifications, which a call on any other
 * thread would hold back. */
void
cgs_properties_sync (CgsProperties *properties, GstClockTime time)
{
  set_syncing (properties, g_thread_self ());
  gst_object_sync_values (GST_OBJECT (properties->element), time);
  set_syncing (properties, NULL);
}

CgsOptions
cgs_properties_read (CgsProperties *properties)
{
  CgsOptions options;

  GST_OBJECT_LOCK (properties->element);
  options = properties->options;
  options.settling = g_hash_table_size (properties->unsettled) > 0;
  if (!options.agreed)
    options.geometry = options.wanted;
  GST_OBJECT_UNLOCK (properties->element);
  return options;
}

void
cgs_properties_agree (CgsProperties *properties, const CgsGeometry *geometry)
{
  GST_OBJECT_LOCK (properties->element);
  properties->options.agreed = geometry != NULL;
  if (geometry)
    properties->options.geometry = *geometry;
  GST_OBJECT_UNLOCK (properties->element);
}

gboolean
cgs_options_check (const CgsOptions *options, GError **error)
{
  const gint bits = options->settings.input_bits;

  if (options->has_bad_weights) {
    return CGS_FAIL (error, GST_LIBRARY_ERROR, GST_LIBRARY_ERROR_SETTINGS,
        "custom-weights needs three numbers from -%d to %d, as in "
        "\"<-1,2,-1>\"",
        CGS_CUSTOM_LIMIT, CGS_CUSTOM_LIMIT);
  }
  if (bits > 0 && bits < 8) {
    return CGS_FAIL (error, GST_LIBRARY_ERROR, GST_LIBRARY_ERROR_SETTINGS,
        "input-bits must be 0 or from 8 to 16, not %d", bits);
  }
  return TRUE;
}
