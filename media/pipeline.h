/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Plays a camera or a user's pipeline through the element. */

#pragma once

#include "media/feed.h"
#include "media/output.h"

typedef struct {
  const gchar *description; /* of a pipeline's first part, or NULL */
  const gchar *camera; /* or else a v4l2:// URI */
  CgsOutput output;
  guint every;
} CgsPipelineSettings;

/* Initialises GStreamer, and gives it the element that this module carries. */
gboolean cgs_pipeline_register (GError **error);

/* Makes the pipeline the source of @feed. A bad description is a
 * CGS_ERROR_OPTION. Stop @feed also after a failure. */
gboolean cgs_pipeline_play (
    const CgsPipelineSettings *settings, CgsFeed *feed, GError **error);
