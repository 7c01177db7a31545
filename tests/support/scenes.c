/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "scenes.h"

#include "core/half.h"
#include "cpu/step.h"
#include "gst/common/formats.h"

#include <math.h>

#define PICK(rand, array) \
  (array)[g_rand_int_range (rand, 0, G_N_ELEMENTS (array))]

static double
power (double x, const void *exponent)
{
  return pow (x, *(const double *) exponent);
}

/* Any curves will do, since both implementations read the same tables. */
static CgsLight *
new_light (bool decodes, bool displays, bool encodes)
{
  CgsLight *light = g_new0 (CgsLight, 1);

  /* A back end keeps tables by their conversion, so each kind needs its own. */
  light->conversion.from = decodes << 2 | displays << 1 | encodes;
  memcpy (
      light->luminance, (int[]){ 2627, 6780, 593 }, sizeof (light->luminance));
  if (decodes)
    cgs_light_set_decode (light, power, &(double){ 2.4 });
  if (displays)
    cgs_light_set_curve (light, CGS_CURVE_DISPLAY, 1, power, &(double){ 1.2 });
  if (encodes)
    cgs_light_set_curve (light, CGS_CURVE_ENCODE, 1, power, &(double){ 0.4 });
  if (displays || encodes)
    cgs_light_set_curve (light, CGS_CURVE_BOTH, 1, power, &(double){ 0.48 });
  return light;
}

size_t
scene_plane_size (const CgsPlane *plane)
{
  return plane->stride * (plane->rows - 1) + plane->row_bytes;
}

static CgsPlane
new_plane (gssize row_bytes, int rows, int skew)
{
  CgsPlane plane = { .stride =
                         skew ? row_bytes + skew : (row_bytes + 15) / 16 * 16,
    .row_bytes = row_bytes,
    .rows = rows };
  const size_t size = skew + scene_plane_size (&plane);

  plane.data = (guint8 *) memset (g_malloc (size), CASE_POISON, size) + skew;
  return plane;
}

/* Floats go a little past black and white. */
static void
fill (GRand *rand, const CgsPlane *plane, CgsSample sample)
{
  const size_t step = cgs_is_float (sample) ? cgs_sample_bytes (sample) : 1;
  uint32_t state = g_rand_int (rand);

  for (int y = 0; y < plane->rows; y++) {
    for (size_t i = 0; i < plane->row_bytes; i += step) {
      guint8 *at = plane->data + y * plane->stride + i;
      const float value = (float) (state >> 8) * 0x1.4p-24F - 0.125F;

      if (sample == CGS_F32)
        memcpy (at, &value, step);
      else if (sample == CGS_F16)
        memcpy (at, &(uint16_t){ cgs_float_to_half (value) }, step);
      else if (sample == CGS_BF16)
        memcpy (at, &(uint16_t){ cgs_float_bits (value) >> 16 }, step);
      else
        *at = state >> 24;
      state = state * 1664525 + 1013904223;
    }
  }
}

static void
add_planes (GRand *rand, Scene *scene)
{
  const CgsFramePlan *plans = scene->frame.plan;
  const CgsPlan *plan = &plans->direct;
  CgsImage *in = &scene->frame.in, *out = &scene->frame.out;

  for (; in->n_planes < cgs_shape_planes (plan->shape); in->n_planes++) {
    const int i = in->n_planes;

    in->plane[i] =
        new_plane (cgs_row_bytes (plan->shape, plan->in, i, in->width),
            i > 0 && plan->half_height ? (in->height + 1) / 2 : in->height,
            scene->skew);
  }
  if (plans->alpha_plane > 0) {
    in->plane[in->n_planes++] = new_plane (
        (gssize) in->width * plans->alpha.step, in->height, scene->skew);
  }
  for (int i = 0; i < in->n_planes; i++)
    fill (rand, &in->plane[i], plan->in);
  out->n_planes = 1;
  out->plane[0] = new_plane (
      out->width * cgs_sample_bytes (plan->out), out->height, scene->skew);
}

static void
choose_geometry (GRand *rand, CgsFrame *frame)
{
  static const CgsSize sizes[] = { { 3, 2 }, { 64, 16 }, { 48, 72 }, { 67, 35 },
    { 528, 8 }, { 1051, 5 }, { 9, 277 }, { 160, 112 } };
  const CgsSize size = PICK (rand, sizes);
  const int margin =
      g_rand_int_range (rand, 0, 4) == 0 ? g_rand_int_range (rand, 1, 4) : 0;
  const int turn = g_rand_boolean (rand) ? g_rand_int_range (rand, 1, 8) : 0;
  const int bars =
      g_rand_int_range (rand, 0, 3) == 0 ? g_rand_int_range (rand, 1, 40) : 0;
  CgsRectangle *to = &frame->destination;
  CgsSize shown;

  frame->orientation = (CgsOrientation){ turn & 4, turn & 2, turn & 1 };
  frame->interlaced = turn < 4 && g_rand_int_range (rand, 0, 4) == 0;
  frame->source = (CgsRectangle){ margin, margin, size.width, size.height };
  frame->in.width = size.width + margin;
  frame->in.height = size.height + margin;
  shown = cgs_size_turned (size, frame->orientation);
  if (g_rand_boolean (rand)) {
    shown.width = g_rand_int_range (rand, 1, 2 * shown.width);
    shown.height = g_rand_int_range (rand, 2, 2 * shown.height);
    if (g_rand_int_range (rand, 0, 3) == 0)
      shown.height = MAX (shown.height / 8, 2);
  }
  *to = (CgsRectangle){ 0, 0, shown.width, shown.height };
  frame->out.width = shown.width;
  frame->out.height = shown.height;
  if (g_rand_boolean (rand)) {
    to->left = bars / 2;
    frame->out.width += bars;
  } else {
    to->top = bars / 4 * 2;
    frame->out.height += bars;
  }
}

