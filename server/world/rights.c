/* An actor has the rights of each role that it holds: owner, trusted friend, member of the object's
 * group, and anyone. None of them has a right that the owner lacks, so a lock stops them all. Land
 * gives only the right to return. A god may do anything, except to what somebody wears. */
#include "world/rights.h"

enum {
    FOLDED = PERMISSION_COPY | PERMISSION_TRANSFER,
    SHAREABLE = PERMISSION_MOVE | PERMISSION_MODIFY | PERMISSION_COPY,
};

static bool refuse(struct error *error, const char *cause)
{
    return error_set_kind(error, ERROR_REFUSED, "%s", cause);
}

static bool is_god_over(const struct actor *actor, const struct object *object)
{
    return actor->god_level > 0 && !object->wearer;
}

static bool is_in_group_of(const struct actor *actor, const struct object *object)
{
    return !lludp_uuid_is_null(object->group_id) && actor_membership(actor, object->group_id);
}

bool rights_as_owner(const struct actor *actor, const struct object *object)
{
    return ownership_is_by_group(object)
               ? actor_has_powers(actor, object->group_id, POWER_MANIPULATE_OBJECTS)
               : lludp_uuid_equal(actor->id, object->owner_id);
}

static bool acts_for_owner(const struct actor *actor, const struct object *object)
{
    return rights_as_owner(actor, object) ||
           (!object->wearer && actor_is_trusted_by(actor, object->owner_id));
}

/* For anyone but the owner in person, a copy is a transfer as well. */
static uint32_t for_another(uint32_t rights, uint32_t owner_rights)
{
    rights &= owner_rights;
    return owner_rights & PERMISSION_TRANSFER ? rights : rights & ~(uint32_t)PERMISSION_COPY;
}

static uint32_t rights_of_everyone(const struct object *object, struct permissions masks)
{
    const uint32_t offered = masks.everyone & (PERMISSION_COPY | PERMISSION_MOVE);
    return object->wearer ? 0 : for_another(offered, masks.base & masks.owner);
}

static uint32_t rights_by(const struct actor *actor, const struct object *object,
                          struct permissions masks)
{
    const uint32_t owner_rights = masks.base & masks.owner;
    if (is_god_over(actor, object))
        return PERMISSION_ALL;
    if (lludp_uuid_equal(actor->id, object->owner_id))
        return owner_rights;
    if (acts_for_owner(actor, object))
        return for_another(PERMISSION_ALL, owner_rights);
    const bool is_member = !object->wearer && is_in_group_of(actor, object);
    return rights_of_everyone(object, masks) |
           for_another(is_member ? masks.group & SHAREABLE : 0, owner_rights);
}

bool rights_allow_opening(const struct actor *actor, const struct object *object)
{
    return acts_for_owner(actor, object) ||
           rights_by(actor, object, object_root(object)->permissions) & PERMISSION_MODIFY;
}

static bool may_handle(const struct actor *actor, const struct object *object, uint32_t right,
                       struct error *error)
{
    struct permissions unlocked = object_root(object)->permissions;
    if (rights_by(actor, object, unlocked) & right)
        return true;
    if (!(unlocked.owner & PERMISSION_MOVE))
        unlocked.owner |= PERMISSION_MOVE | PERMISSION_MODIFY;
    if (rights_by(actor, object, unlocked) & right)
        return refuse(error, "it is locked");
    return refuse(error, acts_for_owner(actor, object) ? "you have no right to modify it"
                                                       : "it is not yours");
}

static bool may_transfer(const struct object *object, struct error *error)
{
    return ownership_item_masks(object).owner & PERMISSION_TRANSFER ||
           refuse(error, "it, or something in it, may not be given to another owner");
}

static bool may_copy(const struct actor *actor, const struct object *object, struct error *error)
{
    const struct permissions masks = ownership_item_masks(object);
    if (rights_by(actor, object, masks) & PERMISSION_COPY)
        return true;
    struct permissions unfolded = object_root(object)->permissions;
    unfolded.base |= FOLDED;
    unfolded.owner |= FOLDED;
    if (!(rights_by(actor, object, unfolded) & PERMISSION_COPY))
        return refuse(error, "it is not yours");
    return masks.owner & PERMISSION_COPY
               ? may_transfer(object, error)
               : refuse(error, "it, or something in it, may not be copied");
}

