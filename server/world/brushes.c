/* A stroke reads only the ground as it was, so its result does not depend on the order of the
 * samples. Viewers scale the force differently for each tool on an area; AREA_SHARES allows for it.
 */
#include "world/brushes.h"

#include <cglm/util.h>
#include <math.h>

#include "world/checks.h"
#include "world/land_rights.h"

/* The part of the way to its target that one unit of strength takes the ground of an area. */
static const float AREA_SHARES[BRUSH_COUNT] = {
    [BRUSH_LEVEL] = 0.4F, [BRUSH_SMOOTH] = 0.05F, [BRUSH_REVERT] = 2};

/* Samples, with the ends excluded on the east and north. */
struct sample_range {
    uint32_t west, south, east, north;
};

static uint32_t sample_at(const struct world *world, float coordinate_m)
{
    return (uint32_t)ceilf(number_clamp(coordinate_m, 0, (float)world->size_m));
}

static struct sample_range samples_of(const struct world *world, const struct stroke *stroke)
{
    const float margin_m = stroke_is_round(stroke) ? stroke->radius_m : 0;
    const struct land_rectangle area = stroke->area;
    return (struct sample_range){
        sample_at(world, area.west - margin_m), sample_at(world, area.south - margin_m),
        sample_at(world, area.east + margin_m), sample_at(world, area.north + margin_m)};
}

static bool is_well_formed(const struct world *world, const struct stroke *stroke)
{
    /* A brush at a border is also sent to the neighbour, whose land it reaches. */
    const float low_m = -STROKE_MAX_RADIUS_M, high_m = (float)world->size_m + STROKE_MAX_RADIUS_M;
    const struct land_rectangle area = stroke->area;
    return stroke->brush < BRUSH_COUNT &&
           number_is_within(stroke->strength, 0, STROKE_MAX_STRENGTH) &&
           number_is_within(stroke->level_m, TERRAIN_MIN_HEIGHT_M, TERRAIN_MAX_HEIGHT_M) &&
           number_is_within(area.west, low_m, high_m) &&
           number_is_within(area.east, area.west, high_m) &&
           number_is_within(area.south, low_m, high_m) &&
           number_is_within(area.north, area.south, high_m) &&
           (!stroke_is_round(stroke) || number_is_within(stroke->radius_m, 0, STROKE_MAX_RADIUS_M));
}

static const struct parcel *parcel_of(const struct world *world, uint32_t x, uint32_t y)
{
    return land_parcel_at(&world->land, (float)x, (float)y);
}

static bool is_chosen(const struct stroke *stroke, const struct parcel *parcel)
{
    return stroke->parcel_local_id <= 0 || stroke->parcel_local_id == parcel->local_id;
}

static uint32_t next_cell(uint32_t coordinate_m)
{
    return (coordinate_m / LAND_CELL_M + 1) * LAND_CELL_M;
}

bool stroke_check(const struct world *world, const struct stroke *stroke, const struct actor *actor,
                  struct patch_range *reach, struct error *error)
{
    if (!is_well_formed(world, stroke))
        return error_set_kind(error, ERROR_REFUSED,
                              "the tool, its force or its area makes no sense");
    const struct sample_range range = samples_of(world, stroke);
    if ((size_t)(range.east - range.west) * (range.north - range.south) > STROKE_MAX_AREA_M2)
        return error_set_kind(error, ERROR_REFUSED, "select at most %d square metres at a time",
                              STROKE_MAX_AREA_M2);
    *reach = (struct patch_range){range.west / TERRAIN_PATCH_M, range.south / TERRAIN_PATCH_M,
                                  (range.east - 1) / TERRAIN_PATCH_M,
                                  (range.north - 1) / TERRAIN_PATCH_M};
    error_set_kind(error, ERROR_REFUSED, "there is no such land in this region");
    const struct parcel *refused = NULL;
    for (uint32_t y = range.south; y < range.north; y = next_cell(y)) {
        for (uint32_t x = range.west; x < range.east; x = next_cell(x)) {
            const struct parcel *parcel = parcel_of(world, x, y);
            if (parcel == refused || !is_chosen(stroke, parcel))
                continue;
            if (land_may_terraform(world, parcel, actor, error))
                return true;
            refused = parcel;
        }
    }
    return false;
}

const struct parcel *stroke_find_others_land(const struct world *world, const struct stroke *stroke,
                                             const struct actor *actor)
{
    const struct sample_range range = samples_of(world, stroke);
    for (uint32_t y = range.south; y < range.north; y = next_cell(y)) {
        for (uint32_t x = range.west; x < range.east; x = next_cell(x)) {
            const struct parcel *parcel = parcel_of(world, x, y);
            if (is_chosen(stroke, parcel) && !land_is_held_by(parcel, actor, POWER_TERRAFORM))
                return parcel;
        }
    }
    return NULL;
}

