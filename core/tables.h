/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The formulas of the transfer functions and of tone mapping, from which the
 * tables of a conversion are made. */

#pragma once

#include "core/light.h"

/* Returns NULL if nothing is converted. Free the result with g_free (). */
CgsLight *cgs_light_new (const CgsConversion *conversion);
