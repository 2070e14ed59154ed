/* Restarting one region while the process, and any other region in it, goes on. For the region's
 * thread.
 *
 * People are warned, then sent off. The region refuses logins until they have left and all that it
 * holds is on disk, and then opens again. Its world is not reloaded: it is what was just saved. */
#pragma once

#include <lludp/types.h>
#include <uv.h>

#include "base/error.h"

enum { RESTART_MAX_DELAY_S = 24 * 3600 };

struct agent;
struct region;

struct restart {
    uv_timer_t timer;
    lludp_time_ms due_ms; /* 0 unless one is pending */
    bool is_closed;
};

/* These two check the agent's authority. A later restart replaces a pending one. */
bool restart_schedule(struct region *region, struct agent *agent, int64_t delay_s,
                      struct error *error);
bool restart_cancel(struct region *region, struct agent *agent, struct error *error);

/* Warns someone who has just arrived, if a restart is pending. */
void restart_warn(const struct region *region, struct agent *agent);
