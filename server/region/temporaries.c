/* They are on no list, which linking and unlinking would have to keep right. A pass over all
 * objects reads one member of each, and is made only when one is due. */
#include "region/temporaries.h"

#include <stdlib.h>

#include "base/clock.h"
#include "base/log.h"
#include "region/objects.h"

static bool is_temporary(const struct object *object)
{
    return object_root(object)->flags & LLUDP_OBJECT_TEMPORARY && !object->wearer;
}

/* Gives when to look at it again, or 0 for never. One that is discarded is looked at again, in
 * case its commit fails. */
static lludp_time_ms expire(struct region *region, struct object *object, lludp_time_ms now_ms)
{
    if (!is_temporary(object))
        object->expires_ms = 0;
    else if (object->expires_ms <= now_ms && !object->is_reserved && !object->is_seat)
        returns_discard(region, object);
    return object->expires_ms;
}

static void on_due(uv_timer_t *timer)
{
    struct region *region = timer->loop->data;
    const struct world *world = region->world;
    const lludp_time_ms now_ms = clock_now_ms(), soonest_ms = now_ms + TEMPORARY_SWEEP_MS;
    lludp_time_ms next_ms = 0;
    crowd_mark_seats(&region->crowd, true);
    for (size_t i = 0; i < world->object_count; i++) {
        struct object *object = world->objects[i];
        const lludp_time_ms due_ms = object->expires_ms ? expire(region, object, now_ms) : 0;
        if (due_ms && (!next_ms || due_ms < next_ms))
            next_ms = due_ms;
    }
    crowd_mark_seats(&region->crowd, false);
    if (next_ms)
        uv_timer_start(timer, on_due, (next_ms > soonest_ms ? next_ms : soonest_ms) - now_ms, 0);
}

void temporaries_note(struct region *region, struct object *object)
{
    if (!is_temporary(object)) {
        object->expires_ms = 0;
    } else if (!object->expires_ms) {
        object->expires_ms = clock_now_ms() + TEMPORARY_LIFE_MS;
        if (!uv_is_active((uv_handle_t *)&region->temporaries_timer))
            uv_timer_start(&region->temporaries_timer, on_due, TEMPORARY_LIFE_MS, 0);
    }
}

void temporaries_resume(struct region *region, struct object *object, uint32_t life_ms)
{
    uv_timer_t *timer = &region->temporaries_timer;
    if (!is_temporary(object))
        return;
    object->expires_ms = clock_now_ms() + life_ms;
    const uint64_t delay_ms = life_ms > TEMPORARY_SWEEP_MS ? life_ms : TEMPORARY_SWEEP_MS;
    if (!uv_is_active((uv_handle_t *)timer) || uv_timer_get_due_in(timer) > delay_ms)
        uv_timer_start(timer, on_due, delay_ms, 0);
}

struct purge {
    const struct region_hold *hold;
    struct object_set set;
};

static bool write_purge(struct db *db, void *context, struct error *error)
{
    const struct purge *purge = context;
    return removal_write(db, purge->hold, &purge->set, error);
}

bool temporaries_purge(struct region *region, struct error *error)
{
    struct world *world = region->world;
    struct purge purge = {.hold = &region->hold};
    bool is_purged = true;
    for (size_t i = 0; is_purged && i < world->object_count; i++) {
        if (is_temporary(world->objects[i]))
            is_purged = object_set_add(&purge.set, world->objects[i]) || error_no_memory(error);
    }
    if (is_purged && purge.set.count > 0)
        is_purged = db_transaction(grid_db(region->grid), write_purge, &purge, error);
    if (!is_purged || purge.set.count == 0) {
        free(purge.set.objects);
        return is_purged;
    }
    log_info("%s: removed %zu temporary objects", region->record.name, purge.set.count);
    for (size_t i = 0; i < purge.set.count; i++)
        world_remove_object(world, purge.set.objects[i]);
    object_set_free(&purge.set);
    return true;
}
