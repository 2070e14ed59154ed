/* Scripts and viewers know the items of a prim by name, so no two get the same. */
#include "world/prim_items.h"

#include <stdio.h>
#include <stdlib.h>

#include "base/text.h"

enum { NAME_SIZE = PRIM_MAX_TEXT_BYTES + 1, NUMBER_SIZE = sizeof " 10000" };

static void note_change(struct prim *prim)
{
    prim->contents_serial++;
    prim->flags &= ~(uint32_t)LLUDP_OBJECT_INVENTORY_EMPTY;
    if (prim->item_count == 0)
        prim->flags |= LLUDP_OBJECT_INVENTORY_EMPTY;
}

/* Of a name that is `stem`, a space and a number; otherwise 0. */
static unsigned long number_after(const char *stem, const char *name)
{
    const size_t length = strlen(stem);
    if (strncmp(name, stem, length) != 0 || name[length] != ' ')
        return 0;
    char *end;
    const unsigned long number = strtoul(name + length + 1, &end, 10);
    return *end == '\0' && number <= PRIM_MAX_ITEMS ? number : 0;
}

static void choose_name(const struct prim *prim, const struct prim_item *self, const char *wanted,
                        char name[NAME_SIZE])
{
    char stem[NAME_SIZE - NUMBER_SIZE];
    text_copy(name, NAME_SIZE, wanted);
    text_copy(stem, sizeof stem, wanted);
    bool is_taken = false, is_used[PRIM_MAX_ITEMS + 2] = {0};
    for (const struct prim_item *item = prim->items; item < prim->items + prim->item_count;
         item++) {
        if (item == self)
            continue;
        is_taken = is_taken || strcmp(item->name, name) == 0;
        is_used[number_after(stem, item->name)] = true;
    }
    uint16_t number = 1;
    while (is_used[number])
        number++;
    if (is_taken)
        snprintf(name, NAME_SIZE, "%s %u", stem, number);
}

/* Changes both or neither. */
static bool set_text(struct prim_item *item, const char *name, const char *description,
                     struct error *error)
{
    char fitting[NAME_SIZE];
    text_copy(fitting, sizeof fitting, description);
    char *new_name = strdup(name), *new_description = strdup(fitting);
    const bool is_set = new_name && new_description;
    free(is_set ? item->name : new_name);
    free(is_set ? item->description : new_description);
    if (!is_set)
        return error_no_memory(error);
    item->name = new_name;
    item->description = new_description;
    return true;
}

bool prim_items_add(struct prim *prim, const struct prim_item *item, struct error *error)
{
    struct prim_item *added = prim_add_item(prim, error);
    if (!added)
        return false;
    *added = *item;
    added->name = added->description = NULL;
    char name[NAME_SIZE];
    choose_name(prim, added, item->name, name);
    if (!set_text(added, name, item->description, error)) {
        prim->item_count--;
        return false;
    }
    note_change(prim);
    return true;
}

void prim_items_remove(struct prim *prim, struct prim_item *item)
{
    free(item->name);
    free(item->description);
    prim->item_count--;
    memmove(item, item + 1, (size_t)(prim->items + prim->item_count - item) * sizeof *item);
    note_change(prim);
}

bool prim_items_update(struct prim *prim, struct prim_item *item, const struct prim_item *wanted,
                       struct error *error)
{
    char name[NAME_SIZE];
    choose_name(prim, item, wanted->name, name);
    const bool is_renamed = strcmp(wanted->name, item->name) != 0;
    if (!set_text(item, is_renamed ? name : item->name, wanted->description, error))
        return false;
    item->permissions = wanted->permissions;
    note_change(prim);
    return true;
}

static void take_contents(struct prim *prim, const struct prim *from)
{
    const uint32_t empty = LLUDP_OBJECT_INVENTORY_EMPTY;
    prim->items = from->items;
    prim->item_count = from->item_count;
    prim->contents_serial = from->contents_serial;
    prim->flags = (prim->flags & ~empty) | (from->flags & empty);
}

void prim_items_swap(struct prim *a, struct prim *b)
{
    const struct prim was = *a;
    take_contents(a, b);
    take_contents(b, &was);
}
