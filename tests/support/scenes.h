/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Frames that take several steps, for comparing one implementation of the steps
 * with another. */

#pragma once

#include "cases.h"
#include "core/steps.h"

/* Every plane is an allocation of its own that ends with its last pixel. */
typedef struct {
  CgsFrame frame; /* its output is poisoned */
  int skew; /* of every address from its allocation */
} Scene;

/* Returns false if the implementation is wrong. */
typedef bool (*SceneFunc) (const Scene *scene, void *data);

/* Runs each of @formats, which end with a zeroed one, through @turns seeded
 * mixtures of curves, alpha, contrast, turns, sizes and borders. It names the
 * first failure. */
bool scenes_run (
    const CgsFormat *formats, int turns, SceneFunc func, void *data);

/* Runs the CPU's code that needs no more than @flags. */
void scene_convert (const CgsFrame *frame, CgsCpuFlags flags);

/* Whether the output has the bytes of the portable code, padding included. */
bool scene_matches_portable (const Scene *scene);

size_t scene_plane_size (const CgsPlane *plane);
