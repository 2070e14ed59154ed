/* DispatchRegionInfo, EstateChangeInfo and EstateAccess. The region's thread judges authority.
 * Viewers do not show the body of a refusal, so a refused change is also an alert. */
#include <stdlib.h>

#include "base/clock.h"
#include "region/stewardship.h"
#include "viewer/alerts.h"
#include "viewer/capability_call.h"
#include "viewer/estate.h"

struct switch_key {
    const char *name; /* NULL ends a list */
    uint32_t flag;
    bool is_inverted;
};

static const struct switch_key REGION_SWITCHES[] = {
    {"block_terraform", SETTING_BLOCK_TERRAFORM, false},
    {"block_fly", SETTING_BLOCK_FLY, false},
    {"block_fly_over", SETTING_BLOCK_FLY_OVER, false},
    {"allow_damage", SETTING_ALLOW_DAMAGE, false},
    {"allow_land_resell", SETTING_BLOCK_LAND_RESALE, true},
    {"restrict_pushobject", SETTING_RESTRICT_PUSHING, false},
    {"allow_parcel_changes", SETTING_ALLOW_PARCEL_CHANGES, false},
    {"block_parcel_search", SETTING_BLOCK_PARCEL_SEARCH, false},
    {0},
};

static const struct switch_key ESTATE_SWITCHES[] = {
    {"is_externally_visible", ESTATE_PUBLIC, false},
    {"allow_direct_teleport", ESTATE_ALLOW_DIRECT_TELEPORT, false},
    {"override_public_access", ESTATE_ALLOW_PARCEL_ACCESS, false},
    {"override_environment", ESTATE_ALLOW_PARCEL_ENVIRONMENT, false},
    {"deny_anonymous", REGION_FLAG_DENY_ANONYMOUS, false},
    {"deny_age_unverified", REGION_FLAG_DENY_AGE_UNVERIFIED, false},
    {"block_bots", REGION_FLAG_DENY_BOTS, false},
    {"allow_voice_chat", REGION_FLAG_ALLOW_VOICE, false},
    {0},
};

/* A key that is left out keeps its setting. */
static bool read_switches(const lludp_llsd *body, const struct switch_key *keys, uint32_t *mask,
                          uint32_t *flags, struct error *error)
{
    for (; keys->name; keys++) {
        const lludp_llsd *value = lludp_llsd_get(body, keys->name);
        if (!value)
            continue;
        const lludp_llsd_type type = lludp_llsd_type_of(value);
        if (type != LLUDP_LLSD_BOOLEAN && type != LLUDP_LLSD_INTEGER)
            return error_set_kind(error, ERROR_REFUSED, "%s must be a boolean", keys->name);
        *mask |= keys->flag;
        *flags |= lludp_llsd_as_boolean(value) != keys->is_inverted ? keys->flag : 0;
    }
    return true;
}

struct given_number {
    bool is_given;
    float value;
};

/* Viewers send whatever type the control happens to hold. */
static bool read_number(const lludp_llsd *body, const char *name, struct given_number *number,
                        struct error *error)
{
    const lludp_llsd *value = lludp_llsd_get(body, name);
    const lludp_llsd_type type = lludp_llsd_type_of(value);
    *number = (struct given_number){value != NULL, (float)lludp_llsd_as_real(value)};
    if (type == LLUDP_LLSD_STRING)
        return parameter_number(lludp_llsd_as_string(value), &number->value, error);
    return !value || type == LLUDP_LLSD_REAL || type == LLUDP_LLSD_INTEGER ||
           error_set_kind(error, ERROR_REFUSED, "%s must be a number", name);
}

void estate_answer_request(struct http_request *request, const struct error *failure)
{
    if (failure)
        capability_reply_error(request, failure);
    else
        http_reply_llsd(request, lludp_llsd_map());
}

static void answer_departed(struct http_request *request)
{
    http_reply_text(request, HTTP_NOT_FOUND, "the session has ended");
}

struct region_edit {
    struct http_request *request;
    uint32_t mask, flags;
    struct given_number agent_limit, object_bonus, sim_access;
};

static bool apply(struct region *region, struct agent *agent, const struct region_edit *edit,
                  struct error *error)
{
    struct settings wanted = region->world->settings;
    wanted.flags = (wanted.flags & ~edit->mask) | edit->flags;
    if (edit->object_bonus.is_given)
        wanted.object_bonus = edit->object_bonus.value;
    return stewardship_may_look(agent, error) &&
           (!edit->agent_limit.is_given ||
            stewardship_choose_limit(region, edit->agent_limit.value, &wanted, error)) &&
           (!edit->sim_access.is_given ||
            estate_choose_maturity(edit->sim_access.value, &wanted, error)) &&
           stewardship_set(region, agent, &wanted, error);
}

