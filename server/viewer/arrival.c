/* A visit from the login to the end, and what the log says when one stalls on the way in. */
#include <stdio.h>
#include <stdlib.h>

#include "base/address.h"
#include "base/clock.h"
#include "base/log.h"
#include "base/text.h"
#include "region/agents.h"
#include "region/avatars.h"
#include "viewer/subjects.h"

enum { STALL_MS = 10 * 1000 };

bool arrival_expect(struct agent *agent, void *context)
{
    const struct frontend *frontend = context;
    struct visit *visit = malloc(sizeof *visit);
    if (!visit)
        return false;
    *visit = (struct visit){.agent = agent, .expected_ms = clock_now_ms()};
    const struct session *session = &agent->session;
    const lludp_session expected = {
        .agent_id = session->agent_id,
        .session_id = session->session_id,
        .secure_session_id = session->secure_session_id,
        .circuit_code = session->circuit_code,
        .first_name = session->first_name,
        .last_name = session->last_name,
        .child = agent->child,
        .estate_manager = agent->actor.manages_estate,
        .user_data = visit,
    };
    lludp_status status = lludp_region_expect(frontend->lludp, &expected, &visit->client);
    if (status != LLUDP_OK) {
        log_warning("%s cannot be admitted: %s", agent->name, lludp_status_text(status));
        free(visit);
        return false;
    }
    agent->viewer = visit;
    return true;
}

void arrival_seeded(struct agent *agent, uint32_t features)
{
    const struct visit *visit = agent->viewer;
    lludp_client_add_features(visit->client, features | LLUDP_VIEWER_SEEDED);
}

void arrival_dismiss(struct agent *agent, const char *reason)
{
    lludp_client_kick(client_of(agent), reason);
}

static void on_connected(lludp_client *client, void *context)
{
    const struct frontend *frontend = context;
    presence_reach(frontend->region->presence, lludp_client_session(client)->session_id,
                   SESSION_CIRCUIT_OPEN);
}

bool arrival_show(struct frontend *frontend, struct agent *agent)
{
    lludp_client *client = client_of(agent);
    if (!agent->has_arrived || entities_add_avatar(frontend, agent) != LLUDP_OK ||
        lludp_client_move_into_region(client, agent->start_position, agent->start_look_at,
                                      (uint32_t)clock_unix_s()) != LLUDP_OK) {
        log_error("%s cannot be given an avatar: memory or local ids have run out", agent->name);
        lludp_client_close(client, LLUDP_CLOSE_DISABLE_SIMULATOR);
        return false;
    }
    log_info("%s arrived in %s from %s", agent->name, frontend->region->identity.name,
             address_format(lludp_client_address(client)).text);
    frontend->totals.arrivals++;
    restart_warn(frontend->region, agent);
    return true;
}

static void on_complete_movement(lludp_client *client, const lludp_complete_agent_movement *message,
                                 void *context)
{
    (void)message;
    struct frontend *frontend = context;
    struct agent *agent = visit_of(client)->agent;
    if (agent->has_arrived)
        return;
    if (agent->child) {
        receptions_claim(frontend->region, agent);
        return;
    }
    agents_arrive(frontend->region, agent);
    if (arrival_show(frontend, agent))
        attachments_restore(frontend, client);
    avatars_publish(frontend->region);
}

bool arrival_is_stalled(const struct visit *visit, lludp_time_ms now_ms)
{
    return lludp_client_stage(visit->client) != LLUDP_STAGE_PRESENT &&
           now_ms - visit->expected_ms >= STALL_MS;
}

void arrival_explain_stall(const struct frontend *frontend, const struct visit *visit,
                           char text[FIGURES_STALL_SIZE])
{
    const struct session *session = &visit->agent->session;
    const lludp_stage stage = lludp_client_stage(visit->client);
    const uint16_t port = frontend->region->identity.address.port;
    if (stage != LLUDP_STAGE_EXPECTED)
        snprintf(text, FIGURES_STALL_SIZE,
                 "opened a UDP circuit from %s, but has not %s; unless the viewer is just slow, a "
                 "firewall is dropping the replies from port %u",
                 address_format(lludp_client_address(visit->client)).text,
                 stage == LLUDP_STAGE_CONNECTED ? "asked to enter" : "answered the handshake",
                 port);
    else if (lludp_client_features(visit->client) & LLUDP_VIEWER_SEEDED)
        snprintf(text, FIGURES_STALL_SIZE,
                 "logged in over HTTP, but no UDP arrived on port %u; the viewer was told to send "
                 "it to %s. Open or forward that port for UDP as well as TCP, and if the address "
                 "is wrong, set --public-host",
                 port, address_format(session->sim_address).text);
    else
        snprintf(text, FIGURES_STALL_SIZE,
                 "logged in over HTTP, but never asked for its capabilities, and no UDP arrived on "
                 "port %u; if the viewer cannot reach %s, set --public-host",
                 port, session->base_url);
}

static void log_stall(struct frontend *frontend, struct visit *visit)
{
    if (visit->stall_logged || lludp_client_stage(visit->client) == LLUDP_STAGE_PRESENT)
        return;
    visit->stall_logged = true;
    struct visit_totals *totals = &frontend->totals;
    struct stall *stall = &totals->recent_stalls[totals->stalls++ % FIGURES_RECENT_STALLS];
    stall->unix_s = clock_unix_s();
    text_copy(stall->name, sizeof stall->name, visit->agent->name);
    arrival_explain_stall(frontend, visit, stall->cause);
    log_warning("%s %s", stall->name, stall->cause);
}

void arrival_log_stalls(struct frontend *frontend)
{
    lludp_time_ms now = clock_now_ms();
    const struct agent *agent;
    TAILQ_FOREACH(agent, &frontend->region->agents, among_agents)
    {
        if (arrival_is_stalled(agent->viewer, now))
            log_stall(frontend, agent->viewer);
    }
}

static void on_closed(lludp_client *client, lludp_close_reason reason, void *context)
{
    struct frontend *frontend = context;
    struct visit *visit = visit_of(client);
    struct agent *agent = visit->agent;
    frontend->totals.lost_datagrams += lludp_client_statistics_of(client).lost;
    if (reason == LLUDP_CLOSED_NEVER_ARRIVED && !agent->child)
        log_stall(frontend, visit);
    if (!agent->child)
        log_info("%s left %s: %s", agent->name, frontend->region->identity.name,
                 lludp_close_reason_text(reason));
    if (agent->has_arrived)
        lludp_entity_remove(frontend->lludp, agent->avatar.local_id);
    if (reason == LLUDP_CLOSED_LOGOUT)
        journeys_log_out(frontend->region, agent);
    udp_uploads_close(visit);
    agents_leave(frontend->region, agent);
    free(visit);
}

void arrival_subscribe(struct frontend *frontend)
{
    lludp_on_client_connected(frontend->lludp, on_connected, frontend);
    lludp_on_complete_agent_movement(frontend->lludp, on_complete_movement, frontend);
    lludp_on_client_closed(frontend->lludp, on_closed, frontend);
}
