/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gst/report.h"

#include "cuda/context.h"
#include "gst/debug.h"

/* The text of @error goes between @before and @after. */
static void
post (GstElement *element, GstMessageType type, GQuark domain, gint code,
    const gchar *before, const GError *error, const gchar *after)
{
  gchar *text = g_strconcat (before, error->message, after, NULL);

  GST_WARNING_OBJECT (
      element, "%s: %s", gst_message_type_get_name (type), text);
  gst_element_message_full (element, type, domain, code, text, NULL, __FILE__,
      GST_FUNCTION, __LINE__);
}

void
cgs_report_error (GstElement *element, const GError *error)
{
  GQuark domain = error->domain;
  gint code = error->code;

  if (domain == CGS_CUDA_ERROR) {
    domain = GST_RESOURCE_ERROR;
    code = code == CGS_CUDA_ERROR_MEMORY ? GST_RESOURCE_ERROR_NO_SPACE_LEFT
                                         : GST_RESOURCE_ERROR_FAILED;
  }
  post (element, GST_MESSAGE_ERROR, domain, code, "", error, "");
}

void
cgs_report_refusal (GstElement *element, const GError *error)
{
  post (element, GST_MESSAGE_WARNING, GST_LIBRARY_ERROR,
      GST_LIBRARY_ERROR_SETTINGS, "", error, ". Keeping the last value");
}

void
cgs_report_fallback (GstElement *element, const GError *error)
{
  post (element, GST_MESSAGE_WARNING, GST_RESOURCE_ERROR,
      GST_RESOURCE_ERROR_NOT_FOUND, "Converting on the CPU. ", error,
      ". Set backend=cpu to choose the CPU without this warning");
}
