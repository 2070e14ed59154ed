/* Giving an item in a prim's contents a new asset. Unlike other edits this one is confirmed, so it
 * is not left for the next batch of changes alone: its caller commits it before replying. */
#pragma once

#include "grid/assets.h"
#include "region/storage.h"

struct region;

struct contents_change {
    lludp_uuid agent_id, prim_id, item_id;
    enum asset_type type;
    lludp_uuid asset_id;    /* committed before the change is applied */
    lludp_uuid replaced_id; /* set by checking it */
    /* Set by applying it. The caller frees the record. */
    struct region_hold hold;
    struct object_snapshot snapshot;
};

/* On the region's thread. Only the object's owner may, with the right to modify the item. */
bool contents_check(const struct region *region, struct contents_change *change,
                    struct error *error);

/* Likewise, and checks again. Queue contents_save() for the commits before returning to the loop.
 */
bool contents_apply(struct region *region, struct contents_change *change, struct error *error);
bool contents_save(struct db *db, struct contents_change *change, struct error *error);
