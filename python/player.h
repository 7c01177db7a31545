/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Plays sources through the element on a thread of its own, and queues their
 * frames. Any thread may call these. */

#pragma once

#include "python/pixels.h"

typedef struct _CgsPlayer CgsPlayer;

typedef struct {
  const gchar *description; /* of a pipeline's first part, or NULL */
  GStrv uris; /* to play in turn, if there is no description */
  const gchar *caps; /* of the frames */
  GStrv properties; /* of the element: a name, then its value as text */
  gint device; /* where the frames go: a GPU, or CGS_ON_HOST */
  guint every;
  gboolean newest; /* a frame replaces one that has not been read */
  gboolean tolerant; /* frames of a file that cannot be decoded are left out */
} CgsPlaylist;

typedef struct {
  CgsPixels *pixels;
  GstClockTime time;
  guint64 number;
  guint source;
} CgsPlayed;

typedef struct {
  guint source; /* the one that plays, or has failed */
  guint64 frames; /* that have arrived from all, whether queued or not */
} CgsProgress;

/* Initialises GStreamer, and gives it the element that this module carries. */
gboolean cgs_player_register (GError **error);

/* The time of a sample in its stream. */
GstClockTime cgs_sample_time (GstSample *sample);

/* An unknown property is a GST_PARSE_ERROR, and a bad value or description a
 * GST_LIBRARY_ERROR_SETTINGS. */
CgsPlayer *cgs_player_new (const CgsPlaylist *playlist, GError **error);

/* Waits briefly for a frame, whose pixels stay NULL if none comes. Returns
 * FALSE after the last frame, and sets @error if a source has failed. */
gboolean cgs_player_read (CgsPlayer *player, CgsPlayed *frame, GError **error);

CgsProgress cgs_player_progress (CgsPlayer *player);

/* Stops the pipeline, and drops the frames that have not been read. */
void cgs_player_close (CgsPlayer *player);
void cgs_player_free (CgsPlayer *player);
