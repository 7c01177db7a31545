/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The CPU back end. It takes only host memory, and fails only when it cannot
 * allocate. */

#pragma once

#include "core/backend.h"

CgsBackend *cgs_cpu_backend_new (void);
