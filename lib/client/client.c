/* What a host can ask about a client, and the small things that every part does to one. */
#include "base/arithmetic.h"
#include "base/growth.h"
#include "client/region.h"

#include <stdarg.h>
#include <stdio.h>

enum { WARNINGS_PER_PERIOD = 5, WARNING_PERIOD_MS = 60000, STANDARD_REGION_M = 256 };

void client_wake(lludp_client *client, lludp_time_ms when)
{
    lludp_time_ms *due = &client->region->due[client_index(client)];
    if (when < *due)
        *due = when;
}

void client_enter_stage(lludp_client *client, lludp_stage stage)
{
    client->stage = stage;
    client->stage_since = client->region->uplink.now;
    client_wake(client, 0);
}

bool client_warn(lludp_client *client, const char *format, ...)
{
    const lludp_host *host = &client->region->config.host;
    lludp_time_ms now = client->region->uplink.now;
    if (client->warning_count == 0 || now - client->warnings_since >= WARNING_PERIOD_MS) {
        client->warnings_since = now;
        client->warning_count = 0;
    }
    if (!host->warn || client->life != LIFE_OPEN || client->warning_count == WARNINGS_PER_PERIOD)
        return false;
    client->warning_count++;

    char text[160];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    for (char *character = text; *character; character++) {
        if (*character < ' ' || *character > '~')
            *character = '?';
    }
    host->warn(client, text, host->context);
    return true;
}

lludp_client_id lludp_client_id_of(const lludp_client *client)
{
    return client->id;
}

lludp_client *lludp_region_find_client(const lludp_region *region, lludp_client_id id)
{
    uint32_t index = (uint32_t)id;
    lludp_client *client = index < region->index_limit ? region_open_client(region, index) : NULL;
    return client && client->id == id ? client : NULL;
}

lludp_client *lludp_region_find_agent(const lludp_region *region, lludp_uuid agent_id)
{
    lludp_client *client = region_client_in(region, &region->by_agent, id_map_key_of(agent_id));
    return client && lludp_uuid_equal(client->session.agent_id, agent_id) ? client : NULL;
}

const lludp_session *lludp_client_session(const lludp_client *client)
{
    return &client->session;
}

lludp_uuid lludp_client_agent_id(const lludp_client *client)
{
    return client->session.agent_id;
}

void *lludp_client_user_data(const lludp_client *client)
{
    return client->session.user_data;
}

lludp_address lludp_client_address(const lludp_client *client)
{
    return client->circuit.peer;
}

lludp_stage lludp_client_stage(const lludp_client *client)
{
    return client->stage;
}

bool lludp_client_is_root(const lludp_client *client)
{
    return client->view.root;
}

void lludp_client_viewpoint_sized(const lludp_client *client, lludp_viewpoint *viewpoint,
                                  size_t viewpoint_size)
{
    const struct view *view = &client->view;
    lludp_viewpoint whole = view->viewpoint;
    if (view->own_avatar) /* its seat may have moved */
        whole.avatar = scene_world_position(view->scene, view->own_avatar);
    copy_sized(viewpoint, viewpoint_size, &whole, sizeof whole);
}

lludp_status lludp_client_set_viewpoint_sized(lludp_client *client,
                                              const lludp_viewpoint *viewpoint,
                                              size_t viewpoint_size)
{
    lludp_viewpoint whole;
    copy_sized(&whole, sizeof whole, viewpoint, viewpoint_size);
    viewpoint = &whole;
    if (client->life != LIFE_OPEN)
        return LLUDP_CLOSED;
    if (client->view.root || !vec3_is_finite(viewpoint->camera) ||
        !vec3_is_finite(viewpoint->direction) || !vec3_is_finite(viewpoint->avatar) ||
        !isfinite(viewpoint->draw_distance_m))
        return LLUDP_INVALID;
    view_look_in(&client->view, viewpoint);
    return LLUDP_OK;
}

void lludp_client_set_bandwidth(lludp_client *client, uint32_t bytes_per_s)
{
    throttle_set_share(&client->circuit.throttle, bytes_per_s);
}

unsigned lludp_viewer_feature_of(const char *capability, uint32_t region_size_m)
{
    static const struct {
        const char *name;
        unsigned features;
        unsigned in_standard_region;
    } names[] = {
        {"ObjectAnimation", LLUDP_VIEWER_OBJECT_ANIMATION, 0},
        {"EnvironmentSettings", LLUDP_VIEWER_WINDLIGHT, 0},
        {"ExtEnvironment", LLUDP_VIEWER_EXTENDED_ENVIRONMENT, 0},
        {"ModifyMaterialParams", LLUDP_VIEWER_PBR, 0},
        {"VTPBR", LLUDP_VIEWER_PBR, LLUDP_VIEWER_PBR_TERRAIN},
        {"VETPBR", LLUDP_VIEWER_PBR | LLUDP_VIEWER_PBR_TERRAIN, 0},
    };
    for (size_t i = 0; i < sizeof names / sizeof names[0]; i++) {
        if (strcmp(capability, names[i].name) == 0)
            return names[i].features |
                   (region_size_m == STANDARD_REGION_M ? names[i].in_standard_region : 0);
    }
    return 0;
}

void lludp_client_add_features(lludp_client *client, unsigned features)
{
    if (client->life != LIFE_OPEN)
        return;
    if (features & ~client->view.features & LLUDP_VIEWER_PBR_TERRAIN &&
        client->stage >= LLUDP_STAGE_GREETED)
        client_owe_handshake(client);
    view_add_features(&client->view, features);
    client_wake(client, 0);
}

unsigned lludp_client_features(const lludp_client *client)
{
    return client->view.features;
}

void lludp_client_statistics_of_sized(const lludp_client *client,
                                      lludp_client_statistics *statistics, size_t statistics_size)
{
    const struct circuit *circuit = &client->circuit;
    const struct view *view = &client->view;
    const lludp_client_statistics whole = {
        .datagrams_received = client->datagrams_received,
        .bytes_received = client->bytes_received,
        .datagrams_sent = circuit->datagrams_sent,
        .bytes_sent = circuit->bytes_sent,
        .lost = circuit->lost,
        .duplicates = client->duplicates,
        .refused = client->refused,
        .round_trip_ms = (uint32_t)circuit->round_trip.smoothed_ms,
        .retransmission_timeout_ms = round_trip_timeout_ms(&circuit->round_trip, circuit->backoff),
        .unacknowledged = circuit->unacked.count,
        .queued_bytes = circuit->event_bytes,
        .queued_entities =
            view->task_count + view->lanes[LANE_RESEND].count + view->lanes[LANE_BLOCKED].count,
        .requested_bytes_per_s = circuit->throttle.total_bytes_per_s,
        .allowed_bytes_per_s = circuit_rate_bytes_per_s(circuit),
    };
    copy_sized(statistics, statistics_size, &whole, sizeof whole);
}
