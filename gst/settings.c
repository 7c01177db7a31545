/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gst/settings.h"

#include <math.h>

enum {
  PROP_0,
  PROP_BACKEND,
  PROP_CUDA_DEVICE_ID,
  PROP_STREAM_ORDERED,
  PROP_PIN_INPUT,
  PROP_N_THREADS,
  PROP_WEIGHTS,
  PROP_CUSTOM_WEIGHTS,
  PROP_GAIN,
  PROP_OFFSET,
  PROP_BACKGROUND,
  PROP_INPUT_BITS,
  PROP_INPUT_RANGE,
  PROP_INPUT_PACKING,
  PROP_INPUT_STRIDE,
  /* The view comes last. */
  PROP_CROP_LEFT,
  PROP_CROP_RIGHT,
  PROP_CROP_TOP,
  PROP_CROP_BOTTOM,
  PROP_RESIZE,
  PROP_VIDEO_DIRECTION,
  PROP_ADD_BORDERS,
  PROP_TRANSFER,
  N_PROPERTIES
};

static GParamSpec *specs[N_PROPERTIES];

#define SET_IN_NULL (G_PARAM_READWRITE | G_PARAM_STATIC_STRINGS)
#define SET_ANY_TIME (SET_IN_NULL | GST_PARAM_MUTABLE_PLAYING)
#define CONTROLLABLE (SET_ANY_TIME | GST_PARAM_CONTROLLABLE)

#define MAX_GAIN 1e6

static const GEnumValue backends[] = {
  { CGS_BACKEND_AUTO, "CUDA if it is usable, else the CPU with a warning",
      "auto" },
  { CGS_BACKEND_CUDA, "CUDA, or an error", "cuda" },
  { CGS_BACKEND_CPU, "The CPU; the driver is never loaded", "cpu" },
  { 0, NULL, NULL },
};

