/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Each preset of the weights as whole numbers, and then two custom sets. */

#pragma once

#include "rig.h"

static const struct {
  const gchar *weights, *custom;
  gint r, g, b, unit;
} presets[] = {
  { "auto", NULL, 2989, 5870, 1140, 10000 },
  { "ntsc", NULL, 2989, 5870, 1140, 10000 },
  { "bt601", NULL, 299, 587, 114, 1000 },
  { "bt709", NULL, 2126, 7152, 722, 10000 },
  { "bt2020", NULL, 2627, 6780, 593, 10000 },
  { "opencv", NULL, 9798, 19235, 3735, 32768 },
  { "average", NULL, 1, 1, 1, 3 },
  { "custom", "<-1,2,-1>", -1, 2, -1, 1 },
  { "custom", "<2.9999,-3,0.5001>", 29999, -30000, 5001, 10000 },
};

static inline void
use_preset (Rig *rig, gsize i)
{
  rig_set (rig, "weights", presets[i].weights);
  if (presets[i].custom)
    rig_set (rig, "custom-weights", presets[i].custom);
}
