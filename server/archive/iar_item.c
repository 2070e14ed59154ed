/* Reads and writes the items of an IAR, and the names of its entries. */
#include "archive/iar_item.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/text.h"
#include "formats/xml_writer.h"

enum { ID_LENGTH = 36, NUMBER_SIZE = 24, MAX_CHARACTER_BYTES = 4 };

static const char SEPARATOR[] = "__";

static const struct escape {
    char character;
    const char *spelling;
} ESCAPES[] = {{'&', "&amp;"}, {'/', "&#47;"}};
enum { ESCAPE_COUNT = sizeof ESCAPES / sizeof ESCAPES[0] };

#define TEXT(element, member)                                                                      \
    {                                                                                              \
        element, bind_text, MEMBER_OF(struct iar_item, member),                                    \
            .argument = INVENTORY_MAX_NAME_BYTES                                                   \
    }
#define FIELD(element, reader, member)                                                             \
    {                                                                                              \
        element, reader, MEMBER_OF(struct iar_item, item.member)                                   \
    }

/* OpenSimulator neither writes nor minds the last two. */
static const struct binding ITEM[] = {
    TEXT("Name", name),
    TEXT("Description", description),
    TEXT("CreatorUUID", creator),
    FIELD("ID", bind_id, id),
    FIELD("Owner", bind_id, owner_id),
    FIELD("InvType", bind_integer, inventory_type),
    FIELD("CreationDate", bind_integer, created_unix_s),
    FIELD("AssetType", bind_integer, asset_type),
    FIELD("AssetID", bind_id, asset_id),
    FIELD("SaleType", bind_integer, sale_type),
    FIELD("SalePrice", bind_integer, sale_price),
    FIELD("BasePermissions", bind_integer, base_mask),
    FIELD("CurrentPermissions", bind_integer, owner_mask),
    FIELD("EveryOnePermissions", bind_integer, everyone_mask),
    FIELD("NextPermissions", bind_integer, next_owner_mask),
    FIELD("Flags", bind_integer, flags),
    FIELD("GroupID", bind_id, group_id),
    FIELD("GroupPermissions", bind_integer, group_mask),
    FIELD("LastOwner", bind_id, last_owner_id),
    {0},
};

static const char *one_line(struct reading *reading, const char *element, char *text)
{
    if (text && text_make_printable(text)) {
        struct error change;
        error_set(&change, "%s was made one line", element);
        reading_note_mended(reading, &change);
    }
    return text ? text : "";
}

bool iar_item_read(struct reading *reading, const struct xml_node *root, struct iar_item *item,
                   struct error *error)
{
    struct inventory_item *fields = &item->item;
    fields->asset_type = ASSET_UNKNOWN;
    fields->base_mask = fields->owner_mask = fields->next_owner_mask = PERMISSION_ALL;
    if (!bindings_read(reading, root, ITEM, item, NULL, error))
        return false;
    fields->name = one_line(reading, "Name", item->name);
    fields->description = one_line(reading, "Description", item->description);
    return (fields->asset_type >= 0 && fields->asset_type <= INT8_MAX) ||
           error_set_kind(error, ERROR_REFUSED, "its AssetType is missing or unknown");
}

void iar_item_free(struct iar_item *item)
{
    free(item->name);
    free(item->description);
    free(item->creator);
}

static void write_text(struct buffer *out, const char *element, const char *text)
{
    buffer_append_text(out, "  ");
    xml_write_text(out, element, text);
    buffer_append_text(out, "\n");
}

/* XML cannot hold U+FFFE and U+FFFF, so they become U+FFFD. */
static void write_users_text(struct buffer *out, const char *element, const char *text)
{
    char copy[INVENTORY_MAX_NAME_BYTES + 1];
    text_copy(copy, sizeof copy, text);
    for (char *at = copy; (at = strstr(at, "\xEF\xBF")); at += 2) {
        if (at[2] == '\xBE' || at[2] == '\xBF')
            at[2] = '\xBD';
    }
    write_text(out, element, copy);
}

static void write_integer(struct buffer *out, const char *element, int64_t value)
{
    char text[NUMBER_SIZE];
    snprintf(text, sizeof text, "%" PRId64, value);
    write_text(out, element, text);
}

static void write_id(struct buffer *out, const char *element, lludp_uuid id)
{
    write_text(out, element, lludp_uuid_format(id).text);
}

void iar_item_write(struct buffer *out, const struct inventory_item *item)
{
    buffer_append_text(out, XML_DECLARATION "<" IAR_ITEM_ROOT ">\n");
    write_users_text(out, "Name", item->name);
    write_id(out, "ID", item->id);
    write_integer(out, "InvType", item->inventory_type);
    write_id(out, "CreatorUUID", item->creator_id);
    write_integer(out, "CreationDate", item->created_unix_s);
    write_id(out, "Owner", item->owner_id);
    write_users_text(out, "Description", item->description);
    write_integer(out, "AssetType", item->asset_type);
    write_id(out, "AssetID", item->asset_id);
    write_integer(out, "SaleType", item->sale_type);
    write_integer(out, "SalePrice", item->sale_price);
    write_integer(out, "BasePermissions", item->base_mask);
    write_integer(out, "CurrentPermissions", item->owner_mask);
    write_integer(out, "EveryOnePermissions", item->everyone_mask);
    write_integer(out, "NextPermissions", item->next_owner_mask);
    write_integer(out, "Flags", item->flags);
    write_id(out, "GroupID", item->group_id);
    write_text(out, "GroupOwned", item->is_group_owned ? "True" : "False");
    write_integer(out, "GroupPermissions", item->group_mask);
    write_id(out, "LastOwner", item->last_owner_id);
    buffer_append_text(out, "</" IAR_ITEM_ROOT ">\n");
}

void iar_name_write(struct buffer *out, const char *name, lludp_uuid id)
{
    for (; *name; name++) {
        const struct escape *escape = ESCAPES;
        while (escape < ESCAPES + ESCAPE_COUNT && escape->character != *name)
            escape++;
        if (escape < ESCAPES + ESCAPE_COUNT)
            buffer_append_text(out, escape->spelling);
        else
            buffer_append(out, name, 1);
    }
    buffer_append_text(out, SEPARATOR);
    buffer_append_text(out, lludp_uuid_format(id).text);
}

/* Takes one character from `*text`. */
static char unescape(const char **text, const char *end)
{
    for (size_t i = 0; i < ESCAPE_COUNT; i++) {
        const size_t length = strlen(ESCAPES[i].spelling);
        if ((size_t)(end - *text) >= length && memcmp(*text, ESCAPES[i].spelling, length) == 0) {
            *text += length;
            return ESCAPES[i].character;
        }
    }
    return *(*text)++;
}

void iar_name_read(const char *part, size_t length, struct kept_folder *folder)
{
    const size_t tail_length = strlen(SEPARATOR) + ID_LENGTH;
    const char *end = part + length;
    lludp_uuid id = {{0}};
    if (length >= tail_length && memcmp(end - tail_length, SEPARATOR, strlen(SEPARATOR)) == 0 &&
        lludp_uuid_parse(end - ID_LENGTH, ID_LENGTH, &id))
        end -= tail_length;
    /* With room to spare, so that the cut falls between characters. */
    char name[INVENTORY_MAX_NAME_BYTES + MAX_CHARACTER_BYTES + 1] = "";
    for (size_t i = 0; part < end && i < sizeof name - 1; i++)
        name[i] = unescape(&part, end);
    text_make_printable(name);
    inventory_keep_folder(folder,
                          &(struct inventory_folder){.id = id, .name = name, .type = FOLDER_PLAIN});
}
