/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "python/support.h"

extern PyTypeObject cgs_player_type;

/* Call it in the child of a fork. It needs no GIL. */
void cgs_player_note_fork (void);
