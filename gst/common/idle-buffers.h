/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* A pool that has been stopped frees its buffers only once all have come back.
 * One frame that an application keeps would thus hold all the others. */

#pragma once

#include <gst/gst.h>

/* Makes pools of this class keep no idle buffer while they are inactive or
 * flushing. */
void cgs_pool_class_free_idle_buffers (GstBufferPoolClass *klass);
