/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* A video pool of pinned memory that also takes the caps GstVideoInfo cannot
 * describe. It keeps its allocator when an element configures it afresh. */

#pragma once

#include "cuda/context.h"

#include <gst/gst.h>

/* The pool comes configured for @caps and @size; @params may be NULL. With a
 * NULL @context, nothing is pinned. */
GstBufferPool *cgs_host_pool_new (CgsCudaContext *context, GstCaps *caps,
    guint size, const GstAllocationParams *params, gboolean with_meta);
