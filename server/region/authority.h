/* What an agent may do with the land, by the estate's rules and the parcel's. For the region's
 * thread. Each refusal is an ERROR_REFUSED for the user. */
#pragma once

#include "region/state.h"

/* `parcel` is NULL for the whole region. */
bool authority_over_environment(const struct region *region, const struct agent *agent,
                                const struct parcel *parcel, struct error *error);

/* Where the agent's home would be, given a viewer's position of the feet. Any values will do. */
bool authority_choose_home(const struct region *region, const struct agent *agent, lludp_vec3 feet,
                           lludp_vec3 look_at, struct account_place *home, struct error *error);
