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
    return true;
}

bool attachments_are_within_limits(size_t count, size_t prim_count, struct error *error)
{
    return (count <= ATTACHMENTS_MAX && prim_count <= ATTACHMENTS_MAX_PRIMS) ||
           error_set_kind(error, ERROR_REFUSED,
                          "you can wear %d attachments with %d prims in all; take something off",
                          ATTACHMENTS_MAX, ATTACHMENTS_MAX_PRIMS);
}

bool attachments_have_room(const struct avatar *avatar, size_t prim_count, unsigned freed_point,
                           struct error *error)
{
    size_t count = 1;
    for (const struct object *worn = avatar->attachments; worn; worn = worn->next_worn) {
        if (worn->attachment_point != freed_point) {
            count++;
            prim_count += worn->prim_count;
        }
    }
    return attachments_are_within_limits(count, prim_count, error);
}

bool attachments_add(struct world *world, struct avatar *avatar, struct object *object,
                     struct error *error)
{
    const size_t worn_prim_count = world->worn_prim_count + object->prim_count;
    if (!attachments_have_room(avatar, object->prim_count, 0, error))
        return false;
    if (worn_prim_count > WORLD_MAX_WORN_PRIMS)
        return error_set_kind(error, ERROR_REFUSED,
                              "the people in this region already wear its limit of %d prims",
                              WORLD_MAX_WORN_PRIMS);
    if (world->id_limits.local_id - world->next_ids.local_id < object->prim_count + SPARE_LOCAL_IDS)
        return error_set_kind(error, ERROR_BUSY, "the region is short of ids; try again");
    if (!world_index_prims(world, &world->worn_index, worn_prim_count, object, error))
        return false;
    world->worn_prim_count = worn_prim_count;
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
