/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Walking through a pipeline, past the borders of its bins. A pad stands for
 * its element. Each pad that is returned is a new reference, or NULL. */

#pragma once

#include <gst/gst.h>

/* The registry keeps the factory alive. An element may have none. */
GstElementFactory *cgs_walk_factory (GstPad *pad);

gboolean cgs_walk_is_a (GstPad *pad, GstElementFactoryListType kind);

/* Whether the factory, or else the type, has one of these names. */
gboolean cgs_walk_is_named (GstPad *pad, const gchar *const *names);
#define CGS_IS_NAMED(pad, ...) \
  cgs_walk_is_named (pad, (const gchar *const[]){ __VA_ARGS__, NULL })

/* The pad of the element that @pad is linked to. */
GstPad *cgs_walk_peer (GstPad *pad);

/* Whether @stream_id is the one that @pad now has. */
gboolean cgs_walk_carries (GstPad *pad, const gchar *stream_id);

/* The source pad that feeds @stream_id to the element of @srcpad. */
GstPad *cgs_walk_feed (GstPad *srcpad, const gchar *stream_id);

/* Whether the element between two source pads is to be walked past. */
typedef gboolean (*CgsPasses) (GstPad *before, GstPad *after);

/* Walks upstream from @from, along the stream that it now has. Returns the
 * first source pad whose element is not walked past. */
GstPad *cgs_walk_upstream (GstPad *from, CgsPasses passes);

/* The same for the stream @stream_id. Where it passes a mixer, which starts a
 * stream of its own, it replaces that id with the one of the mixer's input. */
GstPad *cgs_walk_stream (GstPad *from, gchar **stream_id, CgsPasses passes);

/* Whether a stream has started anywhere ahead of @sinkpad. */
gboolean cgs_walk_finds_stream (GstPad *sinkpad);

/* Walks down every branch after @srcpad, past each element whose output may be
 * @media too. Returns an array of the branches. Each is an array of the sink
 * pads from the peer of @srcpad to the element where the branch ends. */
GPtrArray *cgs_walk_downstream (GstPad *srcpad, const GstCaps *media);
