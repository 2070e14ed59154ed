/* An item, or a folder with all that is in it, read into memory. */
#pragma once

#include "grid/inventory.h"

enum { BUNDLE_MAX_ENTRIES = 1000 }; /* what a viewer can be sent at once */

/* All zeros is an empty one. */
struct inventory_bundle {
    struct kept_folder *folders; /* each after its parent */
    struct kept_item *items;
    size_t folder_count, item_count;
    bool is_cut; /* there was more */
};

/* Replaces what the bundle held. ERROR_NOT_FOUND if the owner has no such item or folder. */
bool inventory_bundle_read(struct db *db, lludp_uuid owner_id, lludp_uuid id,
                           struct inventory_bundle *bundle, struct error *error);

void inventory_bundle_free(struct inventory_bundle *bundle);
