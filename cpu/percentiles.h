/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The step that finds the contrast of a picture from its spots. */

#pragma once

#include "core/contrast.h"

void cgs_percentiles_run (const CgsPercentiles *job);
