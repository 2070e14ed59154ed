/* Objects passing from the world to an agent's inventory, in the steps of objects.h.
 *
 *     taking_add()   for each object
 *     until taking_is_done(): taking_begin(), taking_write() in a commit, taking_finish()
 *     taking_free()
 *
 * Each round makes one item, of as many of the objects as fit. All but taking_write() are for the
 * region's thread. */
#pragma once

#include "region/object_items.h"
#include "region/state.h"

enum taking_kind {
    TAKING_TAKE,
    TAKING_COPY,
    TAKING_FORCED_COPY, /* a god's, whatever the masks say */
    TAKING_DELETE,      /* to the trash; what is someone else's is returned */
    TAKING_RETURN,
};

/* It starts as zeros but for the first three. */
struct taking {
    enum taking_kind kind;
    lludp_uuid agent_id;
    lludp_uuid folder_id; /* one that the agent does not have means Objects; unused for deleting */

    struct object_set reserved;
    size_t done_count; /* of those */
    /* Of the present round. */
    const struct region_hold *hold;
    struct object_set copies;
    struct kept_item item; /* once written */
};

/* Checks the agent's right and reserves the object, or hands it to returns.h. `prim` is NULL for
 * one that was not found. A child prim is passed over. */
bool taking_add(struct region *region, struct agent *agent, struct taking *taking,
                const struct prim *prim, struct error *error);

static inline bool taking_is_done(const struct taking *taking)
{
    return taking->done_count == taking->reserved.count;
}

bool taking_begin(struct region *region, struct taking *taking, struct error *error);
bool taking_write(struct db *db, struct taking *taking, struct error *error);
void taking_finish(struct region *region, struct taking *taking, bool is_committed);

/* Releases the objects whose round has not come. */
void taking_free(struct region *region, struct taking *taking);

/* A god's deletion, which leaves no item. `prim` is as for taking_add(). */
bool taking_destroy(struct region *region, const struct agent *agent, const struct prim *prim,
                    struct error *error);
