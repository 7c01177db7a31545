/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Plays sources through the element, and queues their frames. One thread plays,
 * and any others may read and stop. */

#pragma once

#include "media/pixels.h"

typedef struct _CgsPlayer CgsPlayer;

typedef struct {
  const gchar *description; /* of a pipeline's first part, or NULL for URIs */
  const gchar *caps; /* of the frames */
  GStrv properties; /* of the element: a name, then its value as text */
  gint device; /* where the frames go: a GPU, or CGS_ON_HOST */
  guint every;
  gboolean newest; /* a frame replaces one that has not been read */
  gboolean tolerant; /* frames of a file that cannot be decoded are left out */
} CgsPlayerSettings;

typedef struct {
  CgsPixels *pixels;
  GstClockTime time;
  guint64 arrival; /* how many frames came before it, of all sources */
} CgsPlayed;

/* Initialises GStreamer, and gives it the element that this module carries. */
gboolean cgs_player_register (GError **error);

/* The time of a sample in its stream. */
GstClockTime cgs_sample_time (GstSample *sample);

/* An unknown property is a GST_PARSE_ERROR, and a bad value or description a
 * GST_LIBRARY_ERROR_SETTINGS. */
CgsPlayer *cgs_player_new (const CgsPlayerSettings *settings, GError **error);

/* Plays @uri, or with NULL the description, until its end or a stop. Returns
 * whether another may follow. */
gboolean cgs_player_play (CgsPlayer *player, const gchar *uri, GError **error);

/* The playing thread ends with this. Frames that are queued can still be read.
 */
void cgs_player_finish (CgsPlayer *player);

/* Waits briefly for a frame, whose pixels stay NULL if none comes. Returns
 * FALSE after the last frame. */
gboolean cgs_player_read (CgsPlayer *player, CgsPlayed *frame);

/* The frames that have arrived from all sources, whether queued or not. */
guint64 cgs_player_count_arrivals (CgsPlayer *player);

/* Makes the playing thread and every reader return. */
void cgs_player_stop (CgsPlayer *player);

/* Drops the frames that have not been read, once playing has finished. */
void cgs_player_drop_frames (CgsPlayer *player);
void cgs_player_free (CgsPlayer *player);
