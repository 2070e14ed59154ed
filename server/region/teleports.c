#include "region/teleports.h"

#include "base/clock.h"
#include "region/avatars.h"
#include "region/landing.h"

bool teleports_move(struct region *region, struct agent *agent, enum teleport_way way,
                    struct account_place place, struct error *error)
{
    if (!agent->has_arrived)
        return error_set_kind(error, ERROR_REFUSED, "you have not arrived yet");
    if (!lludp_uuid_equal(place.region_id, region->identity.id))
        return error_set_kind(error, ERROR_REFUSED, "no region is running at that place");
    const bool is_routed = way == TELEPORT_TO_LOCATION || way == TELEPORT_TO_LANDMARK;
    if (is_routed && !avatars_may_move(agent, error))
        return false;
    if (!landing_choose(region, &agent->actor, is_routed ? LANDING_ROUTED : LANDING_EXACT, &place,
                        error))
        return false;
    crowd_teleport(&region->crowd, &agent->avatar, place.position, place.look_at, clock_now_ms());
    region->observer.agent_teleported(agent, way);
    avatars_publish(region);
    return true;
}

bool teleports_go_home(struct region *region, struct agent *agent, struct error *error)
{
    const bool has_home = !lludp_uuid_is_null(agent->home.region_id);
    return teleports_move(region, agent, TELEPORT_HOME,
                          has_home ? agent->home : landing_default(region), error);
}

void teleports_send_home(struct region *region, struct agent *agent, const char *reason)
{
    struct error error;
    if (!teleports_go_home(region, agent, &error))
        region->observer.agent_dismissed(agent, reason);
}