static void edit_region(struct agent *agent, void *frontend, void *context)
{
    struct region *region = ((struct frontend *)frontend)->region;
    struct region_edit *edit = context;
    struct error error;
    if (!agent) {
        answer_departed(edit->request);
    } else if (apply(region, agent, edit, &error)) {
        estate_answer_request(edit->request, NULL);
    } else {
        alert_refusal(client_of(agent), "change the region", &error);
        region_info_send(region, client_of(agent));
        estate_answer_request(edit->request, &error);
    }
    free(edit);
}

void capability_region_info(const struct capabilities_config *config,
                            const struct capability_call *call)
{
    (void)config;
    struct region_edit read = {.request = call->request};
    struct error error;
    if (!read_switches(call->body, REGION_SWITCHES, &read.mask, &read.flags, &error) ||
        !read_number(call->body, "agent_limit", &read.agent_limit, &error) ||
        !read_number(call->body, "prim_bonus", &read.object_bonus, &error) ||
        !read_number(call->body, "sim_access", &read.sim_access, &error)) {
        capability_reply_error(call->request, &error);
        return;
    }
    struct region_edit *edit = malloc(sizeof *edit);
    if (edit)
        *edit = read;
    if (!capability_call_region(call, edit_region, edit))
        free(edit);
}

static void edit_estate(struct agent *agent, void *frontend, void *context)
{
    struct estate_edit *edit = context;
    if (agent) {
        estate_edit_start(frontend, agent, edit);
        return;
    }
    answer_departed(edit->request);
    free(edit);
}

void capability_estate_info(const struct capabilities_config *config,
                            const struct capability_call *call)
{
    (void)config;
    struct estate_change change = {0};
    struct error error;
    if (!read_switches(call->body, ESTATE_SWITCHES, &change.flag_mask, &change.flags, &error)) {
        capability_reply_error(call->request, &error);
        return;
    }
    struct estate_edit *edit = calloc(1, sizeof *edit);
    if (edit) {
        edit->change = change;
        edit->action = "change the estate";
        edit->invoice = lludp_llsd_as_uuid(lludp_llsd_get(call->body, "invoice"));
        edit->request = call->request;
    }
    if (!capability_call_region(call, edit_estate, edit))
        free(edit);
}

struct access_query {
    struct http_request *request;
    uint32_t estate_id;
    lludp_llsd *lists[ESTATE_LIST_COUNT];
};

static void add_listing(const struct estate_listing *listing, void *context)
{
    const struct access_query *query = context;
    lludp_llsd *entry = lludp_llsd_append(query->lists[listing->list], lludp_llsd_map());
    lludp_llsd_set(entry, listing->list == ESTATE_MANAGERS ? "agent_id" : "id",
                   lludp_llsd_uuid(listing->member_id));
    if (listing->list != ESTATE_BANNED)
        return;
    lludp_llsd_set(entry, "banning_id", lludp_llsd_uuid(listing->added_by));
    lludp_llsd_set(entry, "ban_date", lludp_llsd_string(clock_format(listing->added_unix_s).text));
}

static void list_access(struct db *db, void *context)
{
    static const char *const NAMES[ESTATE_LIST_COUNT] = {[ESTATE_ALLOWED] = "AllowedAgents",
                                                         [ESTATE_GROUPS] = "AllowedGroups",
                                                         [ESTATE_BANNED] = "BannedAgents",
                                                         [ESTATE_MANAGERS] = "Managers"};
    struct access_query *query = context;
    lludp_llsd *reply = lludp_llsd_map();
    for (size_t i = 0; i < ESTATE_LIST_COUNT; i++)
        query->lists[i] = lludp_llsd_set(reply, NAMES[i], lludp_llsd_array());
    struct error error;
    if (estate_changes_list(db, query->estate_id, add_listing, query, &error)) {
        http_reply_llsd(query->request, reply);
    } else {
        lludp_llsd_free(reply);
        capability_reply_error(query->request, &error);
    }
    free(query);
}

static void check_access(struct agent *agent, void *frontend, void *context)
{
    const struct region *region = ((const struct frontend *)frontend)->region;
    struct access_query *query = context;
    query->estate_id = region->estate.id;
    struct error error;
    if (!agent)
        answer_departed(query->request);
    else if (!stewardship_may_look(agent, &error))
        http_reply_text(query->request, HTTP_FORBIDDEN, error.text);
    else if (capability_submit(region->grid, GRID_READS, query->request, list_access, query))
        return;
    free(query);
}

void capability_estate_access(const struct capabilities_config *config,
                              const struct capability_call *call)
{
    (void)config;
    struct access_query *query = malloc(sizeof *query);
    if (query)
        query->request = call->request;
    if (!capability_call_region(call, check_access, query))
        free(query);
}
