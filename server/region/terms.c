#include "region/terms.h"

#include "region/audit.h"
#include "region/authority.h"

/* Every prim will take a new CRC. */
static bool check(const struct region *region, struct agent *agent, const struct prim *prim,
                  enum object_action action, struct error *error)
{
    if (!authority_finds(agent, prim, error) || !effort_remains(&agent->effort, error))
        return false;
    effort_spend_on(&agent->effort, prim->object,
                    action == ACTION_SET_TERMS ? EFFORT_CHANGING : EFFORT_COPYING);
    return authority_over_object(region, agent, prim, action, error) &&
           changes_have_crcs_for(region, prim->object, error);
}

static void publish(struct region *region, struct object *object)
{
    if (!object->wearer)
        land_use_update(region->world, object);
    for (size_t i = 0; i < object->prim_count; i++)
        changes_mark(region, object->prims[i], LLUDP_CHANGED_DESCRIPTION);
    selections_publish_object(region, object);
}

bool terms_change_mask(struct region *region, struct agent *agent, struct prim *prim,
                       unsigned field, uint32_t bits, bool is_set, struct error *error)
{
    if (field != MASK_BASE && field != MASK_OWNER && field != MASK_GROUP &&
        field != MASK_EVERYONE && field != MASK_NEXT_OWNER)
        return error_set_kind(error, ERROR_REFUSED, "there is no such mask");
    if (!check(region, agent, prim, field == MASK_BASE ? ACTION_OVERRIDE : ACTION_SET_TERMS, error))
        return false;
    struct object *object = prim->object;
    ownership_change_mask(object, (enum mask_field)field, bits, is_set);
    publish(region, object);
    if (field == MASK_BASE || !rights_as_owner(&agent->actor, object))
        audit_note(region, agent, "changed the permissions of object %s",
                   lludp_uuid_format(object_root(object)->id).text);
    return true;
}

bool terms_set_group(struct region *region, struct agent *agent, struct prim *prim,
                     lludp_uuid group_id, struct error *error)
{
    if (!check(region, agent, prim, ACTION_SET_TERMS, error) ||
        !rights_allow_group(&agent->actor, prim->object, group_id, error))
        return false;
    prim->object->group_id = group_id;
    publish(region, prim->object);
    return true;
}

bool terms_set_owner(struct region *region, struct agent *agent, struct prim *prim,
                     lludp_uuid owner_id, lludp_uuid group_id, struct error *error)
{
    const bool is_deed = lludp_uuid_is_null(owner_id);
    if (is_deed && lludp_uuid_is_null(group_id))
        return error_set_kind(error, ERROR_REFUSED, "an object must have an owner");
    if (!authority_finds(agent, prim, error))
        return false;
    const bool is_plain = is_deed && lludp_uuid_equal(prim->object->group_id, group_id);
    if (!check(region, agent, prim, is_plain ? ACTION_DEED : ACTION_OVERRIDE, error))
        return false;
    struct object *object = prim->object;
    if (agent->actor.god_level > 0)
        audit_note(region, agent, "gave object %s to %s",
                   lludp_uuid_format(object_root(object)->id).text,
                   lludp_uuid_format(is_deed ? group_id : owner_id).text);
    if (is_deed)
        ownership_deed(object, group_id);
    else
        ownership_pass(object, owner_id);
    publish(region, object);
    return true;
}

/* Its other prims lose any offer of their own, which would come back when they are unlinked. */
bool terms_set_offer(struct region *region, struct agent *agent, struct prim *prim,
                     struct offer offer, struct error *error)
{
    if (!check(region, agent, prim, ACTION_SELL, error) ||
        !sales_check_offer(prim->object, offer, error))
        return false;
    struct object *object = prim->object;
    for (size_t i = 0; i < object->prim_count; i++)
        object->prims[i]->sale_type = i == 0 ? offer.type : SALE_NONE;
    object_root(object)->sale_price = offer.price;
    publish(region, object);
    if (agent->actor.god_level > 0 && !rights_as_owner(&agent->actor, object))
        audit_note(region, agent, "changed the terms of sale of object %s",
                   lludp_uuid_format(object_root(object)->id).text);
    return true;
}
