/* Listing inventory. Every query names the owner, so another's rows cannot appear, not even as the
 * target of a link. */
#include "grid/inventory.h"

#include "base/text.h"
#include "grid/inventory_columns.h"

#define SELECT_OWN_FOLDERS "SELECT " FOLDER_COLUMNS " FROM inventory_folders WHERE owner_id = $1"
#define SELECT_OWN_ITEMS "SELECT " ITEM_COLUMNS " FROM inventory_items WHERE owner_id = $1"

/* The items that the links ($3) of folder $2 point to, each once. */
#define SELECT_LINK_TARGETS                                                                        \
    SELECT_OWN_ITEMS " AND id IN (SELECT asset_id FROM inventory_items"                            \
                     " WHERE owner_id = $1 AND folder_id = $2 AND asset_type = $3)"

static bool visit_folders(struct db *db, const char *sql, struct db_arguments arguments,
                          const struct inventory_visitor *visitor, struct error *error)
{
    if (!visitor->folder)
        return true;
    struct db_rows *rows = db_query(db, sql, arguments, error);
    while (db_next(rows)) {
        const struct inventory_folder folder = {
            .id = db_column_uuid(rows, 0),
            .parent_id = db_column_uuid(rows, 1),
            .name = db_column_text(rows, 2),
            .type = (enum folder_type)db_column_integer(rows, 3),
            .version = (int32_t)db_column_integer(rows, 4),
        };
        visitor->folder(&folder, visitor->context);
    }
    return db_finish(rows, error);
}

static bool visit_items(struct db *db, const char *sql, struct db_arguments arguments,
                        const struct inventory_visitor *visitor, struct error *error)
{
    if (!visitor->item)
        return true;
    struct db_rows *rows = db_query(db, sql, arguments, error);
    while (db_next(rows)) {
        const struct inventory_item item = {
            .id = db_column_uuid(rows, 0),
            .folder_id = db_column_uuid(rows, 1),
            .owner_id = db_column_uuid(rows, 2),
            .asset_id = db_column_uuid(rows, 3),
            .asset_type = (enum asset_type)db_column_integer(rows, 4),
            .inventory_type = (int32_t)db_column_integer(rows, 5),
            .name = db_column_text(rows, 6),
            .description = db_column_text(rows, 7),
            .flags = (uint32_t)db_column_integer(rows, 8),
            .created_unix_s = db_column_integer(rows, 9),
            .creator_id = db_column_uuid(rows, 10),
            .last_owner_id = db_column_uuid(rows, 11),
            .group_id = db_column_uuid(rows, 12),
            .is_group_owned = db_column_integer(rows, 13) != 0,
            .base_mask = (uint32_t)db_column_integer(rows, 14),
            .owner_mask = (uint32_t)db_column_integer(rows, 15),
            .group_mask = (uint32_t)db_column_integer(rows, 16),
            .everyone_mask = (uint32_t)db_column_integer(rows, 17),
            .next_owner_mask = (uint32_t)db_column_integer(rows, 18),
            .sale_type = (uint8_t)db_column_integer(rows, 19),
            .sale_price = (int32_t)db_column_integer(rows, 20),
        };
        visitor->item(&item, visitor->context);
    }
    return db_finish(rows, error);
}

void inventory_keep_item(struct kept_item *kept, const struct inventory_item *item)
{
    text_copy(kept->name, sizeof kept->name, item->name);
    text_copy(kept->description, sizeof kept->description, item->description);
    text_make_printable(kept->name);
    text_make_printable(kept->description);
    kept->item = *item;
    kept->item.name = kept->name;
    kept->item.description = kept->description;
}

void inventory_keep_folder(struct kept_folder *kept, const struct inventory_folder *folder)
{
    text_copy(kept->name, sizeof kept->name, folder->name);
    kept->folder = *folder;
    kept->folder.name = kept->name;
}

static void keep_item(const struct inventory_item *item, void *kept)
{
    inventory_keep_item(kept, item);
}

static void keep_folder(const struct inventory_folder *folder, void *kept)
{
    inventory_keep_folder(kept, folder);
}

bool inventory_get_item(struct db *db, lludp_uuid owner_id, lludp_uuid id, struct kept_item *kept,
                        struct error *error)
{
    kept->item = (struct inventory_item){0};
    const struct inventory_visitor visitor = {.item = keep_item, .context = kept};
    return inventory_list_items(db, owner_id, &id, 1, &visitor, error) &&
           (kept->item.name || error_set_kind(error, ERROR_NOT_FOUND, "there is no such item"));
}

bool inventory_get_folder(struct db *db, lludp_uuid owner_id, lludp_uuid id,
                          struct kept_folder *kept, struct error *error)
{
    kept->folder = (struct inventory_folder){0};
    const struct inventory_visitor visitor = {.folder = keep_folder, .context = kept};
    return visit_folders(db, SELECT_OWN_FOLDERS " AND id = $2",
                         DB_ARGUMENTS(db_uuid(owner_id), db_uuid(id)), &visitor, error) &&
           (kept->folder.name || error_set_kind(error, ERROR_NOT_FOUND, "there is no such folder"));
}

bool inventory_get_target(struct db *db, lludp_uuid owner_id, lludp_uuid id, struct kept_item *kept,
                          struct error *error)
{
    return inventory_get_item(db, owner_id, id, kept, error) &&
           (kept->item.asset_type != ASSET_LINK ||
            inventory_get_item(db, owner_id, kept->item.asset_id, kept, error));
}

