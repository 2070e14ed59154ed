/* The host's changes to the scene, and how they reach the views.
 *
 * A change is written once, to the scene's log. Each view reads the log when it is next served,
 * which touches that view's memory alone; telling a thousand views of each change as it happens
 * would miss the processor's cache a thousand times. */
#pragma once

#include "stream/scene.h"

lludp_status changes_add(struct scene *scene, uint32_t local_id, void *handle);
lludp_status changes_update(struct scene *scene, uint32_t local_id, unsigned what);
lludp_status changes_move(struct scene *scene, uint32_t local_id, const lludp_motion *motion,
                          lludp_time_ms now);
lludp_status changes_remove(struct scene *scene, uint32_t local_id);

/* Something outside the scene, such as the wearer's becoming a root agent, has changed who may see
 * the entity's descendants. */
void changes_reconsider(struct scene *scene, uint32_t slot);

static inline bool changes_are_waiting(const struct scene *scene)
{
    return scene->log_released < scene->log_count;
}

/* Wakes every view to read the log. */
void changes_release(struct scene *scene);
