/* Each avatar has a list of its attachments, and the world has an index of all their prims. */
#include "world/attachments.h"

/* Local ids that attachments leave for avatars, until the limit is next raised. */
enum { SPARE_LOCAL_IDS = 2048 };

bool attachment_prepare(struct object *object, unsigned point, struct error *error)
{
    /* On the wire, a plant's species is where the point would be. */
    for (size_t i = 0; i < object->prim_count; i++) {
        if (object->prims[i]->pcode != LLUDP_PCODE_PRIM)
            return error_set_kind(error, ERROR_REFUSED, "trees and grass cannot be worn");
    }
    if (!attachment_point_exists(point))
        point = attachment_point_exists(object->attachment_point) ? object->attachment_point
                                                                  : ATTACHMENT_DEFAULT_POINT;
    if (point != object->attachment_point)
        object->attachment_offset = (lludp_vec3){0};
    object->attachment_point = (uint8_t)point;
    object_root(object)->position = object->attachment_offset;
    for (size_t i = 0; i < object->prim_count; i++) /* or it would vanish after a drop */
        object->prims[i]->flags &= ~(uint32_t)LLUDP_OBJECT_TEMPORARY;
    return true;
}

struct burden burden_with(struct burden burden, const struct object *attachment)
{
    return (struct burden){burden.count + 1, burden.prim_count + attachment->prim_count,
                           burden.item_count + object_item_count(attachment)};
}

bool burden_check(struct burden burden, struct error *error)
{
    return (burden.count <= ATTACHMENTS_MAX && burden.prim_count <= ATTACHMENTS_MAX_PRIMS &&
            burden.item_count <= ATTACHMENTS_MAX_ITEMS) ||
           error_set_kind(error, ERROR_REFUSED,
                          "you can wear %d attachments, with %d prims and %d items in them; "
                          "take something off",
                          ATTACHMENTS_MAX, ATTACHMENTS_MAX_PRIMS, ATTACHMENTS_MAX_ITEMS);
}

bool attachments_have_room(const struct world *world, const struct avatar *avatar,
                           const struct object *object, bool replaces, struct error *error)
{
    const struct burden added = burden_with((struct burden){0}, object);
    struct burden total = added;
    for (const struct object *worn = avatar->attachments; worn; worn = worn->next_worn) {
        if (!replaces || worn->attachment_point != object->attachment_point)
            total = burden_with(total, worn);
    }
    if (!burden_check(total, error))
        return false;
    if (world->worn_prim_count + added.prim_count > WORLD_MAX_WORN_PRIMS ||
        world->worn_item_count + added.item_count > WORLD_MAX_WORN_ITEMS)
        return error_set_kind(error, ERROR_REFUSED,
                              "the people in this region already wear all that it can hold");
    return world->id_limits.local_id - world->next_ids.local_id >=
               added.prim_count + SPARE_LOCAL_IDS ||
           error_set_kind(error, ERROR_BUSY, "the region is short of ids; try again");
}

bool attachments_add(struct world *world, struct avatar *avatar, struct object *object,
                     struct error *error)
{
    const size_t worn_prim_count = world->worn_prim_count + object->prim_count;
    if (!attachments_have_room(world, avatar, object, false, error) ||
        !world_index_prims(world, &world->worn_index, worn_prim_count, object, error))
        return false;
    world->worn_prim_count = worn_prim_count;
    world->worn_item_count += object_item_count(object);
    object->wearer = avatar;
    object->next_worn = avatar->attachments;
    avatar->attachments = object;
    return true;
}

void attachments_remove(struct world *world, struct object *object)
{
    struct object **link = &object->wearer->attachments;
    while (*link != object)
        link = &(*link)->next_worn;
    *link = object->next_worn;
    object->wearer = NULL;
    object->next_worn = NULL;
    for (size_t i = 0; i < object->prim_count; i++)
        prim_index_remove(&world->worn_index, object->prims[i]);
    world->worn_prim_count -= object->prim_count;
    world->worn_item_count -= object_item_count(object);
}

struct object *attachments_find_item(const struct avatar *avatar, lludp_uuid item_id)
{
    struct object *worn = avatar->attachments;
    while (worn && !lludp_uuid_equal(worn->item_id, item_id))
        worn = worn->next_worn;
    return worn;
}

struct object *attachments_find_point(const struct avatar *avatar, unsigned point)
{
    struct object *worn = avatar->attachments;
    while (worn && worn->attachment_point != point)
        worn = worn->next_worn;
    return worn;
}

struct object *attachments_find_own(const struct world *world, const struct avatar *avatar,
                                    uint32_t local_id)
{
    const struct prim *prim = prim_index_find_local_id(&world->worn_index, local_id);
    return prim && prim->object->wearer == avatar ? prim->object : NULL;
}

static struct prim *unless_hidden(struct prim *prim, const struct avatar *onlooker)
{
    if (!prim || prim->object->wearer == onlooker)
        return prim;
    const uint8_t point = prim->object->attachment_point;
    return point >= LLUDP_FIRST_HUD_POINT && point <= LLUDP_LAST_HUD_POINT ? NULL : prim;
}

struct prim *attachments_find_prim(const struct world *world, const struct avatar *onlooker,
                                   uint32_t local_id)
{
    return unless_hidden(prim_index_find_local_id(&world->worn_index, local_id), onlooker);
}

struct prim *attachments_find_prim_by_id(const struct world *world, const struct avatar *onlooker,
                                         lludp_uuid id)
{
    return unless_hidden(prim_index_find_id(&world->worn_index, id), onlooker);
}
