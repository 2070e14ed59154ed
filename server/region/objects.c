/* Keeps the world, the parcels' counts, the sitters and the observer in step. */
#include "region/objects.h"

#include "base/clock.h"
#include "grid/uploads.h"
#include "region/avatars.h"
#include "region/border_moves.h"
#include "region/storage.h"
#include "region/temporaries.h"
#include "world/land_rights.h"

static bool check_place(const struct world *world, const struct object *object,
                        const struct parcel **parcel, struct error *error)
{
    const lludp_vec3 position = object_root(object)->position;
    *parcel = world_contains(world, position) ? land_parcel_at(&world->land, position.x, position.y)
                                              : NULL;
    return *parcel || error_set_kind(error, ERROR_REFUSED, "it lies outside the region");
}

bool objects_begin_adding(struct region *region, struct object *object, struct error *error)
{
    const struct parcel *parcel;
    if (!check_place(region->world, object, &parcel, error) ||
        !land_has_room(region->world, parcel, object->prim_count, error) ||
        !world_add_object(region->world, object, error))
        return false;
    object->is_reserved = true;
    object->rezzed_unix_s = clock_unix_s();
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
    if (!is_committed) {
        discard(region, object);
        return;
    }
    faces_list_materials_of(&region->legacy_materials, object);
    temporaries_note(region, object);
    mapping_note_change(region);
    region->observer.object_added(object, region->observer.context);
}

bool objects_begin_removing(struct object *object, struct error *error)
{
    if (object->is_reserved)
        return error_set_kind(error, ERROR_REFUSED, "it is being taken already");
    object->is_reserved = object->is_leaving = true;
    return true;
}

void objects_finish_removing(struct region *region, struct object *object, bool is_committed)
{
    object->is_reserved = object->is_leaving = false;
    if (!is_committed)
        return;
    crowd_vacate(&region->crowd, object, clock_now_ms());
    avatars_publish(region);
    mapping_note_change(region);
    region->observer.object_removed(object, region->observer.context);
    discard(region, object);
}

bool addition_begin(struct region *region, const struct actor *actor, const struct object_set *set,
                    struct error *error)
{
    for (size_t i = 0; i < set->count; i++) {
        const struct parcel *parcel;
        if (check_place(region->world, set->objects[i], &parcel, error) &&
            land_may_build(parcel, actor, error) &&
            objects_begin_adding(region, set->objects[i], error))
            continue;
        while (i-- > 0)
            world_remove_object(region->world, set->objects[i]);
        return false;
    }
    return true;
}

bool objects_write(struct db *db, const struct region_hold *hold, const struct object_set *set,
                   struct error *error)
{
    bool is_written = true;
    for (size_t i = 0; is_written && i < set->count; i++)
        is_written = storage_insert_object(db, hold, set->objects[i], error);
    return is_written;
}

/* Whatever enters can leave as a new asset, which is never refused. So this is what bounds those.
 */
bool addition_write(struct db *db, const struct region_hold *hold, const struct object_set *set,
                    struct error *error)
{
    return uploads_check_debt(db, set->objects[0]->owner_id, error) &&
           objects_write(db, hold, set, error);
}

void addition_finish(struct region *region, const struct object_set *set, bool is_committed)
{
    for (size_t i = 0; i < set->count; i++) {
        objects_finish_adding(region, set->objects[i], is_committed);
        if (is_committed)
            border_moves_send_new(region, set->objects[i]);
    }
}

bool removal_write(struct db *db, const struct region_hold *hold, const struct object_set *set,
                   struct error *error)
{
    bool is_written = true;
    for (size_t i = 0; is_written && i < set->count; i++)
        is_written = storage_delete_object(db, hold, set->objects[i], error);
    return is_written;
}

void removal_finish(struct region *region, const struct object_set *set, bool is_committed)
{
    for (size_t i = 0; i < set->count; i++)
        objects_finish_removing(region, set->objects[i], is_committed);
}