bool stroke_may_touch(const struct world *world, const struct actor *actor, uint32_t x, uint32_t y)
{
    return land_allows_terraforming(world, parcel_of(world, x, y), actor);
}

static float weight_at(const struct stroke *stroke, uint32_t x, uint32_t y)
{
    if (!stroke_is_round(stroke))
        return 1;
    const float distance_m = hypotf((float)x - stroke->area.west, (float)y - stroke->area.south);
    return distance_m < stroke->radius_m ? cosf(GLM_PI_2f * distance_m / stroke->radius_m) : 0;
}

static float mean_around(const struct terrain *terrain, uint32_t x, uint32_t y)
{
    const uint32_t last = terrain->size_m - 1;
    const uint32_t columns[] = {x - (x > 0), x, x + (x < last)};
    const uint32_t rows[] = {y - (y > 0), y, y + (y < last)};
    const float here_m = terrain->heights[(size_t)y * terrain->size_m + x];
    float rise_m = 0; /* summed from here, so that level ground stays exactly level */
    for (size_t i = 0; i < 9; i++)
        rise_m += terrain->heights[(size_t)rows[i / 3] * terrain->size_m + columns[i % 3]] - here_m;
    return here_m + rise_m / 9;
}

/* From -1 to 1, and the same for a place every time, so that a held brush builds on its bumps. */
static float bump_at(uint32_t x, uint32_t y)
{
    uint32_t mixed = (x * 0x9E3779B1U) ^ (y * 0x85EBCA77U);
    mixed = (mixed ^ mixed >> 15) * 0xC2B2AE3DU;
    return (float)(mixed >> 16) / 32767.5F - 1;
}

static float brushed(const struct world *world, const struct stroke *stroke, uint32_t x, uint32_t y,
                     float height_m, float baked_m)
{
    const float amount = stroke->strength * weight_at(stroke, x, y);
    float target_m = baked_m;
    switch (stroke->brush) {
    case BRUSH_RAISE:
        return height_m + amount;
    case BRUSH_LOWER:
        return height_m - amount;
    case BRUSH_ROUGHEN:
        return height_m + amount * bump_at(x, y);
    case BRUSH_LEVEL:
        target_m = stroke->level_m;
        break;
    case BRUSH_SMOOTH:
        target_m = mean_around(&world->terrain, x, y);
        break;
    default:
        break;
    }
    const float share = stroke_is_round(stroke) ? amount : amount * AREA_SHARES[stroke->brush];
    return share >= 1 ? target_m : glm_lerp(height_m, target_m, share);
}

/* Ground that is already past a limit may stay there, but go no further. */
static float within_limits(const struct settings *settings, float wanted_m, float height_m,
                           float baked_m)
{
    return number_clamp(wanted_m, fminf(height_m, baked_m + settings->terrain_lower_limit_m),
                        fmaxf(height_m, baked_m + settings->terrain_raise_limit_m));
}

void stroke_apply(const struct world *world, const struct stroke *stroke, const struct actor *actor,
                  uint32_t patch, struct patch_heights *result)
{
    const struct terrain *terrain = &world->terrain;
    const struct patch_heights *baked = terrain->baked[patch];
    const struct sample_range range = samples_of(world, stroke);
    const uint32_t west = terrain_patch_west(terrain, patch);
    const uint32_t south = terrain_patch_south(terrain, patch);
    terrain_get_patch(terrain, patch, result);
    for (uint32_t i = 0; i < TERRAIN_PATCH_M * TERRAIN_PATCH_M; i++) {
        const uint32_t row = i / TERRAIN_PATCH_M, column = i % TERRAIN_PATCH_M;
        const uint32_t x = west + column, y = south + row;
        if (x < range.west || x >= range.east || y < range.south || y >= range.north ||
            !is_chosen(stroke, parcel_of(world, x, y)) || !stroke_may_touch(world, actor, x, y))
            continue;
        const float height_m = result->at[row][column];
        const float baked_m = baked ? baked->at[row][column] : height_m;
        float wanted_m = brushed(world, stroke, x, y, height_m, baked_m);
        if (actor->god_level == 0)
            wanted_m = within_limits(&world->settings, wanted_m, height_m, baked_m);
        result->at[row][column] =
            number_clamp(wanted_m, TERRAIN_MIN_HEIGHT_M, TERRAIN_MAX_HEIGHT_M);
    }
}
