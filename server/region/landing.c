#include "region/landing.h"

#include "world/geometry.h"
#include "world/land_rights.h"
#include "world/telehub.h"

static bool has_landing_point(const struct parcel *parcel)
{
    return parcel->landing_type == PARCEL_LANDING_AT_POINT && parcel_has_landing_point(parcel);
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

static bool route_to_telehub(const struct world *world, struct account_place *place)
{
    lludp_vec3 points[TELEHUB_MAX_SPAWNS];
    const size_t count = telehub_arrival_points(world, points);
    const vec3s wanted = to_glm(place->position);
    for (size_t i = 0; i < count; i++) {
        if (i == 0 || glms_vec3_distance2(to_glm(points[i]), wanted) <
                          glms_vec3_distance2(to_glm(place->position), wanted))
            place->position = points[i];
    }
    return count > 0;
}

/* The estate's managers and the land's owners go where they like. */
static bool route(const struct world *world, const struct actor *actor, struct account_place *place,
                  struct error *error)
{
    const struct parcel *parcel =
        land_parcel_at(&world->land, place->position.x, place->position.y);
    if (actor_rules_estate(actor))
        return true;
    if (!(world->settings.flags & SETTING_ALLOW_DIRECT_TELEPORT) && route_to_telehub(world, place))
        return true;
    if (land_is_held_by(parcel, actor, POWER_SET_LANDING))
        return true;
    if (parcel->landing_type == PARCEL_LANDING_BLOCKED)
        return error_set_kind(error, ERROR_REFUSED, "that parcel does not let people teleport in");
    if (has_landing_point(parcel)) {
        place->position = parcel->landing_position;
        place->look_at = parcel->landing_look_at;
    }
    return true;
}

bool landing_choose(const struct region *region, const struct actor *actor, enum landing_kind kind,
                    struct account_place *place, struct error *error)
{
    const struct world *world = region->world;
    place->position = body_nearest_place(world, place->position);
    if (kind == LANDING_ROUTED && !route(world, actor, place, error))
        return false;
    place->position = body_nearest_place(world, place->position);
    place->look_at = body_level_direction(place->look_at);
    return land_may_enter(world, place->position, actor, error);
}

bool landing_is_possible(const struct region *region, const struct actor *actor)
{
    lludp_vec3 position = landing_default(region).position;
    position.z = TERRAIN_MIN_HEIGHT_M;
    return land_nearest_open_place(region->world, actor, &position);
}

void landing_choose_any(const struct region *region, const struct actor *actor,
                        enum landing_kind kind, struct account_place *place)
{
    struct error error;
    if (landing_choose(region, actor, kind, place, &error))
        return;
    /* Open land that refused the teleport. */
    if (land_entry_at(region->world, place->position, actor) == LAND_OPEN)
        *place = landing_default(region);
    land_nearest_open_place(region->world, actor, &place->position);
    place->position = body_nearest_place(region->world, place->position);
}
