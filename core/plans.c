/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "core/plans.h"

static const CgsFormat float_gray = { .name = "GRAY_F32LE",
  .model = CGS_MODEL_GRAY,
  .word_bytes = 4,
  .is_float = true,
  .n_planes = 1,
  .plane = { { 1, 4, 0 } },
  .component = { { .step = 4, .depth = 32 } } };
static const CgsCoding gray = { .format = &float_gray };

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

/* A channel is the gray that has one weight of 1. */
static void
plan_channels (CgsPlans *plans, const CgsCoding *in, CgsValues values)
{
  plans->channels = in->format->model == CGS_MODEL_GRAY ? 1 : 3;
  cgs_values_weights (&values, &float_gray, plans->weight);
  if (plans->channels == 1)
    plans->weight[0] = 1;
  values.weights = CGS_WEIGHTS_CUSTOM;
  values.background = CGS_BACKGROUND_NONE;
  for (int i = 0; i < plans->channels; i++) {
    memset (values.custom, 0, sizeof (values.custom));
    values.custom[i] = CGS_CUSTOM_UNIT;
    cgs_plan_init (&plans->channel[i], in, &gray, &values);
  }
}

static void
plan_alpha (CgsPlans *plans, const CgsFormat *format, const CgsValues *values)
{
  const CgsComponent *alpha = &format->alpha;
  const bool wide = format->word_bytes == 2;
  const float shown = values->background == CGS_BACKGROUND_WHITE ? 1 : 0;
  const CgsPlan *plan = &plans->to_gray;

  plans->alpha_plane = alpha->plane;
  plans->alpha = (CgsAlpha){ .offset = alpha->offset,
    .step = alpha->step,
    .big_endian = format->big_endian,
    /* Without decoding, it is the loader's sum that is flattened. */
    .background =
        plans->channels > 0 ? shown : (shown - plan->offset) / plan->scale };
  if (format->is_float) {
    plans->alpha.sample = wide ? CGS_F16 : CGS_F32;
  } else {
    const int bits = alpha->depth == format->component[0].depth
        ? cgs_significant_bits (format, values)
        : alpha->depth;

    plans->alpha.sample = wide ? CGS_U16 : CGS_U8;
    plans->alpha.unit = 1 / (float) ((1 << bits) - 1);
  }
}

static void
plan_output (CgsPlans *plans, const CgsFormat *out)
{
  const CgsComponent *luma = &out->component[0];

  plans->neutral = 0x8080;
  if (out->word_bytes == 2 && luma->depth < 16) {
    plans->narrowing = (CgsNarrowing){ (1 << luma->depth) - 1, luma->shift };
    plans->neutral = 1 << (luma->depth - 1 + luma->shift);
  }
}

bool
cgs_plans_init (CgsPlans *plans, const CgsCoding *in, const CgsCoding *out,
    const CgsValues *values, const CgsLight *light)
{
  const CgsValues resolved =
      resolve_weights (*values, in->format, out->format, light);
  const CgsValues finishing = { .gain = values->gain,
    .offset = values->offset };
  CgsValues unscaled = resolved;

  *plans = (CgsPlans){ .light = light };
  unscaled.gain = 1;
  unscaled.offset = 0;
  if (!cgs_plan_init (&plans->direct, in, out, &resolved))
    return false;
  cgs_plan_init (&plans->to_gray, in, &gray, &unscaled);
  cgs_plan_init (&plans->from_gray, &gray, out, &finishing);
  cgs_plan_init (&plans->keep_gray, &gray, &gray, &(CgsValues){ .gain = 1 });

  if (light && light->decodes)
    plan_channels (plans, in, unscaled);
  if (light && (light->decodes || light->to_curve[CGS_CURVE_ENCODE] > 0))
    plans->direct.unchanged = false;
  if (in->format->alpha.depth > 0 &&
      values->background != CGS_BACKGROUND_NONE &&
      (plans->channels > 0 || plans->direct.shape != CGS_ALPHA4))
    plan_alpha (plans, in->format, values);
  plan_output (plans, out->format);
  return true;
}
