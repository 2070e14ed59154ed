/* Objects passing from an item into the world, in the steps of objects.h.
 *
 *     rezzing_prepare(), rezzing_load() on the read pool, rezzing_begin(),
 *     rezzing_write() in a commit, rezzing_finish(); and in any case rezzing_free()
 *
 * An item that cannot be copied is deleted in the commit that stores its objects, and that commit
 * fails if the item has gone. Steps that take no `db` are for the region's thread. */
#pragma once

#include "region/contents_moves.h"
#include "region/object_items.h"
#include "region/state.h"
#include "world/aiming.h"

struct rez_request {
    lludp_uuid item_id;
    lludp_uuid notecard_id; /* that embeds the item; or null */
    lludp_uuid holder_id;   /* the prim that holds the item or that notecard; or null */
    lludp_uuid group_id;    /* ignored unless the agent is a member */
    struct aim aim;
    bool restores; /* to where they were taken from, in place of `aim` */
    bool selects;
    bool clears_trash; /* an item in the trash is used up even if it can be copied */
};

/* It starts as zeros but for the request. */
struct rezzing {
    struct rez_request request;

    lludp_uuid agent_id;
    const struct region_hold *hold;
    struct kept_item item, notecard;
    bool uses_item_up;
    struct object_set objects;
    bool are_in_world;
    struct contents_move withdrawal; /* all zeros unless the item is in a prim */
};

static inline bool rezzing_is_from_inventory(const struct rezzing *rezzing)
{
    return lludp_uuid_is_null(rezzing->request.notecard_id) &&
           lludp_uuid_is_null(rezzing->request.holder_id);
}

bool rezzing_prepare(const struct region *region, const struct agent *agent,
                     struct rezzing *rezzing, struct error *error);
bool rezzing_load(struct db *db, struct rezzing *rezzing, struct error *error);
/* Once this has succeeded, rezzing_finish() must follow; its agent is NULL if that has left. */
bool rezzing_begin(struct region *region, const struct agent *agent, struct rezzing *rezzing,
                   struct error *error);
bool rezzing_write(struct db *db, struct rezzing *rezzing, struct error *error);
void rezzing_finish(struct region *region, struct agent *agent, struct rezzing *rezzing,
                    bool is_committed);
void rezzing_free(struct rezzing *rezzing);
