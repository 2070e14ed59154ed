/* A snapshot that was taken before the objects were reserved is ahead in the ordered queue, and
 * none is taken while they are; so no save can undo a link. */
#include "region/links.h"

#include <stdlib.h>

#include "base/clock.h"
#include "base/log.h"
#include "region/authority.h"
#include "region/avatars.h"
#include "region/objects.h"
#include "region/placement.h"
#include "world/sales.h"

static bool check_rights(const struct region *region, const struct agent *agent,
                         enum link_change change, struct prim *const *prims, size_t count,
                         struct error *error)
{
    for (size_t i = 0; i < count; i++) {
        if (!authority_to_modify(region, agent, prims[i], error))
            return false;
        if (prims[i]->object->wearer)
            return error_set_kind(error, ERROR_REFUSED, "it is being worn; put it down first");
        if (change == LINKS_JOIN && !authority_to_link(region, agent, prims[0], prims[i], error))
            return false;
    }
    return true;
}

static bool draw_crcs(struct region *region, const struct object_set *set, struct error *error)
{
    bool has_enough = true;
    for (size_t i = 0; i < set->count; i++) {
        for (size_t link = 0; link < set->objects[i]->prim_count; link++) {
            struct prim *prim = set->objects[i]->prims[link];
            if (prim->crc == 0)
                prim->crc = world_draw_crc(region->world);
            has_enough &= prim->crc != 0;
        }
    }
    upkeep_renew_id_limits(region);
    return has_enough || error_set_kind(error, ERROR_BUSY, "the region is short of ids; try again");
}

/* Otherwise whoever may modify an object could link it to one that is for sale, and buy both. */
static void end_others_offers(const struct region *region, const struct agent *agent,
                              const struct object_set *set)
{
    for (size_t i = 0; i < set->count; i++) {
        struct object *object = set->objects[i];
        struct error refusal;
        if (rights_allow(&agent->actor, &region->world->land, object, ACTION_SELL, &refusal))
            continue;
        for (size_t link = 0; link < object->prim_count; link++)
            object->prims[link]->sale_type = SALE_NONE;
    }
}

static void set_reserved(const struct object_set *set, bool is_reserved)
{
    for (size_t i = 0; i < set->count; i++)
        set->objects[i]->is_reserved = is_reserved;
}

bool links_begin(struct region *region, struct agent *agent, enum link_change change,
                 struct prim *const *prims, size_t count, struct relinking *plan,
                 struct error *error)
{
    *plan = (struct relinking){0};
    if (!check_rights(region, agent, change, prims, count, error) ||
        !effort_remains(&agent->effort, error))
        return false;
    const bool is_planned = (change == LINKS_JOIN ? linking_plan_link : linking_plan_unlink)(
        region->world, &agent->actor, prims, count, plan, error);
    for (size_t i = 0; i < plan->after.count; i++)
        effort_spend_on(&agent->effort, plan->after.objects[i], EFFORT_COPYING);
    if (!is_planned || !draw_crcs(region, &plan->after, error)) {
        linking_discard(plan);
        return false;
    }
    end_others_offers(region, agent, &plan->after);
    set_reserved(&plan->before, true);
    return true;
}

bool links_write(struct db *db, const struct region_hold *hold, const struct relinking *plan,
                 struct error *error)
{
    return removal_write(db, hold, &plan->before, error) &&
           objects_write(db, hold, &plan->after, error);
}

/* Only a lack of memory can keep it out. It is on disk, and so comes back at the next start. */
static void enter(struct region *region, struct object *object)
{
    struct error error;
    if (!world_add_object(region->world, object, &error)) {
        log_error("a relinked object is missing until the server is restarted: %s", error.text);
        crowd_vacate(&region->crowd, object, clock_now_ms());
        avatars_publish(region);
        region->observer.object_removed(object, region->observer.context);
        object_destroy(object);
        return;
    }
    for (size_t i = 0; i < object->prim_count; i++)
        region->observer.prim_changed(object->prims[i], LLUDP_CHANGED_DESCRIPTION,
                                      region->observer.context);
    placement_update(region, object);
    selections_publish_object(region, object);
}

void links_finish(struct region *region, struct relinking *plan, bool is_committed)
{
    set_reserved(&plan->before, false);
    if (!is_committed) {
        linking_discard(plan);
        return;
    }
    linking_apply(region->world, plan);
    for (size_t i = 0; i < plan->after.count; i++)
        enter(region, plan->after.objects[i]);
    free(plan->after.objects);
}
