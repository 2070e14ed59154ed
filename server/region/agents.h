/* Agents coming and going. For the region's thread. */
#pragma once

#include "region/state.h"

struct region_admission agents_admit(struct region *region, const struct region_arrival *arrival);

/* NULL if that session is not here. */
struct agent *agents_find(const struct region *region, lludp_uuid session_id);
struct agent *agents_find_by_id(const struct region *region, lludp_uuid agent_id);

/* Gives the agent its avatar, at the start place. False if the world cannot take one now. The
 * observer hears of the avatar from the next avatars_publish() on. */
bool agents_arrive(struct region *region, struct agent *agent);

/* Notes the avatar's last place, ends the session and frees the agent. */
void agents_leave(struct region *region, struct agent *agent);
