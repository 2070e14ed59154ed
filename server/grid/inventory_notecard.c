/* A notecard is text that a client wrote, so what it says of its items is checked when it is
 * uploaded. A stored one, which passed that or came from the operator's archive, is believed. */
#include "grid/inventory_notecard.h"

#include <stdlib.h>

#include "base/array.h"
#include "base/clock.h"
#include "base/random.h"
#include "base/text.h"
#include "grid/asset_access.h"
#include "grid/inventory_start.h"

enum { HEXADECIMAL = 16 };

/* Fixed by the format. */
static const lludp_uuid SHADOW_KEY = {{0x3c, 0x11, 0x5e, 0x51, 0x04, 0xf4, 0x52, 0x3c, 0x9f, 0xa6,
                                       0x98, 0xaf, 0xf1, 0x03, 0x47, 0x30}};

lludp_uuid notecard_unshadow(lludp_uuid shadow_id)
{
    for (size_t i = 0; i < sizeof shadow_id.bytes; i++)
        shadow_id.bytes[i] ^= SHADOW_KEY.bytes[i];
    return shadow_id;
}

static void read_id(const char *value, void *id)
{
    lludp_uuid_parse(value, strlen(value), id);
}

static void read_shadow(const char *value, void *id)
{
    read_id(value, id);
    *(lludp_uuid *)id = notecard_unshadow(*(lludp_uuid *)id);
}

static void read_mask(const char *value, void *mask)
{
    *(uint32_t *)mask = (uint32_t)strtoul(value, NULL, HEXADECIMAL);
}

static void read_text(const char *value, void *text)
{
    text_copy(text, INVENTORY_MAX_NAME_BYTES + 1, value);
    ((char *)text)[strcspn(text, "|")] = '\0';
}

/* Every other type is taken from the asset. */
static void read_type(const char *value, void *type)
{
    *(enum asset_type *)type = strcmp(value, "callcard") == 0 ? ASSET_CALLING_CARD : ASSET_UNKNOWN;
}

static const struct field {
    const char *key;
    void (*read)(const char *value, void *member);
    size_t offset;
} FIELDS[] = {
    {"item_id", read_id, offsetof(struct kept_item, item.id)},
    {"owner_id", read_id, offsetof(struct kept_item, item.owner_id)},
    {"creator_id", read_id, offsetof(struct kept_item, item.creator_id)},
    {"asset_id", read_id, offsetof(struct kept_item, item.asset_id)},
    {"shadow_id", read_shadow, offsetof(struct kept_item, item.asset_id)},
    {"base_mask", read_mask, offsetof(struct kept_item, item.base_mask)},
    {"owner_mask", read_mask, offsetof(struct kept_item, item.owner_mask)},
    {"next_owner_mask", read_mask, offsetof(struct kept_item, item.next_owner_mask)},
    {"type", read_type, offsetof(struct kept_item, item.asset_type)},
    {"flags", read_mask, offsetof(struct kept_item, item.flags)},
    {"name", read_text, offsetof(struct kept_item, name)},
    {"desc", read_text, offsetof(struct kept_item, description)},
};

/* The array moves as it grows, so an item's text is read from beside it, not through its pointers.
 */
struct embedded {
    struct kept_item *items;
    size_t count;
};

static bool add_item(struct embedded *embedded, struct error *error)
{
    if (embedded->count == NOTECARD_MAX_ITEMS)
        return error_set_kind(error, ERROR_REFUSED, "a notecard can hold at most %d items",
                              NOTECARD_MAX_ITEMS);
    struct kept_item *items = array_extend(embedded->items, embedded->count, sizeof *items);
    if (!items)
        return error_no_memory(error);
    *embedded = (struct embedded){items, embedded->count + 1};
    return true;
}

