/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "media/canvas.h"

CgsCanvas *
cgs_canvas_new (gboolean is_clip, gint count)
{
  CgsCanvas *self = g_new0 (CgsCanvas, 1);

  g_mutex_init (&self->lock);
  self->is_clip = is_clip;
  self->count = count;
  return self;
}

void
cgs_canvas_free (CgsCanvas *canvas)
{
  g_clear_pointer (&canvas->pixels, cgs_pixels_unref);
  g_mutex_clear (&canvas->lock);
  g_free (canvas);
}

gboolean
cgs_canvas_find_slot (
    CgsCanvas *canvas, gint n, CgsPixels *picture, GError **error)
{
  CGS_LOCK (&canvas->lock);
  CgsPixels all = *picture;

  all.is_clip = canvas->is_clip;
  all.count = canvas->count;
  if (!canvas->pixels && !(canvas->pixels = cgs_pixels_new (&all, error)))
    return FALSE;
  all = *canvas->pixels;
  picture->data = all.data + n * cgs_pixels_bytes (picture);
  return (picture->width == all.width && picture->height == all.height) ||
      CGS_FAIL (error, CGS_ERROR, CGS_ERROR_OPTION,
          "These frames have the shapes (%d, %d) and (%d, %d), so a clip of "
          "them needs the keyword size",
          all.height, all.width, picture->height, picture->width);
}
