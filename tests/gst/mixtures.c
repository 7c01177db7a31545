/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Backgrounds, turns, curves, contrast, borders and enlarging against the
 * reference and the CPU: each alone on every format, and all together. */

#include "tests/support/samples.h"
#include "tests/support/twins.h"

#define SQUARE "pixel-aspect-ratio=1/1"
#define PICK(rand, array) \
  (array)[g_rand_int_range (rand, 0, G_N_ELEMENTS (array))]

static const gchar *const directions[] = { "identity", "horiz", "vert", "180",
  "90r", "90l", "ul-lr", "ur-ll" };

/* The transfer and primaries of a colorimetry. */
#define PQ "14:7"
#define HLG "15:7"
#define LINEAR "1:1"

static const struct {
  const gchar *properties, *curve;
  const gchar *size; /* more fields for the output */
  gboolean turns;
} features[] = {
  { "background=black", NULL, "", FALSE },
  { "", NULL, "", TRUE },
  { "auto-contrast=true", NULL, "", FALSE },
  { "transfer=srgb", NULL, "", FALSE },
  { "transfer=linear", "5:4", "", FALSE },
  { "", PQ, "", FALSE },
  { "", HLG, "", FALSE },
  { "resize=area", NULL, ", width=80, height=35", FALSE },
  { "resize=area", NULL, ", width=32, height=32, " SQUARE, FALSE },
};

/* A random picture with @curve, unless that is NULL or the format is Bayer. */
static Picture *
new_input (const gchar *format, gint width, gint height, const gchar *curve,
    const gchar *more)
{
  const GstVideoFormatInfo *info =
      gst_video_format_get_info (gst_video_format_from_string (format));
  g_autoptr (GString) fields =
      g_string_new (more ? more : "interlace-mode=progressive");

  if (curve && strspn (format, "rgb") < 4) {
    const gchar *coding = g_str_has_prefix (format, "GRAY") ? "1:4" : "1:1";

    g_string_append_printf (fields, ", colorimetry=%s:%s",
        GST_VIDEO_FORMAT_INFO_IS_YUV (info) ? "2:6" : coding, curve);
  }
  return picture_new_random (format, width, height, fields->str);
}

/* Successive values of @turn go through sizes, directions and memories. */
static void
check_feature (Twins *twins, gsize feature, const gchar *format,
    const gchar *out, guint turn)
{
  static const gint sizes[][2] = { { 48, 32 }, { 67, 21 }, { 40, 24 },
    { 16, 34 }, { 35, 8 } };
  const gint *size = sizes[turn % G_N_ELEMENTS (sizes)];
  g_autoptr (Picture) in =
      new_input (format, size[0], size[1], features[feature].curve, NULL);
  g_autofree gchar *caps = g_strconcat (out, features[feature].size, NULL);

  if (samples_lack_last_chroma (in) &&
      strstr (features[feature].properties, "contrast"))
    return;
  twins->memory = turn % TWINS_N_MEMORIES;
  twins_set (twins, "%s video-direction=%s", features[feature].properties,
      directions[features[feature].turns ? 1 + turn % 7 : 0]);
  twins_check (twins, in, caps);
}

GST_START_TEST (each_feature_on_every_input)
{
  g_auto (GStrv) inputs = rig_formats ("sink");
  g_auto (GStrv) outputs = rig_formats ("src");
  g_autoptr (Twins) twins = twins_new ("");

  for (guint feature = 0; feature < G_N_ELEMENTS (features); feature++) {
    for (guint i = 0; inputs[i]; i++)
      check_feature (twins, feature, inputs[i],
          outputs[(i + feature) % g_strv_length (outputs)], i + feature);
  }
}
GST_END_TEST;

GST_START_TEST (each_feature_into_every_output_in_every_memory)
{
  static const gchar *const inputs[] = { "RGBA", "A420", "P010_10LE" };
  g_auto (GStrv) outputs = rig_formats ("src");
  g_autoptr (Twins) twins = twins_new ("stream-ordered=true");
  guint turn = 0;

  for (guint feature = 0; feature < G_N_ELEMENTS (features); feature++) {
    for (guint i = 0; i < TWINS_N_MEMORIES * g_strv_length (outputs);
         i++, turn++)
      check_feature (twins, feature, inputs[turn % 3],
          outputs[i / TWINS_N_MEMORIES], turn);
  }
}
GST_END_TEST;

/* Turns move whole vectors where the sides and strides allow it. */
GST_START_TEST (every_turn_of_every_size_of_sample)
{
  static const gint sizes[][2] = { { 1, 1 }, { 128, 64 }, { 72, 136 },
    { 131, 67 } };
  static const gchar *const outputs[] = { "GRAY8", "GRAY16_BE", "GRAY_F32LE" };
  g_autoptr (Twins) twins = twins_new ("");

  for (guint i = 0; i < 4 * 3 * 7; i++) {
    g_autoptr (Picture) in =
        new_input ("NV12", sizes[i / 21][0], sizes[i / 21][1], NULL, NULL);

    twins->memory = i % TWINS_N_MEMORIES;
    twins_set (twins, "video-direction=%s", directions[1 + i % 7]);
    twins_check (twins, in, outputs[i / 7 % 3]);
  }
}
GST_END_TEST;

