/* Entities, seats and selections refer to prims by address, so a plan's copies never enter the
 * world: what differs is carried over to the originals. */
#include "world/linking.h"

#include <stdlib.h>

#include "world/arranging.h"
#include "world/dynamics.h"
#include "world/land_rights.h"
#include "world/transform.h"

static bool set_holds(const struct object_set *set, const struct object *object)
{
    for (size_t i = 0; i < set->count; i++) {
        if (set->objects[i] == object)
            return true;
    }
    return false;
}

/* With no prims yet. NULL on failure. */
static struct object *plan_object(struct relinking *plan, const struct object *like,
                                  struct error *error)
{
    struct object *object = object_create_like(like, error);
    if (object && !object_set_add(&plan->after, object)) {
        object_destroy(object);
        error_no_memory(error);
        return NULL;
    }
    return object;
}

/* Appends a copy of `prim` to the object that will have `root`. */
static bool plan_prim(struct object *object, const struct prim *root, const struct prim *prim,
                      struct error *error)
{
    struct prim *copy = object_add_copy(object, prim, error);
    /* A moving object has left the place that its CRC stands for. */
    if (copy && prim == root && object_has_flag(prim->object, LLUDP_OBJECT_PHYSICAL))
        copy->crc = 0;
    if (!copy || object_root(prim->object) == root)
        return copy != NULL;
    struct pose pose = prim_pose_in_region(prim);
    if (prim != root) {
        struct pose frame = prim_pose_in_region(root);
        pose.position = glms_vec3_sub(pose.position, frame.position);
        frame.position = GLMS_VEC3_ZERO;
        pose = pose_within(pose_inverse(frame), pose);
    }
    prim_set_pose(copy, pose);
    copy->crc = 0;
    copy->flags = (copy->flags & ~(uint32_t)OBJECT_WIDE_FLAGS) |
                  (object_root(root->object)->flags & OBJECT_WIDE_FLAGS);
    return true;
}

/* Whether that many of the object's prims may be counted at another place. */
static bool check_place(const struct world *world, const struct actor *actor,
                        const struct object *object, size_t prim_count, lludp_vec3 position,
                        struct error *error)
{
    struct object part = *object;
    part.prim_count = (uint32_t)prim_count;
    if (!world_contains(world, position))
        return error_set_kind(error, ERROR_REFUSED, "a part would lie outside the region");
    return land_admits_object(world, &part, position, actor, error);
}

static bool gather(struct prim *const *prims, size_t count, struct relinking *plan,
                   struct error *error)
{
    size_t prim_count = 0, item_count = 0;
    for (size_t i = 0; i < count; i++) {
        struct object *object = prims[i]->object;
        if (set_holds(&plan->before, object))
            continue;
        if (!object_set_add(&plan->before, object))
            return error_no_memory(error);
        prim_count += object->prim_count;
        item_count += prim_count <= LINK_MAX_PRIMS ? object_item_count(object) : 0;
    }
    if (plan->before.count < 2)
        plan->before.count = 0;
    else if (prim_count > LINK_MAX_PRIMS)
        return error_set_kind(error, ERROR_REFUSED, "an object can have %d prims, not %zu",
                              LINK_MAX_PRIMS, prim_count);
    else if (item_count > OBJECT_MAX_ITEMS)
        return error_set_kind(error, ERROR_REFUSED, "an object can hold %d items, not %zu",
                              OBJECT_MAX_ITEMS, item_count);
    return true;
}

static bool join(struct object *joined, const struct prim *root, const struct object *object,
                 struct error *error)
{
    for (size_t i = 0; i < object->prim_count; i++) {
        if (object->prims[i]->pcode != LLUDP_PCODE_PRIM)
            return error_set_kind(error, ERROR_REFUSED, "trees and grass cannot be linked");
        if (!plan_prim(joined, root, object->prims[i], error))
            return false;
        const vec3s offset = to_glm(joined->prims[joined->prim_count - 1]->position);
        if (object != root->object && glms_vec3_norm(offset) > EDIT_MAX_CHILD_DISTANCE_M)
            return error_set_kind(error, ERROR_REFUSED,
                                  "every prim must be within %d m of the root",
                                  EDIT_MAX_CHILD_DISTANCE_M);
    }
    return true;
}