static bool may_delete(const struct actor *actor, const struct object *object, struct error *error)
{
    return acts_for_owner(actor, object) || may_handle(actor, object, PERMISSION_MODIFY, error);
}

static bool may_take(const struct actor *actor, const struct object *object, struct error *error)
{
    if (lludp_uuid_equal(actor->id, object->owner_id))
        return true;
    return acts_for_owner(actor, object) ? may_transfer(object, error)
                                         : refuse(error, "it is not yours");
}

static bool rules_land_under(const struct actor *actor, const struct land *land,
                             const struct object *object)
{
    const lludp_vec3 position = object_root(object)->position;
    const struct parcel *parcel = land_parcel_at(land, position.x, position.y);
    if (!parcel->is_group_owned)
        return lludp_uuid_equal(parcel->owner_id, actor->id);
    uint64_t power = POWER_RETURN_OTHERS;
    if (lludp_uuid_equal(object->group_id, parcel->group_id))
        power = ownership_is_by_group(object) ? POWER_RETURN_GROUP_OWNED : POWER_RETURN_GROUP_SET;
    return actor_has_powers(actor, parcel->group_id, power);
}

static bool may_deed(const struct actor *actor, const struct object *object, struct error *error)
{
    if (!lludp_uuid_equal(actor->id, object->owner_id))
        return refuse(error, "it is not yours");
    if (lludp_uuid_is_null(object->group_id))
        return refuse(error, "it is set to no group");
    if (!actor_has_powers(actor, object->group_id, POWER_DEED_OBJECTS))
        return refuse(error, "its group does not let you deed objects");
    return may_transfer(object, error);
}

static bool may_while_worn(const struct actor *actor, const struct object *object,
                           enum object_action action, struct error *error)
{
    if (!lludp_uuid_equal(actor->id, object->owner_id))
        return refuse(error, "someone else is wearing it");
    return action == ACTION_MOVE || action == ACTION_MODIFY || action == ACTION_SET_TERMS ||
           action == ACTION_OPEN || action == ACTION_CHANGE_CONTENTS ||
           refuse(error, "you are wearing it; drop it first");
}

bool rights_allow(const struct actor *actor, const struct land *land, const struct object *object,
                  enum object_action action, struct error *error)
{
    if (is_god_over(actor, object))
        return true;
    if (object->wearer && !may_while_worn(actor, object, action, error))
        return false;
    switch (action) {
    case ACTION_MOVE:
        return may_handle(actor, object, PERMISSION_MOVE, error);
    case ACTION_MODIFY:
    case ACTION_CHANGE_CONTENTS:
        return may_handle(actor, object, PERMISSION_MODIFY, error);
    case ACTION_COPY:
        return may_copy(actor, object, error);
    case ACTION_TAKE:
        return may_take(actor, object, error);
    case ACTION_DELETE:
        return may_delete(actor, object, error);
    case ACTION_RETURN:
        return rights_as_owner(actor, object) || actor_rules_estate(actor) ||
               rules_land_under(actor, land, object) ||
               refuse(error, "it is neither yours nor on land that you look after");
    case ACTION_SET_TERMS:
        return rights_as_owner(actor, object) || refuse(error, "it is not yours");
    case ACTION_DEED:
        return may_deed(actor, object, error);
    case ACTION_SELL:
        return lludp_uuid_equal(actor->id, object->owner_id) ||
               (ownership_is_by_group(object) &&
                actor_has_powers(actor, object->group_id, POWER_SELL_OBJECTS)) ||
               refuse(error, "it is not yours to sell");
    case ACTION_OPEN:
        return rights_allow_opening(actor, object) || refuse(error, "it is not yours");
    case ACTION_OVERRIDE:
        break;
    }
    return refuse(error, "only an administrator may");
}

