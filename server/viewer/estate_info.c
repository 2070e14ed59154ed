/* The Estate, Access and Covenant tabs. A change is committed, then taken up by the region, and
 * only then answered. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/clock.h"
#include "base/text.h"
#include "region/estate_copy.h"
#include "region/stewardship.h"
#include "viewer/alerts.h"
#include "viewer/estate.h"

enum {
    /* Of estateaccessdelta. Each list has a bit to add and the next to remove. */
    DELTA_FIRST_ADD = 1 << 2,
    DELTA_NO_REPLY = 1 << 10, /* more changes follow */
    DELTA_ALL = (DELTA_NO_REPLY << 1) - 1,
    ALL_LISTS = ESTATE_LIST_BIT(ESTATE_LIST_COUNT) - 1,
    TAB_FLAGS = ESTATE_ALLOW_PARCEL_ACCESS | ESTATE_ALLOW_PARCEL_ENVIRONMENT | ESTATE_PUBLIC |
                ESTATE_ALLOW_DIRECT_TELEPORT,
};

static void send_info(lludp_client *client, const struct estate *estate, lludp_uuid invoice)
{
    char id[16], flags[16], changed[24];
    snprintf(id, sizeof id, "%u", estate->id);
    snprintf(flags, sizeof flags, "%u", estate->flags);
    snprintf(changed, sizeof changed, "%" PRId64, estate->covenant_unix_s);
    const lludp_uuid_text owner = lludp_uuid_format(estate->owner_id),
                          covenant = lludp_uuid_format(estate->covenant_id);
    /* The others are the sun's hour, the parent estate, and where abuse reports go. */
    const char *const texts[] = {estate->name, owner.text,    id,      flags, "0",
                                 id,           covenant.text, changed, "1",   ""};
    enum { COUNT = sizeof texts / sizeof texts[0] };
    lludp_estate_owner_message_param_list parameters[COUNT];
    for (size_t i = 0; i < COUNT; i++)
        parameters[i].parameter = (lludp_bytes){(const uint8_t *)texts[i], strlen(texts[i]) + 1};
    const lludp_estate_owner_message message = {.agent_id = lludp_client_agent_id(client),
                                                .session_id =
                                                    lludp_client_session(client)->session_id,
                                                .method = "estateupdateinfo",
                                                .invoice = invoice,
                                                .param_list = parameters,
                                                .param_list_count = COUNT};
    lludp_send_estate_owner_message(client, &message);
}

static void send_lists(lludp_client *client, const struct estate *estate, unsigned lists,
                       lludp_uuid invoice)
{
    static const lludp_estate_list CODES[ESTATE_LIST_COUNT] = {
        [ESTATE_ALLOWED] = LLUDP_ESTATE_ALLOWED_AGENTS,
        [ESTATE_GROUPS] = LLUDP_ESTATE_ALLOWED_GROUPS,
        [ESTATE_BANNED] = LLUDP_ESTATE_BANNED_AGENTS,
        [ESTATE_MANAGERS] = LLUDP_ESTATE_MANAGERS};
    for (size_t i = 0; i < ESTATE_LIST_COUNT; i++) {
        if (lists & ESTATE_LIST_BIT(i) && actor_rules_estate(&agent_of(client)->actor))
            lludp_client_send_estate_list(client, invoice, estate->id, CODES[i],
                                          estate->lists[i].ids, estate->lists[i].count);
    }
}

/* Every viewer asks this on opening the window, so it is not refused; the lists are left out. */
bool method_get_info(const struct method *method, struct error *error)
{
    (void)error;
    send_info(method->client, &method->region->estate, method->call->invoice);
    send_lists(method->client, &method->region->estate, ALL_LISTS, method->call->invoice);
    return true;
}

static bool write_edit(struct db *db, void *context, struct error *error)
{
    struct estate_edit *edit = context;
    const struct region_identity *region = region_identity(edit->frontend->region);
    edit->signature = (struct audit_entry){.unix_s = clock_unix_s(),
                                           .actor_id = edit->actor.id,
                                           .region_id = region->id,
                                           .actor_name = edit->actor_name,
                                           .region_name = region->name};
    return estate_changes_apply(db, &edit->change, &edit->actor, edit->signature, &edit->estate,
                                error) &&
           (!edit->also_write || edit->also_write(db, edit, error));
}

/* A viewer ignores lists that it did not ask for, but its open window asks on any RegionInfo. */
static void prompt_other_managers(const struct region *region, const lludp_client *client)
{
    const struct agent *agent;
    TAILQ_FOREACH(agent, &region->agents, among_agents)
    {
        if (agent->has_arrived && actor_rules_estate(&agent->actor) && client_of(agent) != client)
            region_info_send(region, client_of(agent));
    }
}

