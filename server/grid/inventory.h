/* Each account's folders and items, and the library that everybody may read.
 *
 * Every function sees only the rows of `owner_id`: pass the session's agent, or
 * INVENTORY_LIBRARY_OWNER to read the library, never an owner that a viewer named. Viewers refetch
 * a folder only when its version differs, so every change to its children raises it by one.
 *
 * A change that fails with ERROR_NOT_FOUND or ERROR_REFUSED has written nothing, and leaves an
 * enclosing transaction usable. */
#pragma once

#include "base/permissions.h"
#include "grid/assets.h"

enum {
    INVENTORY_MAX_NAME_BYTES = 254, /* also of descriptions; what the UDP messages can carry */
    INVENTORY_MAX_FOLDERS = 50000,  /* per account */
    INVENTORY_MAX_ITEMS = 500000,   /* per account, links included */
    INVENTORY_MAX_DEPTH = 100,      /* folders from the root to the deepest, both counted */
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

/* What an item is to its user. */
enum inventory_type {
    INVENTORY_NONE = -1,
    INVENTORY_TEXTURE = 0,
    INVENTORY_SOUND = 1,
    INVENTORY_CALLING_CARD = 2,
    INVENTORY_LANDMARK = 3,
    INVENTORY_OBJECT = 6,
    INVENTORY_NOTECARD = 7,
    INVENTORY_FOLDER = 8,
    INVENTORY_SCRIPT = 10,
    INVENTORY_SNAPSHOT = 15,
    INVENTORY_ATTACHMENT = 17,
    INVENTORY_WEARABLE = 18,
    INVENTORY_ANIMATION = 19,
    INVENTORY_GESTURE = 20,
    INVENTORY_MESH = 22,
    INVENTORY_SETTINGS = 25,
    INVENTORY_MATERIAL = 26,
};

/* In an item's flags. */
enum {
    ITEM_SUBTYPE_BITS = 0xFF, /* the kind of wearable or setting; an object's attachment point */
    ITEM_GESTURE_ACTIVE = 1,
    ITEM_SEVERAL_OBJECTS = 0x200000,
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

static inline bool inventory_is_link(const struct inventory_item *item)
{
    return item->asset_type == ASSET_LINK || item->asset_type == ASSET_FOLDER_LINK;
}

/* As viewers do, the owner gets no right that the base mask lacks. */
static inline uint32_t inventory_owner_rights(const struct inventory_item *item)
{
    return item->base_mask & item->owner_mask;
}

static inline struct permissions inventory_masks(const struct inventory_item *item)
{
    return (struct permissions){item->base_mask, item->owner_mask, item->group_mask,
                                item->everyone_mask, item->next_owner_mask};
}

static inline void inventory_set_masks(struct inventory_item *item, struct permissions masks)
{
    item->base_mask = masks.base;
    item->owner_mask = masks.owner;
    item->group_mask = masks.group;
    item->everyone_mask = masks.everyone;
    item->next_owner_mask = masks.next_owner;
}

/* A row with its own text, to which the row points: copy one with inventory_keep_...(), never by
 * assignment. */
struct kept_item {
    struct inventory_item item;
    char name[INVENTORY_MAX_NAME_BYTES + 1], description[INVENTORY_MAX_NAME_BYTES + 1];
};

struct kept_folder {
    struct inventory_folder folder;
    char name[INVENTORY_MAX_NAME_BYTES + 1];
};

/* An item's text is cut to fit and made one line, which a prim's need not be. */
void inventory_keep_item(struct kept_item *kept, const struct inventory_item *item);
void inventory_keep_folder(struct kept_folder *kept, const struct inventory_folder *folder);

/* ERROR_NOT_FOUND if the owner has no such thing. A link is given as it is. */
bool inventory_get_item(struct db *db, lludp_uuid owner_id, lludp_uuid id, struct kept_item *kept,
                        struct error *error);
bool inventory_get_folder(struct db *db, lludp_uuid owner_id, lludp_uuid id,
                          struct kept_folder *kept, struct error *error);

/* As inventory_get_item, but a link to an item gives that item. */
bool inventory_get_target(struct db *db, lludp_uuid owner_id, lludp_uuid id, struct kept_item *kept,
                          struct error *error);

/* As inventory_get_target, or else the library's item of that id. */
bool inventory_get_readable(struct db *db, lludp_uuid owner_id, lludp_uuid id,
                            struct kept_item *kept, struct error *error);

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

bool inventory_list_active_gestures(struct db *db, lludp_uuid owner_id,
                                    const struct inventory_visitor *visitor, struct error *error);

/* The root counts as a system folder. */
bool inventory_is_system_type(enum folder_type type);

/* The root, or the system folder of that type. */
bool inventory_find_system_folder(struct db *db, lludp_uuid owner_id, enum folder_type type,
                                  lludp_uuid *folder_id, struct error *error);

/* Sets `version`, and `id` if that is null. A second system folder of a type becomes a plain one,
 * since viewers reject such an inventory. Repeating a creation changes nothing and succeeds. An
 * unknown parent is ERROR_NOT_FOUND; a bad name or a used id is ERROR_REFUSED. */
bool inventory_create_folder(struct db *db, lludp_uuid owner_id, struct inventory_folder *folder,
                             struct error *error);

/* Sets the name, type and parent. Refused for the root and system folders, and for a parent that is
 * the folder itself or inside it. */
bool inventory_update_folder(struct db *db, lludp_uuid owner_id,
                             const struct inventory_folder *folder, struct error *error);

/* Delete what a folder holds, or that and the folder. Each call deletes at most
 * INVENTORY_PURGE_ROWS, so that other commits get their turn: repeat it until `*is_done`. */
enum { INVENTORY_PURGE_ROWS = 2000 };
bool inventory_purge_folder(struct db *db, lludp_uuid owner_id, lludp_uuid id, bool *is_done,
                            struct error *error);
bool inventory_remove_folder(struct db *db, lludp_uuid owner_id, lludp_uuid id, bool *is_done,
                             struct error *error);

/* For when a viewer has counted more changes than were made. An unknown folder is passed over. */
bool inventory_raise_version(struct db *db, lludp_uuid owner_id, lludp_uuid folder_id, int steps,
                             struct error *error);

/* A new item of the owner's own making, dated now, with a new id and every right for the owner and
 * the next. Nothing is stored: the caller sets the asset and the folder, and creates it. */
struct inventory_item inventory_new_item(lludp_uuid owner_id, enum asset_type asset_type,
                                         int32_t inventory_type, const char *name);

/* Keeps `item->folder_id` if the owner has that folder, and otherwise sets it to the system folder
 * for the item's kind. */
bool inventory_choose_folder(struct db *db, struct inventory_item *item, struct error *error);

/* Adds an item or a link for `item->owner_id`. Fails as inventory_create_folder does. */
bool inventory_create_item(struct db *db, const struct inventory_item *item, struct error *error);
/* The same, even into an inventory that has its limit of items. */
bool inventory_force_item(struct db *db, const struct inventory_item *item, struct error *error);

/* Gives an item another asset or other flags. These two check no rights. */
bool inventory_set_asset(struct db *db, lludp_uuid owner_id, lludp_uuid id, lludp_uuid asset_id,
                         struct error *error);
bool inventory_set_flags(struct db *db, lludp_uuid owner_id, lludp_uuid id, uint32_t flags,
                         struct error *error);

/* Stores every field of an item that `item->owner_id` already has, and checks no rights. */
bool inventory_replace_item(struct db *db, const struct inventory_item *item, struct error *error);

/* Of an item or a link. Links to it stay, and are broken. */
bool inventory_remove_item(struct db *db, lludp_uuid owner_id, lludp_uuid id, struct error *error);

/* The root and system folders of a new account, and the library of a fresh world. */
bool inventory_create_skeleton(struct db *db, lludp_uuid owner_id, struct error *error);
bool inventory_create_library(struct db *db, struct error *error);
