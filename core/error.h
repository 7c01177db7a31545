/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Errors, and two macros that every folder above this one uses. */

#pragma once

#include <glib.h>

/* The errors of the converter and its back ends. */
#define CGS_ERROR g_quark_from_static_string ("cgs-error")

typedef enum {
  CGS_ERROR_FAILED,
  CGS_ERROR_MEMORY,
  CGS_ERROR_OPTION, /* a value cannot be used, or not with this input */
} CgsError;

/* Takes the arguments of g_set_error (), and is FALSE. */
#define CGS_FAIL(...) (g_set_error (__VA_ARGS__), FALSE)

/* Holds @mutex until the end of the scope. */
#define CGS_LOCK(mutex) \
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (mutex)

/* Defines a function of a feature that the build leaves out, so that its
 * callers still link. They cannot reach it, since they need an object of that
 * feature first. */
#define CGS_ABSENT(name)                                    \
  G_GNUC_NORETURN void name##_absent (void) __asm__(#name); \
  void name##_absent (void)                                 \
  {                                                         \
    g_error (#name " is not in this build");                \
  }
