/* Items and folders as an IAR spells them: an item is an XML file, and a folder only a part of the
 * entries' names, "NAME__ID/". */
#pragma once

#include "formats/binding.h"
#include "grid/inventory.h"

#define IAR_INVENTORY_FOLDER "inventory/"
#define IAR_ITEM_ROOT "InventoryItem"

/* The text is owned, and `item` points to it. */
struct iar_item {
    struct inventory_item item;
    char *name, *description;
    char *creator; /* an id, "ospa:n=First Last" or anything else */
};

/* `item` starts as zeros, and is freed whatever the result. An unreadable one is ERROR_REFUSED. */
bool iar_item_read(struct reading *reading, const struct xml_node *root, struct iar_item *item,
                   struct error *error);
void iar_item_free(struct iar_item *item);

void iar_item_write(struct buffer *out, const struct inventory_item *item);

/* Appends "NAME__ID". */
void iar_name_write(struct buffer *out, const char *name, lludp_uuid id);

/* Reads one part of an entry's name. The id is null if it has none. The name is cut to fit, and
 * made one line of UTF-8. */
void iar_name_read(const char *part, size_t length, struct kept_folder *folder);
