/* Making a prim, and copying objects. */
#include "region/creation.h"

#include <stdlib.h>

#include "base/clock.h"
#include "region/authority.h"
#include "region/border_moves.h"
#include "world/transform.h"

/* Takes the object, which may be NULL after a failure. */
static bool add_to_set(struct object_set *set, struct object *object, const struct actor *actor,
                       lludp_uuid group_id, struct error *error)
{
    if (!object)
        return false;
    object->group_id = actor_membership(actor, group_id) ? group_id : (lludp_uuid){{0}};
    if (object_set_add(set, object))
        return true;
    object_destroy(object);
    return error_no_memory(error);
}

static bool begin(struct region *region, const struct agent *agent, struct object_set *set,
                  bool is_ready, struct error *error)
{
    for (size_t i = 0; is_ready && i < set->count; i++)
        border_moves_detain_new(region, set->objects[i]);
    if (is_ready && addition_begin(region, &agent->actor, set, error))
        return true;
    object_set_free(set);
    return false;
}

bool creation_begin_prim(struct region *region, const struct agent *agent,
                         const struct new_prim *wanted, const struct preferences *preferences,
                         struct object_set *set, struct error *error)
{
    if (!authority_is_present(agent, error))
        return false;
    struct object *object = forming_create(&wanted->recipe, error);
    if (!add_to_set(set, object, &agent->actor, wanted->group_id, error))
        return false;
    struct prim *prim = object_root(object);
    object->owner_id = prim->creator_id = prim->last_owner_id = agent->actor.id;
    prim->created_unix_s = clock_unix_s();
    prim->permissions = ownership_new_masks(preferences->group_mask, preferences->everyone_mask,
                                            preferences->next_owner_mask);
    return begin(region, agent, set, aiming_place(region->world, &wanted->aim, &object, 1, error),
                 error);
}

static bool repeats_object(const struct duplication *wanted, size_t index)
{
    for (size_t i = 0; wanted->prims[index] && i < index; i++) {
        if (wanted->prims[i]->object == wanted->prims[index]->object)
            return true;
    }
    return false;
}

static bool copy_all(const struct region *region, struct agent *agent,
                     const struct duplication *wanted, struct object_set *set, struct error *error)
{
    size_t prim_count = 0, item_count = 0;
    if (!effort_remains(&agent->effort, error))
        return false;
    for (size_t i = 0; i < wanted->count; i++) {
        if (repeats_object(wanted, i))
            continue;
        if (!authority_over_object(region, agent, wanted->prims[i], ACTION_COPY, error))
            return false;
        const struct object *original = wanted->prims[i]->object;
        prim_count += original->prim_count;
        item_count += object_item_count(original);
        if (prim_count > DUPLICATE_MAX_PRIMS || item_count > DUPLICATE_MAX_ITEMS)
            return error_set_kind(error, ERROR_REFUSED,
                                  "you can copy %d prims at a time, with %d items in them",
                                  DUPLICATE_MAX_PRIMS, DUPLICATE_MAX_ITEMS);
        effort_spend_on(&agent->effort, original, EFFORT_COPYING);
        struct object *copy = object_copy(original, error);
        if (copy) {
            object_renew_ids(copy);
            ownership_pass(copy, agent->actor.id);
        }
        if (!add_to_set(set, copy, &agent->actor, wanted->group_id, error))
            return false;
    }
    return set->count > 0 || error_set_kind(error, ERROR_REFUSED, "nothing is selected");
}

static void move_set(const struct object_set *set, struct pose change)
{
    for (size_t i = 0; i < set->count; i++)
        prim_set_pose(object_root(set->objects[i]),
                      pose_within(change, object_pose(set->objects[i])));
}

static bool place_copies(struct world *world, const struct duplication *wanted,
                         const struct object_set *set, struct error *error)
{
    if (!wanted->aim) {
        move_set(set, (struct pose){to_glm(wanted->offset), GLMS_QUAT_IDENTITY});
        return true;
    }
    struct surface surface;
    if (!aiming_find_surface(world, wanted->aim, &surface, error))
        return false;
    if (surface.prim) {
        const struct pose target = prim_pose_in_region(surface.prim);
        const float height_m =
            glms_vec3_dot(glms_vec3_sub(surface.point, target.position), surface.normal);
        if (wanted->copies_centre)
            surface.point = glms_vec3_muladds(surface.normal, height_m, target.position);
        if (wanted->copies_rotation)
            move_set(set, pose_within(target, pose_inverse(object_pose(set->objects[0]))));
    }
    aiming_rest_on(&surface, set->objects, set->count);
    return true;
}

bool creation_begin_copies(struct region *region, struct agent *agent,
                           const struct duplication *wanted, struct object_set *set,
                           struct error *error)
{
    const bool is_ready = authority_is_present(agent, error) &&
                          copy_all(region, agent, wanted, set, error) &&
                          place_copies(region->world, wanted, set, error);
    return begin(region, agent, set, is_ready, error);
}

void creation_finish(struct region *region, struct agent *selector, struct object_set *set,
                     bool is_committed)
{
    for (size_t i = 0; selector && is_committed && i < set->count; i++)
        selections_offer(region, selector, set->objects[i]);
    addition_finish(region, set, is_committed);
    free(set->objects);
}
