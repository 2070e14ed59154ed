/* Linking and unlinking in a running world, in the steps of objects.h: the objects are reserved,
 * their rows are replaced in one transaction, and only then does the world change.
 *
 * `begin` and `finish` are for the region's thread, and `write` for the commit queue. */
#pragma once

#include "region/state.h"
#include "world/linking.h"

enum link_change { LINKS_JOIN, LINKS_SPLIT };

/* The prims are as linking.h takes them, but NULL for one that was not found. After a success
 * `finish` must follow, even if the plan's `before` is empty and so there is nothing to write. */
bool links_begin(struct region *region, struct agent *agent, enum link_change change,
                 struct prim *const *prims, size_t count, struct relinking *plan,
                 struct error *error);
bool links_write(struct db *db, const struct region_hold *hold, const struct relinking *plan,
                 struct error *error);
void links_finish(struct region *region, struct relinking *plan, bool is_committed);
