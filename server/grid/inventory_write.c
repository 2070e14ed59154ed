/* Changing inventory. Each change and its folder's new version commit together. */
#include "grid/inventory.h"

#include "base/random.h"
#include "base/text.h"
#include "grid/inventory_columns.h"

enum { FIRST_VERSION = 1 };

/* Version 8, which random_uuid never gives an account. */
const lludp_uuid INVENTORY_LIBRARY_OWNER = {{0x53, 0x6b, 0x65, 0x72, 0x72, 0x79, 0x80, 0x00, 0x80,
                                             0x4c, 0x69, 0x62, 0x72, 0x61, 0x72, 0x79}};

/* Viewers want exactly one of each directly under the root. */
static const struct system_folder {
    enum folder_type type;
    const char *name;
} SYSTEM_FOLDERS[] = {
    {FOLDER_TEXTURES, "Textures"},           {FOLDER_SOUNDS, "Sounds"},
    {FOLDER_CALLING_CARDS, "Calling Cards"}, {FOLDER_LANDMARKS, "Landmarks"},
    {FOLDER_CLOTHING, "Clothing"},           {FOLDER_OBJECTS, "Objects"},
    {FOLDER_NOTECARDS, "Notecards"},         {FOLDER_SCRIPTS, "Scripts"},
    {FOLDER_BODY_PARTS, "Body Parts"},       {FOLDER_TRASH, "Trash"},
    {FOLDER_PHOTO_ALBUM, "Photo Album"},     {FOLDER_LOST_AND_FOUND, "Lost And Found"},
    {FOLDER_ANIMATIONS, "Animations"},       {FOLDER_GESTURES, "Gestures"},
    {FOLDER_FAVORITES, "Favorites"},         {FOLDER_CURRENT_OUTFIT, "Current Outfit"},
    {FOLDER_MY_OUTFITS, "My Outfits"},       {FOLDER_RECEIVED_ITEMS, "Received Items"},
    {FOLDER_SETTINGS, "Settings"},           {FOLDER_MATERIALS, "Materials"},
};
enum { SYSTEM_FOLDER_COUNT = sizeof SYSTEM_FOLDERS / sizeof SYSTEM_FOLDERS[0] };

static bool insert_folder(struct db *db, lludp_uuid owner_id, const struct inventory_folder *folder,
                          struct error *error)
{
    const struct db_value parent =
        lludp_uuid_is_null(folder->parent_id) ? db_null() : db_uuid(folder->parent_id);
    return db_run(db,
                  "INSERT INTO inventory_folders (owner_id, " FOLDER_COLUMNS ")"
                  " VALUES ($1, $2, $3, $4, $5, $6)",
                  DB_ARGUMENTS(db_uuid(owner_id), db_uuid(folder->id), parent,
                               db_text(folder->name), db_integer(folder->type),
                               db_integer(folder->version)),
                  error);
}

static struct inventory_folder new_root(const char *name)
{
    return (struct inventory_folder){
        .id = random_uuid(), .name = name, .type = FOLDER_ROOT, .version = FIRST_VERSION};
}

static bool create_skeleton(struct db *db, void *context, struct error *error)
{
    const lludp_uuid *owner_id = context;
    const struct inventory_folder root = new_root("My Inventory");
    bool succeeded = insert_folder(db, *owner_id, &root, error);
    for (size_t i = 0; succeeded && i < SYSTEM_FOLDER_COUNT; i++) {
        const struct inventory_folder folder = {random_uuid(), root.id, SYSTEM_FOLDERS[i].name,
                                                SYSTEM_FOLDERS[i].type, FIRST_VERSION};
        succeeded = insert_folder(db, *owner_id, &folder, error);
    }
    return succeeded;
}

bool inventory_create_skeleton(struct db *db, lludp_uuid owner_id, struct error *error)
{
    return db_transaction(db, create_skeleton, &owner_id, error);
}

bool inventory_create_library(struct db *db, struct error *error)
{
    const struct inventory_folder root = new_root("Library");
    return insert_folder(db, INVENTORY_LIBRARY_OWNER, &root, error);
}

static bool check_text(const char *what, const char *text, struct error *error)
{
    return (strlen(text) <= INVENTORY_MAX_NAME_BYTES && text_is_printable(text)) ||
           error_set_kind(error, ERROR_REFUSED, "%s must be one line of at most %d bytes", what,
                          INVENTORY_MAX_NAME_BYTES);
}