bool linking_plan_link(const struct world *world, const struct actor *actor,
                       struct prim *const *prims, size_t count, struct relinking *plan,
                       struct error *error)
{
    if (!gather(prims, count, plan, error))
        return false;
    if (plan->before.count == 0)
        return true;
    const struct prim *root = object_root(prims[0]->object);
    struct object *joined = plan_object(plan, root->object, error);
    size_t arriving = 0;
    for (size_t i = 0; joined && i < plan->before.count; i++) {
        const struct object *object = plan->before.objects[i];
        arriving += object->parcel != root->object->parcel ? object->prim_count : 0;
        if (!check_place(world, actor, object, arriving, root->position, error) ||
            !join(joined, root, object, error))
            return false;
    }
    if (joined && object_has_flag(joined, LLUDP_OBJECT_PHYSICAL) &&
        joined->prim_count > DYNAMICS_MAX_PRIMS)
        return error_set_kind(error, ERROR_REFUSED, "a physical object can have at most %d prims",
                              DYNAMICS_MAX_PRIMS);
    return joined && object_check(joined, error);
}

static bool is_listed(const struct prim *prim, struct prim *const *prims, size_t count)
{
    while (count > 0 && prims[count - 1] != prim)
        count--;
    return count > 0;
}

static bool split(const struct object *object, struct prim *const *prims, size_t count,
                  struct relinking *plan, struct error *error)
{
    struct object *rest = NULL;
    const struct prim *rest_root = NULL;
    for (size_t i = 0; i < object->prim_count; i++) {
        const struct prim *prim = object->prims[i];
        const bool leaves = is_listed(prim, prims, count);
        struct object *part = leaves || !rest ? plan_object(plan, object, error) : rest;
        if (!leaves && !rest) {
            rest = part;
            rest_root = prim;
        }
        if (!part || !plan_prim(part, leaves ? prim : rest_root, prim, error))
            return false;
        if (i > 0 && part->prim_count == 1)
            part->kept_id = (lludp_uuid){{0}};
    }
    return true;
}

static bool check_parts(const struct world *world, const struct actor *actor,
                        const struct object *object, const struct object_set *parts, size_t first,
                        struct error *error)
{
    size_t leaving = 0;
    for (size_t i = first; i < parts->count; i++) {
        struct object *part = parts->objects[i];
        const lludp_vec3 position = object_root(part)->position;
        if (land_parcel_at(&world->land, position.x, position.y) != object->parcel)
            leaving += part->prim_count;
        if (!check_place(world, actor, object, leaving, position, error) ||
            !object_check(part, error))
            return false;
    }
    return true;
}

bool linking_plan_unlink(const struct world *world, const struct actor *actor,
                         struct prim *const *prims, size_t count, struct relinking *plan,
                         struct error *error)
{
    size_t prim_count = 0;
    for (size_t i = 0; i < count; i++) {
        struct object *object = prims[i]->object;
        if (object->prim_count == 1 || set_holds(&plan->before, object))
            continue;
        prim_count += object->prim_count;
        if (prim_count > OBJECT_MAX_PRIMS)
            return error_set_kind(error, ERROR_REFUSED,
                                  "those objects have more than %d prims; take fewer at a time",
                                  OBJECT_MAX_PRIMS);
        if (!object_set_add(&plan->before, object))
            return error_no_memory(error);
        const size_t first = plan->after.count;
        if (!split(object, prims, count, plan, error) ||
            !check_parts(world, actor, object, &plan->after, first, error))
            return false;
    }
    return true;
}

static void swap_for_original(const struct world *world, struct prim **place)
{
    struct prim *copy = *place, *prim = world_find_prim(world, copy->local_id);
    prim->crc = copy->crc;
    prim->flags = copy->flags;
    prim->position = copy->position;
    prim->rotation = copy->rotation;
    prim->physics_shape = copy->physics_shape;
    prim->sale_type = copy->sale_type;
    *place = prim;
    prim_destroy(copy);
}

void linking_apply(struct world *world, struct relinking *plan)
{
    const struct object_set *before = &plan->before, *after = &plan->after;
    for (size_t i = 0; i < after->count; i++) {
        for (size_t link = 0; link < after->objects[i]->prim_count; link++)
            swap_for_original(world, &after->objects[i]->prims[link]);
    }
    for (size_t i = 0; i < before->count; i++) {
        world_remove_object(world, before->objects[i]);
        before->objects[i]->prim_count = 0;
    }
    object_set_free(&plan->before);
    for (size_t i = 0; i < after->count; i++) {
        for (size_t link = 0; link < after->objects[i]->prim_count; link++)
            after->objects[i]->prims[link]->object = after->objects[i];
    }
}

void linking_discard(struct relinking *plan)
{
    free(plan->before.objects);
    object_set_free(&plan->after);
}
