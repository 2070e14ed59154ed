/* A parcel may be sold with thousands of objects, so they are copied on the commit queue, one at a
 * time, which their being reserved allows. They all take one new CRC: viewers compare it only with
 * the same prim's earlier ones. */
#include "region/conveyance.h"

#include <stdlib.h>

#include "base/array.h"
#include "base/clock.h"
#include "region/object_save.h"
#include "region/state.h"
#include "world/ownership.h"

bool conveyance_add(struct region *region, struct conveyance *conveyance, struct object *object,
                    struct error *error)
{
    if (object->is_reserved)
        return error_set_kind(error, ERROR_BUSY, "an object is being taken, put down or linked");
    if (!changes_are_possible(region, object_root(object), error))
        return false;
    struct conveyed *objects =
        array_extend(conveyance->objects, conveyance->count, sizeof *objects);
    if (!objects)
        return error_no_memory(error);
    conveyance->objects = objects;
    const bool is_physical = object_has_flag(object, LLUDP_OBJECT_PHYSICAL);
    struct object *still = is_physical ? object_copy(object, error) : NULL;
    if (is_physical && !still)
        return false;
    objects[conveyance->count++] = (struct conveyed){object, still};
    object->is_reserved = true;
    if (conveyance->count == 1) {
        conveyance->crc = world_draw_crc(region->world);
        conveyance->unix_s = clock_unix_s();
        upkeep_renew_id_limits(region);
    }
    return true;
}

/* Auto-return starts to count again, or it might take the object from its buyer at once. */
static void convey(const struct conveyance *conveyance, struct object *object)
{
    ownership_pass(object, conveyance->owner_id);
    object->group_id = conveyance->group_id;
    object->rezzed_unix_s = conveyance->unix_s;
    for (size_t i = 0; i < object->prim_count; i++)
        object->prims[i]->crc = conveyance->crc;
}

bool conveyance_write(struct db *db, const struct region_hold *hold,
                      const struct conveyance *conveyance, struct error *error)
{
    bool is_written = true;
    for (size_t i = 0; is_written && i < conveyance->count; i++) {
        const struct conveyed *each = &conveyance->objects[i];
        struct object_save save = {
            .hold = *hold, .copy = object_copy(each->still ? each->still : each->object, error)};
        if (!save.copy)
            return false;
        convey(conveyance, save.copy);
        is_written = object_save_write(db, &save, error);
        object_destroy(save.copy);
    }
    return is_written;
}

void conveyance_finish(struct region *region, struct conveyance *conveyance, bool is_committed)
{
    for (size_t i = 0; i < conveyance->count; i++) {
        struct object *object = conveyance->objects[i].object;
        object_destroy(conveyance->objects[i].still);
        object->is_reserved = false;
        if (!is_committed)
            continue;
        convey(conveyance, object);
        land_use_update(region->world, object);
        for (size_t link = 0; link < object->prim_count; link++)
            region->observer.prim_changed(object->prims[link], LLUDP_CHANGED_DESCRIPTION,
                                          region->observer.context);
        selections_publish_object(region, object);
    }
    free(conveyance->objects);
}
