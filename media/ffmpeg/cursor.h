/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Decodes chosen frames of an indexed video, and no more than they need. One
 * thread at a time may use it. */

#pragma once

#include "media/ffmpeg/decoder.h"
#include "media/ffmpeg/seeker.h"

typedef struct {
  const guint32 *numbers; /* of the frames, in rising order; they may repeat */
  gsize count;
  CgsDemand demand;
  gboolean goes_on; /* the frames after them will probably be asked for next */

  /* Takes the @nth of the frames. */
  gboolean (*deliver) (
      gpointer data, gsize nth, const CgsPicture *picture, GError **error);
  AVIOInterruptCB interrupt; /* asked at each packet; its opaque is @data */
} CgsRequest;

typedef struct {
  CgsSeeker seeker;

  /* Private */
  CgsDecoder *decoder; /* NULL after cgs_cursor_rest () */
  AVFrame *frame;
  guint32 key; /* that the decoder has started at */
  guint32 next_frame; /* the first that it can still give, or G_MAXUINT32 */
  gboolean has_met_key; /* the frame of that key has come out */
} CgsCursor;

CgsCursor *cgs_cursor_new (CgsInput *input);
void cgs_cursor_free (CgsCursor *cursor);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (CgsCursor, cgs_cursor_free)

/* Indexes the video. Unless it @may_decode, the index has no frames if the
 * packets are not regular. */
CgsIndex *cgs_cursor_index (CgsCursor *cursor, gboolean may_decode,
    guint n_threads, AVIOInterruptCB interrupt, GError **error);

/* After an interrupt it fails with no error. It keeps its decoder only if the
 * request goes on. */
gboolean cgs_cursor_read (CgsCursor *cursor, CgsIndex *index,
    const CgsRequest *request, GError **error);

/* Gives up the decoder, and keeps the file open. */
void cgs_cursor_rest (CgsCursor *cursor);
