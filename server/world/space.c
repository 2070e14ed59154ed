/* Prims' bounds and shapes, from their fields. */
#include "world/space.h"

#include <lludp/packed.h>

#include "geometry/parameters.h"
#include "world/transform.h"

/* Real content has prims with no thickness. */
static const float MIN_SIZE_M = 0.001F;
/* A prim that is no longer than this in any direction collides as its box. */
static const float TRINKET_M = 0.1F;
/* For the rounding of vertices and of floats. */
static const float BOUNDS_MARGIN = 1.0005F;

struct form {
    struct recipe recipe;
    bool is_flexible;
};

static struct form form_of(const struct prim *prim)
{
    struct form form = {.recipe.is_convex = prim->physics_shape == PHYSICS_SHAPE_CONVEX_HULL};
    lludp_extra_params params = lludp_extra_params_of(prim_bytes(prim, PRIM_EXTRA_PARAMS));
    for (lludp_extra_param param; lludp_extra_params_next(&params, &param);) {
        form.is_flexible |= param.type == LLUDP_EXTRA_FLEXIBLE;
        if (param.type != LLUDP_EXTRA_SCULPT && param.type != LLUDP_EXTRA_MESH)
            continue;
        lludp_reader reader = lludp_reader_of(param.data);
        const lludp_uuid asset_id = lludp_read_uuid(&reader);
        const uint8_t type = lludp_read_u8(&reader);
        if ((type & SCULPT_KIND_MASK) != SCULPT_NONE) {
            form.recipe.asset_id = asset_id;
            form.recipe.sculpt_type = type & (SCULPT_KIND_MASK | SCULPT_INVERTED | SCULPT_MIRRORED);
        }
    }
    if (form.recipe.sculpt_type == 0)
        form.recipe.shape = prim->shape;
    return form;
}

static struct shape box_of(const struct prim *prim)
{
    const struct pose pose = prim_pose_in_region(prim);
    return (struct shape){
        .kind = SHAPE_BOX,
        .position = pose.position,
        .rotation = pose.rotation,
        .size = glms_vec3_maxv(to_glm(prim->scale), glms_vec3_fill(MIN_SIZE_M)),
    };
}

static struct bounds measure(const struct prim *prim)
{
    const struct shape box = box_of(prim);
    vec3s reach = glms_vec3_fill(0.5F);
    if (prim->pcode == LLUDP_PCODE_PRIM && form_of(prim).recipe.sculpt_type == 0) {
        const struct parameters parameters = parameters_of(&prim->shape);
        reach = glms_vec3_maxv(reach, parameters_reach(&parameters));
    }
    reach = glms_vec3_scale(glms_vec3_mul(reach, box.size), BOUNDS_MARGIN);
    return bounds_placed(bounds_around(glms_vec3_zero(), reach), box.position, box.rotation);
}

void space_add_object(struct world *world, struct object *object)
{
    for (size_t i = 0; i < object->prim_count; i++)
        prim_grid_insert(&world->prim_grid, object->prims[i], measure(object->prims[i]));
    disturbances_add_object(&world->disturbances, object);
}

void space_remove_object(struct world *world, struct object *object)
{
    disturbances_add_object(&world->disturbances, object);
    for (size_t i = 0; i < object->prim_count; i++)
        prim_grid_remove(&world->prim_grid, object->prims[i]);
}

void space_update_object(struct world *world, struct object *object)
{
    if (object->world_index >= world->object_count || world->objects[object->world_index] != object)
        return;
    space_remove_object(world, object);
    space_add_object(world, object);
}

void space_update_prim(struct world *world, struct prim *prim)
{
    prim_grid_remove(&world->prim_grid, prim);
    prim_grid_insert(&world->prim_grid, prim, measure(prim));
}

struct bounds space_prim_bounds(const struct prim *prim)
{
    return prim->place.bounds;
}

void space_visit(const struct world *world, struct bounds near, space_visitor *visit, void *context)
{
    prim_grid_visit(&world->prim_grid, near, visit, context);
}

/* `shape` comes as the prim's box. */
static enum solidity refine(struct world *world, const struct recipe *recipe, struct shape *shape)
{
    if (recipe->sculpt_type == 0) {
        const struct parameters parameters = parameters_of(&recipe->shape);
        if (parameters_are_box(&parameters))
            return SOLIDITY_SOLID;
        if (parameters_are_ball(&parameters) && glms_vec3_eq_all(shape->size)) {
            shape->kind = SHAPE_SPHERE;
            return SOLIDITY_SOLID;
        }
    }
    const enum solidity solidity = solid_cache_get(&world->solids, recipe, &shape->solid);
    if (solidity == SOLIDITY_SOLID)
        shape->kind = SHAPE_TRIANGLES;
    return solidity;
}

enum solidity space_prim_shape(struct world *world, const struct prim *prim, struct shape *shape)
{
    *shape = box_of(prim);
    if (prim->pcode != LLUDP_PCODE_PRIM || prim->physics_shape == PHYSICS_SHAPE_NONE ||
        object_has_flag(prim->object, LLUDP_OBJECT_PHANTOM | LLUDP_OBJECT_VOLUME_DETECT))
        return SOLIDITY_NONE;
    const struct form form = form_of(prim);
    if (form.is_flexible)
        return SOLIDITY_NONE;
    return glms_vec3_max(shape->size) <= TRINKET_M ? SOLIDITY_SOLID
                                                   : refine(world, &form.recipe, shape);
}

enum solidity space_prim_look(struct world *world, const struct prim *prim, struct shape *shape)
{
    *shape = box_of(prim);
    if (prim->pcode != LLUDP_PCODE_PRIM)
        return SOLIDITY_NONE;
    struct form form = form_of(prim);
    form.recipe.is_convex = false;
    return refine(world, &form.recipe, shape);
}
