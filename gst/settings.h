/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The writable properties, as they were set. These wanted values may not be in
 * force yet. Any thread may call these functions, unless one says otherwise. */

#pragma once

#include "core/options.h"

#include <gst/gst.h>

/* The values of all properties at one moment. */
typedef struct {
  CgsOptions options;
  gboolean has_bad_weights; /* the options then have the last good ones */
  guint version; /* it counts all changes, and is written atomically */
  guint view_version; /* it counts those of the view */
} CgsSettings;

/* The element's object lock guards it. */
typedef struct {
  GstElement *element;
  CgsSettings settings;
  GValue bad_weights; /* custom-weights, if it cannot be used */
  CgsOptions latest; /* its view waits here while any property is unsettled */
  guint unsettled; /* a bit for each that an unfinished g_object_set () set */
  GThread *syncing; /* the thread that is setting controlled values, if any */
} CgsProperties;

/* Installs a property for each option. Its id is 1 more than the option's
 * index. Returns the first id that is left free. */
guint cgs_settings_install (GObjectClass *klass);

void cgs_settings_init (CgsProperties *properties, GstElement *element);
void cgs_settings_clear (CgsProperties *properties);

void cgs_settings_set (
    CgsProperties *properties, guint id, const GValue *value);
void cgs_settings_get (CgsProperties *properties, guint id, GValue *value);

/* Notes that the calls of g_object_set () which set these @n properties have
 * finished. */
void cgs_settings_settle (
    CgsProperties *properties, guint n, GParamSpec **pspecs);

/* Sets the controlled properties to their values at @time. Only the streaming
 * thread may call this. */
void cgs_settings_sync (CgsProperties *properties, GstClockTime time);

CgsSettings cgs_settings_read (CgsProperties *properties);

/* Brings a @copy from cgs_settings_read () up to date. It takes no lock unless
 * something has changed. */
void cgs_settings_refresh (CgsProperties *properties, CgsSettings *copy);

/* The settings that can be refused when a buffer comes. They are a group for
 * cgs_adopt (), so each is a gint. */
typedef struct {
  gint stride;
  CgsPacking packing;
  gint bits;
  gboolean has_bad_weights;
} CgsInputSettings;

CgsInputSettings cgs_settings_of_input (const CgsSettings *settings);

/* Fails if a value cannot be used with any video. */
gboolean cgs_settings_check_input (
    const CgsInputSettings *input, GError **error);
