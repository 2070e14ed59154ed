/* What an agent may do with the land and with objects. For the region's thread. Each refusal is an
 * ERROR_REFUSED for the user. */
#pragma once

#include "region/state.h"
#include "world/rights.h"

/* For what takes an avatar in this region. */
bool authority_is_present(const struct agent *agent, struct error *error);

/* `parcel` is NULL for the whole region. */
bool authority_over_environment(const struct region *region, const struct agent *agent,
                                const struct parcel *parcel, struct error *error);

/* Where the agent's home would be, given a viewer's position of the feet. Any values will do. */
bool authority_choose_home(const struct region *region, const struct agent *agent, lludp_vec3 feet,
                           lludp_vec3 look_at, struct account_place *home, struct error *error);

bool authority_to_make_landmark(const struct region *region, const struct agent *agent,
                                struct error *error);

/* A prim on the ground, or of an attachment that the agent can see. NULL if there is none. */
struct prim *authority_find_prim(const struct region *region, const struct agent *agent,
                                 uint32_t local_id);
struct prim *authority_find_prim_by_id(const struct region *region, const struct agent *agent,
                                       lludp_uuid id);

/* Refuses if either is NULL, for one that was not found, or the agent is yet to be sent
 * the scene. A child passes. */
bool authority_finds(const struct agent *agent, const struct prim *prim, struct error *error);

/* Whether the agent may do that to the prim's object now, changes_are_possible() included. Either
 * may be NULL, for one that was not found. A wearer may move and modify its own attachments. */
bool authority_over_object(const struct region *region, const struct agent *agent,
                           const struct prim *prim, enum object_action action, struct error *error);

/* Likewise, for joining the object of `other` to that of `prim`. */
bool authority_to_link(const struct region *region, const struct agent *agent,
                       const struct prim *prim, const struct prim *other, struct error *error);

/* authority_over_object() with ACTION_MODIFY. */
bool authority_to_modify(const struct region *region, const struct agent *agent,
                         const struct prim *prim, struct error *error);
