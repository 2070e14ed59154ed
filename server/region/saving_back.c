/* The item takes the object's masks with its asset, or it could carry off what has since been put
 * into the object with fewer rights. */
#include "region/saving_back.h"

#include "region/authority.h"
#include "region/contents.h"
#include "world/prim_items.h"

/* NULL on failure. */
static struct prim *find_holder(const struct region *region, const struct agent *agent,
                                const struct saving_back *saving, lludp_uuid owner_id,
                                struct error *error)
{
    struct prim *holder = authority_find_prim_by_id(region, agent, saving->holder_id);
    if (!holder || !prim_find_item(holder, saving->item_id))
        error_set_kind(error, ERROR_NOT_FOUND, "no object here holds the item that it came from");
    else if (!lludp_uuid_equal(holder->object->owner_id, owner_id))
        error_set_kind(error, ERROR_REFUSED, "the object that it came from has another owner");
    else if (authority_over_object(region, agent, holder, ACTION_CHANGE_CONTENTS, error))
        return holder;
    return NULL;
}

bool saving_back_begin(const struct region *region, const struct agent *agent,
                       const struct prim *prim, struct saving_back *saving, struct error *error)
{
    if (!authority_over_object(region, agent, prim, ACTION_COPY, error) ||
        !authority_over_object(region, agent, prim, ACTION_TAKE, error))
        return false;
    const struct object *object = prim->object;
    *saving = (struct saving_back){.holder_id = object->holder_id, .item_id = object->item_id};
    if (!find_holder(region, agent, saving, object->owner_id, error))
        return false;
    saving->copy = object_copy(object, error);
    return saving->copy != NULL;
}

bool saving_back_write(struct db *db, struct saving_back *saving, struct error *error)
{
    const struct packing packing = {.owner_id = ownership_keeper_id(saving->copy)};
    return object_item_pack(db, OBJECT_SET_OF(saving->copy), &packing, &saving->packed, error);
}

bool saving_back_apply(struct region *region, const struct agent *agent, struct saving_back *saving,
                       struct error *error)
{
    struct prim *holder = find_holder(region, agent, saving, saving->copy->owner_id, error);
    if (!holder)
        return false;
    const struct inventory_item *packed = &saving->packed.item;
    struct prim_item *item = prim_find_item(holder, saving->item_id);
    struct prim_item wanted = *item;
    wanted.description = saving->packed.description;
    wanted.permissions = inventory_masks(packed);
    if (!prim_items_update(holder, item, &wanted, error))
        return false;
    item->asset_id = packed->asset_id;
    item->flags = packed->flags;
    contents_publish(region, holder, 0);
    return true;
}

void saving_back_free(struct saving_back *saving)
{
    object_destroy(saving->copy);
}
