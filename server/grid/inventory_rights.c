/* No request changes an item's base or owner mask, its creator or its type, and the other masks
 * never gain a right that the owner lacks. */
#include "grid/inventory_rights.h"

#include "base/clock.h"
#include "base/random.h"

enum { SALE_NOT = 0, SALE_LAST_TYPE = 3 };

static bool may(const struct inventory_item *item, uint32_t right)
{
    return inventory_is_link(item) || inventory_owner_rights(item) & right;
}

uint32_t inventory_next_owner_mask(const struct inventory_item *item, uint32_t wanted)
{
    return permissions_next_owner_mask(item->base_mask, inventory_owner_rights(item), wanted);
}

static void take_terms(struct inventory_item *item, const struct inventory_item *wanted)
{
    inventory_set_masks(item,
                        permissions_with_terms(inventory_masks(item), inventory_owner_rights(item),
                                               inventory_masks(wanted)));
    if (wanted->sale_type == SALE_NOT ||
        (wanted->sale_type <= SALE_LAST_TYPE && may(item, PERMISSION_TRANSFER)))
        item->sale_type = wanted->sale_type;
    if (wanted->sale_price >= 0)
        item->sale_price = wanted->sale_price;
}

/* The flags that state a fact about the asset, or that the server keeps. */
static uint32_t fixed_flags(enum asset_type type)
{
    switch (type) {
    case ASSET_OBJECT:
        return ITEM_SUBTYPE_BITS | ITEM_SEVERAL_OBJECTS | ITEM_PASSED_ON;
    case ASSET_BODY_PART:
    case ASSET_CLOTHING:
    case ASSET_SETTINGS:
    case ASSET_GESTURE:
        return ITEM_SUBTYPE_BITS;
    default:
        return 0;
    }
}

static bool refuse_modifying(const struct inventory_item *item, struct error *error)
{
    return error_set_kind(error, ERROR_REFUSED, "you have no permission to modify %s", item->name);
}

bool inventory_update_item(struct db *db, const struct inventory_item *wanted,
                           struct kept_item *stored, struct error *error)
{
    struct kept_item old;
    if (!inventory_get_item(db, wanted->owner_id, wanted->id, &old, error))
        return false;
    struct inventory_item item = old.item;
    if (!may(&item, PERMISSION_MODIFY) && (strcmp(wanted->name, item.name) != 0 ||
                                           strcmp(wanted->description, item.description) != 0))
        return refuse_modifying(&item, error);

    item.name = wanted->name;
    item.description = wanted->description;
    if (!lludp_uuid_is_null(wanted->folder_id))
        item.folder_id = wanted->folder_id;
    if (!inventory_is_link(&item)) {
        const uint32_t fixed = fixed_flags(item.asset_type);
        item.flags = (item.flags & fixed) | (wanted->flags & ~fixed);
        take_terms(&item, wanted);
    }
    inventory_keep_item(stored, &item);
    return inventory_replace_item(db, &item, error);
}

bool inventory_save_item(struct db *db, lludp_uuid owner_id, lludp_uuid id, enum asset_type type,
                         lludp_uuid asset_id, struct kept_item *stored, struct error *error)
{
    if (!inventory_get_target(db, owner_id, id, stored, error))
        return false;
    struct inventory_item *item = &stored->item;
    if (item->asset_type != type)
        return error_set_kind(error, ERROR_REFUSED, "%s is another kind of item", item->name);
    if (!may(item, PERMISSION_MODIFY))
        return refuse_modifying(item, error);
    item->asset_id = asset_id;
    return inventory_set_asset(db, owner_id, item->id, asset_id, error);
}

bool inventory_move_item(struct db *db, lludp_uuid owner_id, lludp_uuid id, lludp_uuid folder_id,
                         const char *name, struct error *error)
{
    struct kept_item old;
    if (!inventory_get_item(db, owner_id, id, &old, error))
        return false;
    struct inventory_item item = old.item;
    item.folder_id = folder_id;
    if (*name && strcmp(name, item.name) != 0) {
        if (!may(&item, PERMISSION_MODIFY))
            return refuse_modifying(&item, error);
        item.name = name;
    }
    return inventory_replace_item(db, &item, error);
}

