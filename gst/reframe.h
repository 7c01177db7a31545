/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Follows changes of the crop and resize properties while the stream runs. Only
 * the streaming thread may call this. */

#pragma once

#include "gst/caps/negotiation.h"
#include "gst/properties.h"

#include <gst/base/gstbasetransform.h>

/* It starts out zeroed. */
typedef struct {
  CgsGeometry tried; /* the last that was wanted */
  guint refused; /* its values that are not in force */
} CgsReframer;

/* Puts the geometry that the properties ask for in force, for input caps @in,
 * as far as it can be used. The output is negotiated again only if its caps
 * would change. */
void cgs_reframe (CgsReframer *reframer, GstBaseTransform *element,
    CgsProperties *properties, gboolean with_cuda, GstCaps *in);

/* Whether cgs_reframe () could change anything for the present input caps. */
gboolean cgs_reframe_is_worth_a_try (
    const CgsReframer *reframer, const CgsOptions *options, GstPad *srcpad);

/* Whether the wanted geometry is not the one in force. */
gboolean cgs_reframe_is_due (const CgsOptions *options);
