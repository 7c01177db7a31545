/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The one table of options. The element's properties and Python's keywords are
 * both made from it. */

#pragma once

#include "core/view.h"

#include <glib-object.h>

typedef enum {
  CGS_BACKEND_AUTO,
  CGS_BACKEND_CUDA,
  CGS_BACKEND_CPU,
} CgsBackendChoice;

/* The value of every option. The converter reads those up to @view. The others
 * are about finding its input and its back end. */
typedef struct {
  CgsValues values;
  gint n_threads;
  CgsView view;
  CgsPacking packing;
  gint stride;
  CgsBackendChoice backend;
  gint device_id;
  gboolean stream_ordered, pin_input;
} CgsOptions;

typedef enum {
  CGS_OPTION_BOOLEAN,
  CGS_OPTION_INT,
  CGS_OPTION_UINT,
  CGS_OPTION_CHOICE,
  CGS_OPTION_DOUBLE,
  CGS_OPTION_WEIGHTS, /* three numbers */
} CgsOptionType;

typedef enum {
  CGS_OPTION_FOR_ARRAYS = 1 << 0, /* it applies outside a pipeline too */
  CGS_OPTION_WHEN_READY = 1 << 1, /* it may change between two streams */
  CGS_OPTION_WHEN_PLAYING = 1 << 2, /* it may change between two frames */
  CGS_OPTION_ANIMATED = 1 << 3, /* a controller may drive it */
} CgsOptionFlags;

typedef struct {
  const gchar *name, *title, *description;
  CgsOptionFlags flags;
  gsize offset; /* in CgsOptions */
  CgsOptionType type;
  gdouble initial, least, most; /* the limits are those of each number */
  const GEnumValue *choices; /* by their nicks; the last has none */
  const gchar *type_name; /* ends the GType's name; NULL if GStreamer has one */
} CgsOption;

/* The last one has no name. */
extern const CgsOption cgs_options[];

CgsOptions cgs_options_default (void);

/* Fails unless @count @numbers are a value that @option can have. */
gboolean cgs_option_check (const CgsOption *option, const gdouble *numbers,
    guint count, GError **error);

/* These take one number, or three for weights. A choice is its number too. */
void cgs_option_set (
    const CgsOption *option, CgsOptions *options, const gdouble *numbers);
void cgs_option_get (
    const CgsOption *option, const CgsOptions *options, gdouble *numbers);

/* Finds an option by its name, which may have underscores for hyphens. */
const CgsOption *cgs_option_find (const gchar *name);
