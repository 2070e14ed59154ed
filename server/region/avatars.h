/* What an agent does with its avatar. For the region's thread. All of it is ignored until the agent
 * has arrived. */
#pragma once

#include "region/state.h"

void avatars_steer(struct region *region, struct agent *agent, const struct controls *controls);
/* The caller follows a batch of these with one avatars_publish(): every viewer pays for each. */
void avatars_animate(struct region *region, struct agent *agent, lludp_uuid animation_id,
                     bool start);
/* Any values will do. */
void avatars_pilot(struct region *region, struct agent *agent, lludp_vec3 target);

/* Stops it. Until then it cannot move, sit, chat or teleport, except home; 0 thaws it. */
void avatars_freeze(struct region *region, struct agent *agent, lludp_time_ms until_ms);
/* ERROR_REFUSED while it is frozen. */
bool avatars_may_move(const struct agent *agent, struct error *error);

/* This one counts before the agent has arrived, too. */
void avatars_dress(struct region *region, struct agent *agent, const struct appearance *appearance);

/* These come from the avatar, wherever it is. What is malformed or too frequent is dropped. */
void avatars_show_effect(struct region *region, struct agent *agent, struct effect effect,
                         lludp_bytes data);
void avatars_play_sound(struct region *region, struct agent *agent, lludp_uuid sound_id,
                        float gain);

/* Any values will do. */
struct sit_request {
    lludp_uuid prim_id;
    lludp_vec3 click; /* as seat_choose() takes it */
    bool may_walk;
};

enum sit_outcome { SIT_DONE, SIT_AFTER_WALKING, SIT_REFUSED };

/* Fills the error if it is refused, and otherwise the seat. */
enum sit_outcome avatars_sit(struct region *region, struct agent *agent, struct sit_request request,
                             struct seat *seat, struct error *error);

/* False if the agent is talking too fast, so that nobody heard it. */
bool avatars_chat(struct region *region, struct agent *agent, uint8_t type, int32_t channel,
                  const char *text);

/* Tells the observer of the world's changes, and keeps the world stepping while anything moves.
 * The functions above do this themselves. */
void avatars_publish(struct region *region);
