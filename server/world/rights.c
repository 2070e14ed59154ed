/* Rights over objects, from their prims' permission masks. */
#include "world/rights.h"

uint32_t rights_of_owner(const struct object *object)
{
    const struct permissions *root = &object_root(object)->permissions;
    return root->base & root->owner;
}

uint32_t rights_of_everyone(const struct object *object)
{
    uint32_t rights = object_root(object)->permissions.everyone & rights_of_owner(object);
    if (!(rights_of_owner(object) & PERMISSION_TRANSFER))
        rights &= ~(uint32_t)PERMISSION_COPY; /* a stranger's copy would be a transfer */
    return rights & (PERMISSION_COPY | PERMISSION_MOVE);
}

struct permissions rights_as_item(const struct object *object)
{
    const uint32_t unaffected = ~(uint32_t)(PERMISSION_COPY | PERMISSION_TRANSFER);
    struct permissions masks = object_root(object)->permissions;
    for (size_t i = 0; i < object->prim_count; i++) {
        const struct prim *prim = object->prims[i];
        for (size_t j = 0; j < prim->item_count; j++) {
            const struct permissions *held = &prim->items[j].permissions;
            masks.base &= (held->base & held->owner) | unaffected;
            masks.next_owner &= held->next_owner | unaffected;
        }
    }
    masks.owner &= masks.base;
    masks.group &= masks.owner;
    masks.everyone &= masks.owner;
    masks.next_owner &= masks.base;
    return masks;
}

void rights_take_from_item(struct object *object, struct permissions item)
{
    const struct permissions own = rights_as_item(object);
    const uint32_t rights = PERMISSION_COPY | PERMISSION_MODIFY | PERMISSION_TRANSFER;
    const uint32_t lost = own.owner & ~(item.base & item.owner) & rights;
    const uint32_t changed = (own.next_owner ^ item.next_owner) & rights;
    for (size_t i = 0; i < object->prim_count; i++) {
        struct permissions *masks = &object->prims[i]->permissions;
        masks->base &= ~lost;
        masks->owner &= ~lost;
        masks->group = item.group & masks->owner;
        masks->everyone = item.everyone & masks->owner;
        masks->next_owner = ((masks->next_owner & ~changed) | (item.next_owner & changed)) & ~lost;
    }
}

bool rights_allow_building(const struct parcel *parcel, lludp_uuid agent_id)
{
    return parcel->flags & PARCEL_CREATE_OBJECTS ||
           (!parcel->is_group_owned && lludp_uuid_equal(parcel->owner_id, agent_id));
}
