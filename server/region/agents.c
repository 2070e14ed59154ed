/* Admission, the start place, arrival and leaving. */
#include "region/agents.h"

#include <stdio.h>
#include <stdlib.h>

#include "base/clock.h"
#include "region/children.h"
#include "region/entry.h"
#include "region/estate_copy.h"
#include "region/landing.h"
#include "region/notices.h"
#include "region/wearing.h"

static struct agent *find_person(const struct agent_list *agents, lludp_uuid agent_id)
{
    struct agent *agent;
    TAILQ_FOREACH(agent, agents, among_agents)
    {
        if (lludp_uuid_equal(agent->session.agent_id, agent_id))
            return agent;
    }
    return NULL;
}

struct agent *agents_find_by_id(const struct region *region, lludp_uuid agent_id)
{
    return find_person(&region->agents, agent_id);
}

struct agent *agents_find_viewer_of(const struct region *region, lludp_uuid agent_id)
{
    struct agent *agent = find_person(&region->agents, agent_id);
    return agent ? agent : find_person(&region->children, agent_id);
}

static struct agent *find_session(const struct agent_list *agents, lludp_uuid session_id)
{
    struct agent *agent;
    TAILQ_FOREACH(agent, agents, among_agents)
    {
        if (lludp_uuid_equal(agent->session.session_id, session_id))
            return agent;
    }
    return NULL;
}

struct agent *agents_find(const struct region *region, lludp_uuid session_id)
{
    struct agent *agent = find_session(&region->agents, session_id);
    return agent ? agent : find_session(&region->children, session_id);
}

void agents_enlist(struct region *region, struct agent *agent)
{
    struct agent_list *list = agent->child ? &region->children : &region->agents;
    TAILQ_INSERT_TAIL(list, agent, among_agents);
    ++*(agent->child ? &region->child_count : &region->agent_count);
    upkeep_wake(region);
}

static void unlist(struct region *region, struct agent *agent)
{
    struct agent_list *list = agent->child ? &region->children : &region->agents;
    TAILQ_REMOVE(list, agent, among_agents);
    --*(agent->child ? &region->child_count : &region->agent_count);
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
    if (!agent)
        return;
    standing_free(&agent->standing);
    children_release(agent);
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
    agents_enlist(region, agent);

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
    if (agent->child) {
        unlist(region, agent);
        children_release(agent);
        agents_enlist(region, agent);
        region->observer.viewing_set(agent, NULL, 0);
    }
    agent->avatar.actor = &agent->actor;
    crowd_resize(&region->crowd, &agent->avatar, agent->appearance.height_m, clock_now_ms());
    presence_reach(region->presence, agent->session.session_id, SESSION_IN_WORLD);
    notices_note_arrival(region, agent);
    return true;
}

static void take_off_attachments(struct region *region, struct agent *agent)
{
    while (agent->avatar.attachments)
        wearing_take_off(region, agent->avatar.attachments);
}

void agents_become_child(struct region *region, struct agent *agent, lludp_uuid root_region_id)
{
    region->observer.agent_becomes_child(agent, region->observer.context);
    take_off_attachments(region, agent);
    crowd_stand_up(&region->crowd, &agent->avatar, clock_now_ms());
    crowd_remove(&region->crowd, &agent->avatar);
    agent->avatar = (struct avatar){0};
    agent->has_arrived = false;
    unlist(region, agent);
    const bool is_child = children_prepare(region, agent, root_region_id);
    agents_enlist(region, agent);
    if (!is_child)
        region->observer.agent_dismissed(agent, "The server is short of memory.");
}

void agents_leave(struct region *region, struct agent *agent)
{
    selections_clear(region, agent);
    history_free(&agent->history);
    if (agent->has_arrived) {
        struct body *body = &agent->avatar.body;
        take_off_attachments(region, agent);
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
    unlist(region, agent);
    free_agent(agent);
}