/* Also the check that the folder is the owner's. */
static bool raise_version(struct db *db, lludp_uuid owner_id, lludp_uuid folder_id,
                          struct error *error)
{
    return db_run(db,
                  "UPDATE inventory_folders SET version = version + 1"
                  " WHERE owner_id = $1 AND id = $2",
                  DB_ARGUMENTS(db_uuid(owner_id), db_uuid(folder_id)), error) &&
           (db_changed_rows(db) == 1 ||
            error_set_kind(error, ERROR_NOT_FOUND, "there is no such folder"));
}

/* Viewers keep folders and items in one name space. */
static bool check_id_is_free(struct db *db, lludp_uuid owner_id, lludp_uuid id, struct error *error)
{
    int64_t is_used;
    return db_query_integer(db,
                            "SELECT 1 FROM inventory_folders WHERE owner_id = $1 AND id = $2"
                            " UNION ALL"
                            " SELECT 1 FROM inventory_items WHERE owner_id = $1 AND id = $2",
                            DB_ARGUMENTS(db_uuid(owner_id), db_uuid(id)), &is_used, error) &&
           (!is_used || error_set_kind(error, ERROR_REFUSED,
                                       "the inventory already has something with that id"));
}

static bool check_room_for_folder(struct db *db, lludp_uuid owner_id, struct error *error)
{
    int64_t count;
    return db_query_integer(db, "SELECT count(*) FROM inventory_folders WHERE owner_id = $1",
                            DB_ARGUMENTS(db_uuid(owner_id)), &count, error) &&
           (count < INVENTORY_MAX_FOLDERS ||
            error_set_kind(error, ERROR_REFUSED,
                           "the inventory has its limit of %d folders; delete some first",
                           INVENTORY_MAX_FOLDERS));
}

/* Every account has its system folders from the start, so another is always a second. Types travel
 * as one signed byte. */
static enum folder_type allowed_type(enum folder_type type)
{
    for (size_t i = 0; i < SYSTEM_FOLDER_COUNT; i++) {
        if (SYSTEM_FOLDERS[i].type == type)
            return FOLDER_PLAIN;
    }
    return type == FOLDER_ROOT || type < FOLDER_PLAIN || type > INT8_MAX ? FOLDER_PLAIN : type;
}

struct folder_creation {
    lludp_uuid owner_id;
    struct inventory_folder *folder;
};

static bool create_folder(struct db *db, void *context, struct error *error)
{
    const struct folder_creation *creation = context;
    const lludp_uuid owner_id = creation->owner_id;
    struct inventory_folder *folder = creation->folder;

    int64_t existing_version;
    if (!db_query_integer(db,
                          "SELECT version FROM inventory_folders WHERE owner_id = $1 AND id = $2"
                          " AND parent_id = $3 AND name = $4 AND type = $5",
                          DB_ARGUMENTS(db_uuid(owner_id), db_uuid(folder->id),
                                       db_uuid(folder->parent_id), db_text(folder->name),
                                       db_integer(folder->type)),
                          &existing_version, error))
        return false;
    folder->version = existing_version ? (int32_t)existing_version : FIRST_VERSION;
    return existing_version || (raise_version(db, owner_id, folder->parent_id, error) &&
                                check_id_is_free(db, owner_id, folder->id, error) &&
                                check_room_for_folder(db, owner_id, error) &&
                                insert_folder(db, owner_id, folder, error));
}

bool inventory_create_folder(struct db *db, lludp_uuid owner_id, struct inventory_folder *folder,
                             struct error *error)
{
    if (!check_text("a folder's name", folder->name, error))
        return false;
    if (lludp_uuid_is_null(folder->id))
        folder->id = random_uuid();
    folder->type = allowed_type(folder->type);
    struct folder_creation creation = {owner_id, folder};
    return db_transaction(db, create_folder, &creation, error);
}

static bool create_item(struct db *db, void *context, struct error *error)
{
    const struct inventory_item *item = context;
    return raise_version(db, item->owner_id, item->folder_id, error) &&
           check_id_is_free(db, item->owner_id, item->id, error) &&
           db_run(db,
                  "INSERT INTO inventory_items (" ITEM_COLUMNS ") VALUES ($1, $2, $3, $4, $5, $6,"
                  " $7, $8, $9, $10, $11, $12, $13, $14, $15, $16, $17, $18, $19, $20, $21)",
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

bool inventory_create_item(struct db *db, const struct inventory_item *item, struct error *error)
{
    if (lludp_uuid_is_null(item->id))
        return error_set_kind(error, ERROR_REFUSED, "an item cannot have the null id");
    struct inventory_item copy = *item;
    return check_text("an item's name", item->name, error) &&
           check_text("an item's description", item->description, error) &&
           db_transaction(db, create_item, &copy, error);
}
