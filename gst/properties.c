/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gst/debug.h"
#include "gst/gstcudagrayscale.h"

#include <math.h>

enum {
  PROP_BACKEND = 1,
  PROP_CUDA_DEVICE_ID,
  PROP_WEIGHTS,
  PROP_CUSTOM_WEIGHTS,
  PROP_INPUT_BITS,
  PROP_N_THREADS,
  PROP_STATS,
};

#define SET_IN_NULL (G_PARAM_READWRITE | G_PARAM_STATIC_STRINGS)
#define SET_ANY_TIME (SET_IN_NULL | GST_PARAM_MUTABLE_PLAYING)

static const GEnumValue backends[] = {
  { GST_CUDA_GRAYSCALE_BACKEND_AUTO,
      "CUDA if it is usable, else the CPU with a warning", "auto" },
  { GST_CUDA_GRAYSCALE_BACKEND_CUDA, "CUDA, or an error", "cuda" },
  { GST_CUDA_GRAYSCALE_BACKEND_CPU, "The CPU; the driver is never loaded",
      "cpu" },
  { 0, NULL, NULL },
};

static const GEnumValue weights[] = {
  { CGS_WEIGHTS_AUTO, "ntsc for RGB and Bayer, the stream's own luma for YUV",
      "auto" },
  { CGS_WEIGHTS_NTSC, "0.2989 R + 0.5870 G + 0.1140 B (sums to 0.9999)",
      "ntsc" },
  { CGS_WEIGHTS_BT601, "0.299 R + 0.587 G + 0.114 B", "bt601" },
  { CGS_WEIGHTS_BT709, "0.2126 R + 0.7152 G + 0.0722 B", "bt709" },
  { CGS_WEIGHTS_BT2020, "0.2627 R + 0.6780 G + 0.0593 B", "bt2020" },
  { CGS_WEIGHTS_OPENCV,
      "(9798 R + 19235 G + 3735 B) / 32768, as OpenCV 4's cvtColor", "opencv" },
  { CGS_WEIGHTS_AVERAGE, "(R + G + B) / 3", "average" },
  { CGS_WEIGHTS_CUSTOM, "From the custom-weights property", "custom" },
  { 0, NULL, NULL },
};

/* The setters return why they refuse a value, or NULL. GObject's own range
 * check would log a critical and let the pipeline run with other values. */
static gchar *
set_custom_weights (GstCudaGrayscale *self, const GValue *array)
{
  gboolean valid = gst_value_array_get_size (array) == 3;
  gint custom[3];

  for (guint i = 0; valid && i < 3; i++) {
    const gdouble weight =
        g_value_get_double (gst_value_array_get_value (array, i));

    valid = fabs (weight) <= CGS_CUSTOM_LIMIT;
    custom[i] = valid ? (gint) lround (weight * CGS_CUSTOM_UNIT) : 0;
  }
  if (!valid) {
    return g_strdup_printf ("custom-weights needs three numbers from -%d to "
                            "%d, as in \"<-1,2,-1>\"",
        CGS_CUSTOM_LIMIT, CGS_CUSTOM_LIMIT);
  }
  memcpy (self->settings.custom, custom, sizeof (custom));
  self->custom_unheeded = TRUE;
  return NULL;
}

static gchar *
set_input_bits (GstCudaGrayscale *self, guint bits)
{
  if (bits > 0 && bits < 8)
    return g_strdup_printf (
        "input-bits must be 0 or from 8 to 16, not %u", bits);
  self->settings.input_bits = (gint) bits;
  return NULL;
}

static void
gst_cuda_grayscale_set_property (
    GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  GstCudaGrayscale *self = GST_CUDA_GRAYSCALE (object);
  g_autofree gchar *refusal = NULL;

  GST_OBJECT_LOCK (self);
  switch (id) {
    case PROP_BACKEND:
      self->wanted_backend = g_value_get_enum (value);
      break;
    case PROP_CUDA_DEVICE_ID:
      self->device_id = g_value_get_int (value);
      break;
    case PROP_WEIGHTS:
      self->settings.weights = g_value_get_enum (value);
      break;
    case PROP_CUSTOM_WEIGHTS:
      refusal = set_custom_weights (self, value);
      break;
    case PROP_INPUT_BITS:
      refusal = set_input_bits (self, g_value_get_uint (value));
      break;
    case PROP_N_THREADS:
      self->n_threads = g_value_get_uint (value);
      break;
    default:
      G_OBJECT_WARN_INVALID_PROPERTY_ID (object, id, pspec);
      break;
  }
  self->replan = TRUE;
  /* A bad value keeps a stream from starting, but does not end a running one.
   */
  g_hash_table_remove (self->refusals, pspec);
  if (refusal && GST_STATE (self) < GST_STATE_PAUSED)
    g_hash_table_insert (self->refusals, pspec, g_steal_pointer (&refusal));
  GST_OBJECT_UNLOCK (self);

  if (refusal) {
    GST_ELEMENT_WARNING (self, LIBRARY, SETTINGS,
        ("%s. Keeping the last value", refusal), (NULL));
  }
}

