/* Items passing between a prim and an inventory. One that cannot be copied must never be in both
 * places, or in neither: its object is reserved, one transaction writes the object as it will be
 * together with the inventory, and only then does the prim change.
 *
 * `begin` and `finish` are for the region's thread, and `write` for one transaction on the commit
 * queue. Once `begin` has succeeded, `finish` must follow. */
#pragma once

#include "region/contents.h"

struct contents_move {
    lludp_uuid prim_id;
    bool is_deposit;
    struct kept_item item; /* in the inventory */
    /* Its copy is NULL if the prim keeps the item. */
    struct object_save save;
    uint32_t link;
};

/* Of the agent's `item`, which cannot be copied. */
bool contents_move_begin_in(struct region *region, const struct agent *agent, struct prim *prim,
                            const struct inventory_item *item, struct contents_move *move,
                            struct error *error);

/* Only says what the agent would get, and whether the prim would lose it. */
bool contents_move_foresee(const struct region *region, const struct agent *agent,
                           const struct prim *prim, lludp_uuid item_id, struct kept_item *item,
                           bool *is_original, struct error *error);

/* Copies the item if it can be copied. A folder that the agent does not have means the usual one.
 */
bool contents_move_begin_out(struct region *region, const struct agent *agent, struct prim *prim,
                             lludp_uuid item_id, lludp_uuid folder_id, struct contents_move *move,
                             struct error *error);

bool contents_move_write(struct db *db, struct contents_move *move, struct error *error);
void contents_move_finish(struct region *region, struct contents_move *move, bool is_committed);
