#include "world/land_borders.h"

#include <math.h>

#include "base/clock.h"
#include "base/random.h"
#include "world/checks.h"
#include "world/land_access.h"
#include "world/land_rights.h"
#include "world/land_terms.h"

/* In cells; the east and north sides are not part of it. */
struct block {
    size_t west, south, east, north;
};

static size_t nearest_border(float coordinate_m)
{
    return (size_t)lroundf(coordinate_m / LAND_CELL_M);
}

static bool block_of(const struct world *world, struct land_rectangle rectangle,
                     struct block *block, struct error *error)
{
    const float size_m = (float)world->size_m;
    if (!vector_is_within((lludp_vec3){rectangle.west, rectangle.south, 0}, 0, size_m) ||
        !vector_is_within((lludp_vec3){rectangle.east, rectangle.north, 0}, 0, size_m))
        return error_set_kind(error, ERROR_REFUSED, "the selection is not inside the region");
    *block = (struct block){nearest_border(rectangle.west), nearest_border(rectangle.south),
                            nearest_border(rectangle.east), nearest_border(rectangle.north)};
    return (block->west < block->east && block->south < block->north) ||
           error_set_kind(error, ERROR_REFUSED, "the selection holds no land");
}

/* Sets the marks that are found there, and returns how many differ. */
static size_t survey(const struct land *land, struct block block, bool is_found[])
{
    size_t count = 0;
    for (size_t y = block.south; y < block.north; y++) {
        for (size_t x = block.west; x < block.east; x++) {
            const uint16_t mark = land->cells[y * land->cells_per_side + x];
            count += !is_found[mark];
            is_found[mark] = true;
        }
    }
    return count;
}

static bool may_redraw(const struct world *world, const struct parcel *parcel,
                       const struct actor *actor, struct error *error)
{
    return land_may_administer(parcel, actor, POWER_DIVIDE_AND_JOIN, error) &&
           (world->settings.flags & SETTING_ALLOW_PARCEL_CHANGES || actor_rules_estate(actor) ||
            error_set_kind(error, ERROR_REFUSED,
                           "only the estate's managers may divide or join land here"));
}

static void settle(struct land *land, struct parcel *parcel)
{
    land_measure_parcel(land, parcel);
    land_terms_end_sale(parcel);
    if (!parcel_has_landing_point(parcel) ||
        land_parcel_at(land, parcel->landing_position.x, parcel->landing_position.y) == parcel)
        return;
    parcel->landing_position = parcel->landing_look_at = (lludp_vec3){0};
    if (parcel->landing_type == PARCEL_LANDING_AT_POINT)
        parcel->landing_type = PARCEL_LANDING_ANYWHERE;
}

static struct parcel *add_piece(struct land *land, const struct parcel *rest, struct error *error)
{
    struct parcel *piece = parcel_copy(rest, error);
    if (!piece)
        return NULL;
    piece->id = random_uuid();
    piece->local_id = 0;
    piece->kept_id = (lludp_uuid){{0}};
    piece->dwell = 0;
    piece->flags &= ~(uint32_t)PARCEL_SHOW_DIRECTORY; /* or a search would list the place twice */
    if (land_access_copy(piece, rest, error) && land_list_parcel(land, piece, error))
        return piece;
    parcel_destroy(piece);
    return NULL;
}

bool land_divide(struct world *world, const struct actor *actor, struct land_rectangle rectangle,
                 struct division *division, struct error *error)
{
    struct land *land = &world->land;
    struct block block = {0};
    if (!block_of(world, rectangle, &block, error))
        return false;
    bool is_found[LAND_MAX_PARCELS + 1] = {false};
    if (survey(land, block, is_found) > 1)
        return error_set_kind(error, ERROR_REFUSED, "the selection covers more than one parcel");
    struct parcel *rest =
        land_parcel_of_cell(land, block.south * land->cells_per_side + block.west);
    if (!may_redraw(world, rest, actor, error))
        return false;
    if ((block.east - block.west) * (block.north - block.south) * LAND_CELL_M * LAND_CELL_M ==
        rest->area_m2)
        return error_set_kind(error, ERROR_REFUSED, "the selection is the whole parcel");
    struct parcel *piece = add_piece(land, rest, error);
    if (!piece)
        return false;
    for (size_t y = block.south; y < block.north; y++) {
        for (size_t x = block.west; x < block.east; x++)
            land->cells[y * land->cells_per_side + x] = piece->mark;
    }
    settle(land, rest);
    settle(land, piece);
    land_use_recount(world);
    *division = (struct division){rest, piece};
    return true;
}

bool land_plan_join(const struct world *world, const struct actor *actor,
                    struct land_rectangle rectangle, struct union_plan *plan, struct error *error)
{
    const struct land *land = &world->land;
    struct block block = {0};
    memset(plan, 0, sizeof *plan);
    if (!block_of(world, rectangle, &block, error))
        return false;
    if (survey(land, block, plan->is_absorbed) < 2)
        return error_set_kind(error, ERROR_REFUSED, "the selection covers only one parcel");
    plan->heir = land_parcel_of_cell(land, block.south * land->cells_per_side + block.west);
    for (size_t i = 0; i < land->parcel_count; i++) {
        struct parcel *parcel = land->parcels[i];
        if (!plan->is_absorbed[parcel->mark])
            continue;
        if (!may_redraw(world, parcel, actor, error))
            return false;
        if (!lludp_uuid_equal(parcel->owner_id, plan->heir->owner_id))
            return error_set_kind(error, ERROR_REFUSED, "the parcels have different owners");
        if (parcel->area_m2 > plan->heir->area_m2)
            plan->heir = parcel;
    }
    plan->is_absorbed[plan->heir->mark] = false;
    return true;
}

void land_join(struct world *world, const struct union_plan *plan)
{
    struct land *land = &world->land;
    struct parcel *heir = plan->heir;
    const int64_t now_unix_s = clock_unix_s();
    land_use_add_visit(heir, 0, now_unix_s);

    uint16_t new_marks[LAND_MAX_PARCELS + 1] = {0}; /* by the old; 0 for the absorbed */
    uint16_t count = 0;
    for (size_t i = 0; i < land->parcel_count; i++) {
        struct parcel *parcel = land->parcels[i];
        if (plan->is_absorbed[i + 1]) {
            heir->dwell += land_use_dwell(parcel->dwell, parcel->dwell_unix_s, now_unix_s);
            parcel_destroy(parcel);
        } else {
            land->parcels[count++] = parcel;
            new_marks[i + 1] = parcel->mark = count;
        }
    }
    land->parcel_count = count;
    for (size_t i = 0; i < (size_t)land->cells_per_side * land->cells_per_side; i++)
        land->cells[i] = new_marks[land->cells[i]] ? new_marks[land->cells[i]] : heir->mark;
    settle(land, heir);
    land_use_recount(world);
}
