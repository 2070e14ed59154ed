/* Loading a person's standing again, and telling their viewer of their groups.
 *
 * The load is a job of that client, so its later messages are judged by the new standing. Taking
 * one up can cost a pass over every prim, so the members of a group take turns. */
#include "region/standing.h"

#include <stdlib.h>

#include "viewer/lookup.h"
#include "viewer/subjects.h"

enum { LOADS_AT_ONCE = 4 };

struct standing_lookup {
    struct lookup lookup;
    struct frontend *frontend;
    lludp_uuid account_id;
    bool is_asked_for;
    struct standing *standing; /* points to the next member, which a reply exchanges */
    struct standing loaded;
    struct affiliations affiliations;
};

static bool read_standing(struct db *db, void *context, struct error *error)
{
    struct standing_lookup *load = context;
    return standing_load(db, load->account_id, &load->loaded, &load->affiliations, error);
}

static void send_groups(lludp_client *client, const struct affiliations *affiliations)
{
    lludp_agent_group_data_update_group_data groups[GROUPS_PER_PERSON];
    lludp_agent_group_data_update_new_group_data choices[GROUPS_PER_PERSON];
    for (size_t i = 0; i < affiliations->count; i++) {
        const struct affiliation *group = &affiliations->groups[i];
        groups[i] = (lludp_agent_group_data_update_group_data){
            .group_id = group->group_id,
            .group_powers = group->powers,
            .accept_notices = group->accepts_notices,
            .group_insignia_id = group->insignia_id,
            .group_name = group->name,
        };
        choices[i].list_in_profile = group->is_in_profile;
    }
    const lludp_agent_group_data_update update = {
        agent_of(client)->actor.id, groups, affiliations->count, choices, affiliations->count};
    lludp_send_agent_group_data_update(client, &update);
}

static void send_active_group(lludp_client *client, const struct affiliations *affiliations)
{
    const struct session *session = &agent_of(client)->session;
    lludp_agent_data_update update = {.agent_id = session->agent_id,
                                      .first_name = session->first_name,
                                      .last_name = session->last_name};
    for (size_t i = 0; i < affiliations->count; i++) {
        const struct affiliation *group = &affiliations->groups[i];
        if (group->is_active) {
            update.active_group_id = group->group_id;
            update.group_name = group->name;
            update.group_title = group->title;
            update.group_powers = group->powers;
        }
    }
    lludp_send_agent_data_update(client, &update);
}

static void send_drops(lludp_client *client, const struct standing *earlier)
{
    const struct actor *actor = &agent_of(client)->actor;
    for (size_t i = 0; i < earlier->group_count; i++) {
        const lludp_agent_drop_group drop = {actor->id, earlier->groups[i].group_id};
        if (!actor_membership(actor, drop.group_id))
            lludp_send_agent_drop_group(client, &drop);
    }
}

static const char *title_of(const struct standing *standing)
{
    return standing->title ? standing->title : "";
}

static void take_up(lludp_client *client, const struct lookup *lookup)
{
    const struct standing_lookup *load = (const struct standing_lookup *)lookup;
    struct agent *agent = agent_of(client);
    if (!lookup->succeeded) {
        visit_of(client)->is_standing_owed = true;
        return;
    }
    standing_take_up(load->frontend->region, agent, load->standing);
    if (agent->child) /* its viewer hears of groups from its avatar's region */
        return;
    const struct standing *earlier = load->standing;
    if (agent->has_arrived && strcmp(title_of(earlier), title_of(&agent->standing)) != 0)
        lludp_entity_changed(load->frontend->lludp, agent->avatar.local_id,
                             LLUDP_CHANGED_DESCRIPTION);
    send_drops(client, earlier);
    if (load->affiliations.count > 0)
        send_groups(client, &load->affiliations);
    if (load->is_asked_for || load->affiliations.count > 0 || earlier->group_count > 0)
        send_active_group(client, &load->affiliations);
}

static void release(struct lookup *lookup)
{
    struct standing_lookup *load = (struct standing_lookup *)lookup;
    standing_free(&load->loaded);
    load->frontend->standing_loads--;
    if (lookup->succeeded)
        standing_load_owed(load->frontend);
}

static void start_load(struct frontend *frontend, struct visit *visit, bool is_asked_for)
{
    struct standing_lookup *load = malloc(sizeof *load);
    visit->is_standing_owed = !load;
    if (!load)
        return;
    *load = (struct standing_lookup){
        .lookup = {read_standing, take_up, .replies_anyway = true, .release = release},
        .frontend = frontend,
        .account_id = visit->agent->actor.id,
        .is_asked_for = is_asked_for,
        .standing = &load->loaded,
    };
    frontend->standing_loads++;
    lookup_start(visit->client, &load->lookup);
}

void standing_load_owed(struct frontend *frontend)
{
    const struct agent *agent;
    FOR_EACH_VIEWER(agent, frontend->region)
    {
        struct visit *visit = agent->viewer;
        if (frontend->standing_loads >= LOADS_AT_ONCE)
            return;
        if (visit->is_standing_owed)
            start_load(frontend, visit, false);
    }
}

void standing_reload(struct agent *agent, void *context)
{
    ((struct visit *)agent->viewer)->is_standing_owed = true;
    standing_load_owed(context);
}

void standing_notice(struct frontend *frontend, struct agent *recipient,
                     const struct notice *notice)
{
    (void)notice;
    if (recipient)
        start_load(frontend, recipient->viewer, false);
}

void standing_group_notice(struct frontend *frontend, struct agent *recipient,
                           const struct notice *notice)
{
    (void)recipient;
    const lludp_uuid group_id = lludp_llsd_as_uuid(lludp_llsd_get(notice->body, "group_id"));
    const struct agent *agent;
    TAILQ_FOREACH(agent, &frontend->region->agents, among_agents)
    {
        struct visit *visit = agent->viewer;
        visit->is_standing_owed |= actor_membership(&agent->actor, group_id) != NULL;
    }
    standing_load_owed(frontend);
}

static void on_agent_data_request(lludp_client *client,
                                  const lludp_agent_data_update_request *request, void *context)
{
    (void)request;
    start_load(context, visit_of(client), true);
}

void standing_subscribe(struct frontend *frontend)
{
    lludp_on_agent_data_update_request(frontend->lludp, on_agent_data_request, frontend);
}
