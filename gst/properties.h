/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The writable properties. Any thread may call these, unless one says
 * otherwise. */

#pragma once

#include "gst/caps/sizes.h"

typedef enum {
  CGS_BACKEND_AUTO,
  CGS_BACKEND_CUDA,
  CGS_BACKEND_CPU,
} CgsBackendChoice;

/* The values of all properties at one moment. */
typedef struct {
  CgsBackendChoice backend;
  gint device_id;
  gboolean stream_ordered;
  gboolean pin_input;
  guint n_threads;
  guint input_stride;
  CgsPacking input_packing;
  CgsValues settings;
  gboolean has_bad_weights; /* @settings then has the last good ones */
  CgsGeometry wanted; /* as the properties were set */
  CgsGeometry geometry; /* as it is in force, which negotiation decides */
  gboolean agreed; /* negotiation has put @geometry in force */
  gboolean settling; /* a call may have set only a part of @wanted so far */
  guint version; /* changes whenever any property is set */
} CgsOptions;

typedef struct _CgsProperties CgsProperties;

/* The id of a property says where its value lies in CgsOptions. */
#define CGS_FIRST_PROPERTY_ID 100
#define CGS_PROPERTY_ID(field) \
  (CGS_FIRST_PROPERTY_ID + offsetof (CgsOptions, field))

void cgs_properties_install (GObjectClass *klass);

CgsProperties *cgs_properties_new (GstElement *element);
void cgs_properties_free (CgsProperties *properties);

void cgs_properties_set (CgsProperties *properties, guint id,
    const GValue *value, GParamSpec *pspec);
void cgs_properties_get (CgsProperties *properties, guint id, GValue *value);

/* Says that the calls which set these @n properties have set all of theirs. */
void cgs_properties_settle (
    CgsProperties *properties, guint n, GParamSpec **pspecs);

/* Sets the controlled properties to their values at the stream time @time. Only
 * the streaming thread may call this. */
void cgs_properties_sync (CgsProperties *properties, GstClockTime time);

CgsOptions cgs_properties_read (CgsProperties *properties);

/* Puts @geometry in force. With NULL, whatever the properties say is in force,
 * as it is before the first caps. */
void cgs_properties_agree (
    CgsProperties *properties, const CgsGeometry *geometry);

/* Fails if a value cannot be used with any video. */
gboolean cgs_options_check (const CgsOptions *options, GError **error);
