/* Only the sale of an original reserves the object, so any number can buy copies at once. */
#include "region/object_sales.h"

#include "base/text.h"
#include "grid/gifts.h"
#include "grid/inventory_bundle.h"
#include "region/authority.h"
#include "region/contents.h"
#include "region/object_items.h"

enum { MAX_SOLD_ITEMS = BUNDLE_MAX_ENTRIES - 1 }; /* the viewer is sent them with their folder */

static size_t count_sold_items(const struct prim *root)
{
    size_t count = 0;
    for (size_t i = 0; i < root->item_count; i++)
        count += sales_include_item(&root->items[i]);
    return count;
}

bool object_sale_begin(struct region *region, struct agent *buyer, const struct prim *prim,
                       struct offer seen, lludp_uuid folder_id, struct object_sale *sale,
                       struct error *error)
{
    if (!authority_finds(buyer, prim, error) || !effort_remains(&buyer->effort, error))
        return false;
    effort_spend_on(&buyer->effort, prim->object, EFFORT_COPYING);
    if (!sales_allow_object(prim->object, &buyer->actor, seen, error))
        return false;
    struct object *object = prim->object;
    if (object->is_reserved)
        return error_set_kind(error, ERROR_REFUSED, "it is being sold, taken or changed");
    if (seen.type == SALE_OF_CONTENTS && count_sold_items(object_root(object)) > MAX_SOLD_ITEMS)
        return error_set_kind(error, ERROR_REFUSED, "it holds more than %d things", MAX_SOLD_ITEMS);
    *sale = (struct object_sale){
        .hold = &region->hold,
        .type = (enum sale_type)seen.type,
        .payment = {TRANSFER_OBJECT_SALE, buyer->actor.id, object->owner_id, seen.price,
                    sale->name},
        .folder_id = folder_id,
        .original = {.owner_id = buyer->actor.id, .group_id = buyer->actor.active_group_id},
    };
    const char *name = prim_text(object_root(object), PRIM_NAME);
    text_copy(sale->name, sizeof sale->name, *name ? name : "Object");
    text_make_printable(sale->name);
    if (sale->type != SALE_OF_ORIGINAL)
        sale->copy = object_copy(object, error);
    else if (conveyance_add(region, &sale->original, object, error))
        return true;
    else
        conveyance_finish(region, &sale->original, false);
    return sale->copy != NULL;
}

/* The asset is stored as the buyer gets it, so that it never holds more rights than were sold. */
static bool deliver_copy(struct db *db, const struct object_sale *sale, struct error *error)
{
    const struct packing packing = {.owner_id = sale->payment.payer_id};
    struct kept_item packed, given;
    ownership_pass(sale->copy, packing.owner_id);
    if (!object_item_pack(db, OBJECT_SET_OF(sale->copy), &packing, &packed, error))
        return false;
    packed.item.flags |= ITEM_PASSED_ON;
    return gifts_store_item(db, &packed.item, packing.owner_id, sale->folder_id, &given, error) &&
           gifts_announce(db, packing.owner_id, given.item.id, error);
}

static bool create_folder(struct db *db, const struct object_sale *sale,
                          struct inventory_folder *folder, struct error *error)
{
    const lludp_uuid buyer_id = sale->payment.payer_id;
    *folder = (struct inventory_folder){.name = sale->name, .type = FOLDER_PLAIN};
    return inventory_find_system_folder(db, buyer_id, FOLDER_ROOT, &folder->parent_id, error) &&
           inventory_create_folder(db, buyer_id, folder, error);
}

static bool deliver_contents(struct db *db, const struct object_sale *sale, struct error *error)
{
    const lludp_uuid buyer_id = sale->payment.payer_id;
    const struct prim *root = object_root(sale->copy);
    struct inventory_folder folder;
    bool is_delivered = create_folder(db, sale, &folder, error);
    for (size_t i = 0; is_delivered && i < root->item_count; i++) {
        if (!sales_include_item(&root->items[i]))
            continue;
        struct inventory_item item = contents_describe(root, &root->items[i]);
        /* The listing gives a group's items no owner. */
        item.owner_id = sale->payment.payee_id;
        if (!*item.name)
            item.name = "Item";
        struct kept_item given;
        is_delivered = gifts_store_item(db, &item, buyer_id, folder.id, &given, error);
    }
    return is_delivered && gifts_announce(db, buyer_id, folder.id, error);
}

bool object_sale_write(struct db *db, const struct object_sale *sale, struct error *error)
{
    if (!ledger_transfer(db, &sale->payment, error))
        return false;
    if (sale->type == SALE_OF_ORIGINAL)
        return conveyance_write(db, sale->hold, &sale->original, error);
    return regions_check_epoch(db, sale->hold, error) &&
           (sale->type == SALE_OF_COPY ? deliver_copy : deliver_contents)(db, sale, error);
}

void object_sale_finish(struct region *region, struct object_sale *sale, bool is_committed)
{
    conveyance_finish(region, &sale->original, is_committed);
    object_destroy(sale->copy);
}
