/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The CPU back end. It takes host memory only, and fails only if that is full.
 */

#pragma once

#include "core/backend.h"

CgsBackend *cgs_cpu_backend_new (void);
