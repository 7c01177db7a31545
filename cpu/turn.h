/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The step that turns finished pixels. */

#pragma once

#include "core/place.h"
#include "cpu/rows.h"

void cgs_turn_run (const CgsPlacement *job, const CgsBand *band);