/* Items are lines of a key, a tab and a value. They come before the notecard's own text. */
static bool parse(lludp_bytes content, struct embedded *embedded, struct error *error)
{
    static const char TEXT_FOLLOWS[] = "Text length";
    char *text = strndup((const char *)content.data, content.size), *rest;
    if (!text)
        return error_no_memory(error);
    bool is_parsed = true;
    for (char *line = strtok_r(text, "\r\n", &rest); line && is_parsed;
         line = strtok_r(NULL, "\r\n", &rest)) {
        const char *key = line + strspn(line, " \t");
        if (strncmp(key, TEXT_FOLLOWS, strlen(TEXT_FOLLOWS)) == 0)
            break;
        char *value = strchr(key, '\t');
        if (value)
            *value++ = '\0';
        if (strcmp(key, "inv_item") == 0)
            is_parsed = add_item(embedded, error);
        for (size_t i = 0; value && embedded->count && i < sizeof FIELDS / sizeof FIELDS[0]; i++) {
            if (strcmp(key, FIELDS[i].key) == 0)
                FIELDS[i].read(value,
                               (char *)&embedded->items[embedded->count - 1] + FIELDS[i].offset);
        }
    }
    free(text);
    return is_parsed;
}

static bool load(struct db *db, lludp_uuid asset_id, struct embedded *embedded, struct error *error)
{
    struct asset asset;
    if (!assets_load(db, asset_id, &asset, error))
        return false;
    const bool is_parsed = asset.type != ASSET_NOTECARD ||
                           parse((lludp_bytes){asset.data, asset.size}, embedded, error);
    free(asset.data);
    return is_parsed;
}

static const struct kept_item *find(const struct embedded *embedded, lludp_uuid id)
{
    for (size_t i = 0; i < embedded->count; i++) {
        if (lludp_uuid_equal(embedded->items[i].item.id, id))
            return &embedded->items[i];
    }
    return NULL;
}

static uint32_t next_owner_rights(const struct inventory_item *item)
{
    return inventory_owner_rights(item) & item->next_owner_mask;
}

static bool is_true_to(const struct kept_item *claim, const struct kept_item *original)
{
    const struct inventory_item *said = &claim->item, *real = &original->item;
    const uint32_t gained = (inventory_owner_rights(said) & ~inventory_owner_rights(real)) |
                            (next_owner_rights(said) & ~next_owner_rights(real));
    return !inventory_is_link(real) && real->asset_type != ASSET_CALLING_CARD &&
           !(gained & (PERMISSION_COPY | PERMISSION_MODIFY | PERMISSION_TRANSFER)) &&
           lludp_uuid_equal(said->asset_id, real->asset_id) &&
           lludp_uuid_equal(said->owner_id, real->owner_id) &&
           lludp_uuid_equal(said->creator_id, real->creator_id) &&
           (inventory_owner_rights(real) & PERMISSION_MODIFY ||
            strcmp(claim->name, original->name) == 0);
}

/* Viewers give calling cards and landmarks every right, whatever the server says. */
static bool check_claim(struct db *db, lludp_uuid author_id, const struct kept_item *claim,
                        const struct embedded *before, struct error *error)
{
    const struct kept_item *earlier = find(before, claim->item.id);
    if (claim->item.asset_type == ASSET_CALLING_CARD || (earlier && is_true_to(claim, earlier)))
        return true;
    enum asset_type type = ASSET_UNKNOWN;
    if (!assets_find_type(db, claim->item.asset_id, &type, error) && error->kind != ERROR_NOT_FOUND)
        return false;
    if (type == ASSET_LANDMARK)
        return true;
    struct kept_item original;
    const bool exists = inventory_get_readable(db, author_id, claim->item.id, &original, error);
    if (!exists && error->kind != ERROR_NOT_FOUND)
        return false;
    return (exists && is_true_to(claim, &original)) ||
           error_set_kind(error, ERROR_REFUSED,
                          "\"%s\" is not as it is in your inventory; take it out of the notecard",
                          claim->name);
}

