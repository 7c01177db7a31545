/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "cuda/scratch.h"

static void
init_steps (const CgsScratch *self, CgsSteps *steps, const CgsFrame *frame)
{
  cgs_steps_init (steps, frame, self->images.chunk.data,
      (const CgsTables *) self->tables.chunk.data);
}

/* The tables lie in pageable memory, so the driver has read them when this
 * returns. */
static gboolean
upload_tables (
    CgsScratch *self, const CgsLight *light, CUstream stream, GError **error)
{
  const gboolean ok =
      CGS_CALL (error, cuMemcpyAsync, (CUdeviceptr) self->tables.chunk.data,
          (CUdeviceptr) &light->tables, sizeof (CgsTables), stream);

  self->conversion = ok ? light->conversion : (CgsConversion){ 0 };
  return ok;
}

gboolean
cgs_scratch_plan (CgsScratch *scratch, CgsSteps *steps, const CgsFrame *frame,
    CUstream stream, CgsPending *pending, GError **error)
{
  const CgsLight *light = frame->plan->light;
  const gboolean lacks_tables =
      light && !cgs_conversion_equal (&light->conversion, &scratch->conversion);

  if (lacks_tables &&
      !cgs_arena_reserve (&scratch->tables, sizeof (CgsTables), error))
    return FALSE;
  init_steps (scratch, steps, frame);
  if ((steps->scratch_bytes == 0 && !light) ||
      (stream == scratch->user && !lacks_tables &&
          steps->scratch_bytes <= scratch->images.chunk.size))
    return TRUE;
  /* Earlier frames may still be at work here. */
  if ((pending && !cgs_pending_drain (pending, error)) ||
      !cgs_arena_reserve (&scratch->images, steps->scratch_bytes, error) ||
      (lacks_tables && !upload_tables (scratch, light, stream, error)))
    return FALSE;
  scratch->user = stream;
  init_steps (scratch, steps, frame);
  return TRUE;
}

void
cgs_scratch_clear (CgsScratch *scratch)
{
  cgs_arena_clear (&scratch->images);
  cgs_arena_clear (&scratch->tables);
}
