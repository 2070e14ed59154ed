/* A visit from the login to the end, and what the log says when one stalls on the way in. */
#include <stdlib.h>

#include "base/address.h"
#include "base/clock.h"
#include "base/log.h"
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

static void on_complete_movement(lludp_client *client, const lludp_complete_agent_movement *message,
                                 void *context)
{
    (void)message;
    struct frontend *frontend = context;
    struct agent *agent = visit_of(client)->agent;
    if (agent->has_arrived)
        return;
    if (!agents_arrive(frontend->region, agent) ||
        entities_add_avatar(frontend, agent) != LLUDP_OK ||
        lludp_client_move_into_region(client, agent->start_position, agent->start_look_at,
                                      (uint32_t)clock_unix_s()) != LLUDP_OK) {
        log_error("%s cannot be given an avatar: memory or local ids have run out", agent->name);
        lludp_client_close(client, LLUDP_CLOSE_DISABLE_SIMULATOR);
    } else {
        log_info("%s arrived in %s from %s", agent->name, frontend->region->identity.name,
                 address_format(lludp_client_address(client)).text);
        attachments_restore(frontend, client);
        restart_warn(frontend->region, agent);
    }
    avatars_publish(frontend->region);
}

static void log_missing_udp(const struct frontend *frontend, const struct visit *visit)
{
    const struct session *session = &visit->agent->session;
    uint16_t port = frontend->region->identity.address.port;
    if (lludp_client_features(visit->client) & LLUDP_VIEWER_SEEDED)
        log_warning("%s logged in over HTTP, but no UDP arrived on port %u; the viewer was told to "
                    "send it to %s. Open or forward that port for UDP as well as TCP, and if the "
                    "address is wrong, set --public-host",
                    visit->agent->name, port, address_format(session->sim_address).text);
    else
        log_warning("%s logged in over HTTP, but never asked for its capabilities, and no UDP "
                    "arrived on port %u; if the viewer cannot reach %s, set --public-host",
                    visit->agent->name, port, session->base_url);
}

static void log_stall(const struct frontend *frontend, struct visit *visit)
{
    lludp_stage stage = lludp_client_stage(visit->client);
    if (visit->stall_logged || stage == LLUDP_STAGE_PRESENT)
        return;
    visit->stall_logged = true;
    if (stage == LLUDP_STAGE_EXPECTED)
        log_missing_udp(frontend, visit);
    else
        log_warning("%s opened a UDP circuit from %s, but has not %s; unless the viewer is just "
                    "slow, a firewall is dropping the replies from port %u",
                    visit->agent->name, address_format(lludp_client_address(visit->client)).text,
                    stage == LLUDP_STAGE_CONNECTED ? "asked to enter" : "answered the handshake",
                    frontend->region->identity.address.port);
}

void arrival_log_stalls(const struct frontend *frontend)
{
    lludp_time_ms now = clock_now_ms();
    const struct agent *agent;
    TAILQ_FOREACH(agent, &frontend->region->agents, among_agents)
    {
        struct visit *visit = agent->viewer;
        if (now - visit->expected_ms >= STALL_MS)
            log_stall(frontend, visit);
    }
}

static void on_closed(lludp_client *client, lludp_close_reason reason, void *context)
{
    const struct frontend *frontend = context;
    struct visit *visit = visit_of(client);
    struct agent *agent = visit->agent;
    if (reason == LLUDP_CLOSED_NEVER_ARRIVED)
        log_stall(frontend, visit);
    log_info("%s left %s: %s", agent->name, frontend->region->identity.name,
             lludp_close_reason_text(reason));
    if (agent->has_arrived)
        lludp_entity_remove(frontend->lludp, agent->avatar.local_id);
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
