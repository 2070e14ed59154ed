/* A notecard is text that a client wrote, so what it says of an item proves nothing.
 *
 * The rights are therefore those of the item that was embedded, as it is stored now. If that item
 * has gone or changed, the notecard is believed only about kinds of asset that anyone may download
 * by id anyway. */
#include "grid/inventory_notecard.h"

#include <stdlib.h>

#include "base/clock.h"
#include "base/random.h"
#include "base/text.h"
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
    {"flags", read_mask, offsetof(struct kept_item, item.flags)},
    {"name", read_text, offsetof(struct kept_item, name)},
    {"desc", read_text, offsetof(struct kept_item, description)},
};

/* Items are lines of a key, a tab and a value. They come before the notecard's own text. */
static bool find_embedded(char *text, lludp_uuid id, struct kept_item *found, struct error *error)
{
    static const struct inventory_item BLANK = {.name = "", .description = ""};
    inventory_keep_item(found, &BLANK);
    char *rest;
    for (char *line = strtok_r(text, "\r\n", &rest); line; line = strtok_r(NULL, "\r\n", &rest)) {
        const char *key = line + strspn(line, " \t");
        char *value = strchr(key, '\t');
        if (value)
            *value++ = '\0';
        const bool is_last = strncmp(key, "Text length", strlen("Text length")) == 0;
        if (is_last || strcmp(key, "inv_item") == 0) {
            if (!lludp_uuid_is_null(id) && lludp_uuid_equal(found->item.id, id))
                return true;
            if (is_last)
                break;
            inventory_keep_item(found, &BLANK);
        }
        for (size_t i = 0; value && i < sizeof FIELDS / sizeof FIELDS[0]; i++) {
            if (strcmp(key, FIELDS[i].key) == 0)
                FIELDS[i].read(value, (char *)found + FIELDS[i].offset);
        }
    }
    return error_set_kind(error, ERROR_NOT_FOUND, "the notecard holds no such item; save it first");
}

static bool read_embedded(struct db *db, lludp_uuid notecard_id,
                          const struct inventory_item *wanted, struct kept_item *embedded,
                          struct error *error)
{
    struct kept_item notecard;
    if (!inventory_get_target(db, wanted->owner_id, notecard_id, &notecard, error) &&
        (error->kind != ERROR_NOT_FOUND ||
         !inventory_get_item(db, INVENTORY_LIBRARY_OWNER, notecard_id, &notecard, error)))
        return false;
    if (notecard.item.asset_type != ASSET_NOTECARD)
        return error_set_kind(error, ERROR_REFUSED, "%s is not a notecard", notecard.name);
    struct asset asset;
    if (!assets_load(db, notecard.item.asset_id, &asset, error))
        return false;
    char *text = strndup((const char *)asset.data, asset.size);
    free(asset.data);
    const bool is_found =
        text ? find_embedded(text, wanted->id, embedded, error) : error_no_memory(error);
    free(text);
    return is_found;
}

static bool verify(struct db *db, struct kept_item *embedded, struct error *error)
{
    struct inventory_item *item = &embedded->item;
    struct kept_item original;
    const bool exists = inventory_get_item(db, item->owner_id, item->id, &original, error);
    if (!exists && error->kind != ERROR_NOT_FOUND)
        return false;
    if (exists && !inventory_is_link(&original.item) &&
        lludp_uuid_equal(original.item.asset_id, item->asset_id)) {
        inventory_keep_item(embedded, &original.item);
        return true;
    }
    if (!assets_find_type(db, item->asset_id, &item->asset_type, error))
        return false;
    item->inventory_type = inventory_type_for(item->asset_type, INVENTORY_NONE);
    return (item->asset_type != ASSET_OBJECT && item->asset_type != ASSET_NOTECARD &&
            item->asset_type != ASSET_SCRIPT && item->inventory_type != INVENTORY_NONE) ||
           error_set_kind(error, ERROR_REFUSED,
                          "%s has been changed or deleted since it was put in the notecard",
                          item->name);
}

bool inventory_copy_from_notecard(struct db *db, lludp_uuid notecard_id,
                                  const struct inventory_item *wanted, struct kept_item *copy,
                                  struct error *error)
{
    if (!read_embedded(db, notecard_id, wanted, copy, error) || !verify(db, copy, error))
        return false;
    struct inventory_item *item = &copy->item;
    const bool is_handed_on = !lludp_uuid_equal(item->owner_id, wanted->owner_id);
    /* A notecard can be copied from again and again, so the next owner too must be free to copy. */
    const uint32_t rights =
        is_handed_on ? item->owner_mask & item->next_owner_mask : item->owner_mask;
    if (!(rights & PERMISSION_COPY) || (is_handed_on && !(item->owner_mask & PERMISSION_TRANSFER)))
        return error_set_kind(error, ERROR_REFUSED, "you have no permission to copy %s",
                              item->name);
    if (is_handed_on) {
        item->last_owner_id = item->owner_id;
        item->base_mask = item->owner_mask = item->next_owner_mask = rights & item->base_mask;
        item->group_mask = item->everyone_mask = 0;
        item->sale_type = 0;
    }
    if (item->asset_type == ASSET_GESTURE)
        item->flags &= ~(uint32_t)ITEM_GESTURE_ACTIVE;
    item->id = random_uuid();
    item->owner_id = wanted->owner_id;
    item->folder_id = wanted->folder_id;
    item->created_unix_s = clock_unix_s();
    return inventory_choose_folder(db, item, error) && inventory_create_item(db, item, error);
}
