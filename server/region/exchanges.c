/* What is worn is only a picture of an item. The item and the object's row are the two things that
 * must never both exist, or both be missing. */
#include "region/exchanges.h"

#include "region/object_items.h"
#include "region/objects.h"
#include "region/storage.h"
#include "world/attachments.h"

static const float DROP_DISTANCE_M = 1;

/* With new ids. NULL on failure. */
static struct object *copy_of(struct agent *agent, const struct object *object, struct error *error)
{
    if (!effort_remains(&agent->effort, error))
        return NULL;
    effort_spend_on(&agent->effort, object, EFFORT_COPYING);
    struct object *copy = object_copy(object, error);
    if (copy)
        object_renew_ids(copy);
    return copy;
}

bool pickup_begin(struct region *region, struct agent *agent, uint32_t local_id,
                  struct attachment_place place, struct pickup *pickup, struct error *error)
{
    const struct prim *prim = world_find_prim(region->world, local_id);
    if (!agent->has_arrived || !prim)
        return error_set_kind(error, ERROR_NOT_FOUND, "it is not on the ground in your region");
    struct object *object = prim->object;
    if (!lludp_uuid_equal(object->owner_id, agent->session.agent_id))
        return error_set_kind(error, ERROR_REFUSED, "it is not yours");
    if (!wearing_may_change(agent, error) || !objects_begin_removing(object, error))
        return false;

    struct object *copy = copy_of(agent, object, error);
    *pickup = (struct pickup){
        .hold = &region->hold, .on_ground = object, .attachment = copy, .replaces = place.replaces};
    if (copy && attachment_prepare(copy, place.point, error) &&
        attachments_have_room(region->world, &agent->avatar, copy, place.replaces, error))
        return true;
    pickup_finish(region, NULL, pickup, false, error);
    return false;
}

bool pickup_write(struct db *db, struct pickup *pickup, struct error *error)
{
    const struct packing packing = {.owner_id = pickup->attachment->owner_id};
    return storage_delete_object(db, pickup->hold, pickup->on_ground, error) &&
           object_item_create(db, OBJECT_SET_OF(pickup->attachment), &packing, &pickup->item,
                              error);
}

bool pickup_finish(struct region *region, struct agent *agent, struct pickup *pickup,
                   bool is_committed, struct error *error)
{
    objects_finish_removing(region, pickup->on_ground, is_committed);
    if (!is_committed || !agent) {
        object_destroy(pickup->attachment);
        return true;
    }
    pickup->attachment->item_id = pickup->item.item.id;
    return wearing_attach(region, agent, pickup->attachment, pickup->replaces, error);
}

static lludp_vec3 place_in_front(const struct world *world, const struct body *body)
{
    const lludp_vec3 at = body->motion.position, facing = body_facing(body);
    return body_nearest_place(world, (lludp_vec3){at.x + facing.x * DROP_DISTANCE_M,
                                                  at.y + facing.y * DROP_DISTANCE_M, at.z});
}

bool drop_begin(struct region *region, struct agent *agent, uint32_t local_id, struct drop *drop,
                struct error *error)
{
    struct object *worn = attachments_find_own(region->world, &agent->avatar, local_id);
    if (!worn || worn->is_reserved)
        return error_set_kind(error, ERROR_NOT_FOUND, "you are not wearing it");
    struct object *copy = copy_of(agent, worn, error);
    if (!copy)
        return false;
    object_root(copy)->position = place_in_front(region->world, &agent->avatar.body);
    if (!addition_begin(region, &agent->actor, OBJECT_SET_OF(copy), error)) {
        object_destroy(copy);
        return false;
    }
    worn_saves_flush(region, worn);
    worn->is_reserved = true;
    *drop = (struct drop){.hold = &region->hold, .on_ground = copy, .item_id = worn->item_id};
    return true;
}

/* The item is read again here, since it may have gone while it was worn. */
bool drop_write(struct db *db, struct drop *drop, struct error *error)
{
    const lludp_uuid owner_id = drop->on_ground->owner_id;
    struct kept_item kept;
    if (!inventory_get_item(db, owner_id, drop->item_id, &kept, error))
        return false;
    drop->removes_item = !(inventory_owner_rights(&kept.item) & PERMISSION_COPY);
    return object_item_put_down(db, drop->hold, &kept.item, OBJECT_SET_OF(drop->on_ground),
                                error) &&
           (!drop->removes_item || inventory_remove_item(db, owner_id, drop->item_id, error));
}

void drop_finish(struct region *region, const struct agent *agent, const struct drop *drop,
                 bool is_committed)
{
    struct object *worn = agent ? attachments_find_item(&agent->avatar, drop->item_id) : NULL;
    if (worn && is_committed)
        wearing_take_off(region, worn);
    else if (worn)
        worn->is_reserved = false;
    objects_finish_adding(region, drop->on_ground, is_committed);
}
