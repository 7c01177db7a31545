/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The names, ranges and descriptions of the writable properties. */

#pragma once

#include <glib-object.h>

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

/* Returns the first property id that is left free. */
guint cgs_properties_install (GObjectClass *klass);

GParamSpec *cgs_property_spec (guint id);
