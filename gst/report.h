/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Puts errors on the bus. */

#pragma once

#include <gst/gst.h>

void cgs_report_error (GstElement *element, const GError *error);

/* Warns that a property keeps its last value, because of @error. */
void cgs_report_refusal (GstElement *element, const GError *error);

/* Warns that the CPU converts, because of @error. */
void cgs_report_fallback (GstElement *element, const GError *error);
