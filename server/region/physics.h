/* Runs the world's physical objects, and wakes avatars, on the region's loop.
 *
 * Nothing has to call it: before each wait the loop looks at the world's disturbances and the
 * region's switches. The timer runs only while something is disturbed or awake. */
#pragma once

#include <uv.h>

#include "world/dynamics.h"

/* A step that takes longer makes the following ones shorter, and so objects slower. */
enum { PHYSICS_STEP_BUDGET_MS = 15 };

struct region;

struct physics {
    struct dynamics *dynamics;
    uv_prepare_t before_wait;
    uv_timer_t timer;
    uint32_t switches; /* of the settings' flags, as last seen */
    unsigned slices;
};

/* Once `dynamics` and the loop exist. Objects that were saved in the air then fall. */
void physics_start(struct region *region);
/* Stops all objects where they are, and marks them as unsaved. */
void physics_stop(struct region *region);
