/* Telling a viewer how its journey to another region goes, on both sides. */
#include "viewer/alerts.h"
#include "viewer/event_queue.h"
#include "viewer/llsd_fields.h"
#include "viewer/subjects.h"

/* The protocol's teleport flags. */
enum {
    VIA_LURE = 1 << 2,
    VIA_LANDMARK = 1 << 3,
    VIA_LOCATION = 1 << 4,
    VIA_HOME = 1 << 5,
    DISABLE_CANCEL = 1 << 11,
    IS_FLYING = 1 << 13,
    FORCE_REDIRECT = 1 << 15,
};

/* Viewers ignore it, but some clients take TeleportFinish only with one. */
enum { LOCATION_ID = 4 };

/* `progress` names one of the viewer's own strings. */
static const struct {
    uint32_t flags;
    const char *progress;
} WAYS[] = {
    [TELEPORT_TO_LOCATION] = {VIA_LOCATION, "sending_dest"},
    [TELEPORT_TO_LANDMARK] = {VIA_LANDMARK, "sending_landmark"},
    [TELEPORT_HOME] = {VIA_HOME, "sending_home"},
    [TELEPORT_INVITED] = {VIA_LURE, "sending_dest"},
    [TELEPORT_FORCED] = {FORCE_REDIRECT, "redirecting"},
    [TELEPORT_SENT_HOME] = {VIA_HOME | DISABLE_CANCEL, "sending_home"},
};

uint32_t journeys_teleport_flags(const struct agent *agent, enum teleport_way way)
{
    return WAYS[way].flags | (agent->avatar.body.footing == FOOTING_FLIGHT ? IS_FLYING : 0);
}

static void send_progress(struct agent *agent, enum teleport_way way, const char *progress)
{
    const lludp_teleport_progress message = {agent->actor.id, WAYS[way].flags, progress};
    lludp_send_teleport_progress(client_of(agent), &message);
}

static void on_begun(struct agent *agent, enum teleport_way way)
{
    if (way == TELEPORT_ACROSS_BORDER)
        return;
    lludp_send_teleport_start(client_of(agent), &(lludp_teleport_start){WAYS[way].flags});
    send_progress(agent, way, "contacting");
}

static void on_admitted(struct agent *agent, enum teleport_way way)
{
    if (way != TELEPORT_ACROSS_BORDER)
        send_progress(agent, way, WAYS[way].progress);
}

static bool send_on(struct agent *agent, enum teleport_way way, const struct admission *target)
{
    const uint64_t handle = lludp_region_handle(target->x_m, target->y_m);
    if (way == TELEPORT_ACROSS_BORDER) {
        const lludp_crossed_region crossed = {
            .agent_id = agent->actor.id,
            .session_id = agent->session.session_id,
            .sim_ip = target->sim_address.ip,
            .sim_port = target->sim_address.port,
            .region_handle = handle,
            .seed_capability = target->seed.text,
            .region_size_x = target->size_m,
            .region_size_y = target->size_m,
            .position = target->position,
            .look_at = target->look_at,
        };
        return lludp_send_crossed_region(client_of(agent), &crossed) == LLUDP_OK;
    }
    const lludp_teleport_finish finish = {
        .agent_id = agent->actor.id,
        .location_id = LOCATION_ID,
        .sim_ip = target->sim_address.ip,
        .sim_port = target->sim_address.port,
        .region_handle = handle,
        .seed_capability = target->seed.text,
        .sim_access = settings_sim_access(&(struct settings){.maturity = target->maturity}),
        .teleport_flags = journeys_teleport_flags(agent, way),
        .region_size_x = target->size_m,
        .region_size_y = target->size_m,
    };
    return lludp_send_teleport_finish(client_of(agent), &finish) == LLUDP_OK;
}

/* By UDP it could overtake TeleportFinish, on which a viewer puts its teleport screen up again. */
static bool queue_failure(const struct frontend *frontend, const struct agent *agent,
                          const char *reason)
{
    lludp_llsd *body = lludp_llsd_map();
    lludp_llsd *info = llsd_add_block(body, "Info");
    lludp_llsd_set(info, "AgentID", lludp_llsd_uuid(agent->actor.id));
    lludp_llsd_set(info, "Reason", lludp_llsd_string(reason));
    const lludp_status status =
        event_queue_push(frontend->events, agent->session.session_id, "TeleportFailed", body);
    lludp_llsd_free(body);
    return status == LLUDP_OK;
}

static void on_failed(struct agent *agent, enum teleport_way way, const char *reason,
                      bool was_sent_on, void *frontend)
{
    const lludp_teleport_failed message = {.agent_id = agent->actor.id, .reason = reason};
    if (way == TELEPORT_ACROSS_BORDER)
        alert_send(client_of(agent), "%s", reason);
    else if (!was_sent_on || !queue_failure(frontend, agent, reason))
        lludp_send_teleport_failed(client_of(agent), &message);
}

/* A viewer that came back would otherwise be sent on again. */
static void on_over(struct agent *agent, bool has_left, void *context)
{
    struct frontend *frontend = context;
    if (has_left)
        event_queue_drop_batch(frontend->events, agent->session.session_id);
    else
        mail_resume(frontend, client_of(agent));
}

static bool on_arrived(struct agent *agent, void *frontend)
{
    struct visit *visit = agent->viewer;
    visit->controls = agent->avatar.body.controls;
    visit->has_loaded_outfit = true;
    return arrival_show(frontend, agent);
}

/* So that the library passes on its next CompleteAgentMovement. */
static void on_turned_away(struct agent *agent)
{
    lludp_client_make_child(client_of(agent));
}

void journeys_observe(struct region_observer *observer)
{
    observer->journey_begun = on_begun;
    observer->journey_admitted = on_admitted;
    observer->journey_ready = send_on;
    observer->journey_failed = on_failed;
    observer->journey_over = on_over;
    observer->traveller_arrived = on_arrived;
    observer->traveller_turned_away = on_turned_away;
}