bool inventory_get_readable(struct db *db, lludp_uuid owner_id, lludp_uuid id,
                            struct kept_item *kept, struct error *error)
{
    return inventory_get_target(db, owner_id, id, kept, error) ||
           (error->kind == ERROR_NOT_FOUND &&
            inventory_get_item(db, INVENTORY_LIBRARY_OWNER, id, kept, error));
}

bool inventory_list_skeleton(struct db *db, lludp_uuid owner_id,
                             const struct inventory_visitor *visitor, struct error *error)
{
    return visit_folders(db, SELECT_OWN_FOLDERS " ORDER BY parent_id NULLS FIRST",
                         DB_ARGUMENTS(db_uuid(owner_id)), visitor, error);
}

struct listing {
    struct db_value owner, folder;
    const struct inventory_visitor *visitor;
    struct inventory_summary *summary;
};

static bool read_summary(struct db *db, const struct listing *listing, struct error *error)
{
    struct db_rows *rows = db_query(
        db,
        "SELECT version,"
        " (SELECT count(*) FROM inventory_folders WHERE owner_id = $1 AND parent_id = $2) +"
        " (SELECT count(*) FROM inventory_items WHERE owner_id = $1 AND folder_id = $2)"
        " FROM inventory_folders WHERE owner_id = $1 AND id = $2",
        DB_ARGUMENTS(listing->owner, listing->folder), error);
    const bool found = db_next(rows);
    if (found)
        *listing->summary = (struct inventory_summary){(int32_t)db_column_integer(rows, 0),
                                                       (int32_t)db_column_integer(rows, 1)};
    return db_finish(rows, error) &&
           (found || error_set_kind(error, ERROR_NOT_FOUND, "there is no such folder"));
}

static bool list_folder(struct db *db, void *context, struct error *error)
{
    const struct listing *listing = context;
    const struct db_value owner = listing->owner, folder = listing->folder;
    const struct db_value link = db_integer(ASSET_LINK),
                          folder_link = db_integer(ASSET_FOLDER_LINK);
    const struct inventory_visitor *visitor = listing->visitor;
    return read_summary(db, listing, error) &&
           visit_folders(db, SELECT_OWN_FOLDERS " AND parent_id = $2", DB_ARGUMENTS(owner, folder),
                         visitor, error) &&
           visit_items(db, SELECT_LINK_TARGETS " AND folder_id <> $2",
                       DB_ARGUMENTS(owner, folder, link), visitor, error) &&
           visit_items(db, SELECT_OWN_ITEMS " AND folder_id = $2 AND asset_type NOT IN ($3, $4)",
                       DB_ARGUMENTS(owner, folder, link, folder_link), visitor, error) &&
           visit_items(db, SELECT_OWN_ITEMS " AND folder_id = $2 AND asset_type IN ($3, $4)",
                       DB_ARGUMENTS(owner, folder, link, folder_link), visitor, error);
}

bool inventory_list_folder(struct db *db, lludp_uuid owner_id, lludp_uuid folder_id,
                           const struct inventory_visitor *visitor,
                           struct inventory_summary *summary, struct error *error)
{
    /* A snapshot, or a viewer could cache new contents under an old version. */
    struct listing listing = {db_uuid(owner_id), db_uuid(folder_id), visitor, summary};
    return db_snapshot(db, list_folder, &listing, error);
}

bool inventory_list_items(struct db *db, lludp_uuid owner_id, const lludp_uuid *ids, size_t count,
                          const struct inventory_visitor *visitor, struct error *error)
{
    for (size_t i = 0; i < count; i++) {
        if (!visit_items(db, SELECT_OWN_ITEMS " AND id = $2",
                         DB_ARGUMENTS(db_uuid(owner_id), db_uuid(ids[i])), visitor, error))
            return false;
    }
    return true;
}

bool inventory_list_worn(struct db *db, lludp_uuid owner_id,
                         const struct inventory_visitor *visitor, struct error *error)
{
    lludp_uuid outfit_id;
    return inventory_find_system_folder(db, owner_id, FOLDER_CURRENT_OUTFIT, &outfit_id, error) &&
           visit_items(db, SELECT_LINK_TARGETS,
                       DB_ARGUMENTS(db_uuid(owner_id), db_uuid(outfit_id), db_integer(ASSET_LINK)),
                       visitor, error);
}

bool inventory_list_active_gestures(struct db *db, lludp_uuid owner_id,
                                    const struct inventory_visitor *visitor, struct error *error)
{
    /* The type is a literal so that the index of gestures applies. */
    return visit_items(db, SELECT_OWN_ITEMS " AND asset_type = 21 AND flags & $2 <> 0",
                       DB_ARGUMENTS(db_uuid(owner_id), db_integer(ITEM_GESTURE_ACTIVE)), visitor,
                       error);
}

bool inventory_find_system_folder(struct db *db, lludp_uuid owner_id, enum folder_type type,
                                  lludp_uuid *folder_id, struct error *error)
{
    struct db_rows *rows =
        db_query(db, "SELECT id FROM inventory_folders WHERE owner_id = $1 AND type = $2 LIMIT 1",
                 DB_ARGUMENTS(db_uuid(owner_id), db_integer(type)), error);
    const bool found = db_next(rows);
    if (found)
        *folder_id = db_column_uuid(rows, 0);
    return db_finish(rows, error) &&
           (found || error_set_kind(error, ERROR_NOT_FOUND, "there is no such folder"));
}
