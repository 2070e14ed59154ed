/* How a client comes to be, is let in, and goes.
 *
 * Closing has three steps, so that it may begin anywhere, even inside that client's own handler.
 * It is marked; once no handler is running the host is told and the scene lets go; and the bare
 * circuit lingers until its last message has been acknowledged. */
#include "base/growth.h"
#include "client/bulk_data.h"
#include "client/dispatch.h"

#include <stdlib.h>

/* In messages of the client's rate: starting afresh is work for the host too, and sends a handshake
 * to an address that has not answered yet. */
enum { RETURN_COST = 100 };

static lludp_client *new_client(const lludp_session *session)
{
    const char *first = session->first_name ? session->first_name : "";
    const char *last = session->last_name ? session->last_name : "";
    size_t first_size = strlen(first) + 1, last_size = strlen(last) + 1;
    lludp_client *client = calloc(1, sizeof *client + first_size + last_size);
    if (!client)
        return NULL;
    client->session = *session;
    client->session.first_name = memcpy(client->names, first, first_size);
    client->session.last_name = memcpy(client->names + first_size, last, last_size);
    client->identity =
        (struct identity){session->agent_id, session->session_id, session->circuit_code};
    client->intake = bucket_full();
    client->stage_since = LLUDP_NEVER;
    return client;
}

/* At worst a lingering client gives up its place. `capacity` if there is none. */
static uint32_t free_index(lludp_region *region)
{
    for (uint32_t index = 0; index < region->capacity; index++) {
        if (!region->clients[index])
            return index;
    }
    for (uint32_t index = 0; index < region->capacity && !region->handler_depth; index++) {
        if (region->clients[index]->life == LIFE_LINGERING) {
            client_destroy(region->clients[index]);
            return index;
        }
    }
    return region->capacity;
}

static void open_streams(lludp_client *client)
{
    lludp_region *region = client->region;
    struct circuit *circuit = &client->circuit;
    client->land = (struct land_view){.land = &region->land, .circuit = circuit, .client = client};
    client->properties =
        (struct properties){.scene = &region->scene, .circuit = circuit, .client = client};
    client->images.circuit = client->transfers.circuit = client->offers.circuit = circuit;
    client->view = (struct view){.scene = &region->scene,
                                 .circuit = circuit,
                                 .client = client,
                                 .due = &region->due[client_index(client)],
                                 .agent_id = client->session.agent_id};
    view_open(&client->view);
    float middle_m = (float)region->config.size_m / 2;
    view_set_camera(&client->view, (lludp_vec3){middle_m, middle_m, 0}, (lludp_vec3){0},
                    client->view.viewpoint.draw_distance_m);
}

static void close_streams(lludp_client *client)
{
    circuit_forget_state(&client->circuit);
    view_close(&client->view);
    land_view_free(&client->land);
    properties_free(&client->properties);
    editing_expire(&client->editing, LLUDP_NEVER);
}

static void install(lludp_region *region, lludp_client *client, uint32_t index)
{
    client->region = region;
    client->id = (uint64_t)++region->next_serial << 32 | index;
    region->clients[index] = client;
    region->due[index] = 0;
    if (index >= region->index_limit)
        region->index_limit = index + 1;
    region->statistics.clients++;
    circuit_init(&client->circuit, &region->uplink, region->config.client_limit_bytes_per_s);
    open_streams(client);
}

static void unlist(lludp_region *region, const lludp_session *session)
{
    id_map_remove(&region->by_agent, id_map_key_of(session->agent_id));
    id_map_remove(&region->by_circuit_code, session->circuit_code);
}

static void kick(lludp_client *client, lludp_close_reason reason, const char *text)
{
    if (client->life != LIFE_OPEN)
        return;
    bool root = client->view.root;
    client_begin_close(client, reason, root ? 0 : LLUDP_CLOSE_DISABLE_SIMULATOR);
    if (root) {
        const lludp_kick_user message = {.agent_id = client->session.agent_id,
                                         .session_id = client->session.session_id,
                                         .reason = text};
        client_queue(client, LLUDP_CATEGORY_UNTHROTTLED, LLUDP_MESSAGE_KICK_USER, &message);
    }
}

