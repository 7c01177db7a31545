/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "media/feed.h"

#define QUEUED_FRAMES 64
#define QUEUED_BYTES (32 << 20)
#define GATHERED_FRAMES 8
#define GATHERED_BYTES (2 << 20)
#define READ_TIMEOUT (G_TIME_SPAN_SECOND / 20)

struct _CgsFeed {
  CgsFeedKind kind;
  gint ticks, is_stopped; /* both are set atomically */
  gpointer source;
  GDestroyNotify stop;

  GMutex lock;
  GCond has_items, has_room, has_end;
  GQueue items;
  guint low_mark; /* a source that waits for room goes on at so many items */
  gboolean has_ended;
  GError *error;
};

void
cgs_item_clear (CgsItem *item)
{
  g_clear_pointer (&item->pixels, cgs_pixels_unref);
  g_clear_pointer (&item->warning, g_free);
  g_clear_pointer (&item->copy, g_bytes_unref);
}

static void
free_item (gpointer item)
{
  cgs_item_clear (item);
  g_free (item);
}

CgsFeed *
cgs_feed_new (CgsFeedKind kind)
{
  CgsFeed *self = g_atomic_rc_box_new0 (CgsFeed);

  self->kind = kind;
  g_mutex_init (&self->lock);
  g_cond_init (&self->has_items);
  g_cond_init (&self->has_room);
  g_cond_init (&self->has_end);
  return self;
}

static void
clear (gpointer data)
{
  CgsFeed *self = data;

  g_queue_clear_full (&self->items, free_item);
  g_clear_error (&self->error);
  g_cond_clear (&self->has_items);
  g_cond_clear (&self->has_room);
  g_cond_clear (&self->has_end);
  g_mutex_clear (&self->lock);
}

void
cgs_feed_unref (CgsFeed *feed)
{
  g_atomic_rc_box_release_full (feed, clear);
}

void
cgs_feed_set_source (CgsFeed *feed, gpointer source, GDestroyNotify stop)
{
  feed->source = source;
  feed->stop = stop;
}

/* Call it with the lock. A full queue must drain by a quarter, since waking the
 * source for each small frame would cost a tenth of its time. */
static void
wait_for_room (CgsFeed *self, const CgsPixels *pixels)
{
  const guint most =
      CLAMP (QUEUED_BYTES / cgs_pixels_bytes (pixels), 2, QUEUED_FRAMES);

  self->low_mark = most * 3 / 4;
  if (self->items.length < most)
    return;
  while (self->items.length > self->low_mark && !cgs_feed_is_stopped (self))
    g_cond_wait (&self->has_room, &self->lock);
}

/* Call it with the lock. Waking the reader for each small frame would cost a
 * tenth of its time, so a file wakes it once a few have gathered. */
static gboolean
is_worth_waking_for (const CgsFeed *self, const CgsItem *last)
{
  const guint count = self->items.length;

  return self->kind != CGS_FEED_FILE || !last->pixels || last->number == 0 ||
      count >= GATHERED_FRAMES ||
      count * cgs_pixels_bytes (last->pixels) >= GATHERED_BYTES;
}

/* Returns what the caller must drop, outside the lock: nothing, @item, or the
 * frame that @item replaces. */
static CgsItem
enqueue (CgsFeed *self, CgsItem item)
{
  CGS_LOCK (&self->lock);
  CgsItem *last = g_queue_peek_tail (&self->items), replaced;

  if (item.pixels && self->kind != CGS_FEED_NEWEST)
    wait_for_room (self, item.pixels);
  if (cgs_feed_is_stopped (self) || self->has_ended)
    return item;
  if (self->kind == CGS_FEED_NEWEST && item.pixels && last && last->pixels) {
    replaced = *last;
    *last = item;
    return replaced;
  }
  g_queue_push_tail (&self->items, g_memdup2 (&item, sizeof (item)));
  if (is_worth_waking_for (self, &item))
    g_cond_signal (&self->has_items);
  return (CgsItem){ 0 };
}

void
cgs_feed_push (CgsFeed *feed, CgsItem item)
{
  item = enqueue (feed, item);
  cgs_item_clear (&item);
}

void
cgs_feed_tick (CgsFeed *feed)
{
  g_atomic_int_inc (&feed->ticks);
}

guint
cgs_feed_progress (CgsFeed *feed)
{
  return g_atomic_int_get (&feed->ticks);
}

void
cgs_feed_end (CgsFeed *feed, GError *error)
{
  CGS_LOCK (&feed->lock);

  if (feed->has_ended)
    g_clear_error (&error);
  else
    feed->error = error;
  feed->has_ended = TRUE;
  g_cond_broadcast (&feed->has_items);
  g_cond_broadcast (&feed->has_end);
}

gboolean
cgs_feed_is_stopped (CgsFeed *feed)
{
  return g_atomic_int_get (&feed->is_stopped);
}

gboolean
cgs_feed_await_end (CgsFeed *feed, gint64 micros)
{
  const gint64 deadline = g_get_monotonic_time () + micros;
  CGS_LOCK (&feed->lock);

  while (!feed->has_ended &&
      g_cond_wait_until (&feed->has_end, &feed->lock, deadline))
    continue;
  return feed->has_ended;
}

gboolean
cgs_feed_read (CgsFeed *feed, CgsItem *item, GError **error)
{
  const gint64 deadline = g_get_monotonic_time () + READ_TIMEOUT;
  g_autofree CgsItem *next = NULL;
  CGS_LOCK (&feed->lock);

  while (feed->items.length == 0 && !cgs_feed_is_stopped (feed) &&
      !feed->has_ended &&
      g_cond_wait_until (&feed->has_items, &feed->lock, deadline))
    continue;
  *item = (CgsItem){ 0 };
  if (cgs_feed_is_stopped (feed))
    return FALSE;
  next = g_queue_pop_head (&feed->items);
  if (next)
    *item = *next;
  else if (feed->error)
    *error = g_error_copy (feed->error);
  if (feed->items.length <= feed->low_mark)
    g_cond_signal (&feed->has_room);
  return next || !feed->has_ended;
}

void
cgs_feed_stop (CgsFeed *feed)
{
  GQueue unread;

  if (!g_atomic_int_compare_and_exchange (&feed->is_stopped, FALSE, TRUE))
    return;
  g_mutex_lock (&feed->lock);
  unread = feed->items;
  g_queue_init (&feed->items);
  g_cond_broadcast (&feed->has_items);
  g_cond_broadcast (&feed->has_room);
  g_mutex_unlock (&feed->lock);
  g_queue_clear_full (&unread, free_item);
  if (feed->stop)
    feed->stop (feed->source);
}
