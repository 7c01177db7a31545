/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "cuda/room.h"

static void
init_steps (const CgsRoom *self, CgsSteps *steps, const CgsFrame *frame)
{
  cgs_steps_init (steps, frame, self->sheets.chunk.data,
      (const CgsTables *) self->tables.chunk.data);
}

/* The copy has left the host's pageable memory when the call returns. */
static gboolean
upload_tables (
    CgsRoom *self, const CgsLight *light, CUstream stream, GError **error)
{
  const gboolean ok =
      CGS_CALL (error, cuMemcpyAsync, (CUdeviceptr) self->tables.chunk.data,
          (CUdeviceptr) &light->tables, sizeof (CgsTables), stream);

  self->serial = ok ? light->serial : 0;
  return ok;
}

gboolean
cgs_room_plan (CgsRoom *room, CgsSteps *steps, const CgsFrame *frame,
    CUstream stream, CgsPending *pending, GError **error)
{
  const CgsLight *light = frame->plans->light;
  const gboolean lacks_tables = light && light->serial != room->serial;

  if (lacks_tables &&
      !cgs_mirror_reserve (&room->tables, sizeof (CgsTables), error))
    return FALSE;
  init_steps (room, steps, frame);
  if ((steps->room_bytes == 0 && !light) ||
      (stream == room->user && !lacks_tables &&
          steps->room_bytes <= room->sheets.chunk.size))
    return TRUE;
  /* Earlier frames may still be at work here. */
  if ((pending && !cgs_pending_drain (pending, error)) ||
      !cgs_mirror_reserve (&room->sheets, steps->room_bytes, error) ||
      (lacks_tables && !upload_tables (room, light, stream, error)))
    return FALSE;
  room->user = stream;
  init_steps (room, steps, frame);
  return TRUE;
}

void
cgs_room_clear (CgsRoom *room)
{
  cgs_mirror_clear (&room->sheets);
  cgs_mirror_clear (&room->tables);
}
