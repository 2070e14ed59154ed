/* Storing items, whoever asks. inventory_rights.c has what an owner may ask for. */
#include "grid/inventory.h"

#include "base/clock.h"
#include "base/random.h"
#include "grid/inventory_change.h"
#include "grid/inventory_columns.h"

#define ITEM_VALUES                                                                                \
    "($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15, $16, $17, $18, $19, $20,"  \
    " $21)"

struct inventory_item inventory_new_item(lludp_uuid owner_id, enum asset_type asset_type,
                                         int32_t inventory_type, const char *name)
{
    return (struct inventory_item){
        .id = random_uuid(),
        .owner_id = owner_id,
        .asset_type = asset_type,
        .inventory_type = inventory_type,
        .name = name,
        .description = "",
        .created_unix_s = clock_unix_s(),
        .creator_id = owner_id,
        .base_mask = PERMISSION_ALL,
        .owner_mask = PERMISSION_ALL,
        .next_owner_mask = PERMISSION_ALL,
    };
}

/* A system folder has the number of the asset type that it is for. */
static enum folder_type usual_folder(const struct inventory_item *item)
{
    if (item->inventory_type == INVENTORY_SNAPSHOT)
        return FOLDER_PHOTO_ALBUM;
    switch (item->asset_type) {
    case ASSET_TEXTURE:
    case ASSET_SOUND:
    case ASSET_CALLING_CARD:
    case ASSET_LANDMARK:
    case ASSET_CLOTHING:
    case ASSET_OBJECT:
    case ASSET_NOTECARD:
    case ASSET_SCRIPT:
    case ASSET_BODY_PART:
    case ASSET_ANIMATION:
    case ASSET_GESTURE:
    case ASSET_SETTINGS:
    case ASSET_MATERIAL:
        return (enum folder_type)item->asset_type;
    default:
        return FOLDER_ROOT;
    }
}

bool inventory_choose_folder(struct db *db, struct inventory_item *item, struct error *error)
{
    struct kept_folder folder;
    return inventory_get_folder(db, item->owner_id, item->folder_id, &folder, error) ||
           (error->kind == ERROR_NOT_FOUND &&
            inventory_find_system_folder(db, item->owner_id, usual_folder(item), &item->folder_id,
                                         error));
}

static bool run_with_item(struct db *db, const char *sql, const struct inventory_item *item,
                          struct error *error)
{
    return db_run(db, sql,
                  DB_ARGUMENTS(db_uuid(item->id), db_uuid(item->folder_id), db_uuid(item->owner_id),
                               db_uuid(item->asset_id), db_integer(item->asset_type),
                               db_integer(item->inventory_type), db_text(item->name),
                               db_text(item->description), db_integer(item->flags),
                               db_integer(item->created_unix_s), db_uuid(item->creator_id),
                               db_uuid(item->last_owner_id), db_uuid(item->group_id),
                               db_integer(item->is_group_owned), db_integer(item->base_mask),
                               db_integer(item->owner_mask), db_integer(item->group_mask),
                               db_integer(item->everyone_mask), db_integer(item->next_owner_mask),
                               db_integer(item->sale_type), db_integer(item->sale_price)),
                  error);
}

static bool check_item(struct db *db, const struct inventory_item *item, struct error *error)
{
    struct kept_folder folder;
    return inventory_check_text("an item's name", item->name, error) &&
           inventory_check_text("an item's description", item->description, error) &&
           inventory_get_folder(db, item->owner_id, item->folder_id, &folder, error);
}

static bool check_room(struct db *db, lludp_uuid owner_id, struct error *error)
{
    int64_t count;
    return db_query_integer(db, "SELECT item_count FROM inventory_sizes WHERE owner_id = $1",
                            DB_ARGUMENTS(db_uuid(owner_id)), &count, error) &&
           (count < INVENTORY_MAX_ITEMS ||
            error_set_kind(error, ERROR_REFUSED,
                           "the inventory has its limit of %d items; delete some and empty the "
                           "trash",
                           INVENTORY_MAX_ITEMS));
}