static bool
run_one (GRand *rand, const CgsFormat *in, const CgsLight *light,
    SceneFunc func, void *data)
{
  static const char *const outputs[] = { "GRAY8", "GRAY16_LE", "GRAY16_BE",
    "GRAY_F32LE", "GRAY_F16LE", "BGRx", "I420_10LE", "P010_10LE" };
  static const CgsValues settings[] = { { .gain = 1 },
    { .gain = 1, .background = CGS_BACKGROUND_NONE },
    { .weights = CGS_WEIGHTS_OPENCV,
        .gain = -1.5,
        .offset = 1.25,
        .background = CGS_BACKGROUND_BLACK } };
  const CgsImageInfo from = { *in, .limited = g_rand_boolean (rand), 0.2627,
    0.0593 };
  CgsImageInfo to = { .limited = g_rand_boolean (rand) };
  CgsValues values = PICK (rand, settings);
  CgsFramePlan plans;
  Scene scene = { .frame = { .plan = &plans },
    .skew = g_rand_int_range (rand, 0, 3) == 0 ? g_rand_int_range (rand, 1, 16)
                                               : 0 };
  const CgsFrame *frame = &scene.frame;
  bool ok;

  g_assert_true (cgs_format_describe (&to.format, PICK (rand, outputs)));
  to.format.is_bfloat = g_rand_boolean (rand);
  values.auto_contrast = g_rand_int_range (rand, 0, 3) == 0;
  g_assert_true (cgs_frame_plan_init (&plans, &from, &to, &values, light));
  choose_geometry (rand, &scene.frame);
  add_planes (rand, &scene);

  ok = func (&scene, data);
  if (!ok) {
    g_printerr ("%s to %s is wrong from %dx%d to %dx%d, skew %d\n", in->name,
        to.format.name, frame->source.width, frame->source.height,
        frame->destination.width, frame->destination.height, scene.skew);
  }
  for (int i = 0; i < frame->in.n_planes; i++)
    g_free (frame->in.plane[i].data - scene.skew);
  g_free (frame->out.plane[0].data - scene.skew);
  return ok;
}

bool
scenes_run (const CgsFormat *formats, int turns, SceneFunc func, void *data)
{
  g_autoptr (GRand) rand = g_rand_new_with_seed (1);
  CgsLight *lights[] = { NULL, new_light (false, false, true),
    new_light (true, true, true), new_light (true, false, false) };
  bool ok = true;

  for (const CgsFormat *in = formats; ok && *in->name; in++) {
    /* Bayer is never decoded, so it takes only the first two. */
    const size_t count =
        in->model == CGS_MODEL_BAYER ? 2 : G_N_ELEMENTS (lights);

    for (int turn = 0; ok && turn < turns; turn++)
      ok = run_one (rand, in, lights[turn % count], func, data);
  }
  for (size_t i = 0; i < G_N_ELEMENTS (lights); i++)
    g_free (lights[i]);
  return ok;
}

void
scene_convert (const CgsFrame *frame, CgsCpuFlags flags)
{
  const CgsLight *light = frame->plan->light;
  g_autofree guint8 *images = NULL;
  CgsSteps steps;

  cgs_steps_init (&steps, frame, NULL, light ? &light->tables : NULL);
  images = g_malloc (steps.scratch_bytes);
  cgs_steps_init (&steps, frame, images, light ? &light->tables : NULL);
  for (guint i = 0; i < steps.count; i++) {
    const CgsStep *step = &steps.step[i];
    g_autofree void *scratch = g_malloc (cgs_step_scratch (step));

    cgs_step_run (step,
        &(CgsBand){ .end = cgs_step_rows (step), .scratch = scratch }, flags);
  }
}

bool
scene_matches_portable (const Scene *scene)
{
  const CgsPlane *found = &scene->frame.out.plane[0];
  const size_t size = scene_plane_size (found);
  g_autofree guint8 *expected = memset (g_malloc (size), CASE_POISON, size);
  CgsFrame frame = scene->frame;

  frame.out.plane[0].data = expected;
  scene_convert (&frame, 0);
  for (size_t i = 0; i < size; i++) {
    if (found->data[i] != expected[i]) {
      g_printerr ("byte %zu of row %zu is %d, not %d\n", i % found->stride,
          i / found->stride, found->data[i], expected[i]);
      return false;
    }
  }
  return true;
}