static void
check_mixture (Twins *twins, GRand *rand, const gchar *format, const gchar *out)
{
  static const gchar *const curves[] = { NULL, NULL, "7:1", "5:1", "16:4",
    LINEAR, PQ, HLG };
  static const gchar *const transfers[] = { "auto", "auto", "keep", "linear",
    "srgb" };
  static const gchar *const backgrounds[] = { "white", "black", "none" };
  static const gchar *const weights[] = { "auto", "auto", "bt709", "average" };
  static const gchar *const levels[] = { "", "gain=-1.5 offset=1.25",
    "gain=3 offset=-1" };
  static const gchar *const shapes[] = { NULL, NULL, "pixel-aspect-ratio=4/3" };
  const gboolean woven = g_rand_int_range (rand, 0, 5) == 0;
  const gint direction = g_rand_int_range (rand, 0, woven ? 4 : 8);
  /* Fields that are turned over stay apart only at even heights. */
  const gint rows = woven && direction >= 2 ? 2 : 1;
  const gint grain = g_rand_boolean (rand) ? 8 : 1;
  const gint width = grain * g_rand_int_range (rand, 24 / grain, 100 / grain);
  const gint height = woven
      ? 4 * g_rand_int_range (rand, 6, 16)
      : grain * g_rand_int_range (rand, 24 / grain, 64 / grain);
  const gchar *curve = PICK (rand, curves), *shape = PICK (rand, shapes);
  g_autoptr (Picture) in = new_input (format, width, height, curve,
      woven ? "interlace-mode=interleaved" : shape);
  g_autoptr (GString) settings = g_string_new (PICK (rand, levels));
  g_autoptr (GString) caps = g_string_new (out);

  g_string_append_printf (settings, " transfer=%s", PICK (rand, transfers));
  g_string_append_printf (settings, " background=%s", PICK (rand, backgrounds));
  g_string_append_printf (settings, " weights=%s", PICK (rand, weights));
  if (g_rand_int_range (rand, 0, 4) == 0 && !samples_lack_last_chroma (in))
    g_string_append (settings, " auto-contrast=true");
  for (gint i = g_rand_boolean (rand) ? 0 : 4; i < 4; i++) {
    static const gchar *const sides[] = { "left", "right", "top", "bottom" };

    g_string_append_printf (settings, " crop-%s=%d", sides[i],
        rows * g_rand_int_range (rand, 0, 4));
  }
  if (g_rand_int_range (rand, 0, 4) > 0) {
    g_string_append_printf (settings, " resize=area add-borders=%d",
        rows == 1 && g_rand_int_range (rand, 0, 3) > 0);
    g_string_append_printf (caps, ", width=%d",
        grain * g_rand_int_range (rand, 16 / grain, 128 / grain));
    g_string_append_printf (
        caps, ", height=%d", rows * g_rand_int_range (rand, 4, 96 / rows));
    g_string_append (
        caps, g_rand_int_range (rand, 0, 4) > 0 ? ", " SQUARE : "");
  }
  if (g_rand_int_range (rand, 0, 4) == 0) {
    picture_lay_out (in, 3, 5, g_rand_boolean (rand));
    picture_randomise (in, width);
  }
  twins->memory = g_rand_int_range (rand, 0, TWINS_N_MEMORIES);
  twins_set (
      twins, "%s video-direction=%s", settings->str, directions[direction]);
  twins_check (twins, in, caps->str);
}

GST_START_TEST (random_mixtures_of_all_features)
{
  const gchar *asked = g_getenv ("CUDAGRAYSCALE_TEST_MIXTURES");
  const guint64 count = asked ? g_ascii_strtoull (asked, NULL, 10) : 500;
  g_autoptr (GRand) rand = g_rand_new_with_seed (1);
  g_auto (GStrv) inputs = rig_formats ("sink");
  g_auto (GStrv) outputs = rig_formats ("src");
  g_autoptr (Twins) twins = twins_new ("");

  for (guint64 i = 0; i < count; i++) {
    check_mixture (twins, rand, inputs[i % g_strv_length (inputs)],
        outputs[g_rand_int_range (rand, 0, (gint) g_strv_length (outputs))]);
  }
}
GST_END_TEST;

static void
add_tests (TCase *tcase)
{
  tcase_add_test (tcase, each_feature_on_every_input);
  tcase_add_test (tcase, each_feature_into_every_output_in_every_memory);
  tcase_add_test (tcase, every_turn_of_every_size_of_sample);
  tcase_add_test (tcase, random_mixtures_of_all_features);
}

RIG_MAIN ("mixtures", FALSE)
