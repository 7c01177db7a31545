/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* What a reader makes of its source's pictures. */

#pragma once

#include "core/error.h"
#include "core/options.h"

/* The one error of a source that cannot be read. It has no codes. */
#define CGS_SOURCE_ERROR g_quark_from_static_string ("cgs-source-error")

/* Takes a GError, a format and its arguments, and is FALSE. */
#define CGS_SOURCE_FAIL(error, ...) \
  CGS_FAIL (error, CGS_SOURCE_ERROR, 0, __VA_ARGS__)

typedef struct {
  CgsOptions options;
  CgsSample sample;
  gint width, height; /* or zeros for the picture's own */
  gint device; /* a GPU, or CGS_ON_HOST */
} CgsOutput;
