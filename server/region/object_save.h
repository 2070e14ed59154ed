/* An object as it was at one moment, for a commit that cannot wait for the next batch of changes.
 * One on the ground goes to its row, and an attachment to its wearer's item. */
#pragma once

#include "grid/inventory.h"
#include "grid/regions.h"
#include "world/prim.h"

struct region;

struct object_save {
    struct region_hold hold;
    struct object *copy;
    lludp_uuid item_id;    /* of an attachment; otherwise null */
    struct kept_item item; /* that item, once written */
};

/* On the region's thread. The caller may change the copy, and destroys it in the end. */
bool object_save_begin(const struct region *region, const struct object *object,
                       struct object_save *save, struct error *error);

/* Inside a transaction on the commit queue. ERROR_NOT_FOUND if the row or the item has gone, as
 * after a take that was committed though it seemed to fail. */
bool object_save_write(struct db *db, struct object_save *save, struct error *error);