bool inventory_copy_item(struct db *db, lludp_uuid holder_id, lludp_uuid id,
                         const struct inventory_item *wanted, struct kept_item *copy,
                         struct error *error)
{
    const bool is_from_library = lludp_uuid_equal(holder_id, INVENTORY_LIBRARY_OWNER);
    struct kept_item original;
    /* Whoever else is named, only the asker's own inventory is searched. */
    if (is_from_library ? !inventory_get_target(db, holder_id, id, &original, error)
                        : !inventory_get_item(db, wanted->owner_id, id, &original, error))
        return false;
    struct inventory_item item = original.item;
    if (!is_from_library && !may(&item, PERMISSION_COPY))
        return error_set_kind(error, ERROR_REFUSED, "you have no permission to copy %s", item.name);

    item.id = random_uuid();
    item.owner_id = wanted->owner_id;
    item.folder_id = wanted->folder_id;
    item.created_unix_s = clock_unix_s();
    if (is_from_library) {
        item.last_owner_id = holder_id;
        item.group_mask = item.everyone_mask = 0;
    }
    if (*wanted->name && may(&item, PERMISSION_MODIFY))
        item.name = wanted->name;
    if (item.asset_type == ASSET_GESTURE)
        item.flags &= ~(uint32_t)ITEM_GESTURE_ACTIVE;
    if (!inventory_choose_folder(db, &item, error))
        return false;
    inventory_keep_item(copy, &item);
    return inventory_create_item(db, &item, error);
}

static bool aim_link(struct db *db, lludp_uuid target_id, struct inventory_item *link,
                     struct error *error)
{
    struct kept_item target;
    if (inventory_get_target(db, link->owner_id, target_id, &target, error)) {
        const bool is_folder = target.item.asset_type == ASSET_FOLDER_LINK;
        link->asset_type = is_folder ? ASSET_FOLDER_LINK : ASSET_LINK;
        link->asset_id = is_folder ? target.item.asset_id : target.item.id;
        link->inventory_type = target.item.inventory_type;
        return true;
    }
    struct kept_folder folder;
    link->asset_type = ASSET_FOLDER_LINK;
    link->asset_id = target_id;
    link->inventory_type = INVENTORY_FOLDER;
    return error->kind == ERROR_NOT_FOUND &&
           (inventory_get_folder(db, link->owner_id, target_id, &folder, error) ||
            (error->kind == ERROR_NOT_FOUND &&
             error_set_kind(error, ERROR_NOT_FOUND, "there is no such item or folder")));
}

bool inventory_link(struct db *db, lludp_uuid target_id, const struct inventory_item *wanted,
                    struct kept_item *link, struct error *error)
{
    struct inventory_item item = inventory_new_item(wanted->owner_id, ASSET_LINK, 0, wanted->name);
    item.description = wanted->description;
    item.folder_id = wanted->folder_id;
    if (!aim_link(db, target_id, &item, error))
        return false;
    inventory_keep_item(link, &item);
    return inventory_create_item(db, &item, error);
}

bool inventory_set_gesture_active(struct db *db, lludp_uuid owner_id, lludp_uuid id, bool is_active,
                                  struct error *error)
{
    struct kept_item kept;
    if (!inventory_get_target(db, owner_id, id, &kept, error))
        return error->kind == ERROR_NOT_FOUND;
    const uint32_t flags =
        (kept.item.flags & ~(uint32_t)ITEM_GESTURE_ACTIVE) | (is_active ? ITEM_GESTURE_ACTIVE : 0);
    return kept.item.asset_type != ASSET_GESTURE ||
           db_run(db, "UPDATE inventory_items SET flags = $3 WHERE owner_id = $1 AND id = $2",
                  DB_ARGUMENTS(db_uuid(owner_id), db_uuid(kept.item.id), db_integer(flags)), error);
}
