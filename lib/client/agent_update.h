/* Which AgentUpdates matter. A viewer sends up to 125 a second, most of them all but the same. */
#pragma once

#include <lludp/messages.h>

enum { SIGNIFICANT_MOVEMENT = 1, SIGNIFICANT_CAMERA = 2 };

struct agent_update_filter {
    bool started;
    uint32_t sequence;
    lludp_time_ms movement_at;  /* the last event of that kind */
    lludp_time_ms refreshed_at; /* when both kinds last fired together */

    uint32_t control_flags;
    uint8_t flags, state;
    float draw_distance_m;
    lludp_quat body_rotation;
    lludp_vec3 camera_center, camera_at_axis, camera_up_axis;
};

/* SIGNIFICANT_... flags; 0 also for an update that is out of order or not finite. */
unsigned agent_update_judge(struct agent_update_filter *filter, const lludp_agent_update *update,
                            uint32_t sequence, lludp_time_ms now);
