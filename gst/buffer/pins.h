/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The pin-input property: page-locks input memory that its source reuses, so
 * that it needs no staging. A pin belongs to its GstMemory, serves every
 * element, and ends just before that memory is freed. */

#pragma once

#include "gst/buffer/mapping.h"

/* The most bytes that are pinned in this way, in the whole process. */
#define CGS_MAX_PINNED_BYTES ((gsize) 1 << 30)

/* Notes that @element had to stage the memories of @mapping. */
void cgs_pins_note (GstElement *element, const CgsMapping *mapping);

/* Pins the memories that @element has staged before, and points the planes of
 * @image at the pinned bytes. What cannot be pinned is left to be staged. */
void cgs_pins_use (GstElement *element, CgsCudaContext *context,
    const CgsMapping *mapping, CgsImage *image);
