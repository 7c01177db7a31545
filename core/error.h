/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <glib.h>

/* Takes the arguments of g_set_error (), and is FALSE. */
#define CGS_FAIL(...) (g_set_error (__VA_ARGS__), FALSE)
