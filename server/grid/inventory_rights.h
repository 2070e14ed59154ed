/* What owners may do with their items, by the items' permission masks.
 *
 * Each function reads and then writes, so call it inside a transaction. As in inventory.h, a
 * refusal has written nothing. */
#pragma once

#include "grid/inventory.h"

/* Takes from `wanted` the folder, name, description, flags, sale terms and the masks for the group,
 * everyone and the next owner, narrowed to what the owner has. A new name or description needs the
 * right to modify. `stored` gets the result. */
bool inventory_update_item(struct db *db, const struct inventory_item *wanted,
                           struct kept_item *stored, struct error *error);

/* Gives the item a new asset, which needs the right to modify and the same type. */
bool inventory_save_item(struct db *db, lludp_uuid owner_id, lludp_uuid id, enum asset_type type,
                         lludp_uuid asset_id, struct kept_item *stored, struct error *error);

/* An empty name keeps the old one. */
bool inventory_move_item(struct db *db, lludp_uuid owner_id, lludp_uuid id, lludp_uuid folder_id,
                         const char *name, struct error *error);

/* Copies the item `id` of `holder_id`, who must be the library or `wanted->owner_id`, to the folder
 * of `wanted`; an unknown folder means the usual one. The name of `wanted` is taken unless it is
 * empty or the item cannot be modified. */
bool inventory_copy_item(struct db *db, lludp_uuid holder_id, lludp_uuid id,
                         const struct inventory_item *wanted, struct kept_item *copy,
                         struct error *error);

/* Links to the owner's item or folder `target_id`, with the owner, folder, name and description of
 * `wanted`. A link to a link points to that one's target. */
bool inventory_link(struct db *db, lludp_uuid target_id, const struct inventory_item *wanted,
                    struct kept_item *link, struct error *error);

/* Viewers count no change for this, so no version rises. Other items are passed over. */
bool inventory_set_gesture_active(struct db *db, lludp_uuid owner_id, lludp_uuid id, bool is_active,
                                  struct error *error);

/* `wanted`, within what `item` has to give. A next owner who may not copy may always transfer. */
uint32_t inventory_next_owner_mask(const struct inventory_item *item, uint32_t wanted);
