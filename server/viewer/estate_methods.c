/* The table of estate methods, and those that concern people and restarts. A viewer in god mode
 * sends some of the same methods in a GodlikeMessage; which message it was gives no authority. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

#include "base/random.h"
#include "base/text.h"
#include "grid/messages.h"
#include "region/audit.h"
#include "region/decrees.h"
#include "viewer/alerts.h"
#include "viewer/estate.h"

enum { CANCEL_RESTART = -1, S_PER_MINUTE = 60 };

/* The sender's id and name come first, and are not believed. */
static const char *announcement_of(const struct method *method, struct error *error)
{
    const size_t count = method->call->parameter_count;
    if (count == 2 || count == 5)
        return method->parameters[count - 1];
    error_set_kind(error, ERROR_REFUSED, "the request needs 2 or 5 parameters");
    return NULL;
}

static bool tell_region(const struct method *method, struct error *error)
{
    const char *text = announcement_of(method, error);
    return text && stewardship_announce(method->region, method->agent, text, error);
}

static bool tell_estate(const struct method *method, struct error *error)
{
    const struct decree decree = {.kind = DECREE_ANNOUNCEMENT,
                                  .text = announcement_of(method, error)};
    return decree.text && decrees_issue(method->region, method->agent, &decree, error);
}

static void tell_everyone(const struct region *region, lludp_uuid speaker_id,
                          const char *speaker_name, const char *text)
{
    lludp_improved_instant_message message = {
        .agent_id = speaker_id,
        .parent_estate_id = region->estate.id,
        .region_id = region->identity.id,
        .dialog = DIALOG_MESSAGE_BOX,
        .id = random_uuid(),
        .from_agent_name = speaker_name,
        .message = text,
        .estate_id = region->estate.id,
    };
    const struct agent *agent;
    TAILQ_FOREACH(agent, &region->agents, among_agents)
    {
        message.to_agent_id = agent->actor.id;
        if (agent->has_arrived)
            lludp_send_improved_instant_message(client_of(agent), &message);
    }
}

void estate_deliver_announcement(const struct agent *speaker, const char *text, void *context)
{
    tell_everyone(((const struct frontend *)context)->region, speaker->actor.id, speaker->name,
                  text);
}

void estate_take_announcement(struct frontend *frontend, struct agent *nobody,
                              const struct notice *notice)
{
    (void)nobody;
    tell_everyone(frontend->region, lludp_llsd_as_uuid(lludp_llsd_get(notice->body, "speaker_id")),
                  lludp_llsd_as_string(lludp_llsd_get(notice->body, "speaker_name")),
                  lludp_llsd_as_string(lludp_llsd_get(notice->body, "text")));
}

static bool kick(const struct method *method, struct error *error)
{
    struct decree decree = {.kind = DECREE_KICK};
    return parameter_id(method->parameters[0], &decree.subject_id, error) &&
           decrees_issue(method->region, method->agent, &decree, error);
}

static bool send_home(const struct method *method, struct error *error)
{
    lludp_uuid id;
    return parameter_id(method->parameters[1], &id, error) &&
           stewardship_send_home(method->region, method->agent, id, error);
}

static bool send_all_home(const struct method *method, struct error *error)
{
    return stewardship_send_all_home(method->region, method->agent, error);
}

static bool restart(const struct method *method, struct error *error)
{
    float delay_s;
    if (!parameter_number(method->parameters[0], &delay_s, error))
        return false;
    if (delay_s == CANCEL_RESTART)
        return restart_cancel(method->region, method->agent, error);
    return restart_schedule(method->region, method->agent,
                            (int64_t)floorf(fmaxf(fminf(delay_s, RESTART_MAX_DELAY_S + 1), -1)),
                            error);
}

/* Viewers show a countdown for these two notifications. */
void estate_warn_of_restart(struct agent *agent, unsigned seconds, void *context)
{
    const char *name = ((const struct frontend *)context)->region->identity.name;
    const bool in_minutes = seconds > S_PER_MINUTE && seconds % S_PER_MINUTE == 0;
    lludp_llsd *details = lludp_llsd_map();
    lludp_llsd_set(details, "NAME", lludp_llsd_string(name));
    lludp_llsd_set(details, in_minutes ? "MINUTES" : "SECONDS",
                   lludp_llsd_integer((int32_t)(in_minutes ? seconds / S_PER_MINUTE : seconds)));
    char *notation = NULL, text[2 * REGIONS_NAME_SIZE], parameters[UINT8_MAX];
    size_t size = 0;
    const bool has_details =
        lludp_llsd_format(LLUDP_LLSD_AS_NOTATION, details, &notation, &size) == LLUDP_OK &&
        snprintf(parameters, sizeof parameters, "<? llsd/notation ?>\n%.*s", (int)size, notation) <
            (int)sizeof parameters;
    snprintf(text, sizeof text, "%s will restart in %u seconds.", name, seconds);
    const lludp_alert_message_alert_info info = {
        in_minutes ? "RegionRestartMinutes" : "RegionRestartSeconds", parameters};
    lludp_send_alert_message(client_of(agent),
                             &(lludp_alert_message){.message = text,
                                                    .alert_info = &info,
                                                    .alert_info_count = has_details});
    free(notation);
    lludp_llsd_free(details);
}

