/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* A queue of the frames of one source, from the thread that makes them to those
 * that read them. With it, a source need not wait for Python's GIL. Any thread
 * may call these. */

#pragma once

#include "media/pixels.h"

typedef struct _CgsFeed CgsFeed;

/* At most one of its three pointers is set. */
typedef struct {
  CgsPixels *pixels;
  gint64 time; /* in nanoseconds, or negative if there is none */
  guint64 number; /* of the frames that came before it, queued or not */
  gchar *warning;
  GBytes *copy; /* of the whole source, which is to be read as a file */
} CgsItem;

void cgs_item_clear (CgsItem *item);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (CgsItem, cgs_item_clear)

typedef enum {
  CGS_FEED_LIVE, /* each frame can be read at once */
  CGS_FEED_NEWEST, /* likewise, and it replaces one that is unread */
  CGS_FEED_FILE, /* the reader is woken once in a few frames */
} CgsFeedKind;

CgsFeed *cgs_feed_new (CgsFeedKind kind);
#define cgs_feed_ref(feed) g_atomic_rc_box_acquire (feed)
void cgs_feed_unref (CgsFeed *feed);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (CgsFeed, cgs_feed_unref)

/* The source's side */

/* cgs_feed_stop () calls @stop once, with @source. Whatever is pushed after
 * that is dropped. */
void cgs_feed_set_source (CgsFeed *feed, gpointer source, GDestroyNotify stop);

/* Takes over @item. A frame waits until there is room for it. */
void cgs_feed_push (CgsFeed *feed, CgsItem item);

/* Shows that the source is at work, although it pushes nothing. */
void cgs_feed_tick (CgsFeed *feed);

/* Takes over any @error. Only the first end counts. */
void cgs_feed_end (CgsFeed *feed, GError *error);

gboolean cgs_feed_is_stopped (CgsFeed *feed);

/* Waits for the end of @feed for at most @micros, and returns whether it has
 * come. By then a video has closed its file and its decoder. */
gboolean cgs_feed_await_end (CgsFeed *feed, gint64 micros);

/* The reader's side */

/* Waits briefly for an @item, which stays empty if none comes. Returns FALSE
 * after the last one, with any error of the source. */
gboolean cgs_feed_read (CgsFeed *feed, CgsItem *item, GError **error);

/* A number that changes with each cgs_feed_tick (). */
guint cgs_feed_progress (CgsFeed *feed);

/* Stops the source, drops the unread frames, and makes every reader return. */
void cgs_feed_stop (CgsFeed *feed);