bool rights_allow_linking(const struct actor *actor, const struct object *object,
                          const struct object *other, struct error *error)
{
    if (object->wearer || other->wearer)
        return refuse(error, "attachments cannot be linked");
    if (!lludp_uuid_equal(object->owner_id, other->owner_id))
        return refuse(error, "they have different owners");
    return may_handle(actor, object, PERMISSION_MODIFY, error) &&
           may_handle(actor, other, PERMISSION_MODIFY, error);
}

uint32_t rights_over_item(const struct actor *actor, const struct object *object,
                          const struct prim_item *item)
{
    return rights_by(actor, object, item->permissions);
}

enum withdrawal rights_to_withdraw(const struct actor *actor, const struct object *object,
                                   const struct prim_item *item)
{
    const uint32_t rights = rights_over_item(actor, object, item);
    /* Even a god moves what cannot be copied, since its viewer has struck it from the list. */
    if (rights & item->permissions.base & item->permissions.owner & PERMISSION_COPY)
        return WITHDRAWAL_OF_COPY;
    return lludp_uuid_equal(actor->id, object->owner_id) || rights & PERMISSION_TRANSFER
               ? WITHDRAWAL_OF_ORIGINAL
               : WITHDRAWAL_REFUSED;
}

bool rights_allow_depositing(const struct actor *actor, const struct object *object,
                             uint32_t item_rights, bool is_script, struct error *error)
{
    const bool takes_drops = object_root(object)->flags & LLUDP_OBJECT_ALLOWS_DROP;
    if ((!takes_drops || is_script || object->wearer) &&
        !rights_allow(actor, NULL, object, ACTION_CHANGE_CONTENTS, error))
        return false;
    return lludp_uuid_equal(actor->id, object->owner_id) || item_rights & PERMISSION_TRANSFER ||
           refuse(error, "the item may not be given to another owner");
}

bool rights_allow_group(const struct actor *actor, const struct object *object, lludp_uuid group_id,
                        struct error *error)
{
    if (lludp_uuid_equal(object->group_id, group_id))
        return true;
    if (ownership_is_by_group(object))
        return refuse(error, "it belongs to its group");
    return lludp_uuid_is_null(group_id) || actor_membership(actor, group_id) ||
           refuse(error, "you are not in that group");
}

static uint32_t flags_for_rights(uint32_t rights)
{
    return (rights & PERMISSION_MODIFY ? LLUDP_OBJECT_MODIFY : 0U) |
           (rights & PERMISSION_COPY ? LLUDP_OBJECT_COPY : 0U) |
           (rights & PERMISSION_MOVE ? LLUDP_OBJECT_MOVE : 0U) |
           (rights & PERMISSION_TRANSFER ? LLUDP_OBJECT_TRANSFER : 0U);
}

static struct permissions shown_masks(const struct prim *prim)
{
    struct permissions masks = object_root(prim->object)->permissions;
    masks.base &= (prim->permissions.base & prim->permissions.owner) | ~(uint32_t)FOLDED;
    return masks;
}

uint32_t rights_flags_for_everyone(const struct prim *prim)
{
    const struct object *object = prim->object;
    const struct permissions masks = shown_masks(prim);
    return flags_for_rights(rights_of_everyone(object, masks)) |
           (lludp_uuid_is_null(object->owner_id) ? 0U : LLUDP_OBJECT_HAS_OWNER) |
           (ownership_is_by_group(object) ? LLUDP_OBJECT_GROUP_OWNED : 0U) |
           (masks.base & masks.owner & PERMISSION_MODIFY ? LLUDP_OBJECT_OWNER_MAY_MODIFY : 0U);
}

uint32_t rights_flags_for_owner(const struct prim *prim)
{
    const struct permissions masks = shown_masks(prim);
    return LLUDP_OBJECT_YOURS | flags_for_rights(masks.base & masks.owner);
}

uint32_t rights_flags_for(const struct actor *actor, const struct prim *prim)
{
    if (actor->god_level == 0 && actor->group_count == 0 && actor->trusting_friend_count == 0)
        return 0;
    return flags_for_rights(rights_by(actor, prim->object, shown_masks(prim))) |
           (rights_as_owner(actor, prim->object) ? LLUDP_OBJECT_YOURS : 0U);
}
