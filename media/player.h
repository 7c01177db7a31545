/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Plays sources through the element, and queues their frames. It does so on a
 * thread of its own, so that no source waits for Python's lock. Any thread may
 * read and stop. */

#pragma once

#include "media/sample.h"

typedef struct _CgsPlayer CgsPlayer;

typedef struct {
  const gchar *description; /* of a pipeline's first part, or NULL for URIs */
  GStrv uris; /* to play in turn; a description has one, which is empty */
  const gchar *caps; /* of the frames */
  GStrv properties; /* of the element: a name, then its value as text */
  gint device; /* where the frames go: a GPU, or CGS_ON_HOST */
  gboolean to_bfloat; /* the floats of the caps are rounded to that */
  guint every;
  gboolean newest; /* a frame replaces one that has not been read */
  gboolean tolerant; /* frames of a file that cannot be decoded are left out */
} CgsPlayerSettings;

typedef struct {
  guint source; /* the index of a URI */
  guint64 frames; /* that have come from it, whether queued or not */
} CgsProgress;

typedef struct {
  CgsPixels *pixels;
  GstClockTime time;
  CgsProgress place; /* just before it came */
} CgsPlayed;

/* Initialises GStreamer, and gives it the element that this module carries. */
gboolean cgs_player_register (GError **error);

/* An unknown property is a GST_PARSE_ERROR, and a bad value or description a
 * GST_LIBRARY_ERROR_SETTINGS. */
CgsPlayer *cgs_player_new (const CgsPlayerSettings *settings, GError **error);

/* Waits briefly for a frame, whose pixels stay NULL if none comes. Returns
 * FALSE after the last frame, with any error that ended the playing. */
gboolean cgs_player_read (CgsPlayer *player, CgsPlayed *frame, GError **error);

CgsProgress cgs_player_get_progress (CgsPlayer *player);

/* Ends the playing, drops the unread frames, and makes every reader return. */
void cgs_player_stop (CgsPlayer *player);
void cgs_player_free (CgsPlayer *player);
