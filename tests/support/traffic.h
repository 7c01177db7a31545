/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* A sample of every kind of query and event. */

#pragma once

#include <gst/gst.h>

/* These return a new array. The samples that need caps carry @caps. */
GPtrArray *traffic_queries (GstCaps *caps);
GPtrArray *traffic_events (GstCaps *caps);

/* Whether a peer may send it to @pad. */
gboolean traffic_query_suits (GstQuery *query, GstPad *pad);
gboolean traffic_event_suits (GstEvent *event, GstPad *pad);

/* Whether it is stream-start, caps or a segment, which must come in order. */
gboolean traffic_event_is_ordered (GstEvent *event);
