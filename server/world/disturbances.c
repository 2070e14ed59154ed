/* Places that overlap are joined, so that an object that is being moved takes one entry. */
#include "world/disturbances.h"

#include "world/space.h"

static const float BEYOND_ANY_PRIM_M = 100000;

void disturbances_add(struct disturbances *disturbances, struct bounds place)
{
    const uint32_t count = disturbances->place_count;
    struct bounds *last = count > 0 ? &disturbances->places[count - 1] : NULL;
    if (last && (count == DISTURBANCES_MAX_PLACES || bounds_overlap(last, &place)))
        *last = bounds_join(*last, place);
    else
        disturbances->places[disturbances->place_count++] = place;
}

void disturbances_add_object(struct disturbances *disturbances, const struct object *object)
{
    struct bounds place = bounds_empty();
    for (uint32_t i = 0; i < object->prim_count; i++)
        place = bounds_join(place, space_prim_bounds(object->prims[i]));
    disturbances_add(disturbances, place);
}

/* A patch's first row and column also shape the last metre of its neighbours. */
void disturbances_add_patch(struct disturbances *disturbances, const struct terrain *terrain,
                            uint32_t patch)
{
    const float west = (float)terrain_patch_west(terrain, patch);
    const float south = (float)terrain_patch_south(terrain, patch);
    disturbances_add(disturbances, (struct bounds){{{west - 1, south - 1, -BEYOND_ANY_PRIM_M}},
                                                   {{west + TERRAIN_PATCH_M,
                                                     south + TERRAIN_PATCH_M, BEYOND_ANY_PRIM_M}}});
}

void disturbances_add_everywhere(struct disturbances *disturbances)
{
    disturbances->places[0] = bounds_around(GLMS_VEC3_ZERO, glms_vec3_broadcast(BEYOND_ANY_PRIM_M));
    disturbances->place_count = 1;
}

void disturbances_add_push(struct disturbances *disturbances, struct push push)
{
    if (disturbances->push_count < DISTURBANCES_MAX_PUSHES)
        disturbances->pushes[disturbances->push_count++] = push;
}
