/* Between objects and the inventory items that hold them. These functions block. */
#pragma once

#include "grid/inventory.h"
#include "grid/regions.h"
#include "world/object_set.h"

/* Of prims and of the items in them, in an item of several objects. */
enum { OBJECT_ITEM_MAX_PARTS = 4096 };

/* Makes the item's objects, with new ids and the item's owner and rights; a lone one takes its name
 * too. It writes nothing. `set` starts as zeros, and is to be freed whatever the result. */
bool object_item_load_all(struct db *db, const struct inventory_item *item, struct object_set *set,
                          struct error *error);
/* The same, but an item of several is ERROR_REFUSED. NULL on failure. */
struct object *object_item_load(struct db *db, const struct inventory_item *item,
                                struct error *error);

/* addition_write() for objects that were made from the item, with the kept XML that they name. */
bool object_item_put_down(struct db *db, const struct region_hold *hold,
                          const struct inventory_item *item, const struct object_set *set,
                          struct error *error);

/* Whether an item that holds `count` objects can take this one too. `*parts` is the caller's tally,
 * from 0. The first always fits. */
bool object_item_has_room(size_t count, size_t *parts, const struct object *object);

/* Where a new item goes. */
struct packing {
    lludp_uuid owner_id;
    lludp_uuid folder_id;   /* one that the owner does not have means Objects */
    bool is_beyond_refusal; /* it may exceed the owner's quota and limit of items */
};

/* Stores the objects as one asset, and describes a new item for it, named after the first. */
bool object_item_pack(struct db *db, const struct object_set *set, const struct packing *packing,
                      struct kept_item *packed, struct error *error);
/* Stores that item too. Call it inside a transaction. */
bool object_item_create(struct db *db, const struct object_set *set, const struct packing *packing,
                        struct kept_item *created, struct error *error);

/* Stores the object, within its owner's quota, as the new asset of the item that it was made from.
 * The item takes its name and masks. Call it inside a transaction. */
bool object_item_replace(struct db *db, struct object *object, lludp_uuid item_id,
                         struct kept_item *stored, struct error *error);