gboolean
gst_cuda_grayscale_check_properties (GstCudaGrayscale *self, GError **error)
{
  GHashTableIter iter;
  gpointer refusal;
  gboolean refused;

  GST_OBJECT_LOCK (self);
  g_hash_table_iter_init (&iter, self->refusals);
  refused = g_hash_table_iter_next (&iter, NULL, &refusal);
  if (refused) {
    g_set_error_literal (
        error, GST_LIBRARY_ERROR, GST_LIBRARY_ERROR_SETTINGS, refusal);
  }
  GST_OBJECT_UNLOCK (self);
  return !refused;
}

static void
get_custom_weights (GstCudaGrayscale *self, GValue *array)
{
  for (guint i = 0; i < 3; i++) {
    GValue weight = G_VALUE_INIT;

    g_value_init (&weight, G_TYPE_DOUBLE);
    g_value_set_double (
        &weight, (gdouble) self->settings.custom[i] / CGS_CUSTOM_UNIT);
    gst_value_array_append_and_take_value (array, &weight);
  }
}

static GstStructure *
new_stats (GstCudaGrayscale *self)
{
  GstStructure *stats = gst_structure_copy (self->identity);

  gst_structure_set (stats, "frames", G_TYPE_UINT64, self->frames,
      "staged-frames", G_TYPE_UINT64, self->staged_frames, NULL);
  return stats;
}

static void
gst_cuda_grayscale_get_property (
    GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  GstCudaGrayscale *self = GST_CUDA_GRAYSCALE (object);

  GST_OBJECT_LOCK (self);
  switch (id) {
    case PROP_BACKEND:
      g_value_set_enum (value, (gint) self->wanted_backend);
      break;
    case PROP_CUDA_DEVICE_ID:
      g_value_set_int (value, self->device_id);
      break;
    case PROP_WEIGHTS:
      g_value_set_enum (value, (gint) self->settings.weights);
      break;
    case PROP_CUSTOM_WEIGHTS:
      get_custom_weights (self, value);
      break;
    case PROP_INPUT_BITS:
      g_value_set_uint (value, self->settings.input_bits);
      break;
    case PROP_N_THREADS:
      g_value_set_uint (value, self->n_threads);
      break;
    case PROP_STATS:
      g_value_take_boxed (value, new_stats (self));
      break;
    default:
      G_OBJECT_WARN_INVALID_PROPERTY_ID (object, id, pspec);
      break;
  }
  GST_OBJECT_UNLOCK (self);
}

static GType
register_enum (const gchar *name, const GEnumValue *values)
{
  const GType type = g_enum_register_static (name, values);

  gst_type_mark_as_plugin_api (type, 0);
  return type;
}

void
gst_cuda_grayscale_install_properties (GObjectClass *klass)
{
  klass->set_property = gst_cuda_grayscale_set_property;
  klass->get_property = gst_cuda_grayscale_get_property;

  g_object_class_install_property (klass, PROP_BACKEND,
      g_param_spec_enum ("backend", "Back end",
          "What converts the frames; all give the same bytes. Set it in the "
          "NULL state",
          register_enum ("GstCudaGrayscaleBackend", backends),
          GST_CUDA_GRAYSCALE_BACKEND_AUTO, SET_IN_NULL));
  g_object_class_install_property (klass, PROP_CUDA_DEVICE_ID,
      g_param_spec_int ("cuda-device-id", "CUDA device ID",
          "The GPU to use; it is an error if it cannot be, even with "
          "backend=auto. -1 takes the pipeline's GPU, or else the first. Set "
          "it "
          "in the NULL state",
          -1, G_MAXINT, -1, SET_IN_NULL));
  g_object_class_install_property (klass, PROP_WEIGHTS,
      g_param_spec_enum ("weights", "Weights",
          "How much red, green and blue count towards gray",
          register_enum ("GstCudaGrayscaleWeights", weights), CGS_WEIGHTS_AUTO,
          SET_ANY_TIME));
  g_object_class_install_property (klass, PROP_CUSTOM_WEIGHTS,
      gst_param_spec_array ("custom-weights", "Custom weights",
          "The red, green and blue weights for weights=custom, each from -3 to "
          "3 and rounded to 0.0001, as in \"<-1,2,-1>\"",
          g_param_spec_double ("weight", "Weight", "A weight from -3 to 3",
              -G_MAXDOUBLE, G_MAXDOUBLE, 0, SET_IN_NULL),
          SET_ANY_TIME));
  g_object_class_install_property (klass, PROP_INPUT_BITS,
      g_param_spec_uint ("input-bits", "Input bits",
          "The significant low bits (8 to 16) of 16-bit gray, RGB or Bayer "
          "samples, for cameras that put 10, 12 or 14 there. Larger samples "
          "are clamped. 0 trusts the caps",
          0, 16, 0, SET_ANY_TIME));
  g_object_class_install_property (klass, PROP_N_THREADS,
      g_param_spec_uint ("n-threads", "Threads",
          "The most host threads for converting on the CPU and for staging "
          "pageable memory. 0 chooses by the size of the frame",
          0, G_MAXINT, 0, SET_ANY_TIME));
  g_object_class_install_property (klass, PROP_STATS,
      g_param_spec_boxed ("stats", "Statistics",
          "The \"backend\" in use (cuda or cpu) and the \"frames\" that it has "
          "handled. Other fields are diagnostic and may change",
          GST_TYPE_STRUCTURE, G_PARAM_READABLE | G_PARAM_STATIC_STRINGS));
}
