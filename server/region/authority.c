/* On land, the estate's manager may do anything, and a parcel's owner what the estate allows. The
 * rules for objects are in world/rights.c. */
#include "region/authority.h"

#include <math.h>

#include "world/attachments.h"
#include "world/land_rights.h"

/* Viewers that know only 256 m regions send this for any coordinate beyond. */
#define CLAMPED_COORDINATE_M 255.5F

static bool may(const struct region *region, const struct agent *agent, const struct parcel *parcel,
                uint32_t setting, uint64_t powers, const char *deed, struct error *error)
{
    if (actor_rules_estate(&agent->actor))
        return true;
    if (!parcel || !(region->world->settings.flags & setting))
        return error_set_kind(error, ERROR_REFUSED, "only the estate's owner may %s here", deed);
    return land_is_held_by(parcel, &agent->actor, powers) ||
           error_set_kind(error, ERROR_REFUSED, "you may %s only on your own land", deed);
}

bool authority_is_present(const struct agent *agent, struct error *error)
{
    return agent->has_arrived ||
           error_set_kind(error, ERROR_REFUSED, "%s",
                          agent->child ? "you are in another region; cross the border first"
                                       : "you have not arrived yet");
}

bool authority_over_environment(const struct region *region, const struct agent *agent,
                                const struct parcel *parcel, struct error *error)
{
    if (parcel && !(region->world->settings.flags & SETTING_ALLOW_ENVIRONMENT_OVERRIDE))
        return error_set_kind(error, ERROR_REFUSED,
                              "this estate does not let parcels have their own environment");
    return may(region, agent, parcel, SETTING_ALLOW_ENVIRONMENT_OVERRIDE, POWER_CHANGE_ENVIRONMENT,
               "change the environment", error);
}

bool authority_choose_home(const struct region *region, const struct agent *agent, lludp_vec3 feet,
                           lludp_vec3 look_at, struct account_place *home, struct error *error)
{
    if (!authority_is_present(agent, error))
        return false;
    if (!isfinite(feet.x) || !isfinite(feet.y) || !isfinite(feet.z))
        return error_set_kind(error, ERROR_REFUSED, "that is no place in this region");
    const lludp_vec3 here = agent->avatar.body.motion.position;
    const lludp_vec3 centre = {feet.x == CLAMPED_COORDINATE_M ? here.x : feet.x,
                               feet.y == CLAMPED_COORDINATE_M ? here.y : feet.y,
                               feet.z + BODY_HEIGHT_M / 2};
    *home = (struct account_place){region->identity.id, body_nearest_place(region->world, centre),
                                   body_level_direction(look_at)};
    return may(region, agent,
               land_parcel_at(&region->world->land, home->position.x, home->position.y),
               SETTING_ALLOW_SET_HOME, POWER_SET_HOME, "set your home", error);
}

bool authority_to_make_landmark(const struct region *region, const struct agent *agent,
                                struct error *error)
{
    if (agent->child)
        return authority_is_present(agent, error);
    return actor_rules_estate(&agent->actor) ||
           region->world->settings.flags & SETTING_ALLOW_LANDMARKS ||
           error_set_kind(error, ERROR_REFUSED, "this estate does not allow landmarks");
}

struct prim *authority_find_prim(const struct region *region, const struct agent *agent,
                                 uint32_t local_id)
{
    struct prim *prim = world_find_prim(region->world, local_id);
    return prim || !agent ? prim : attachments_find_prim(region->world, &agent->avatar, local_id);
}

struct prim *authority_find_prim_by_id(const struct region *region, const struct agent *agent,
                                       lludp_uuid id)
{
    struct prim *prim = world_find_prim_by_id(region->world, id);
    return prim || !agent ? prim : attachments_find_prim_by_id(region->world, &agent->avatar, id);
}

bool authority_finds(const struct agent *agent, const struct prim *prim, struct error *error)
{
    return (agent && agent_can_see(agent) && prim) ||
           error_set_kind(error, ERROR_REFUSED, "it is not in your region");
}

bool authority_over_object(const struct region *region, const struct agent *agent,
                           const struct prim *prim, enum object_action action, struct error *error)
{
    return authority_finds(agent, prim, error) &&
           rights_allow(&agent->actor, &region->world->land, prim->object, action, error) &&
           changes_are_possible(region, prim, error);
}

bool authority_to_link(const struct region *region, const struct agent *agent,
                       const struct prim *prim, const struct prim *other, struct error *error)
{
    return authority_to_modify(region, agent, prim, error) &&
           authority_to_modify(region, agent, other, error) &&
           rights_allow_linking(&agent->actor, prim->object, other->object, error);
}

bool authority_to_modify(const struct region *region, const struct agent *agent,
                         const struct prim *prim, struct error *error)
{
    return authority_over_object(region, agent, prim, ACTION_MODIFY, error);
}