/* Viewers know these very words, and close their countdown. */
void estate_tell_restart_cancelled(void *context)
{
    const struct agent *agent;
    TAILQ_FOREACH(agent, &((const struct frontend *)context)->region->agents, among_agents)
    {
        if (agent->has_arrived)
            lludp_send_alert_message(
                client_of(agent), &(lludp_alert_message){.message = "Region restart cancelled."});
    }
}

/* Viewers keep a copy of the map's entry. */
static bool refresh_map(const struct method *method, struct error *error)
{
    if (!stewardship_may_act(method->agent, error))
        return false;
    const struct agent *agent;
    TAILQ_FOREACH(agent, &method->region->agents, among_agents)
    {
        if (agent->has_arrived)
            map_send_region(method->region, client_of(agent));
    }
    mapping_refresh(method->region);
    audit_note(method->region, method->agent, "refreshed the map");
    alert_send(method->client, "The region's map is being drawn again.");
    return true;
}

static const struct method_row {
    const char *name;
    method_handler *handle;
    size_t parameter_count; /* at least */
    const char *action;
} METHODS[] = {
    {"getinfo", method_get_info, 0, "show the estate"},
    {"estatechangeinfo", method_change_estate, 2, "change the estate"},
    {"estatechangecovenantid", method_change_covenant, 1, "change the covenant"},
    {"estateaccessdelta", method_change_lists, 3, "change the estate's lists"},
    {"setregioninfo", method_set_region_info, 9, "change the region"},
    {"setregiondebug", method_set_debug, 3, "change the region"},
    {"setregionterrain", method_set_terrain, 9, "change the terrain settings"},
    {"texturedetail", method_set_textures, 1, "change the ground textures"},
    {"textureheights", method_set_elevations, 1, "change the ground elevations"},
    {"texturecommit", method_commit_textures, 0, "change the ground textures"},
    {"telehub", method_telehub, 1, "manage the telehub"},
    {"scripts", method_top_scripts, 0, "list the top scripts"},
    {"colliders", method_top_colliders, 0, "list the top colliders"},
    {"estateobjectreturn", method_return_objects, 2, "return the objects"},
    {"objectinfo", method_object_info, 2, "list the object's assets"},
    {"simulatormessage", tell_region, 2, "send the message"},
    {"instantmessage", tell_estate, 2, "send the message"},
    {"kickestate", kick, 1, "kick them"},
    {"teleporthomeuser", send_home, 2, "send them home"},
    {"teleporthomeallusers", send_all_home, 0, "send everyone home"},
    {"restart", restart, 1, "restart the region"},
    {"refreshmapvisibility", refresh_map, 0, "refresh the map"},
};
enum { METHOD_COUNT = sizeof METHODS / sizeof METHODS[0] };

static void refuse_unknown(lludp_client *client, const char *name)
{
    alert_send(client, "Cannot do \"%.*s\": this server has no such command.",
               (int)text_prefix_size(name, 40), name);
}

static void dispatch(lludp_client *client, const lludp_method_call *call, void *context)
{
    const struct method_row *row = METHODS;
    while (row < METHODS + METHOD_COUNT && strcasecmp(row->name, call->method) != 0)
        row++;
    if (row == METHODS + METHOD_COUNT) {
        refuse_unknown(client, call->method);
        return;
    }
    struct frontend *frontend = context;
    const struct method method = {frontend, frontend->region, client,     agent_of(client),
                                  call,     call->parameters, row->action};
    struct error error;
    if (!(call->parameter_count >= row->parameter_count
              ? row->handle(&method, &error)
              : error_set_kind(&error, ERROR_REFUSED, "the request lacks parameters")))
        alert_refusal(client, row->action, &error);
}

static void on_unknown_method(lludp_client *client, const lludp_estate_owner_message *message,
                              void *context)
{
    (void)context;
    refuse_unknown(client, message->method);
}

static void on_unknown_godlike_method(lludp_client *client, const lludp_godlike_message *message,
                                      void *context)
{
    (void)context;
    refuse_unknown(client, message->method);
}

bool estate_methods_subscribe(struct frontend *frontend, struct error *error)
{
    for (size_t i = 0; i < METHOD_COUNT; i++) {
        if (lludp_on_estate_method(frontend->lludp, METHODS[i].name, dispatch, frontend) !=
            LLUDP_OK)
            return error_no_memory(error);
    }
    lludp_on_estate_owner_message(frontend->lludp, on_unknown_method, frontend);
    lludp_on_godlike_message(frontend->lludp, on_unknown_godlike_method, frontend);
    estate_objects_subscribe(frontend);
    return true;
}
