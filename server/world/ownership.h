/* An object's owner and masks, and how they change. Whether someone may do so is in rights.h.
 *
 * Every prim keeps masks of its own, so linking and unlinking change none. The root's decide who
 * may move and modify the object. It can be copied or passed on only if every prim can, and
 * everything inside them. */
#pragma once

#include "world/prim.h"

/* The protocol's numbers. */
enum mask_field {
    MASK_BASE = 0x01,
    MASK_OWNER = 0x02,
    MASK_GROUP = 0x04,
    MASK_EVERYONE = 0x08,
    MASK_NEXT_OWNER = 0x10,
};

/* A deeded object has its group for an owner, as in OpenSimulator's archives. */
static inline bool ownership_is_by_group(const struct object *object)
{
    return !lludp_uuid_is_null(object->group_id) &&
           lludp_uuid_equal(object->owner_id, object->group_id);
}

/* The person to whom it is returned: its owner, or whoever deeded it. */
lludp_uuid ownership_keeper_id(const struct object *object);

/* Of a prim that has just been made. The three that are given are narrowed to what is allowed. */
struct permissions ownership_new_masks(uint32_t group, uint32_t everyone, uint32_t next_owner);

/* The one way to change an object's owner: taking, copying, giving, selling and deeding. Every prim
 * and every item inside is left with what its next owner may have. The object is then unlocked, in
 * no group and not for sale. If that is its owner already, nothing changes. */
void ownership_pass(struct object *object, lludp_uuid new_owner_id);
void ownership_deed(struct object *object, lludp_uuid group_id);

/* Likewise for one item that enters or leaves the contents of someone else's prim. */
void ownership_pass_item(struct prim_item *item, lludp_uuid last_owner_id);

/* Sets or clears `bits` in one mask of every prim, as far as each prim's base mask allows. Of the
 * owner's mask only the lock changes, unless the base mask does. */
void ownership_change_mask(struct object *object, enum mask_field field, uint32_t bits,
                           bool is_set);

/* The masks of an item that holds the object. A lock stays with the object. */
struct permissions ownership_item_masks(const struct object *object);

/* The masks of an item that holds the objects of two such items. */
struct permissions ownership_join_masks(struct permissions a, struct permissions b);

/* What an item says about the objects in its asset. */
struct item_terms {
    lludp_uuid owner_id, last_owner_id;
    struct permissions masks;
    uint32_t flags;
};

/* Brings objects that were read from one item's asset up to date with the item, which may have
 * changed hands and been given other masks since. */
void ownership_follow_item(struct object *const *objects, size_t count,
                           const struct item_terms *item);
