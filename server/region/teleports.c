#include "region/teleports.h"

#include "base/clock.h"
#include "region/avatars.h"
#include "region/landing.h"

/* A viewer sends no controls while it shows its teleport screen. */
static bool leave(struct region *region, struct agent *agent, enum teleport_way way,
                  struct account_place place, struct error *error)
{
    if (!journeys_begin(region, agent, &(struct itinerary){.way = way, .place = place}, error))
        return false;
    struct controls released = agent->avatar.body.controls;
    released.flags &= CONTROL_FLY;
    avatars_steer(region, agent, &released);
    return true;
}

static bool move(struct region *region, struct agent *agent, enum teleport_way way,
                 struct account_place place, struct error *error)
{
    if (!agent->has_arrived)
        return error_set_kind(error, ERROR_REFUSED, "you have not arrived yet");
    if (!lludp_uuid_equal(place.region_id, region->identity.id))
        return leave(region, agent, way, place, error);
    if (way != TELEPORT_FORCED && !journeys_are_possible(agent, error))
        return false;
    const bool is_routed = way == TELEPORT_TO_LOCATION || way == TELEPORT_TO_LANDMARK;
    if (!landing_choose(region, &agent->actor, is_routed ? LANDING_ROUTED : LANDING_EXACT, &place,
                        error))
        return false;
    crowd_teleport(&region->crowd, &agent->avatar, place.position, place.look_at, clock_now_ms());
    region->observer.agent_teleported(agent, way);
    avatars_publish(region);
    return true;
}

bool teleports_move(struct region *region, struct agent *agent, enum teleport_way way,
                    struct account_place place, struct error *error)
{
    return (way == TELEPORT_FORCED || avatars_may_move(agent, error)) &&
           move(region, agent, way, place, error);
}

static struct account_place home_of(const struct region *region, const struct agent *agent)
{
    return lludp_uuid_is_null(agent->home.region_id) ? landing_default(region) : agent->home;
}

bool teleports_go_home(struct region *region, struct agent *agent, struct error *error)
{
    return teleports_move(region, agent, TELEPORT_HOME, home_of(region, agent), error);
}

void teleports_send_home(struct region *region, struct agent *agent, const char *reason)
{
    struct error error;
    if (agent->journey || move(region, agent, TELEPORT_SENT_HOME, home_of(region, agent), &error))
        journeys_insist(agent, reason);
    else
        region->observer.agent_dismissed(agent, reason);
}