/* After a refusal too the viewer is sent what is true, which puts its window back. */
static void finish_edit(lludp_client *client, struct commit *commit)
{
    struct estate_edit *edit = (struct estate_edit *)commit;
    struct region *region = edit->frontend->region;
    if (commit->succeeded)
        estate_copy_take_up(region, &edit->estate);
    else if (client)
        alert_refusal(client, edit->action, &commit->error);
    if (commit->succeeded && edit->also_apply)
        edit->also_apply(client, edit);
    if (commit->succeeded && edit->lists_to_send)
        prompt_other_managers(region, client);
    if (client && edit->change.flag_mask)
        send_info(client, &region->estate, edit->invoice);
    if (client)
        send_lists(client, &region->estate, edit->lists_to_send, edit->invoice);
    if (edit->request)
        estate_answer_request(edit->request, commit->succeeded ? NULL : &commit->error);
    free(edit);
}

static bool check_flags(const struct estate_change *change, struct error *error)
{
    static const struct {
        uint32_t flag;
        const char *cause;
    } UNSUPPORTED[] = {
        {REGION_FLAG_RESET_HOME, "homes cannot be reset on teleport here"},
        {REGION_FLAG_DENY_ANONYMOUS, "this grid keeps no payment information"},
        {REGION_FLAG_DENY_AGE_UNVERIFIED, "this grid does not verify ages"},
        {REGION_FLAG_DENY_BOTS, "this grid does not register scripted agents"},
        {REGION_FLAG_ALLOW_VOICE, "this grid has no voice service"},
    };
    for (size_t i = 0; i < sizeof UNSUPPORTED / sizeof UNSUPPORTED[0]; i++) {
        if (change->flags & UNSUPPORTED[i].flag)
            return error_set_kind(error, ERROR_REFUSED, "%s", UNSUPPORTED[i].cause);
    }
    return true;
}

void estate_edit_start(struct frontend *frontend, struct agent *agent, struct estate_edit *edit)
{
    edit->commit = (struct commit){.write = write_edit, .finish = finish_edit};
    edit->frontend = frontend;
    edit->actor = (struct actor){.id = agent->actor.id, .god_level = agent->actor.god_level};
    text_copy(edit->actor_name, sizeof edit->actor_name, agent->name);
    edit->estate.id = frontend->region->estate.id;
    struct error *error = &edit->commit.error;
    if (stewardship_may_act(agent, error) && check_flags(&edit->change, error))
        commit_start(frontend->region, client_of(agent), &edit->commit);
    else
        finish_edit(client_of(agent), &edit->commit);
}

static bool start(const struct method *method, struct estate_change change, unsigned lists_to_send,
                  struct error *error)
{
    struct estate_edit *edit = calloc(1, sizeof *edit);
    if (!edit)
        return error_no_memory(error);
    edit->change = change;
    edit->action = method->action;
    edit->invoice = method->call->invoice;
    edit->lists_to_send = lists_to_send;
    estate_edit_start(method->frontend, method->agent, edit);
    return true;
}

/* The name and the sun's hour are only echoes of what the viewer was told. */
bool method_change_estate(const struct method *method, struct error *error)
{
    int64_t flags;
    return parameter_integer(method->parameters[1], 0, UINT32_MAX, &flags, error) &&
           start(method, (struct estate_change){.flag_mask = TAB_FLAGS, .flags = (uint32_t)flags},
                 0, error);
}

bool method_change_covenant(const struct method *method, struct error *error)
{
    struct estate_change change = {.sets_covenant = true};
    return parameter_id(method->parameters[0], &change.covenant_id, error) &&
           start(method, change, 0, error);
}

bool method_change_lists(const struct method *method, struct error *error)
{
    struct estate_change change = {0};
    int64_t delta;
    if (!parameter_integer(method->parameters[1], 0, DELTA_ALL, &delta, error) ||
        !parameter_id(method->parameters[2], &change.member_id, error))
        return false;
    for (unsigned list = 0; list < ESTATE_LIST_COUNT; list++) {
        const int64_t add = (int64_t)DELTA_FIRST_ADD << 2 * list;
        change.lists_to_join |= delta & add ? ESTATE_LIST_BIT(list) : 0;
        change.lists_to_leave |= delta & add << 1 ? ESTATE_LIST_BIT(list) : 0;
    }
    if (!change.lists_to_join && !change.lists_to_leave)
        return error_set_kind(error, ERROR_REFUSED, "the request names no list");
    /* Joining one list can change another. */
    const unsigned affected = change.lists_to_join ? ALL_LISTS : change.lists_to_leave;
    return start(method, change, delta & DELTA_NO_REPLY ? 0 : affected, error);
}

static void send_covenant(lludp_client *client, const struct estate *estate)
{
    const lludp_estate_covenant_reply reply = {
        estate->covenant_id, (uint32_t)estate->covenant_unix_s, estate->name, estate->owner_id};
    lludp_send_estate_covenant_reply(client, &reply);
}

void estate_info_publish_covenant(void *context)
{
    const struct region *region = ((const struct frontend *)context)->region;
    const struct agent *agent;
    TAILQ_FOREACH(agent, &region->agents, among_agents)
    {
        if (agent->has_arrived)
            send_covenant(client_of(agent), &region->estate);
    }
}

static void on_covenant_request(lludp_client *client, const lludp_estate_covenant_request *request,
                                void *context)
{
    (void)request;
    send_covenant(client, &((const struct frontend *)context)->region->estate);
}

void estate_info_subscribe(struct frontend *frontend)
{
    lludp_on_estate_covenant_request(frontend->lludp, on_covenant_request, frontend);
}
