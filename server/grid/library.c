/* Turns the built-in catalogue into inventory rows. The assets themselves stay in the binary. */
#include "grid/library.h"

#include <stdio.h>

#include "content/content.h"
#include "grid/inventory.h"

/* A clothing link's description is its place among the layers: this times the wearable type. */
enum { LAYERS_PER_WEARABLE_TYPE = 100 };

static struct inventory_item item_of(const struct content_item *entry, lludp_uuid owner_id)
{
    struct inventory_item item = inventory_new_item(owner_id, (enum asset_type)entry->asset_type,
                                                    entry->inventory_type, entry->name);
    item.asset_id = entry->asset_id;
    item.flags = entry->flags;
    item.creator_id = INVENTORY_LIBRARY_OWNER;
    return item;
}

static bool find_or_add_folder(struct db *db, const char *name, lludp_uuid *id, struct error *error)
{
    struct inventory_folder folder = {.name = name, .type = FOLDER_PLAIN};
    struct db_rows *rows =
        db_query(db, "SELECT id FROM inventory_folders WHERE owner_id = $1 AND name = $2",
                 DB_ARGUMENTS(db_uuid(INVENTORY_LIBRARY_OWNER), db_text(name)), error);
    if (db_next(rows))
        folder.id = db_column_uuid(rows, 0);
    const bool exists = db_finish(rows, error) &&
                        (!lludp_uuid_is_null(folder.id) ||
                         (inventory_find_system_folder(db, INVENTORY_LIBRARY_OWNER, FOLDER_ROOT,
                                                       &folder.parent_id, error) &&
                          inventory_create_folder(db, INVENTORY_LIBRARY_OWNER, &folder, error)));
    *id = folder.id;
    return exists;
}

static bool add_if_missing(struct db *db, const struct content_item *entry, struct error *error)
{
    struct kept_item present;
    if (inventory_get_item(db, INVENTORY_LIBRARY_OWNER, entry->id, &present, error))
        return true;
    struct inventory_item item = item_of(entry, INVENTORY_LIBRARY_OWNER);
    item.id = entry->id;
    item.everyone_mask = PERMISSION_ALL;
    return error->kind == ERROR_NOT_FOUND &&
           find_or_add_folder(db, entry->folder, &item.folder_id, error) &&
           inventory_create_item(db, &item, error);
}

static bool add_missing(struct db *db, void *context, struct error *error)
{
    (void)context;
    for (size_t i = 0; i < CONTENT_LIBRARY_COUNT; i++) {
        if (!add_if_missing(db, &CONTENT_LIBRARY[i], error))
            return false;
    }
    return true;
}

bool library_stock(struct db *db, struct error *error)
{
    int64_t count;
    return db_query_integer(db, "SELECT count(*) FROM inventory_items WHERE owner_id = $1",
                            DB_ARGUMENTS(db_uuid(INVENTORY_LIBRARY_OWNER)), &count, error) &&
           (count >= (int64_t)CONTENT_LIBRARY_COUNT ||
            db_transaction(db, add_missing, NULL, error));
}

static bool give_and_wear(struct db *db, const struct content_item *entry, lludp_uuid owner_id,
                          lludp_uuid outfit_id, struct error *error)
{
    struct inventory_item item = item_of(entry, owner_id);
    struct inventory_item link =
        inventory_new_item(owner_id, ASSET_LINK, entry->inventory_type, entry->name);
    link.asset_id = item.id;
    link.folder_id = outfit_id;
    link.flags = item.flags;
    char layer[16];
    snprintf(layer, sizeof layer, "@%u", item.flags * LAYERS_PER_WEARABLE_TYPE);
    if (item.asset_type == ASSET_CLOTHING)
        link.description = layer;
    return inventory_choose_folder(db, &item, error) && inventory_create_item(db, &item, error) &&
           inventory_create_item(db, &link, error);
}

bool library_give_outfit(struct db *db, lludp_uuid owner_id, struct error *error)
{
    lludp_uuid outfit_id;
    bool succeeded =
        inventory_find_system_folder(db, owner_id, FOLDER_CURRENT_OUTFIT, &outfit_id, error);
    for (size_t i = 0; succeeded && i < CONTENT_LIBRARY_COUNT; i++) {
        if (CONTENT_LIBRARY[i].is_in_default_outfit)
            succeeded = give_and_wear(db, &CONTENT_LIBRARY[i], owner_id, outfit_id, error);
    }
    return succeeded;
}
