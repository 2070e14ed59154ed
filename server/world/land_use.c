/* Surveys of the land. */
#include "world/land_use.h"

#include <math.h>
#include <stdlib.h>

uint32_t *land_use_tally(struct parcel_use *uses, const struct world *world,
                         const struct object *object)
{
    lludp_vec3 position = object_root(object)->position;
    const struct parcel *parcel = land_parcel_at(&world->land, position.x, position.y);
    struct parcel_use *use = &uses[parcel->local_id - 1];
    if (lludp_uuid_equal(object->owner_id, parcel->owner_id))
        return &use->owner_prims;
    if (!lludp_uuid_is_null(object->group_id) &&
        lludp_uuid_equal(object->group_id, parcel->group_id))
        return &use->group_prims;
    return &use->other_prims;
}

struct parcel_use *land_use_count(const struct world *world, struct error *error)
{
    struct parcel_use *uses = calloc(world->land.parcel_count, sizeof *uses);
    if (!uses) {
        error_no_memory(error);
        return NULL;
    }
    for (size_t i = 0; i < world->object_count; i++)
        *land_use_tally(uses, world, world->objects[i]) += world->objects[i]->prim_count;
    return uses;
}

uint32_t land_use_capacity(const struct world *world, uint32_t area_m2)
{
    double share = (double)area_m2 / world->size_m / world->size_m * world->settings.object_bonus;
    return (uint32_t)(fmin(share, 1) * WORLD_MAX_PRIMS);
}

/* NaN becomes `low`. */
static uint32_t clamp_cell(float cell, uint32_t low, uint32_t high)
{
    return (uint32_t)fminf(fmaxf(cell, (float)low), (float)high);
}

static bool is_listed(const struct parcel *parcel, const struct parcel **parcels, size_t count)
{
    while (count > 0 && parcels[count - 1] != parcel)
        count--;
    return count > 0;
}

size_t land_use_parcels_in(const struct land *land, struct land_rectangle rectangle,
                           const struct parcel **parcels, size_t limit)
{
    uint32_t side = land->cells_per_side;
    uint32_t west = clamp_cell(rectangle.west / LAND_CELL_M, 0, side - 1);
    uint32_t south = clamp_cell(rectangle.south / LAND_CELL_M, 0, side - 1);
    uint32_t east = clamp_cell(ceilf(rectangle.east / LAND_CELL_M), west + 1, side);
    uint32_t north = clamp_cell(ceilf(rectangle.north / LAND_CELL_M), south + 1, side);
    size_t count = 0;
    for (size_t y = south; y < north; y++) {
        for (size_t x = west; x < east && count < limit; x++) {
            const struct parcel *parcel = land_find_parcel(land, land->cells[y * side + x]);
            if (!is_listed(parcel, parcels, count))
                parcels[count++] = parcel;
        }
    }
    return count;
}
