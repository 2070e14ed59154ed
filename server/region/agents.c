/* The lists of a region's agents: joining them, arriving and leaving. */
#include "region/agents.h"

#include <stdlib.h>

#include "base/clock.h"
#include "region/borders.h"
#include "region/children.h"
#include "region/grabs.h"
#include "region/outlooks.h"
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

/* Among the children if children_prepare() has made it one. */
static void enlist(struct region *region, struct agent *agent)
{
    struct agent_list *list = agent->child ? &region->children : &region->agents;
    TAILQ_INSERT_TAIL(list, agent, among_agents);
    ++*(agent->child ? &region->child_count : &region->agent_count);
    upkeep_wake(region);
    borders_wake(region);
}

static void unlist(struct region *region, struct agent *agent)
{
    struct agent_list *list = agent->child ? &region->children : &region->agents;
    TAILQ_REMOVE(list, agent, among_agents);
    --*(agent->child ? &region->child_count : &region->agent_count);
}

void agents_free(struct agent *agent)
{
    if (!agent)
        return;
    standing_free(&agent->standing);
    children_release(agent);
    free(agent);
}

bool agents_admit(struct region *region, struct agent *agent)
{
    if (!presence_begin(region->presence, &agent->session))
        return false;
    if (!region->observer.agent_expected(agent, region->observer.context)) {
        presence_end(region->presence, agent->session.session_id);
        return false;
    }
    enlist(region, agent);
    return true;
}

bool agents_arrive(struct region *region, struct agent *agent)
{
    agent->has_arrived = crowd_add(&region->crowd, &agent->avatar, agent->start_position,
                                   agent->start_look_at, clock_now_ms());
    if (!agent->has_arrived)
        return false;
    const bool is_traveller = agent->child != NULL;
    if (is_traveller) {
        unlist(region, agent);
        children_release(agent);
        enlist(region, agent);
        region->observer.viewing_set(agent, NULL, 0);
    }
    borders_wake(region);
    agent->avatar.actor = &agent->actor;
    crowd_resize(&region->crowd, &agent->avatar, agent->appearance.height_m, clock_now_ms());
    presence_reach(region->presence, agent->session.session_id, SESSION_IN_WORLD);
    if (!is_traveller)
        passages_note_arrival(region, agent);
    return true;
}

static void take_off_attachments(struct region *region, struct agent *agent)
{
    while (agent->avatar.attachments)
        wearing_take_off(region, agent->avatar.attachments);
}

void agents_become_child(struct region *region, struct agent *agent, lludp_uuid root_region_id)
{
    outlooks_bequeath(region, agent, root_region_id);
    region->observer.agent_becomes_child(agent, region->observer.context);
    take_off_attachments(region, agent);
    crowd_stand_up(&region->crowd, &agent->avatar, clock_now_ms());
    crowd_remove(&region->crowd, &agent->avatar);
    agent->avatar = (struct avatar){0};
    agent->has_arrived = false;
    unlist(region, agent);
    const bool is_child = children_prepare(region, agent, root_region_id);
    enlist(region, agent);
    if (!is_child)
        region->observer.agent_dismissed(agent, "The server is short of memory.");
}

void agents_leave(struct region *region, struct agent *agent)
{
    journeys_abandon(agent);
    receptions_abandon(agent);
    forwarding_discard(agent);
    outlooks_close(region, agent);
    if (agent->child)
        children_say_goodbye(region, agent);
    selections_clear(region, agent);
    grabs_release(region, agent);
    history_free(&agent->history);
    if (agent->has_arrived) {
        struct body *body = &agent->avatar.body;
        take_off_attachments(region, agent);
        crowd_stand_up(&region->crowd, &agent->avatar, clock_now_ms());
        body_advance(body, region->world, clock_now_ms());
        struct account_place place = {region->identity.id, body->motion.position,
                                      body_facing(body)};
        place.position.z += (BODY_HEIGHT_M - body->height_m) / 2; /* a body starts at that height */
        passages_note_departure(region, agent, &place);
        crowd_remove(&region->crowd, &agent->avatar);
    }
    terrain_history_forget(&region->terrain_history, agent->actor.id);
    presence_end(region->presence, agent->session.session_id);
    unlist(region, agent);
    agents_free(agent);
}
