/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "python/picture.h"

#include "media/ffmpeg/renderer.h"
#include "python/pixels.h"
#include "python/source.h"

#include <libavutil/imgutils.h>
#include <libavutil/pixdesc.h>

static CgsPixels *
render (const CgsPicture *picture, const CgsOutput *output, GError **error)
{
  g_autoptr (CgsRenderer) renderer = cgs_renderer_new (output);

  return cgs_renderer_render (renderer, picture, error);
}

PyObject *
cgs_render_picture (PyObject *module, PyObject *args)
{
  AVFrame frame = { .color_trc = AVCOL_TRC_UNSPECIFIED,
    .color_primaries = AVCOL_PRI_UNSPECIFIED };
  g_autoptr (GError) error = NULL;
  const gchar *bytes, *format;
  PyTypeObject *type;
  CgsOutput output;
  CgsPixels *pixels;
  Py_ssize_t size;

  if (!PyArg_ParseTuple (args, "O!y#s(ii)O&", &PyType_Type, &type, &bytes,
          &size, &format, &frame.width, &frame.height, cgs_read_output,
          &output))
    return NULL;
  frame.format = av_get_pix_fmt (format);
  if (av_image_fill_arrays (frame.data, frame.linesize, (const guint8 *) bytes,
          frame.format, frame.width, frame.height, 1) != size)
    return PyErr_Format (cgs_video_error, "Its picture is empty or too large");
  WITHOUT_GIL (
      pixels = render (&(CgsPicture){ .frame = &frame }, &output, &error));
  return pixels ? cgs_py_pixels_new (type, pixels) : cgs_raise (error);
}

PyObject *
cgs_check_picture_size (PyObject *module, PyObject *args)
{
  g_autoptr (GError) error = NULL;
  gint width, height;

  if (!PyArg_ParseTuple (args, "ii", &width, &height))
    return NULL;
  return cgs_check_size (width, height, &error) ? Py_NewRef (Py_None)
                                                : cgs_raise (error);
}
