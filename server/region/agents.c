/* Admission, the start place, arrival and leaving. */
#include "region/agents.h"

#include <stdio.h>
#include <stdlib.h>

#include "base/clock.h"
#include "region/entry.h"
#include "region/estate_copy.h"
#include "region/landing.h"
#include "region/notices.h"
#include "region/wearing.h"

struct agent *agents_find_by_id(const struct region *region, lludp_uuid agent_id)
{
    struct agent *agent;
    TAILQ_FOREACH(agent, &region->agents, among_agents)
    {
        if (lludp_uuid_equal(agent->session.agent_id, agent_id))
            return agent;
    }
    return NULL;
}

struct agent *agents_find(const struct region *region, lludp_uuid session_id)
{
    struct agent *agent;
    TAILQ_FOREACH(agent, &region->agents, among_agents)
    {
        if (lludp_uuid_equal(agent->session.session_id, session_id))
            return agent;
    }
    return NULL;
}

static const char *reason_to_refuse(const struct region *region, const struct agent *agent)
{
    /* Two logins of one agent can reach the mailbox in either order. */
    struct session current;
    if (!presence_find(region->presence, agent->session.session_id, &current))
        return "This account has just logged in from somewhere else.";
    const char *reason = entry_reason_to_refuse(region, agent);
    return reason || landing_is_possible(region, &agent->actor)
               ? reason
               : "All the land in this region is closed to you.";
}

static struct account_place start_place(const struct region *region,
                                        const struct region_arrival *arrival)
{
    struct account_place place = {.position = arrival->position, .look_at = arrival->look_at};
    enum region_start start = arrival->start;
    if (start == REGION_START_DEFAULT || start == REGION_START_LAST_OR_DEFAULT)
        place = landing_default(region);
    if (start == REGION_START_LAST || start == REGION_START_LAST_OR_DEFAULT)
        departures_find(&region->departures, arrival->session.agent_id, &place);
    return place;
}

static struct agent *create_agent(const struct region *region, const struct region_arrival *arrival)
{
    const struct session *session = &arrival->session;
    struct agent *agent = calloc(1, sizeof *agent);
    if (!agent)
        return NULL;
    agent->session = *session;
    agent->actor.id = session->agent_id;
    if (arrival->standing) {
        agent->standing = *arrival->standing;
        *arrival->standing = (struct standing){0};
    }
    standing_lend(&agent->standing, &agent->actor);
    estate_copy_set_standing(region, agent);
    agent->account_god_level = arrival->god_level;
    agent->rating = (uint8_t)arrival->rating;
    agent->home = arrival->home;
    agent->hover_height_m = arrival->hover_height_m;
    agent->appearance = arrival->appearance;
    snprintf(agent->name, sizeof agent->name, "%s %s", session->first_name, session->last_name);
    return agent;
}

static void free_agent(struct agent *agent)
{
    if (agent)
        standing_free(&agent->standing);
    free(agent);
}

struct region_admission agents_admit(struct region *region, const struct region_arrival *arrival)
{
    static const char BUSY[] = "The region is busy. Try again in a moment.";
    struct agent *agent = create_agent(region, arrival);
    const char *refusal = agent ? reason_to_refuse(region, agent) : BUSY;
    if (refusal || !region->observer.agent_expected(agent, region->observer.context)) {
        free_agent(agent);
        return (struct region_admission){.refusal = refusal ? refusal : BUSY};
    }
    TAILQ_INSERT_TAIL(&region->agents, agent, among_agents);
    region->agent_count++;
    upkeep_wake(region);

    /* Only now has an earlier visit ended and left its last place. */
    struct account_place place = start_place(region, arrival);
    const bool is_routed =
        arrival->start == REGION_START_DEFAULT || arrival->start == REGION_START_NAMED;
    landing_choose_any(region, &agent->actor, is_routed ? LANDING_ROUTED : LANDING_EXACT, &place);
    agent->start_position = place.position;
    agent->start_look_at = body_level_direction(place.look_at);
    return (struct region_admission){NULL, agent->start_position, agent->start_look_at};
}

bool agents_arrive(struct region *region, struct agent *agent)
{
    agent->has_arrived = crowd_add(&region->crowd, &agent->avatar, agent->start_position,
                                   agent->start_look_at, clock_now_ms());
    if (!agent->has_arrived)
        return false;
    agent->avatar.actor = &agent->actor;
    crowd_resize(&region->crowd, &agent->avatar, agent->appearance.height_m, clock_now_ms());
    presence_reach(region->presence, agent->session.session_id, SESSION_IN_WORLD);
    notices_note_arrival(region, agent);
    return true;
}

void agents_leave(struct region *region, struct agent *agent)
{
    selections_clear(region, agent);
    history_free(&agent->history);
    if (agent->has_arrived) {
        struct body *body = &agent->avatar.body;
        while (agent->avatar.attachments)
            wearing_take_off(region, agent->avatar.attachments);
        crowd_stand_up(&region->crowd, &agent->avatar, clock_now_ms());
        body_advance(body, region->world, clock_now_ms());
        struct account_place place = {region->identity.id, body->motion.position,
                                      body_facing(body)};
        place.position.z += (BODY_HEIGHT_M - body->height_m) / 2; /* a body starts at that height */
        departures_add(&region->departures, agent->session.agent_id, &place);
        notices_note_departure(region, agent);
        crowd_remove(&region->crowd, &agent->avatar);
    }
    terrain_history_forget(&region->terrain_history, agent->actor.id);
    presence_end(region->presence, agent->session.session_id);
    TAILQ_REMOVE(&region->agents, agent, among_agents);
    region->agent_count--;
    free_agent(agent);
}