lludp_status lludp_region_expect_sized(lludp_region *region, const lludp_session *session,
                                       size_t session_size, lludp_client **client)
{
    lludp_session whole;
    copy_sized(&whole, sizeof whole, session, session_size);
    session = &whole;
    *client = NULL;
    lludp_client *earlier = lludp_region_find_agent(region, session->agent_id);
    lludp_client *rival = region_client_in(region, &region->by_circuit_code, session->circuit_code);
    if (lludp_uuid_is_null(session->agent_id) || lludp_uuid_is_null(session->session_id) ||
        session->circuit_code == 0 || (rival && rival != earlier))
        return LLUDP_INVALID;
    if (!earlier && region->statistics.clients >= region->config.max_clients)
        return LLUDP_FULL;
    /* First, since `session` may be the earlier client's own. */
    lludp_client *made = new_client(session);
    if (!made)
        return LLUDP_NO_MEMORY;
    session = &made->session;
    if (earlier)
        kick(earlier, LLUDP_CLOSED_REPLACED, "You have logged in from another place.");
    clients_finish_closing(region);

    uint32_t index = free_index(region);
    if (index == region->capacity ||
        !id_map_set(&region->by_agent, id_map_key_of(session->agent_id), index + 1) ||
        !id_map_set(&region->by_circuit_code, session->circuit_code, index + 1)) {
        unlist(region, session);
        free(made);
        return index == region->capacity ? LLUDP_FULL : LLUDP_NO_MEMORY;
    }
    install(region, made, index);
    *client = made;
    return LLUDP_OK;
}

/* Some clients drop a region's circuit without a word when they leave it, and return from a new
 * port. */
static bool is_returning(const lludp_client *client, lludp_address peer)
{
    return client->session.child && !client->view.root &&
           address_key(peer) != address_key(client->circuit.peer);
}

static lludp_client *expected_by(const lludp_region *region, lludp_address peer,
                                 const lludp_use_circuit_code *request)
{
    lludp_client *client = region_client_in(region, &region->by_circuit_code, request->code);
    bool matches = client &&
                   (client->stage == LLUDP_STAGE_EXPECTED || is_returning(client, peer)) &&
                   lludp_uuid_equal(request->id, client->session.agent_id) &&
                   lludp_uuid_equal(request->session_id, client->session.session_id);
    return matches ? client : NULL;
}

/* Back to being expected, with what the host has set and the statistics. */
static void forget_circuit(lludp_client *client)
{
    bulk_data_close(client);
    const unsigned features = client->view.features;
    const lludp_viewpoint viewpoint = client->view.viewpoint;
    const lludp_uuid tracked_id = client->view.tracked_id;
    close_streams(client);
    id_map_remove(&client->region->by_address, address_key(client->circuit.peer));
    circuit_restart(&client->circuit);

    open_streams(client);
    view_add_features(&client->view, features);
    view_look_in(&client->view, &viewpoint);
    client->view.tracked_id = tracked_id;
    client->agent_updates = (struct agent_update_filter){0};
    client->arriving = client->paused = client->handshake_in_flight = false;
    client_enter_stage(client, LLUDP_STAGE_EXPECTED);
}

