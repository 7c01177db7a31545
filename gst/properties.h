/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The writable properties, which are the options of core/options.h. */

#pragma once

#include "core/options.h"

/* The id of a property is 1 more than the index of its option. Returns the
 * first id that is left free. */
guint cgs_properties_install (GObjectClass *klass);
