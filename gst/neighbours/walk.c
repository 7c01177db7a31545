/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gst/neighbours/walk.h"

#include <gst/base/gstaggregator.h>

GstElementFactory *
cgs_walk_factory (GstPad *pad)
{
  g_autoptr (GstElement) element = gst_pad_get_parent_element (pad);

  return element ? gst_element_get_factory (element) : NULL;
}

gboolean
cgs_walk_is_a (GstPad *pad, GstElementFactoryListType kind)
{
  GstElementFactory *factory = cgs_walk_factory (pad);

  return factory && gst_element_factory_list_is_type (factory, kind);
}

/* encodebin makes some of its elements without a factory. */
gboolean
cgs_walk_is_named (GstPad *pad, const gchar *const *names)
{
  g_autoptr (GstElement) element = gst_pad_get_parent_element (pad);
  GstElementFactory *factory = cgs_walk_factory (pad);

  return element &&
      g_strv_contains (names,
          factory ? GST_OBJECT_NAME (factory) : G_OBJECT_TYPE_NAME (element));
}

/* The pad that @pad is linked to, past the borders of bins. Where the link ends
 * at such a border, it is the proxy pad there. */
static GstPad *
farthest_peer (GstPad *pad)
{
  GstPad *peer = pad ? gst_pad_get_peer (pad) : NULL;

  while (peer && GST_IS_PROXY_PAD (peer)) {
    g_autoptr (GstPad) other_side =
        (GstPad *) gst_proxy_pad_get_internal (GST_PROXY_PAD (peer));
    g_autoptr (GstPad) next = other_side ? gst_pad_get_peer (other_side) : NULL;

    if (!next)
      break;
    gst_object_replace ((GstObject **) &peer, GST_OBJECT (next));
  }
  return peer;
}

GstPad *
cgs_walk_peer (GstPad *pad)
{
  g_autoptr (GstPad) peer = farthest_peer (pad);

  return GST_IS_PROXY_PAD (peer) ? NULL : g_steal_pointer (&peer);
}

gboolean
cgs_walk_carries (GstPad *pad, const gchar *stream_id)
{
  g_autofree gchar *own = gst_pad_get_stream_id (pad);

  return g_strcmp0 (own, stream_id) == 0;
}

static gint
compare_id (gconstpointer item, gconstpointer stream_id)
{
  return !cgs_walk_carries (g_value_get_object (item), stream_id);
}

/* Ahead of a queue, a selector may have moved on to another input already. */
GstPad *
cgs_walk_feed (GstPad *srcpad, const gchar *stream_id)
{
  g_autoptr (GstElement) element = gst_pad_get_parent_element (srcpad);
  g_autoptr (GstPad) linked = gst_pad_get_single_internal_link (srcpad);
  g_autoptr (GstIterator) inputs = NULL;
  g_auto (GValue) found = G_VALUE_INIT;

  if (!element || (linked && cgs_walk_carries (linked, stream_id)))
    return cgs_walk_peer (linked);
  inputs = gst_element_iterate_sink_pads (element);
  if (gst_iterator_find_custom (
          inputs, compare_id, &found, (gpointer) stream_id))
    return cgs_walk_peer (g_value_get_object (&found));
  return cgs_walk_peer (linked);
}

/* Whether the element of @srcpad gives its output an id of its own. */
static gboolean
starts_stream (GstPad *srcpad)
{
  g_autoptr (GstElement) element = gst_pad_get_parent_element (srcpad);

  return GST_IS_AGGREGATOR (element) || CGS_IS_NAMED (srcpad, "videomixer");
}

GstPad *
cgs_walk_stream (GstPad *from, gchar **stream_id, CgsPasses passes)
{
  GstPad *pad =
      GST_PAD_IS_SRC (from) ? gst_object_ref (from) : cgs_walk_peer (from);
  /* A pipeline may run in a circle. */
  g_autoptr (GHashTable) seen = g_hash_table_new (NULL, NULL);

  while (pad && g_hash_table_add (seen, pad)) {
    g_autoptr (GstPad) before = cgs_walk_feed (pad, *stream_id);

    if (!before || !passes (before, pad))
      break;
    if (starts_stream (pad)) {
      g_free (*stream_id);
      *stream_id = gst_pad_get_stream_id (before);
    }
    gst_object_replace ((GstObject **) &pad, GST_OBJECT (before));
  }
  return pad;
}

GstPad *
cgs_walk_upstream (GstPad *from, CgsPasses passes)
{
  g_autofree gchar *id = gst_pad_get_stream_id (from);

  return cgs_walk_stream (from, &id, passes);
}

static gboolean
has_no_stream (GstPad *before, GstPad *after)
{
  return cgs_walk_carries (after, NULL);
}

gboolean
cgs_walk_finds_stream (GstPad *sinkpad)
{
  g_autofree gchar *none = NULL;
  g_autoptr (GstPad) pad = cgs_walk_stream (sinkpad, &none, has_no_stream);

  return pad && !cgs_walk_carries (pad, NULL);
}

typedef struct {
  const GstCaps *media;
  GPtrArray *branches;
  GPtrArray *branch; /* the one that is being walked */
  GHashTable *seen; /* branches may join, and a pipeline may run in a circle */
} Descent;

static void descend (Descent *descent, GstPad *sinkpad);

static gboolean
descend_from (GstPad *srcpad, gpointer data)
{
  Descent *descent = data;
  g_autoptr (GstCaps) template = gst_pad_get_pad_template_caps (srcpad);
  g_autoptr (GstPad) peer = farthest_peer (srcpad);

  if (peer && gst_caps_can_intersect (template, descent->media))
    descend (descent, peer);
  return FALSE;
}

static gboolean
descend_from_bin (GstElement *bin, GstPad *srcpad, gpointer descent)
{
  descend_from (srcpad, descent);
  return TRUE;
}

static void
descend (Descent *descent, GstPad *sinkpad)
{
  g_autoptr (GstElement) element = gst_pad_get_parent_element (sinkpad);
  const guint known = descent->branches->len;

  if (!g_hash_table_add (descent->seen, sinkpad))
    return;
  g_ptr_array_add (descent->branch, gst_object_ref (sinkpad));
  /* A bin such as subtitleoverlay may link its own elements only once it has
   * caps. Another cudagrayscale looks after its own consumers. */
  if (GST_IS_BIN (element))
    gst_element_foreach_src_pad (element, descend_from_bin, descent);
  else if (!CGS_IS_NAMED (sinkpad, "cudagrayscale"))
    gst_pad_forward (sinkpad, descend_from, descent);
  if (descent->branches->len == known) {
    GPtrArray *copy = g_ptr_array_new_with_free_func (gst_object_unref);

    for (guint i = 0; i < descent->branch->len; i++)
      g_ptr_array_add (copy, gst_object_ref (descent->branch->pdata[i]));
    g_ptr_array_add (descent->branches, copy);
  }
  g_ptr_array_remove_index (descent->branch, descent->branch->len - 1);
}

GPtrArray *
cgs_walk_downstream (GstPad *srcpad, const GstCaps *media)
{
  g_autoptr (GPtrArray) branch =
      g_ptr_array_new_with_free_func (gst_object_unref);
  g_autoptr (GHashTable) seen = g_hash_table_new (NULL, NULL);
  Descent descent = { media,
    g_ptr_array_new_with_free_func ((GDestroyNotify) g_ptr_array_unref), branch,
    seen };

  if (srcpad)
    descend_from (srcpad, &descent);
  return descent.branches;
}
