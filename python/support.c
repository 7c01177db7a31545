/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "python/support.h"

#include "core/error.h"
#include "python/dlpack.h"

#include <gst/gst.h>

const CgsDtype cgs_dtypes[CGS_N_SAMPLES] = {
  [CGS_U8] = { "uint8", "B", DL_UINT },
  [CGS_U16] = { "uint16", "H", DL_UINT },
  [CGS_F16] = { "float16", "e", DL_FLOAT },
  [CGS_BF16] = { "bfloat16", NULL, DL_BFLOAT },
  [CGS_F32] = { "float32", "f", DL_FLOAT },
};

guint cgs_n_forks;
PyObject *cgs_video_error;

PyObject *
cgs_raise (const GError *error)
{
  g_autofree gchar *message = g_utf8_make_valid (error->message, -1);
  PyObject *kind = cgs_video_error;

  if (g_error_matches (error, GST_LIBRARY_ERROR, GST_LIBRARY_ERROR_SETTINGS) ||
      g_error_matches (error, CGS_ERROR, CGS_ERROR_OPTION))
    kind = PyExc_ValueError;
  else if (error->domain == CGS_ERROR)
    kind = error->code == CGS_ERROR_MEMORY ? PyExc_MemoryError
                                           : PyExc_RuntimeError;
  PyErr_SetString (kind, message);
  return NULL;
}
