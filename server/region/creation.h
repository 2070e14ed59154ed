/* New objects that come from no inventory. For the region's thread.
 *
 * These fill an empty set and take the first step of objects.h; the caller has it written with
 * addition_write() and ends with creation_finish(). After a failure the set is empty. Any values
 * will do. */
#pragma once

#include "grid/preferences.h"
#include "region/objects.h"
#include "world/aiming.h"
#include "world/forming.h"

enum {
    DUPLICATE_MAX_PRIMS = OBJECT_MAX_PRIMS,
    DUPLICATE_MAX_ITEMS = OBJECT_MAX_ITEMS
}; /* in one request */

struct new_prim {
    struct prim_recipe recipe;
    struct aim aim;
    lludp_uuid group_id; /* left out unless the agent is a member */
};

bool creation_begin_prim(struct region *region, const struct agent *agent,
                         const struct new_prim *wanted, const struct preferences *preferences,
                         struct object_set *set, struct error *error);

struct duplication {
    struct prim *const *prims; /* any of each object; NULL for one that was not found */
    size_t count;
    lludp_uuid group_id;
    lludp_vec3 offset;
    const struct aim *aim; /* if not NULL, it takes the place of the offset */
    /* If the aim is at a prim: lie over the middle of that side; be turned as it is. */
    bool copies_centre, copies_rotation;
};

bool creation_begin_copies(struct region *region, struct agent *agent,
                           const struct duplication *wanted, struct object_set *set,
                           struct error *error);

/* `selector` is the owner, if its viewer is to select them, or else NULL. It frees the set. */
void creation_finish(struct region *region, struct agent *selector, struct object_set *set,
                     bool is_committed);