static const GEnumValue weights[] = {
  { CGS_WEIGHTS_AUTO,
      "custom once custom-weights is set. Otherwise luminance if a curve is "
      "converted, the input's own luma for YUV, and ntsc for RGB and Bayer, or "
      "bt601 into 16 bits",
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

static const GEnumValue ranges[] = {
  { CGS_RANGE_AUTO, "As the caps say", "auto" },
  { CGS_RANGE_FULL, "Black is 0 and white is 255, in 8-bit terms", "full" },
  { CGS_RANGE_LIMITED, "Black is 16 and white is 235, in 8-bit terms",
      "limited" },
  { 0, NULL, NULL },
};

static const GEnumValue packings[] = {
  { CGS_PACKING_NONE, "Each sample has two bytes", "none" },
  { CGS_PACKING_MIPI,
      "The high bytes of 2 or 4 samples, then their low bits (MIPI CSI-2)",
      "mipi" },
  { CGS_PACKING_PFNC, "One run of bits, lowest bit first (Mono12p)", "pfnc" },
  { CGS_PACKING_GIGE,
      "Two high bytes with their low bits between them (Mono12Packed)",
      "gige" },
  { 0, NULL, NULL },
};

static const GEnumValue resizes[] = {
  { CGS_RESIZE_NONE, "The output has the size of the input, less the crop",
      "none" },
  { CGS_RESIZE_AREA,
      "A side that shrinks is averaged over the area of each pixel, and one "
      "that grows is bilinear",
      "area" },
  { 0, NULL, NULL },
};

static const GEnumValue backgrounds[] = {
  { CGS_BACKGROUND_WHITE, "White", "white" },
  { CGS_BACKGROUND_BLACK, "Black", "black" },
  { CGS_BACKGROUND_NONE, "Alpha is ignored", "none" },
  { 0, NULL, NULL },
};

static const GEnumValue transfers[] = {
  { CGS_TRANSFER_AUTO,
      "The input's, but PQ and HLG become SDR, and downstream may demand "
      "linear or SDR",
      "auto" },
  { CGS_TRANSFER_KEEP, "The input's; coded values are weighed as they are",
      "keep" },
  { CGS_TRANSFER_LINEAR,
      "Luminance in linear light, where 1 is white, or 203 nits for HDR",
      "linear" },
  { CGS_TRANSFER_SRGB, "That luminance in the sRGB curve", "srgb" },
  { 0, NULL, NULL },
};

static GType
register_enum (const gchar *name, const GEnumValue *values)
{
  const GType type = g_enum_register_static (name, values);

  gst_type_mark_as_plugin_api (type, 0);
  return type;
}

static void
describe_device (void)
{
  /**
   * GstCudaGrayscale:backend:
   *
   * What converts the frames. Every back end gives the same bytes.
   */
  specs[PROP_BACKEND] = g_param_spec_enum ("backend", "Back end",
      "What converts the frames; all give the same bytes. Set it in the "
      "NULL state",
      register_enum ("GstCudaGrayscaleBackend", backends), CGS_BACKEND_AUTO,
      SET_IN_NULL);
  /**
   * GstCudaGrayscale:cuda-device-id:
   *
   * The GPU to use, or -1 for the pipeline's.
   */
  specs[PROP_CUDA_DEVICE_ID] =
      g_param_spec_int ("cuda-device-id", "CUDA device ID",
          "The GPU to use; it is an error if it cannot be, even with "
          "backend=auto. -1 takes the pipeline's GPU, or else the first. Set "
          "it in the NULL state",
          -1, G_MAXINT, -1, SET_IN_NULL);
  /**
   * GstCudaGrayscale:stream-ordered:
   *
   * Whether a frame in CUDA memory is pushed before its kernel has ended.
   *
   * Since: 1.1
   */
  specs[PROP_STREAM_ORDERED] =
      g_param_spec_boolean ("stream-ordered", "Stream ordered",
          "With CUDA memory on both pads and GStreamer 1.24 or later, push "
          "each frame without waiting for its kernel. Consumers must then "
          "order their work after the stream that the memory names",
          FALSE, SET_IN_NULL | GST_PARAM_MUTABLE_READY);
  /**
   * GstCudaGrayscale:pin-input:
   *
   * Whether recycled input buffers are page-locked, to be uploaded without a
   * copy.
   *
   * Since: 1.1
   */
  specs[PROP_PIN_INPUT] = g_param_spec_boolean ("pin-input", "Pin input",
      "Page-lock input buffers that come round again, up to 1 GiB in the "
      "process, so that the GPU fetches them without a copy. Freeing such "
      "a buffer then waits for all work in the CUDA context",
      FALSE, SET_ANY_TIME);
  /**
   * GstCudaGrayscale:n-threads:
   *
   * The most host threads that a frame may use.
   */
  specs[PROP_N_THREADS] = g_param_spec_uint ("n-threads", "Threads",
      "The most host threads for converting on the CPU and for staging "
      "pageable memory. Small frames use fewer. 0 allows up to 8",
      0, G_MAXINT, 0, SET_ANY_TIME);
}

static void
describe_values (void)
{
  /**
   * GstCudaGrayscale:weights:
   *
   * The weights of red, green and blue.
   */
  specs[PROP_WEIGHTS] = g_param_spec_enum ("weights", "Weights",
      "How much red, green and blue count towards gray",
      register_enum ("GstCudaGrayscaleWeights", weights), CGS_WEIGHTS_AUTO,
      CONTROLLABLE);
  /**
   * GstCudaGrayscale:custom-weights:
   *
   * Three weights, which apply unless #GstCudaGrayscale:weights names a preset.
   */
  specs[PROP_CUSTOM_WEIGHTS] =
      gst_param_spec_array ("custom-weights", "Custom weights",
          "The red, green and blue weights, each from -3 to 3 and rounded to "
          "0.0001, as in \"<-1,2,-1>\". They apply unless weights names a "
          "preset",
          /* A specification of the elements would admit one type of number. */
          NULL, SET_ANY_TIME);
  /**
   * GstCudaGrayscale:gain:
   *
   * The factor for gray that runs from 0 to 1.
   *
   * Since: 1.1
   */
  specs[PROP_GAIN] = g_param_spec_double ("gain", "Gain",
      "The result is gray * gain + offset, where black is 0 and white is 1",
      -MAX_GAIN, MAX_GAIN, 1, CONTROLLABLE);
  /**
   * GstCudaGrayscale:offset:
   *
   * What is added after #GstCudaGrayscale:gain.
   *
   * Since: 1.1
   */
  specs[PROP_OFFSET] = g_param_spec_double ("offset", "Offset",
      "Added after the gain, where black is 0 and white is 1", -MAX_GAIN,
      MAX_GAIN, 0, CONTROLLABLE);
  /**
   * GstCudaGrayscale:background:
   *
   * What transparent pixels are laid over.
   *
   * Since: 2.0
   */
  specs[PROP_BACKGROUND] = g_param_spec_enum ("background", "Background",
      "What transparent pixels are laid over",
      register_enum ("GstCudaGrayscaleBackground", backgrounds),
      CGS_BACKGROUND_WHITE, CONTROLLABLE);
}

static void
describe_input (void)
{
  /**
   * GstCudaGrayscale:input-bits:
   *
   * The significant low bits of 16-bit samples, or 0 to go by the caps.
   */
  specs[PROP_INPUT_BITS] = g_param_spec_uint ("input-bits", "Input bits",
      "The significant low bits (8 to 16) of 16-bit gray, RGB or Bayer "
      "samples, for cameras that put 10, 12 or 14 there. Larger samples "
      "are clamped. 0 trusts the caps",
      0, 16, 0, SET_ANY_TIME);
  /**
   * GstCudaGrayscale:input-range:
   *
   * Overrides the range in the input caps.
   *
   * Since: 1.1
   */
  specs[PROP_INPUT_RANGE] = g_param_spec_enum ("input-range", "Input range",
      "Overrides the range in the caps, for sources that lose it, such as "
      "y4mdec. It has no effect on float",
      register_enum ("GstCudaGrayscaleRange", ranges), CGS_RANGE_AUTO,
      SET_ANY_TIME);
  /**
   * GstCudaGrayscale:input-packing:
   *
   * How samples are packed, where the caps say two bytes.
   *
   * Since: 1.1
   */
  specs[PROP_INPUT_PACKING] =
      g_param_spec_enum ("input-packing", "Input packing",
          "Says that GRAY16 or two-byte Bayer caps really hold packed samples, "
          "as aravissrc sends them. Their depth, 10 or 12, comes from "
          "input-bits or else from the caps",
          register_enum ("GstCudaGrayscalePacking", packings), CGS_PACKING_NONE,
          SET_ANY_TIME);
  /**
   * GstCudaGrayscale:input-stride:
   *
   * The bytes from row to row, for a buffer without a #GstVideoMeta.
   *
   * Since: 1.1
   */
  specs[PROP_INPUT_STRIDE] = g_param_spec_uint ("input-stride", "Input stride",
      "The bytes from one row to the next, for one-plane frames that come "
      "without a usable GstVideoMeta. 0 goes by the caps and the buffer",
      0, G_MAXINT, 0, SET_ANY_TIME);
}

static void
describe_view (void)
{
  /**
   * GstCudaGrayscale:crop-left:
   *
   * The pixels to leave out at the left.
   *
   * Since: 1.1
   */
  specs[PROP_CROP_LEFT] = g_param_spec_int ("crop-left", "Crop left",
      "The pixels to leave out at the left", 0, G_MAXINT, 0, CONTROLLABLE);
  /**
   * GstCudaGrayscale:crop-right:
   *
   * The pixels to leave out at the right.
   *
   * Since: 1.1
   */
  specs[PROP_CROP_RIGHT] = g_param_spec_int ("crop-right", "Crop right",
      "The pixels to leave out at the right", 0, G_MAXINT, 0, CONTROLLABLE);
  /**
   * GstCudaGrayscale:crop-top:
   *
   * The pixels to leave out at the top.
   *
   * Since: 1.1
   */
  specs[PROP_CROP_TOP] = g_param_spec_int ("crop-top", "Crop top",
      "The pixels to leave out at the top", 0, G_MAXINT, 0, CONTROLLABLE);
  /**
   * GstCudaGrayscale:crop-bottom:
   *
   * The pixels to leave out at the bottom.
   *
   * Since: 1.1
   */
  specs[PROP_CROP_BOTTOM] = g_param_spec_int ("crop-bottom", "Crop bottom",
      "The pixels to leave out at the bottom", 0, G_MAXINT, 0, CONTROLLABLE);
  /**
   * GstCudaGrayscale:resize:
   *
   * Whether downstream's caps may name another size.
   *
   * Since: 1.1
   */
  specs[PROP_RESIZE] = g_param_spec_enum ("resize", "Resize",
      "With area, downstream's caps may name any width and height",
      register_enum ("GstCudaGrayscaleResize", resizes), CGS_RESIZE_NONE,
      SET_ANY_TIME);
  /**
   * GstCudaGrayscale:video-direction:
   *
   * The property of #GstVideoDirection. Here its default is auto.
   *
   * Since: 2.0
   */
  specs[PROP_VIDEO_DIRECTION] =
      g_param_spec_enum ("video-direction", "Video direction",
          "How to turn the picture, before it is cropped. auto follows the "
          "image-orientation tag",
          GST_TYPE_VIDEO_ORIENTATION_METHOD, GST_VIDEO_ORIENTATION_AUTO,
          CONTROLLABLE);
  /**
   * GstCudaGrayscale:add-borders:
   *
   * Whether black borders keep the shape of a resized picture.
   *
   * Since: 2.0
   */
  specs[PROP_ADD_BORDERS] = g_param_spec_boolean ("add-borders", "Add borders",
      "Keep the picture's shape with black borders, where downstream fixes the "
      "size and the pixel aspect ratio",
      TRUE, SET_ANY_TIME);
  /**
   * GstCudaGrayscale:transfer:
   *
   * The curve of the output.
   *
   * Since: 2.0
   */
  specs[PROP_TRANSFER] =
      g_param_spec_enum ("transfer", "Transfer", "The curve of the output",
          register_enum ("GstCudaGrayscaleTransfer", transfers),
          CGS_TRANSFER_AUTO, SET_ANY_TIME);
}

guint
cgs_settings_install (GObjectClass *klass)
{
  describe_device ();
  describe_values ();
  describe_input ();
  describe_view ();
  g_object_class_install_properties (klass, N_PROPERTIES, specs);
  return N_PROPERTIES;
}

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
      wanted->unsettled &= ~((pspecs[i] == specs[id] ? 1U : 0) << id);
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
