/* Adding and removing regions that are not running. These run inside the caller's transaction. */
#pragma once

#include "grid/regions.h"

/* As regions_create(). An `agent_limit` of 0 leaves the usual one. */
bool founding_add(struct db *db, struct region_record *region, uint32_t agent_limit,
                  struct error *error);

/* The same, and it fills in `hold`, but for its lock. A hold that is to outlast the transaction
 * needs that lock beforehand, or a server may take the region at the commit. */
bool founding_add_held(struct db *db, struct region_record *region, struct region_hold *hold,
                       struct error *error);

/* Whether anyone has left objects in it, or changed its ground or its parcels. */
bool founding_is_developed(struct db *db, const struct region_record *region, bool *is_developed,
                           struct error *error);

/* With all that it holds. Homes, landmarks and picks that name it then lead nowhere. */
bool founding_remove(struct db *db, const struct region_record *region,
                     const struct region_hold *hold, struct error *error);
