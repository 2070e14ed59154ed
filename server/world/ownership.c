/* An item's asset is not rewritten when the item changes hands or its owner edits its masks, so
 * both are made up for when its objects are next read. Viewers mark such edits with the "slam" and
 * "overwrite" flags, but can also clear those. They are therefore not read: the edit is found by
 * comparing the item's masks with those that the asset would give it. */
#include "world/ownership.h"

enum {
    ASSET_TYPE_OBJECT = 6,
    LOCK = PERMISSION_MOVE | PERMISSION_MODIFY,
    FOLDED = PERMISSION_COPY | PERMISSION_TRANSFER,
    RIGHTS = PERMISSION_COPY | PERMISSION_MODIFY | PERMISSION_TRANSFER,
};

static uint32_t unlocked_rights(struct permissions masks)
{
    return masks.base & (masks.owner & PERMISSION_MOVE ? masks.owner : masks.owner | LOCK);
}

lludp_uuid ownership_keeper_id(const struct object *object)
{
    return ownership_is_by_group(object) ? object_root(object)->last_owner_id : object->owner_id;
}

struct permissions ownership_new_masks(uint32_t group, uint32_t everyone, uint32_t next_owner)
{
    const struct permissions all = {PERMISSION_ALL, PERMISSION_ALL, 0, 0, PERMISSION_ALL};
    return permissions_with_terms(
        all, PERMISSION_ALL,
        (struct permissions){.group = group, .everyone = everyone, .next_owner = next_owner});
}

void ownership_pass_item(struct prim_item *item, lludp_uuid last_owner_id)
{
    item->permissions = permissions_passed_on(item->permissions);
    item->last_owner_id = last_owner_id;
    item->group_id = (lludp_uuid){{0}};
    if (item->asset_type == ASSET_TYPE_OBJECT)
        item->flags |= ITEM_PASSED_ON;
}

static void hand_over(struct object *object, lludp_uuid last_owner_id, lludp_uuid new_owner_id)
{
    /* Whoever may modify the root may modify every prim. */
    uint32_t kept = UINT32_MAX;
    for (size_t i = 0; i < object->prim_count; i++)
        kept &= permissions_passed_on(object->prims[i]->permissions).owner |
                ~(uint32_t)PERMISSION_MODIFY;
    for (size_t i = 0; i < object->prim_count; i++) {
        struct prim *prim = object->prims[i];
        prim->permissions.next_owner &= kept;
        prim->permissions = permissions_passed_on(prim->permissions);
        prim->last_owner_id = last_owner_id;
        prim->sale_type = 0;
        for (size_t j = 0; j < prim->item_count; j++)
            ownership_pass_item(&prim->items[j], last_owner_id);
        prim->contents_serial += prim->item_count > 0;
    }
    object->owner_id = new_owner_id;
    object->group_id = (lludp_uuid){{0}};
}

void ownership_pass(struct object *object, lludp_uuid new_owner_id)
{
    if (!lludp_uuid_equal(object->owner_id, new_owner_id))
        hand_over(object, ownership_keeper_id(object), new_owner_id);
}

void ownership_deed(struct object *object, lludp_uuid group_id)
{
    ownership_pass(object, group_id);
    object->group_id = group_id;
}

static uint32_t with_bits(uint32_t mask, uint32_t bits, bool is_set)
{
    return is_set ? mask | bits : mask & ~bits;
}

static struct permissions with_base(struct permissions masks, uint32_t bits, bool is_set)
{
    const uint32_t base = with_bits(masks.base, bits & RIGHTS, is_set);
    return (struct permissions){base, with_bits(masks.owner, bits & RIGHTS, is_set),
                                masks.group & base, masks.everyone & base, masks.next_owner & base};
}

