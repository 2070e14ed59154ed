/* Changing an object's masks, group, owner and price. For the region's thread. Each takes any of
 * its prims, or NULL for one that was not found, and changes the whole object. */
#pragma once

#include "region/state.h"
#include "world/sales.h"

/* `field` is as a viewer sent it: a MASK_... */
bool terms_change_mask(struct region *region, struct agent *agent, struct prim *prim,
                       unsigned field, uint32_t bits, bool is_set, struct error *error);

/* The null id is no group. */
bool terms_set_group(struct region *region, struct agent *agent, struct prim *prim,
                     lludp_uuid group_id, struct error *error);

/* A null owner deeds it to the group. Only a god may name a person, or another group than the
 * object's. */
bool terms_set_owner(struct region *region, struct agent *agent, struct prim *prim,
                     lludp_uuid owner_id, lludp_uuid group_id, struct error *error);

bool terms_set_offer(struct region *region, struct agent *agent, struct prim *prim,
                     struct offer offer, struct error *error);
