/* Saving an object over the item in a prim's contents from which it was rezzed. The object stays.
 *
 * Its asset is committed first, and the item then changes as any edit does. `write` is for the
 * commit queue, and the rest for the region's thread. */
#pragma once

#include "region/object_items.h"
#include "region/state.h"

struct saving_back {
    lludp_uuid holder_id, item_id;
    struct object *copy;
    struct kept_item packed; /* once written */
};

/* `prim` is NULL for one that was not found. After a failure there is nothing to free. */
bool saving_back_begin(const struct region *region, const struct agent *agent,
                       const struct prim *prim, struct saving_back *saving, struct error *error);
bool saving_back_write(struct db *db, struct saving_back *saving, struct error *error);
/* Checks again. `agent` is NULL if it has left. */
bool saving_back_apply(struct region *region, const struct agent *agent, struct saving_back *saving,
                       struct error *error);
void saving_back_free(struct saving_back *saving);