static struct permissions changed(struct permissions masks, enum mask_field field, uint32_t bits,
                                  bool is_set)
{
    struct permissions wanted = masks;
    switch (field) {
    case MASK_BASE:
        return with_base(masks, bits, is_set);
    case MASK_OWNER:
        masks.owner = with_bits(masks.owner, bits & LOCK & masks.base, is_set);
        return masks;
    case MASK_GROUP:
        wanted.group = with_bits(masks.group, bits, is_set);
        break;
    case MASK_EVERYONE:
        wanted.everyone = with_bits(masks.everyone, bits, is_set);
        break;
    case MASK_NEXT_OWNER:
        wanted.next_owner = with_bits(masks.next_owner, bits, is_set);
        break;
    }
    return permissions_with_terms(masks, unlocked_rights(masks), wanted);
}

void ownership_change_mask(struct object *object, enum mask_field field, uint32_t bits, bool is_set)
{
    for (size_t i = 0; i < object->prim_count; i++) {
        struct prim *prim = object->prims[i];
        prim->permissions = changed(prim->permissions, field, bits, is_set);
    }
}

static void fold(struct permissions *masks, struct permissions part)
{
    masks->base &= (part.base & part.owner) | ~(uint32_t)FOLDED;
    masks->next_owner &= part.next_owner | ~(uint32_t)FOLDED;
}

struct permissions ownership_item_masks(const struct object *object)
{
    struct permissions masks = object_root(object)->permissions;
    masks.base = unlocked_rights(masks);
    for (size_t i = 0; i < object->prim_count; i++) {
        const struct prim *prim = object->prims[i];
        fold(&masks, prim->permissions);
        masks.next_owner &= prim->permissions.next_owner | ~(uint32_t)PERMISSION_MODIFY;
        for (size_t j = 0; j < prim->item_count; j++)
            fold(&masks, prim->items[j].permissions);
    }
    return (struct permissions){masks.base, masks.base, masks.group & masks.base,
                                masks.everyone & masks.base, masks.next_owner & masks.base};
}

struct permissions ownership_join_masks(struct permissions a, struct permissions b)
{
    return (struct permissions){a.base & b.base, a.owner & b.owner, a.group & b.group,
                                a.everyone & b.everyone, a.next_owner & b.next_owner};
}

static struct permissions masks_of_all(struct object *const *objects, size_t count)
{
    struct permissions masks = ownership_item_masks(objects[0]);
    for (size_t i = 1; i < count; i++)
        masks = ownership_join_masks(masks, ownership_item_masks(objects[i]));
    return masks;
}

/* `own` are the masks that the item would have if nobody had edited them. */
static void follow_edits(struct object *object, struct permissions own, struct permissions item)
{
    const uint32_t lost = own.base & ~(item.base & item.owner) & RIGHTS;
    for (size_t i = 0; i < object->prim_count; i++) {
        struct permissions *masks = &object->prims[i]->permissions;
        masks->base &= ~lost;
        masks->owner &= ~lost;
        const uint32_t edited = (own.next_owner ^ item.next_owner) & RIGHTS;
        masks->next_owner =
            ((masks->next_owner & ~edited) | (item.next_owner & edited)) & masks->base;
        masks->group = (item.group == own.group ? masks->group : item.group) & masks->base;
        masks->everyone =
            (item.everyone == own.everyone ? masks->everyone : item.everyone) & masks->base;
    }
}

void ownership_follow_item(struct object *const *objects, size_t count,
                           const struct item_terms *item)
{
    /* Rights that a giver added to the item's next-owner mask. */
    const uint32_t granted =
        item->masks.base & item->masks.owner & ~masks_of_all(objects, count).next_owner & RIGHTS;
    for (size_t i = 0; i < count; i++) {
        struct object *object = objects[i];
        if (lludp_uuid_equal(object->owner_id, item->owner_id) && !(item->flags & ITEM_PASSED_ON))
            continue;
        for (size_t j = 0; j < object->prim_count; j++)
            object->prims[j]->permissions.next_owner |= granted;
        const bool knows_giver = !lludp_uuid_is_null(item->last_owner_id);
        hand_over(object, knows_giver ? item->last_owner_id : ownership_keeper_id(object),
                  item->owner_id);
    }
    const struct permissions own = masks_of_all(objects, count);
    for (size_t i = 0; i < count; i++)
        follow_edits(objects[i], own, item->masks);
}