bool notecard_check_items(struct db *db, lludp_uuid author_id, lludp_bytes text,
                          lludp_uuid replaced_id, struct error *error)
{
    struct embedded claims = {0}, before = {0};
    bool is_true = parse(text, &claims, error) &&
                   (claims.count == 0 || load(db, replaced_id, &before, error) ||
                    error->kind == ERROR_NOT_FOUND);
    for (size_t i = 0; is_true && i < claims.count; i++)
        is_true = check_claim(db, author_id, &claims.items[i], &before, error);
    free(claims.items);
    free(before.items);
    return is_true;
}

static bool read_embedded(struct db *db, const struct inventory_item *notecard,
                          const struct inventory_item *wanted, struct kept_item *copy,
                          struct error *error)
{
    if (notecard->asset_type != ASSET_NOTECARD ||
        !asset_may_be_read(ASSET_NOTECARD, inventory_owner_rights(notecard)))
        return error_set_kind(error, ERROR_REFUSED, "%s is not a notecard that you may read",
                              notecard->name);
    struct embedded embedded = {0};
    const bool is_loaded = load(db, notecard->asset_id, &embedded, error);
    const struct kept_item *found = is_loaded ? find(&embedded, wanted->id) : NULL;
    const bool is_found = found != NULL;
    if (is_found) {
        struct inventory_item item = found->item;
        item.name = found->name;
        item.description = found->description;
        inventory_keep_item(copy, &item);
    } else if (is_loaded) {
        error_set_kind(error, ERROR_NOT_FOUND, "the notecard holds no such item; save it first");
    }
    free(embedded.items);
    return is_found;
}

static bool find_type(struct db *db, struct inventory_item *item, struct error *error)
{
    if (item->asset_type == ASSET_CALLING_CARD)
        item->asset_id = (lludp_uuid){{0}};
    else if (!assets_find_type(db, item->asset_id, &item->asset_type, error))
        return false;
    item->inventory_type = inventory_type_for(item->asset_type, INVENTORY_NONE);
    return item->inventory_type != INVENTORY_NONE ||
           error_set_kind(error, ERROR_REFUSED, "%s is of an unknown kind", item->name);
}

bool notecard_copy_item(struct db *db, const struct inventory_item *notecard,
                        const struct inventory_item *wanted, struct kept_item *copy,
                        struct error *error)
{
    struct inventory_item *item = &copy->item;
    if (!read_embedded(db, notecard, wanted, copy, error) || !find_type(db, item, error))
        return false;
    const bool is_handed_on = !lludp_uuid_equal(item->owner_id, wanted->owner_id);
    /* A notecard can be copied from again and again, so the next owner too must be free to copy. */
    const uint32_t rights = is_handed_on ? next_owner_rights(item) : inventory_owner_rights(item);
    if (!(rights & PERMISSION_COPY) ||
        (is_handed_on && !(inventory_owner_rights(item) & PERMISSION_TRANSFER)))
        return error_set_kind(error, ERROR_REFUSED, "you have no permission to copy %s",
                              item->name);
    if (is_handed_on && item->asset_type == ASSET_OBJECT)
        item->flags |= ITEM_PASSED_ON;
    if (is_handed_on) {
        item->last_owner_id = item->owner_id;
        item->base_mask = item->owner_mask = item->next_owner_mask = rights;
    }
    if (item->asset_type == ASSET_GESTURE)
        item->flags &= ~(uint32_t)ITEM_GESTURE_ACTIVE;
    item->id = random_uuid();
    item->owner_id = wanted->owner_id;
    item->folder_id = wanted->folder_id;
    item->created_unix_s = clock_unix_s();
    return true;
}

bool inventory_copy_from_notecard(struct db *db, lludp_uuid notecard_id,
                                  const struct inventory_item *wanted, struct kept_item *copy,
                                  struct error *error)
{
    struct kept_item notecard;
    return inventory_get_readable(db, wanted->owner_id, notecard_id, &notecard, error) &&
           notecard_copy_item(db, &notecard.item, wanted, copy, error) &&
           inventory_choose_folder(db, &copy->item, error) &&
           inventory_create_item(db, &copy->item, error);
}
