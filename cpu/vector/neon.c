/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* NEON has every loader. */

#define LANES 1

#include "cpu/vector/loops.h"

CGS_FOR_EACH_LOADER (DEFINE_LOOPS)

const CgsSet cgs_neon_set = { { CGS_FOR_EACH_LOADER (LIST_LOOPS) },
  { LIST_TONE_LOOPS } };
