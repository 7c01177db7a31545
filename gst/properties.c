/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gst/properties.h"

#include "core/error.h"
#include "gst/report.h"

#include <math.h>

struct _CgsProperties {
  GstElement *element; /* its object lock guards the rest */
  CgsOptions options;
  GHashTable *refusals; /* from a property to why its last value was refused */
  GHashTable *unsettled; /* geometry properties whose notify signal is due */
  GThread *syncing; /* the thread that is setting controlled values, if any */
};

CgsProperties *
cgs_properties_new (GstElement *element)
{
  CgsProperties *self = g_new0 (CgsProperties, 1);

  self->element = element;
  self->options.device_id = -1;
  self->options.settings = cgs_settings_default ();
  self->refusals =
      g_hash_table_new_full (NULL, NULL, NULL, (GDestroyNotify) g_error_free);
  self->unsettled = g_hash_table_new (NULL, NULL);
  return self;
}

void
cgs_properties_free (CgsProperties *properties)
{
  g_hash_table_unref (properties->refusals);
  g_hash_table_unref (properties->unsettled);
  g_free (properties);
}

/* We refuse bad weights ourselves. GObject's range check would only log a
 * warning, and let the pipeline run with other values. */
static void
set_custom_weights (CgsOptions *options, const GValue *array, GError **refusal)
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
  if (!valid) {
    cgs_error_set (refusal, GST_LIBRARY_ERROR, GST_LIBRARY_ERROR_SETTINGS,
        CGS_HERE,
        "custom-weights needs three numbers from -%d to %d, as in "
        "\"<-1,2,-1>\"",
        CGS_CUSTOM_LIMIT, CGS_CUSTOM_LIMIT);
    return;
  }
  memcpy (options->settings.custom, custom, sizeof (custom));
  options->settings.has_custom = true;
}

static void
get_custom_weights (const CgsOptions *options, GValue *array)
{
  for (guint i = 0; i < 3; i++) {
    GValue weight = G_VALUE_INIT;

    g_value_init (&weight, G_TYPE_DOUBLE);
    g_value_set_double (
        &weight, (gdouble) options->settings.custom[i] / CGS_CUSTOM_UNIT);
    gst_value_array_append_and_take_value (array, &weight);
  }
}

static void
set_input_bits (CgsOptions *options, guint bits, GError **refusal)
{
  if (bits > 0 && bits < 8) {
    cgs_error_set (refusal, GST_LIBRARY_ERROR, GST_LIBRARY_ERROR_SETTINGS,
        CGS_HERE, "input-bits must be 0 or from 8 to 16, not %u", bits);
    return;
  }
  options->settings.input_bits = (gint) bits;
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
  g_autoptr (GError) refusal = NULL;

  GST_OBJECT_LOCK (properties->element);
  if (id == CGS_PROPERTY_ID (settings.custom))
    set_custom_weights (options, value, &refusal);
  else if (id == CGS_PROPERTY_ID (settings.input_bits))
    set_input_bits (options, g_value_get_uint (value), &refusal);
  else
    set_field (field_of (options, id), value);
  options->version++;
  if (is_geometry (id) && properties->syncing != g_thread_self ())
    g_hash_table_add (properties->unsettled, pspec);

  /* A bad value keeps a stream from starting, but does not end a running one.
   */
  g_hash_table_remove (properties->refusals, pspec);
  if (refusal && GST_STATE (properties->element) < GST_STATE_PAUSED)
    g_hash_table_insert (
        properties->refusals, pspec, g_steal_pointer (&refusal));
  GST_OBJECT_UNLOCK (properties->element);

  if (refusal)
    cgs_report_refusal (properties->element, refusal);
}

void
cgs_properties_get (CgsProperties *properties, guint id, GValue *value)
{
  CgsOptions options = cgs_properties_read (properties);

  if (id == CGS_PROPERTY_ID (settings.custom))
    get_custom_weights (&options, value);
  else
    get_field (field_of (&options, id), value);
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

static void
announce_refusal (
    CgsProperties *self, const gchar *const *names, const GError *reason)
{
  for (; *names; names++)
    g_object_notify (G_OBJECT (self->element), *names);
  cgs_report_refusal (self->element, reason);
}

void
cgs_properties_refuse_layout (CgsProperties *properties,
    const CgsOptions *refused, const CgsOptions *in_force, const GError *reason)
{
  static const gchar *const names[] = { "input-stride", "input-packing",
    "input-bits", NULL };
  CgsOptions *options = &properties->options;
  gboolean unchanged;

  GST_OBJECT_LOCK (properties->element);
  unchanged = options->input_stride == refused->input_stride &&
      options->input_packing == refused->input_packing &&
      options->settings.input_bits == refused->settings.input_bits;
  if (unchanged) {
    options->input_stride = in_force->input_stride;
    options->input_packing = in_force->input_packing;
    options->settings.input_bits = in_force->settings.input_bits;
    options->version++;
  }
  GST_OBJECT_UNLOCK (properties->element);
  if (unchanged)
    announce_refusal (properties, names, reason);
}

void
cgs_properties_refuse_geometry (
    CgsProperties *properties, const CgsGeometry *refused, const GError *reason)
{
  static const gchar *const names[] = { "crop-left", "crop-right", "crop-top",
    "crop-bottom", "resize", NULL };
  CgsOptions *options = &properties->options;
  gboolean unchanged;

  GST_OBJECT_LOCK (properties->element);
  unchanged = memcmp (&options->wanted, refused, sizeof (*refused)) == 0;
  if (unchanged) {
    options->wanted = options->geometry;
    options->version++;
  }
  GST_OBJECT_UNLOCK (properties->element);
  if (unchanged)
    announce_refusal (properties, names, reason);
}

gboolean
cgs_properties_check (CgsProperties *properties, GError **error)
{
  GHashTableIter iter;
  gpointer refusal;
  gboolean refused;

  GST_OBJECT_LOCK (properties->element);
  g_hash_table_iter_init (&iter, properties->refusals);
  refused = g_hash_table_iter_next (&iter, NULL, &refusal);
  if (refused)
    g_propagate_error (error, g_error_copy (refusal));
  GST_OBJECT_UNLOCK (properties->element);
  return !refused;
}
