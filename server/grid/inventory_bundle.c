#include "grid/inventory_bundle.h"

#include <stdlib.h>
#include <string.h>

#include "base/array.h"

struct reading {
    struct inventory_bundle *bundle;
    lludp_uuid folder_id; /* that is being listed */
    bool lacks_memory;
};

static bool has_room(struct inventory_bundle *bundle)
{
    bundle->is_cut |= bundle->folder_count + bundle->item_count == BUNDLE_MAX_ENTRIES;
    return !bundle->is_cut;
}

static void add_folder(const struct inventory_folder *folder, void *context)
{
    struct reading *reading = context;
    struct inventory_bundle *bundle = reading->bundle;
    if (!has_room(bundle))
        return;
    struct kept_folder *folders =
        array_extend(bundle->folders, bundle->folder_count, sizeof *folders);
    reading->lacks_memory |= !folders;
    if (folders) {
        bundle->folders = folders;
        inventory_keep_folder(&folders[bundle->folder_count++], folder);
    }
}

/* A listing also has the targets of links, which lie elsewhere. */
static void add_item(const struct inventory_item *item, void *context)
{
    struct reading *reading = context;
    struct inventory_bundle *bundle = reading->bundle;
    if (!lludp_uuid_equal(item->folder_id, reading->folder_id) || !has_room(bundle))
        return;
    struct kept_item *items = array_extend(bundle->items, bundle->item_count, sizeof *items);
    reading->lacks_memory |= !items;
    if (items) {
        bundle->items = items;
        inventory_keep_item(&items[bundle->item_count++], item);
    }
}

static bool read_rows(struct db *db, lludp_uuid owner_id, lludp_uuid id, struct reading *reading,
                      struct error *error)
{
    struct kept_item item;
    if (inventory_get_item(db, owner_id, id, &item, error)) {
        reading->folder_id = item.item.folder_id;
        add_item(&item.item, reading);
        return true;
    }
    struct kept_folder top;
    if (error->kind != ERROR_NOT_FOUND || !inventory_get_folder(db, owner_id, id, &top, error))
        return false;
    add_folder(&top.folder, reading);
    const struct inventory_bundle *bundle = reading->bundle;
    const struct inventory_visitor visitor = {add_folder, add_item, reading};
    for (size_t i = 0; i < bundle->folder_count && !bundle->is_cut; i++) {
        struct inventory_summary summary;
        reading->folder_id = bundle->folders[i].folder.id;
        if (!inventory_list_folder(db, owner_id, reading->folder_id, &visitor, &summary, error))
            return false;
    }
    return true;
}

bool inventory_bundle_read(struct db *db, lludp_uuid owner_id, lludp_uuid id,
                           struct inventory_bundle *bundle, struct error *error)
{
    inventory_bundle_free(bundle);
    struct reading reading = {.bundle = bundle};
    const bool is_read = read_rows(db, owner_id, id, &reading, error);
    /* The rows moved as the arrays grew. */
    for (size_t i = 0; i < bundle->folder_count; i++)
        bundle->folders[i].folder.name = bundle->folders[i].name;
    for (size_t i = 0; i < bundle->item_count; i++) {
        bundle->items[i].item.name = bundle->items[i].name;
        bundle->items[i].item.description = bundle->items[i].description;
    }
    return is_read && (!reading.lacks_memory || error_no_memory(error));
}

void inventory_bundle_free(struct inventory_bundle *bundle)
{
    free(bundle->folders);
    free(bundle->items);
    memset(bundle, 0, sizeof *bundle);
}