lludp_client *client_admit(lludp_region *region, const lludp_datagram *datagram,
                           const lludp_use_circuit_code *request)
{
    lludp_client *client = expected_by(region, datagram->peer, request);
    if (!client)
        return NULL;
    if (client->stage != LLUDP_STAGE_EXPECTED) {
        if (client_intake_left(client) <= RETURN_COST)
            return NULL;
        bucket_spend(&client->intake, RETURN_COST);
        forget_circuit(client);
    }
    /* A viewer that has restarted on the same port must hear nothing meant for its old self. */
    uint64_t key = address_key(datagram->peer);
    lludp_client *former = region_client_in(region, &region->by_address, key);
    if (former) {
        client_begin_close(former, LLUDP_CLOSED_REPLACED, LLUDP_CLOSE_FORCE);
        clients_finish_closing(region);
        if ((former = region_client_in(region, &region->by_address, key)))
            client_destroy(former);
    }
    client = expected_by(region, datagram->peer, request);
    if (!client || !id_map_set(&region->by_address, key, client_index(client) + 1))
        return NULL;

    circuit_connect(&client->circuit, datagram->peer, datagram->local_ip);
    client_enter_stage(client, LLUDP_STAGE_CONNECTED);
    if (client->session.child)
        client_owe_handshake(client);
    if (region->events.connected) {
        region->handler_depth++;
        region->events.connected(client, region->events.connected_context);
        region->handler_depth--;
    }
    return client;
}

void client_begin_close(lludp_client *client, lludp_close_reason reason, unsigned options)
{
    if (client->life != LIFE_OPEN)
        return;
    lludp_region *region = client->region;
    client->life = LIFE_CLOSING;
    client->close_reason = reason;
    client->forced = options & LLUDP_CLOSE_FORCE;
    region->closing_count++;
    region->statistics.clients--;
    unlist(region, &client->session);
    client_wake(client, 0);

    if (client->forced)
        circuit_discard_events(&client->circuit);
    circuit_hurry(&client->circuit);
    if (options & LLUDP_CLOSE_DISABLE_SIMULATOR) {
        client_queue(client, LLUDP_CATEGORY_UNTHROTTLED, LLUDP_MESSAGE_DISABLE_SIMULATOR,
                     &(lludp_disable_simulator){0});
    }
}

void lludp_client_close(lludp_client *client, unsigned options)
{
    client_begin_close(client, LLUDP_CLOSED_BY_HOST, options);
}

void lludp_client_kick(lludp_client *client, const char *reason)
{
    kick(client, LLUDP_CLOSED_KICKED, reason);
}

void client_log_out(lludp_client *client)
{
    if (client->life != LIFE_OPEN)
        return;
    client_begin_close(client, LLUDP_CLOSED_LOGOUT, 0);
    const lludp_logout_reply reply = {.agent_id = client->session.agent_id,
                                      .session_id = client->session.session_id};
    client_queue(client, LLUDP_CATEGORY_UNTHROTTLED, LLUDP_MESSAGE_LOGOUT_REPLY, &reply);
}

static void let_go(lludp_client *client)
{
    lludp_region *region = client->region;
    close_streams(client);
    method_table_free(&client->methods);
    dispatch_free(client);
    jobs_abandon(client);
    client->life = LIFE_LINGERING;
    client->stage_since = LLUDP_NEVER;
    if (client->stage == LLUDP_STAGE_EXPECTED)
        client_destroy(client);
    if (region->scene.view_count == 0) {
        scene_forget_blocks(&region->scene);
        land_forget_patches(&region->land);
    }
}

void clients_finish_closing(lludp_region *region)
{
    /* A handler may close further clients, at any index. */
    for (uint32_t index = 0; region->closing_count && !region->handler_depth;
         index = (index + 1) % region->capacity) {
        lludp_client *client = region->clients[index];
        if (!client || client->life != LIFE_CLOSING)
            continue;
        region->closing_count--;
        bulk_data_close(client);
        if (region->events.closed) {
            region->handler_depth++;
            region->events.closed(client, client->close_reason, region->events.closed_context);
            region->handler_depth--;
        }
        let_go(client);
    }
}

void client_destroy(lludp_client *client)
{
    lludp_region *region = client->region;
    if (client->stage != LLUDP_STAGE_EXPECTED)
        id_map_remove(&region->by_address, address_key(client->circuit.peer));
    region->clients[client_index(client)] = NULL;
    region->due[client_index(client)] = LLUDP_NEVER;
    while (region->index_limit && !region->clients[region->index_limit - 1])
        region->index_limit--;
    circuit_free(&client->circuit);
    free(client);
}
