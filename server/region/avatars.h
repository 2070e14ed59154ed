/* What an agent does with its avatar. For the region's thread. All of it is ignored until the agent
 * has arrived. */
#pragma once

#include "region/state.h"

void avatars_steer(struct region *region, struct agent *agent, const struct controls *controls);
void avatars_animate(struct region *region, struct agent *agent, lludp_uuid animation_id,
                     bool start);

/* False if the agent is talking too fast, so that nobody heard it. */
bool avatars_chat(struct region *region, struct agent *agent, uint8_t type, int32_t channel,
                  const char *text);

/* Tells the observer of the world's changes, and keeps the world stepping while anything moves.
 * The functions above do this themselves. */
void avatars_publish(struct region *region);
