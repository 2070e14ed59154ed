/* Each request is one pass over the world's objects, which know their parcels. Auto-return makes
 * such a pass only when the earliest time that the land has noted comes. */
#include "region/parcel_objects.h"

#include <stdlib.h>

#include "base/array.h"
#include "base/clock.h"
#include "base/ids.h"
#include "region/audit.h"
#include "region/parcels.h"
#include "world/land_rights.h"
#include "world/rights.h"

enum { MS_PER_S = 1000, LONGEST_WAIT_S = 24 * 3600 };

static bool may_survey(const struct parcel *parcel, const struct actor *actor, struct error *error)
{
    return land_is_held_by(parcel, actor, POWER_RETURN_GROUP_OWNED) ||
           land_is_held_by(parcel, actor, POWER_RETURN_GROUP_SET) ||
           land_may_administer(parcel, actor, POWER_RETURN_OTHERS, error);
}

static int by_falling_prim_count(const void *a, const void *b)
{
    const struct object_owner *first = a, *second = b;
    return (first->prim_count < second->prim_count) - (first->prim_count > second->prim_count);
}

/* Its place in an array that is sorted by id, or where it belongs. */
static size_t place_of(lludp_uuid id, const struct object_owner *owners, size_t count)
{
    size_t low = 0, high = count;
    while (low < high) {
        const size_t middle = (low + high) / 2;
        if (ids_compare(&owners[middle].id, &id) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static bool tally(const struct object *object, struct object_owner **owners, size_t *count)
{
    const size_t place = place_of(object->owner_id, *owners, *count);
    if (place == *count || !lludp_uuid_equal((*owners)[place].id, object->owner_id)) {
        struct object_owner *more = array_extend(*owners, *count, sizeof *more);
        if (!more)
            return false;
        memmove(&more[place + 1], &more[place], ((*count)++ - place) * sizeof *more);
        more[place] = (struct object_owner){object->owner_id, ownership_is_by_group(object), 0, 0};
        *owners = more;
    }
    struct object_owner *owner = &(*owners)[place];
    owner->prim_count += object->prim_count;
    if (object->rezzed_unix_s > owner->latest_unix_s)
        owner->latest_unix_s = object->rezzed_unix_s;
    return true;
}

bool parcel_objects_list_owners(const struct region *region, const struct agent *agent,
                                const struct parcel *parcel, struct object_owner **owners,
                                size_t *count, struct error *error)
{
    const struct world *world = region->world;
    *owners = NULL;
    *count = 0;
    if (!may_survey(parcel, &agent->actor, error))
        return false;
    for (size_t i = 0; i < world->object_count; i++) {
        if (world->objects[i]->parcel == parcel && !tally(world->objects[i], owners, count))
            return error_no_memory(error);
    }
    if (*owners)
        qsort(*owners, *count, sizeof **owners, by_falling_prim_count);
    if (*count > PARCEL_OBJECTS_MAX_OWNERS)
        *count = PARCEL_OBJECTS_MAX_OWNERS;
    return true;
}

static bool is_chosen(const struct object *object, const struct parcel *parcel,
                      const struct object_choice *choice)
{
    if (object->parcel != parcel || object->is_reserved)
        return false;
    return choice->shares[object->parcel_share] ||
           (choice->owner_count > 0 &&
            bsearch(&object->owner_id, choice->owner_ids, choice->owner_count, sizeof(lludp_uuid),
                    ids_compare));
}

bool parcel_objects_select(const struct region *region, const struct agent *agent,
                           const struct parcel *parcel, const struct object_choice *choice,
                           uint32_t *local_ids, size_t *count, struct error *error)
{
    const struct world *world = region->world;
    *count = 0;
    if (!may_survey(parcel, &agent->actor, error))
        return false;
    for (size_t i = 0; i < world->object_count && *count < PARCEL_OBJECTS_MAX_SELECTED; i++) {
        if (is_chosen(world->objects[i], parcel, choice))
            local_ids[(*count)++] = object_root(world->objects[i])->local_id;
    }
    return true;
}

bool parcel_objects_return(struct region *region, const struct agent *agent,
                           const struct parcel *parcel, const struct object_choice *choice,
                           struct error *error)
{
    const struct world *world = region->world;
    if (!may_survey(parcel, &agent->actor, error))
        return false;
    for (size_t i = 0; i < world->object_count; i++) {
        if (is_chosen(world->objects[i], parcel, choice) &&
            !rights_allow(&agent->actor, &world->land, world->objects[i], ACTION_RETURN, error))
            return error_set_kind(error, ERROR_REFUSED, "your role in the group does not allow it");
    }
    parcels_audit(region, agent, parcel, 0, "returned objects from");
    for (size_t i = 0; i < world->object_count; i++) {
        if (is_chosen(world->objects[i], parcel, choice) &&
            !returns_send_back(region, world->objects[i], "the land was cleared"))
            return error_no_memory(error);
    }
    return true;
}

bool parcel_objects_return_named(struct region *region, const struct agent *agent,
                                 const lludp_uuid *prim_ids, size_t count, struct error *error)
{
    const struct world *world = region->world;
    for (size_t i = 0; i < count; i++) {
        const struct prim *prim = world_find_prim_by_id(world, prim_ids[i]);
        if (prim && !rights_allow(&agent->actor, &world->land, prim->object, ACTION_RETURN, error))
            return false;
    }
    size_t returned_count = 0;
    for (size_t i = 0; i < count; i++) {
        const struct prim *prim = world_find_prim_by_id(world, prim_ids[i]);
        returned_count += prim && returns_send_back(region, prim->object, "the land was cleared");
    }
    if (returned_count > 0 && actor_rules_estate(&agent->actor))
        audit_note(region, agent, "returned %zu chosen objects", returned_count);
    return true;
}

bool parcel_objects_set_auto_return(struct region *region, const struct agent *agent,
                                    struct parcel *parcel, int32_t minutes, struct error *error)
{
    if (!land_may_administer(parcel, &agent->actor, POWER_RETURN_OTHERS, error) ||
        !changes_are_saved(region, error))
        return false;
    if (minutes < 0 || minutes > AUTO_RETURN_MAX_MINUTES)
        return error_set_kind(error, ERROR_REFUSED, "the minutes must be from 0 to %d",
                              AUTO_RETURN_MAX_MINUTES);
    if (minutes == parcel->auto_return_minutes)
        return true;
    parcel->auto_return_minutes = minutes;
    land_use_recount(region->world);
    parcels_audit(region, agent, parcel, POWER_RETURN_OTHERS, "changed the auto-return of");
    parcels_publish(region, parcel);
    parcel_objects_schedule(region);
    return true;
}

/* An object that is sent back is looked at again too, in case its commit fails. */
static void on_due(uv_timer_t *timer)
{
    struct region *region = timer->loop->data;
    struct world *world = region->world;
    const int64_t now_unix_s = clock_unix_s();
    world->land.next_return_unix_s = region->auto_return.due_unix_s = 0;
    crowd_mark_seats(&region->crowd, true);
    for (size_t i = 0; i < world->object_count; i++) {
        struct object *object = world->objects[i];
        const int64_t due_unix_s = land_use_return_time(object);
        const bool is_due = due_unix_s != 0 && due_unix_s <= now_unix_s;
        land_use_expect_return(&world->land,
                               is_due ? now_unix_s + AUTO_RETURN_RETRY_S : due_unix_s);
        if (is_due && !object->is_seat && !object_is_held(object))
            returns_send_back(region, object, "of the parcel's auto-return");
    }
    crowd_mark_seats(&region->crowd, false);
    parcel_objects_schedule(region);
}

void parcel_objects_schedule(struct region *region)
{
    struct auto_return *auto_return = &region->auto_return;
    const int64_t due_unix_s = region->world->land.next_return_unix_s;
    if (due_unix_s == auto_return->due_unix_s)
        return;
    auto_return->due_unix_s = due_unix_s;
    const int64_t now_unix_s = clock_unix_s();
    const int64_t wait_s = due_unix_s > now_unix_s ? due_unix_s - now_unix_s : 0;
    if (due_unix_s == 0)
        uv_timer_stop(&auto_return->timer);
    else
        uv_timer_start(&auto_return->timer, on_due,
                       (uint64_t)(wait_s < LONGEST_WAIT_S ? wait_s : LONGEST_WAIT_S) * MS_PER_S, 0);
}
