/* What an agent may do with the land and with objects. For the region's thread. Each refusal is an
 * ERROR_REFUSED for the user. */
#pragma once

#include "region/state.h"

/* `parcel` is NULL for the whole region. */
bool authority_over_environment(const struct region *region, const struct agent *agent,
                                const struct parcel *parcel, struct error *error);

/* Where the agent's home would be, given a viewer's position of the feet. Any values will do. */
bool authority_choose_home(const struct region *region, const struct agent *agent, lludp_vec3 feet,
                           lludp_vec3 look_at, struct account_place *home, struct error *error);

/* Whether the agent may edit the prim now, changes_are_possible() included. Either may be NULL, for
 * one that was not found. */
bool authority_to_modify(const struct region *region, const struct agent *agent,
                         const struct prim *prim, struct error *error);