struct creation {
    const struct inventory_item *item;
    bool may_exceed_limit;
};

static bool create_item(struct db *db, void *context, struct error *error)
{
    const struct creation *creation = context;
    const struct inventory_item *item = creation->item;
    if (lludp_uuid_is_null(item->id))
        return error_set_kind(error, ERROR_REFUSED, "an item cannot have the null id");
    return check_item(db, item, error) &&
           inventory_check_id_is_free(db, item->owner_id, item->id, error) &&
           (creation->may_exceed_limit || check_room(db, item->owner_id, error)) &&
           run_with_item(db, "INSERT INTO inventory_items (" ITEM_COLUMNS ") VALUES " ITEM_VALUES,
                         item, error) &&
           inventory_add_to_item_count(db, item->owner_id, 1, error) &&
           inventory_raise_version(db, item->owner_id, item->folder_id, 1, error);
}

bool inventory_create_item(struct db *db, const struct inventory_item *item, struct error *error)
{
    return inventory_change(db, create_item, &(struct creation){item, false}, error);
}

bool inventory_force_item(struct db *db, const struct inventory_item *item, struct error *error)
{
    return inventory_change(db, create_item, &(struct creation){item, true}, error);
}

static bool replace_item(struct db *db, void *context, struct error *error)
{
    const struct inventory_item *item = context;
    struct kept_item old;
    return inventory_get_item(db, item->owner_id, item->id, &old, error) &&
           check_item(db, item, error) &&
           run_with_item(db,
                         "UPDATE inventory_items SET (" ITEM_COLUMNS ") = " ITEM_VALUES
                         " WHERE owner_id = $3 AND id = $1",
                         item, error) &&
           inventory_raise_versions(db, item->owner_id, old.item.folder_id, item->folder_id, error);
}

bool inventory_replace_item(struct db *db, const struct inventory_item *item, struct error *error)
{
    struct inventory_item copy = *item;
    return inventory_change(db, replace_item, &copy, error);
}

/* A statement about the item ($2) of an owner ($1). */
struct item_statement {
    lludp_uuid owner_id, id;
    const char *sql;
    const struct db_value *value; /* $3, if there is one */
    int count_change;
};

static bool run_statement(struct db *db, void *context, struct error *error)
{
    const struct item_statement *statement = context;
    const lludp_uuid owner_id = statement->owner_id;
    const struct db_value values[] = {db_uuid(owner_id), db_uuid(statement->id),
                                      statement->value ? *statement->value : db_null()};
    const struct db_arguments arguments = {values, statement->value ? 3 : 2};
    struct kept_item old;
    return inventory_get_item(db, owner_id, statement->id, &old, error) &&
           db_run(db, statement->sql, arguments, error) &&
           (!statement->count_change ||
            inventory_add_to_item_count(db, owner_id, statement->count_change, error)) &&
           inventory_raise_version(db, owner_id, old.item.folder_id, 1, error);
}

bool inventory_set_asset(struct db *db, lludp_uuid owner_id, lludp_uuid id, lludp_uuid asset_id,
                         struct error *error)
{
    const struct db_value value = db_uuid(asset_id);
    struct item_statement statement = {
        owner_id, id, "UPDATE inventory_items SET asset_id = $3 WHERE owner_id = $1 AND id = $2",
        &value, 0};
    return inventory_change(db, run_statement, &statement, error);
}

bool inventory_set_flags(struct db *db, lludp_uuid owner_id, lludp_uuid id, uint32_t flags,
                         struct error *error)
{
    const struct db_value value = db_integer(flags);
    struct item_statement statement = {
        owner_id, id, "UPDATE inventory_items SET flags = $3 WHERE owner_id = $1 AND id = $2",
        &value, 0};
    return inventory_change(db, run_statement, &statement, error);
}

bool inventory_remove_item(struct db *db, lludp_uuid owner_id, lludp_uuid id, struct error *error)
{
    struct item_statement statement = {
        owner_id, id, "DELETE FROM inventory_items WHERE owner_id = $1 AND id = $2", NULL, -1};
    return inventory_change(db, run_statement, &statement, error);
}
