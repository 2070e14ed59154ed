/* Keeps the world, the parcels' counts, the sitters and the observer in step. */
#include "region/objects.h"

#include "base/clock.h"
#include "region/avatars.h"
#include "world/land_rights.h"
#include "world/rights.h"

static bool check_parcel(const struct region *region, const struct object *object,
                         struct error *error)
{
    const lludp_vec3 position = object_root(object)->position;
    const struct parcel *parcel = land_parcel_at(&region->world->land, position.x, position.y);
    if (!rights_allow_building(parcel, object->owner_id) &&
        !estate_is_managed_by(&region->estate, object->owner_id))
        return error_set_kind(error, ERROR_REFUSED,
                              "the owner of this land does not let you build here");
    return land_has_room(region->world, parcel, object->prim_count, error);
}

bool objects_begin_adding(struct region *region, struct object *object, struct error *error)
{
    if (!check_parcel(region, object, error) || !world_add_object(region->world, object, error))
        return false;
    object->is_reserved = true;
    upkeep_renew_id_limits(region);
    return true;
}

static void discard(struct region *region, struct object *object)
{
    world_remove_object(region->world, object);
    object_destroy(object);
}

void objects_finish_adding(struct region *region, struct object *object, bool is_committed)
{
    object->is_reserved = false;
    if (is_committed)
        region->observer.object_added(object, region->observer.context);
    else
        discard(region, object);
}

bool objects_begin_removing(struct object *object, struct error *error)
{
    if (object->is_reserved)
        return error_set_kind(error, ERROR_REFUSED, "it is being taken already");
    object->is_reserved = true;
    return true;
}

void objects_finish_removing(struct region *region, struct object *object, bool is_committed)
{
    object->is_reserved = false;
    if (!is_committed)
        return;
    crowd_vacate(&region->crowd, object, clock_now_ms());
    avatars_publish(region);
    region->observer.object_removed(object, region->observer.context);
    discard(region, object);
}
