#include "region/landing.h"

static bool has_landing_point(const struct parcel *parcel)
{
    const lludp_vec3 point = parcel->landing_position;
    return parcel->landing_type == PARCEL_LANDING_AT_POINT && (point.x != 0 || point.y != 0);
}

/* The middle of the region, or the landing point of the parcel there. */
struct account_place landing_default(const struct region *region)
{
    const float middle_m = (float)region->world->size_m / 2;
    const struct parcel *parcel = land_parcel_at(&region->world->land, middle_m, middle_m);
    if (has_landing_point(parcel))
        return (struct account_place){region->identity.id, parcel->landing_position,
                                      parcel->landing_look_at};
    return (struct account_place){.region_id = region->identity.id,
                                  .position = {middle_m, middle_m, TERRAIN_MIN_HEIGHT_M}};
}

bool landing_choose(const struct region *region, const struct actor *actor, enum landing_kind kind,
                    struct account_place *place, struct error *error)
{
    (void)actor;
    (void)kind;
    (void)error;
    place->position = body_nearest_place(region->world, place->position);
    place->look_at = body_level_direction(place->look_at);
    return true;
}
