/* Changing folders. Each change and its parent's new version commit together. */
#include "grid/inventory.h"

#include "base/random.h"
#include "grid/inventory_change.h"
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

bool inventory_is_system_type(enum folder_type type)
{
    for (size_t i = 0; i < SYSTEM_FOLDER_COUNT; i++) {
        if (SYSTEM_FOLDERS[i].type == type)
            return true;
    }
    return type == FOLDER_ROOT;
}

/* Every account has its system folders from the start, so another is always a second. Types travel
 * as one signed byte. */
static enum folder_type allowed_type(enum folder_type type)
{
    return inventory_is_system_type(type) || type < FOLDER_PLAIN || type > INT8_MAX ? FOLDER_PLAIN
                                                                                    : type;
}

/* Checks that the folder `id`, with its `height` levels, may lie in the owner's `parent_id`. */
static bool check_place(struct db *db, lludp_uuid owner_id, lludp_uuid id, lludp_uuid parent_id,
                        int64_t height, struct error *error)
{
    struct db_rows *rows =
        db_query(db,
                 "WITH RECURSIVE above (id, parent_id) AS ("
                 " SELECT id, parent_id FROM inventory_folders WHERE owner_id = $1 AND id = $2"
                 " UNION SELECT f.id, f.parent_id FROM above CROSS JOIN inventory_folders f"
                 " WHERE f.owner_id = $1 AND f.id = above.parent_id) SELECT id FROM above",
                 DB_ARGUMENTS(db_uuid(owner_id), db_uuid(parent_id)), error);
    int64_t depth = 0;
    bool is_inside_itself = false;
    for (; db_next(rows); depth++)
        is_inside_itself |= lludp_uuid_equal(db_column_uuid(rows, 0), id);
    if (!db_finish(rows, error))
        return false;
    if (depth == 0)
        return error_set_kind(error, ERROR_NOT_FOUND, "there is no such folder");
    if (is_inside_itself)
        return error_set_kind(error, ERROR_REFUSED, "a folder cannot be put inside itself");
    return depth + height <= INVENTORY_MAX_DEPTH ||
           error_set_kind(error, ERROR_REFUSED, "folders can be nested at most %d deep",
                          INVENTORY_MAX_DEPTH);
}

struct folder_change {
    lludp_uuid owner_id;
    struct inventory_folder *folder;
};

static bool create_folder(struct db *db, void *context, struct error *error)
{
    const struct folder_change *change = context;
    const lludp_uuid owner_id = change->owner_id;
    struct inventory_folder *folder = change->folder;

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
    return existing_version ||
           (inventory_check_id_is_free(db, owner_id, folder->id, error) &&
            check_place(db, owner_id, folder->id, folder->parent_id, 1, error) &&
            check_room_for_folder(db, owner_id, error) &&
            insert_folder(db, owner_id, folder, error) &&
            inventory_raise_version(db, owner_id, folder->parent_id, 1, error));
}

bool inventory_create_folder(struct db *db, lludp_uuid owner_id, struct inventory_folder *folder,
                             struct error *error)
{
    if (!inventory_check_text("a folder's name", folder->name, error))
        return false;
    if (lludp_uuid_is_null(folder->id))
        folder->id = random_uuid();
    folder->type = allowed_type(folder->type);
    struct folder_change change = {owner_id, folder};
    return inventory_change(db, create_folder, &change, error);
}

static bool check_move(struct db *db, lludp_uuid owner_id, const struct inventory_folder *folder,
                       struct error *error)
{
    int64_t height;
    return db_query_integer(
               db,
               "WITH RECURSIVE below (id, level) AS ("
               " SELECT id, 1 FROM inventory_folders WHERE owner_id = $1 AND id = $2 UNION ALL"
               " SELECT f.id, level + 1 FROM below CROSS JOIN inventory_folders f"
               " WHERE f.owner_id = $1 AND f.parent_id = below.id) SELECT max(level) FROM below",
               DB_ARGUMENTS(db_uuid(owner_id), db_uuid(folder->id)), &height, error) &&
           check_place(db, owner_id, folder->id, folder->parent_id, height, error);
}

static bool update_folder(struct db *db, void *context, struct error *error)
{
    const struct folder_change *change = context;
    const lludp_uuid owner_id = change->owner_id;
    const struct inventory_folder *folder = change->folder;
    struct kept_folder old;
    if (!inventory_get_folder(db, owner_id, folder->id, &old, error))
        return false;
    if (inventory_is_system_type(old.folder.type))
        return error_set_kind(error, ERROR_REFUSED, "%s is a system folder", old.name);
    return (lludp_uuid_equal(old.folder.parent_id, folder->parent_id) ||
            check_move(db, owner_id, folder, error)) &&
           db_run(db,
                  "UPDATE inventory_folders SET parent_id = $3, name = $4, type = $5"
                  " WHERE owner_id = $1 AND id = $2",
                  DB_ARGUMENTS(db_uuid(owner_id), db_uuid(folder->id), db_uuid(folder->parent_id),
                               db_text(folder->name), db_integer(allowed_type(folder->type))),
                  error) &&
           inventory_raise_versions(db, owner_id, old.folder.parent_id, folder->parent_id, error);
}

bool inventory_update_folder(struct db *db, lludp_uuid owner_id,
                             const struct inventory_folder *folder, struct error *error)
{
    struct inventory_folder copy = *folder;
    struct folder_change change = {owner_id, &copy};
    return inventory_check_text("a folder's name", folder->name, error) &&
           inventory_change(db, update_folder, &change, error);
}
