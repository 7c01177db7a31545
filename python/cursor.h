/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The calls that cudagrayscale.Video is built on. Cursors, indexes and canvases
 * are capsules. */

#pragma once

#include "python/support.h"

extern PyMethodDef cgs_cursor_functions[];
