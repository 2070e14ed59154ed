/* Each account's folders and items, and the library that everybody may read.
 *
 * Every function sees only the rows of `owner_id`: pass the session's agent, or
 * INVENTORY_LIBRARY_OWNER to read the library, never an owner that a viewer named. Viewers refetch
 * a folder only when its version differs, so every change to its children raises it by one. */
#pragma once

#include "grid/assets.h"

enum {
    INVENTORY_MAX_NAME_BYTES = 254, /* also of descriptions; what the UDP messages can carry */
    INVENTORY_MAX_FOLDERS = 50000,  /* per account */
};

/* No account has this id. */
extern const lludp_uuid INVENTORY_LIBRARY_OWNER;

/* The protocol's numbers. Others are stored as they come. */
enum folder_type {
    FOLDER_PLAIN = -1,
    FOLDER_TEXTURES = 0,
    FOLDER_SOUNDS = 1,
    FOLDER_CALLING_CARDS = 2,
    FOLDER_LANDMARKS = 3,
    FOLDER_CLOTHING = 5,
    FOLDER_OBJECTS = 6,
    FOLDER_NOTECARDS = 7,
    FOLDER_ROOT = 8,
    FOLDER_SCRIPTS = 10,
    FOLDER_BODY_PARTS = 13,
    FOLDER_TRASH = 14,
    FOLDER_PHOTO_ALBUM = 15,
    FOLDER_LOST_AND_FOUND = 16,
    FOLDER_ANIMATIONS = 20,
    FOLDER_GESTURES = 21,
    FOLDER_FAVORITES = 23,
    FOLDER_CURRENT_OUTFIT = 46,
    FOLDER_OUTFIT = 47,
    FOLDER_MY_OUTFITS = 48,
    FOLDER_RECEIVED_ITEMS = 50,
    FOLDER_SETTINGS = 56,
    FOLDER_MATERIALS = 57,
};

struct inventory_folder {
    lludp_uuid id;
    lludp_uuid parent_id; /* null for the root */
    const char *name;
    enum folder_type type;
    int32_t version;
};

struct inventory_item {
    lludp_uuid id;
    lludp_uuid folder_id;
    lludp_uuid owner_id;
    lludp_uuid asset_id; /* of a link, the item or folder that it points to */
    enum asset_type asset_type;
    int32_t inventory_type;
    const char *name;
    const char *description;
    uint32_t flags; /* of a wearable, the low byte is its wearable type */
    int64_t created_unix_s;
    lludp_uuid creator_id, last_owner_id, group_id;
    bool is_group_owned;
    uint32_t base_mask, owner_mask, group_mask, everyone_mask, next_owner_mask;
    uint8_t sale_type;
    int32_t sale_price;
};

/* Listings call back once per row, so a large one needs no copy. The row and its text are valid
 * during the call only. A NULL callback skips rows of that kind. */
struct inventory_visitor {
    void (*folder)(const struct inventory_folder *folder, void *context);
    void (*item)(const struct inventory_item *item, void *context);
    void *context;
};

/* Every folder and no items, the root first. */
bool inventory_list_skeleton(struct db *db, lludp_uuid owner_id,
                             const struct inventory_visitor *visitor, struct error *error);

struct inventory_summary {
    int32_t version;
    int32_t child_count; /* folders and items, visited or not */
};

/* The folder's subfolders; then the targets of its links that lie in other folders, which are not
 * counted; then its items, links last. Fails with ERROR_NOT_FOUND before any call. */
bool inventory_list_folder(struct db *db, lludp_uuid owner_id, lludp_uuid folder_id,
                           const struct inventory_visitor *visitor,
                           struct inventory_summary *summary, struct error *error);

/* Ids that the owner does not have are passed over. */
bool inventory_list_items(struct db *db, lludp_uuid owner_id, const lludp_uuid *ids, size_t count,
                          const struct inventory_visitor *visitor, struct error *error);

/* The items that the Current Outfit folder links to: wearables and attachments. */
bool inventory_list_worn(struct db *db, lludp_uuid owner_id,
                         const struct inventory_visitor *visitor, struct error *error);

/* The root, or the system folder of that type. */
bool inventory_find_system_folder(struct db *db, lludp_uuid owner_id, enum folder_type type,
                                  lludp_uuid *folder_id, struct error *error);

/* Sets `version`, and `id` if that is null. A second system folder of a type becomes a plain one,
 * since viewers reject such an inventory. Repeating a creation changes nothing and succeeds. An
 * unknown parent is ERROR_NOT_FOUND; a bad name or a used id is ERROR_REFUSED. */
bool inventory_create_folder(struct db *db, lludp_uuid owner_id, struct inventory_folder *folder,
                             struct error *error);

/* Adds an item or a link for `item->owner_id`. Fails as inventory_create_folder does. */
bool inventory_create_item(struct db *db, const struct inventory_item *item, struct error *error);

/* The root and system folders of a new account, and the library of a fresh world. */
bool inventory_create_skeleton(struct db *db, lludp_uuid owner_id, struct error *error);
bool inventory_create_library(struct db *db, struct error *error);
