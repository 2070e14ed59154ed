/* Between objects and the inventory items that hold them. These functions block. */
#pragma once

#include "grid/inventory.h"
#include "world/prim.h"

/* Makes the item's object, with new ids and the item's owner, name and rights. It writes nothing.
 * An item that holds no object, or several, is ERROR_REFUSED. NULL on failure. */
struct object *object_item_load(struct db *db, const struct inventory_item *item,
                                struct error *error);

/* Stores the kept XML that such an object names. Do this before storing the object itself. */
bool object_item_save_kept(struct db *db, const struct inventory_item *item, struct error *error);

/* Stores the object as an asset, within its owner's quota, and as a new item in the Objects folder.
 * Call it inside a transaction. */
bool object_item_create(struct db *db, const struct object *object, struct kept_item *created,
                        struct error *error);
