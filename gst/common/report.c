/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gst/common/report.h"

#include "core/error.h"

GST_DEBUG_CATEGORY (gst_cuda_grayscale_debug);

void
cgs_report_error (GstElement *element, const GError *error)
{
  GQuark domain = error->domain;
  gint code = error->code;

  if (g_error_matches (error, CGS_ERROR, CGS_ERROR_OPTION)) {
    domain = GST_LIBRARY_ERROR;
    code = GST_LIBRARY_ERROR_SETTINGS;
  } else if (domain == CGS_ERROR) {
    domain = GST_RESOURCE_ERROR;
    code = code == CGS_ERROR_MEMORY ? GST_RESOURCE_ERROR_NO_SPACE_LEFT
                                    : GST_RESOURCE_ERROR_FAILED;
  }
  GST_WARNING_OBJECT (element, "error: %s", error->message);
  gst_element_message_full (element, GST_MESSAGE_ERROR, domain, code,
      g_strdup (error->message), NULL, __FILE__, GST_FUNCTION, __LINE__);
}
