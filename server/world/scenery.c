/* Only the triangles near the body are taken, of the ground and of prims alike. */
#include "world/scenery.h"

#include <sys/param.h>

enum { GROUND_MAX_CELLS_ACROSS = 24 }; /* under a larger body, the ground is coarser */

static const struct finish GROUND_FINISH = {.friction = 0.8F, .restitution = 0.3F};
static const struct finish AVATAR_FINISH = {0}; /* so that nothing comes to lie on a head */

struct gathering {
    struct scenery *scenery;
    struct world *world;
    struct bounds near;
    const struct space_filter *filter;
};

static void add_triangles(struct scenery *scenery, struct triangles *triangles,
                          struct finish finish)
{
    if (collider_of_triangles(&scenery->pieces[scenery->count], triangles, finish))
        scenery->count++;
}

static vec3s ground_point(const struct terrain *terrain, int x, int y)
{
    return (vec3s){{(float)x, (float)y, terrain_height_at(terrain, (float)x, (float)y)}};
}

static void add_ground(struct scenery *scenery, const struct terrain *terrain, struct bounds near)
{
    const int west = (int)floorf(near.min.x), south = (int)floorf(near.min.y);
    const int east = (int)ceilf(near.max.x), north = (int)ceilf(near.max.y);
    const int cell_m = 1 + MAX(east - west, north - south) / GROUND_MAX_CELLS_ACROSS;
    struct triangles triangles = {0};
    float lowest_m = INFINITY, highest_m = -INFINITY;
    for (int y = south; y < north; y += cell_m) {
        for (int x = west; x < east; x += cell_m) {
            /* Round the square and back, so that the cut is the one that viewers draw. */
            const vec3s corners[] = {
                ground_point(terrain, x, y), ground_point(terrain, x + cell_m, y),
                ground_point(terrain, x + cell_m, y + cell_m), ground_point(terrain, x, y + cell_m),
                ground_point(terrain, x, y)};
            for (size_t i = 0; i < 4; i++) {
                lowest_m = fminf(lowest_m, corners[i].z);
                highest_m = fmaxf(highest_m, corners[i].z);
            }
            triangles_add(&corners[0], &triangles);
            triangles_add(&corners[2], &triangles);
        }
    }
    if (highest_m >= near.min.z && highest_m == lowest_m)
        scenery->pieces[scenery->count++] = collider_of_level(highest_m, GROUND_FINISH);
    else if (highest_m >= near.min.z)
        add_triangles(scenery, &triangles, GROUND_FINISH);
    triangles_free(&triangles);
}

static bool add_prim(struct prim *prim, void *context)
{
    const struct gathering *gathering = context;
    struct scenery *scenery = gathering->scenery;
    if (!gathering->filter->accepts(prim, gathering->filter->context))
        return true;
    struct shape shape;
    const enum solidity solidity = space_prim_shape(gathering->world, prim, &shape);
    scenery->is_awaited |= solidity == SOLIDITY_AWAITED;
    /* The box of an unknown shape only carries what lies on it. */
    const float middle_m = (gathering->near.min.z + gathering->near.max.z) / 2;
    if (solidity != SOLIDITY_SOLID &&
        (solidity != SOLIDITY_UNKNOWN || middle_m < space_prim_bounds(prim).max.z))
        return true;

    const struct prim_physics physics = prim_physics(prim);
    const struct finish finish = {physics.friction, physics.restitution};
    if (shape.kind == SHAPE_TRIANGLES) {
        struct triangles triangles = {0};
        shape_visit_triangles(&shape, gathering->near, triangles_add, &triangles);
        add_triangles(scenery, &triangles, finish);
    } else {
        scenery->pieces[scenery->count++] = collider_of_outline(&shape, finish);
    }
    return scenery->count < SCENERY_MAX_PIECES;
}

static void add_avatars(struct scenery *scenery, const struct crowd *crowd, struct bounds near)
{
    const struct avatar *avatar;
    TAILQ_FOREACH(avatar, &crowd->members, among_members)
    {
        const struct figure figure = figure_of(avatar->body.height_m);
        const vec3s centre = to_glm(avatar->body.motion.position);
        const struct bounds room = figure_bounds(figure, centre);
        if (avatar->seat.prim || !bounds_overlap(&room, &near) ||
            scenery->count == SCENERY_MAX_PIECES)
            continue;
        scenery->pieces[scenery->count++] =
            collider_of_capsule(figure_to_ankles(figure, centre), AVATAR_FINISH);
        scenery->avatar_count++;
    }
}

void scenery_gather(struct scenery *scenery, const struct crowd *crowd, struct bounds near,
                    const struct space_filter *filter)
{
    add_ground(scenery, &crowd->world->terrain, near);
    if (!filter)
        return;
    struct gathering gathering = {scenery, crowd->world, near, filter};
    space_visit(crowd->world, near, add_prim, &gathering);
    add_avatars(scenery, crowd, near);
}

void scenery_clear(struct scenery *scenery)
{
    while (scenery->count > 0)
        collider_free(&scenery->pieces[--scenery->count]);
    scenery->avatar_count = 0;
    scenery->is_awaited = false;
}
