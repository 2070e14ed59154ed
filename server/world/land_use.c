/* Surveys of the land. */
#include "world/land_use.h"

#include <math.h>

#include "base/clock.h"
#include "world/checks.h"

enum { MINUTE_S = 60, DAY_S = 24 * 3600 };

static const float BORDER_MARGIN_M = 0.5F;

enum parcel_share land_use_share(const struct parcel *parcel, const struct object *object)
{
    if (lludp_uuid_equal(object->owner_id, parcel->owner_id))
        return SHARE_OWNER;
    if (!lludp_uuid_is_null(object->group_id) &&
        lludp_uuid_equal(object->group_id, parcel->group_id))
        return SHARE_GROUP;
    return SHARE_OTHER;
}

int64_t land_use_return_time(const struct object *object)
{
    if (object->parcel_share != SHARE_OTHER || object->parcel->auto_return_minutes <= 0 ||
        object->rezzed_unix_s == 0)
        return 0;
    return object->rezzed_unix_s + (int64_t)object->parcel->auto_return_minutes * MINUTE_S;
}

void land_use_expect_return(struct land *land, int64_t unix_s)
{
    if (unix_s != 0 && (land->next_return_unix_s == 0 || unix_s < land->next_return_unix_s))
        land->next_return_unix_s = unix_s;
}

void land_use_forget(struct object *object)
{
    if (object->parcel)
        object->parcel->prims[object->parcel_share] -= object->counted_prims;
    object->parcel = NULL;
}

void land_use_update(struct world *world, struct object *object)
{
    const struct parcel *former = object->parcel;
    land_use_forget(object);
    const lludp_vec3 position = object_root(object)->position;
    object->parcel = land_parcel_at(&world->land, position.x, position.y);
    if (!object->parcel)
        return; /* an import may bring its objects before its parcels */
    if (former && former != object->parcel)
        object->rezzed_unix_s = clock_unix_s();
    object->parcel_share = (uint8_t)land_use_share(object->parcel, object);
    object->counted_prims = (uint16_t)object->prim_count;
    object->parcel->prims[object->parcel_share] += object->counted_prims;
    land_use_expect_return(&world->land, land_use_return_time(object));
}

void land_use_recount(struct world *world)
{
    world->land.next_return_unix_s = 0;
    for (size_t i = 0; i < world->land.parcel_count; i++)
        memset(world->land.parcels[i]->prims, 0, sizeof world->land.parcels[i]->prims);
    for (size_t i = 0; i < world->object_count; i++) {
        world->objects[i]->parcel = NULL; /* it may be gone */
        land_use_update(world, world->objects[i]);
    }
}

struct land_holding land_use_holding(const struct world *world, const struct parcel *parcel)
{
    uint32_t area_m2 = 0, prim_count = 0;
    for (size_t i = 0; i < world->land.parcel_count; i++) {
        const struct parcel *other = world->land.parcels[i];
        if (lludp_uuid_equal(other->owner_id, parcel->owner_id)) {
            area_m2 += other->area_m2;
            prim_count += parcel_prim_count(other);
        }
    }
    return (struct land_holding){prim_count, land_use_capacity(world, area_m2)};
}

uint32_t land_use_capacity(const struct world *world, uint32_t area_m2)
{
    double share = (double)area_m2 / world->size_m / world->size_m * world->settings.object_bonus;
    return (uint32_t)(fmin(share, 1) * WORLD_MAX_PRIMS);
}

double land_use_dwell(double dwell, int64_t as_of_unix_s, int64_t now_unix_s)
{
    if (now_unix_s <= as_of_unix_s)
        return dwell;
    return dwell * exp(((double)as_of_unix_s - (double)now_unix_s) / DAY_S);
}

double land_use_dwell_rank(double dwell, int64_t as_of_unix_s)
{
    return dwell > 0 ? log(dwell) + (double)as_of_unix_s / DAY_S : 0;
}

void land_use_add_visit(struct parcel *parcel, float duration_s, int64_t now_unix_s)
{
    parcel->dwell = land_use_dwell(parcel->dwell, parcel->dwell_unix_s, now_unix_s) +
                    (double)duration_s / MINUTE_S;
    parcel->dwell_unix_s = now_unix_s;
    parcel->has_unsaved_dwell = true;
}

lludp_vec3 land_use_showplace(const struct world *world, const struct parcel *parcel)
{
    if (parcel_has_landing_point(parcel))
        return parcel->landing_position;
    bool is_own[LAND_MAX_PARCELS + 1] = {false};
    is_own[parcel->mark] = true;
    lludp_vec3 place = {(parcel->low.x + parcel->high.x) / 2, (parcel->low.y + parcel->high.y) / 2,
                        0};
    if (land_parcel_at(&world->land, place.x, place.y) != parcel)
        land_use_nearest_place(&world->land, is_own, &place);
    place.z = terrain_height_at(&world->terrain, place.x, place.y);
    return place;
}

static float clamp_to_cell(float coordinate_m, size_t cell)
{
    const float low_m = (float)(cell * LAND_CELL_M);
    return number_clamp(coordinate_m, low_m + BORDER_MARGIN_M,
                        low_m + LAND_CELL_M - BORDER_MARGIN_M);
}

bool land_use_nearest_place(const struct land *land, const bool is_wanted[], lludp_vec3 *position)
{
    const lludp_vec3 from = *position;
    float least_m2 = INFINITY;
    for (size_t row = 0; row < land->cells_per_side; row++) {
        const float y = clamp_to_cell(from.y, row), north_m2 = (y - from.y) * (y - from.y);
        for (size_t column = 0; north_m2 < least_m2 && column < land->cells_per_side; column++) {
            if (!is_wanted[land->cells[row * land->cells_per_side + column]])
                continue;
            const float x = clamp_to_cell(from.x, column);
            const float distance_m2 = (x - from.x) * (x - from.x) + north_m2;
            if (distance_m2 < least_m2) {
                least_m2 = distance_m2;
                *position = (lludp_vec3){x, y, from.z};
            }
        }
    }
    return least_m2 < INFINITY;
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
            const struct parcel *parcel = land_parcel_of_cell(land, y * side + x);
            if (!is_listed(parcel, parcels, count))
                parcels[count++] = parcel;
        }
    }
    return count;
}
