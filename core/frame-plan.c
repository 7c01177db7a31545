/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "core/frame-plan.h"

static const CgsImageInfo gray = { .format = { .name = "GRAY_F32LE",
                                       .model = CGS_MODEL_GRAY,
                                       .word_bytes = 4,
                                       .is_float = true,
                                       .n_planes = 1,
                                       .plane = { { 1, 4, 0 } },
                                       .component = {
                                           { .step = 4, .depth = 32 } } } };

/* Says what weights=auto means, where that depends on more than the input. */
static CgsValues
resolve_weights (CgsValues values, const CgsFormat *in, const CgsFormat *out,
    const CgsLight *light)
{
  if (values.weights != CGS_WEIGHTS_AUTO || values.has_custom)
    return values;
  if (light) {
    values.weights = CGS_WEIGHTS_CUSTOM;
    memcpy (values.custom, light->luminance, sizeof (values.custom));
  } else if (in->model != CGS_MODEL_YUV) {
    values.weights = cgs_auto_weights (out);
  }
  return values;
}

/* Plans the loading of R, G and B. Each is the gray that has a weight of 1 for
 * that colour, and 0 for the others. */
static void
plan_channels (CgsFramePlan *self, const CgsImageInfo *in, CgsValues values)
{
  self->channels = in->format.model == CGS_MODEL_GRAY ? 1 : 3;
  cgs_values_weights (&values, &gray.format, self->weight);
  if (self->channels == 1)
    self->weight[0] = 1;
  values.weights = CGS_WEIGHTS_CUSTOM;
  values.background = CGS_BACKGROUND_NONE;
  for (int i = 0; i < self->channels; i++) {
    memset (values.custom, 0, sizeof (values.custom));
    values.custom[i] = CGS_CUSTOM_UNIT;
    cgs_plan_init (&self->channel[i], in, &gray, &values);
    /* A tone step takes means of floats. */
    self->channel[i].to_fixed = 1;
  }
}

static void
plan_alpha (
    CgsFramePlan *self, const CgsFormat *format, const CgsValues *values)
{
  const CgsComponent *alpha = &format->alpha;
  const float shown = values->background == CGS_BACKGROUND_WHITE ? 1 : 0;
  const CgsPlan *plan = &self->to_gray;

  self->alpha_plane = alpha->plane;
  self->alpha = (CgsAlpha){ .offset = alpha->offset,
    .step = alpha->step,
    .sample = cgs_word_sample (format),
    .big_endian = format->big_endian,
    /* Without decoding, it is the loader's sum that is flattened. */
    .background =
        self->channels > 0 ? shown : (shown - plan->offset) / plan->scale };
  if (!format->is_float) {
    const int bits = alpha->depth == format->component[0].depth
        ? cgs_significant_bits (format, values)
        : alpha->depth;

    self->alpha.unit = 1 / (float) ((1 << bits) - 1);
  }
}

static void
plan_output (CgsFramePlan *self, const CgsFormat *out)
{
  const CgsComponent *luma = &out->component[0];

  self->neutral = 0x8080;
  if (out->word_bytes == 2 && luma->depth < 16) {
    self->narrowing = (CgsNarrowing){ (1 << luma->depth) - 1, luma->shift };
    self->neutral = 1 << (luma->depth - 1 + luma->shift);
  }
}

bool
cgs_frame_plan_init (CgsFramePlan *self, const CgsImageInfo *in,
    const CgsImageInfo *out, const CgsValues *values, const CgsLight *light)
{
  const CgsValues resolved =
      resolve_weights (*values, &in->format, &out->format, light);
  const CgsValues finishing = { .gain = values->gain,
    .offset = values->offset };
  CgsValues unscaled = resolved;

  *self =
      (CgsFramePlan){ .light = light, .auto_contrast = values->auto_contrast };
  unscaled.gain = 1;
  unscaled.offset = 0;
  if (!cgs_plan_init (&self->direct, in, out, &resolved))
    return false;
  cgs_plan_init (&self->to_gray, in, &gray, &unscaled);
  cgs_plan_init (&self->from_gray, &gray, out, &finishing);
  cgs_plan_init (&self->keep_gray, &gray, &gray, &(CgsValues){ .gain = 1 });

  if (light && light->decodes)
    plan_channels (self, in, unscaled);
  if (self->auto_contrast ||
      (light && (light->decodes || light->to_curve[CGS_CURVE_ENCODE] > 0)))
    self->direct.unchanged = false;
  if (in->format.alpha.depth > 0 && values->background != CGS_BACKGROUND_NONE &&
      (self->channels > 0 || self->direct.shape != CGS_ALPHA4))
    plan_alpha (self, &in->format, values);
  plan_output (self, &out->format);
  return true;
}
