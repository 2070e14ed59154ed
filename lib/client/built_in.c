/* The library's own rows of the dispatch table: the messages that it acts on, or gives a meaning.
 */
#include "client/bulk_data.h"
#include "client/dispatch.h"

enum { HANDSHAKE_CACHE_EMPTY = 0x2 };

static enum verdict on_use_circuit_code(lludp_client *client, const struct incoming *incoming)
{
    (void)client, (void)incoming; /* admission came before dispatch */
    return VERDICT_HANDLED;
}

static enum verdict on_ping(lludp_client *client, const struct incoming *incoming)
{
    const lludp_start_ping_check *ping = incoming->received.message;
    lludp_send_complete_ping_check(client, &(lludp_complete_ping_check){.ping_id = ping->ping_id});
    return VERDICT_HANDLED;
}

static enum verdict on_pong(lludp_client *client, const struct incoming *incoming)
{
    const lludp_complete_ping_check *pong = incoming->received.message;
    circuit_hear_pong(&client->circuit, pong->ping_id);
    return VERDICT_HANDLED;
}

static enum verdict on_throttle(lludp_client *client, const struct incoming *incoming)
{
    const lludp_agent_throttle *throttle = incoming->received.message;
    if (!throttle_request(&client->circuit.throttle, throttle->throttles))
        client_warn(client, "sent an AgentThrottle without seven finite rates");
    return VERDICT_HANDLED;
}

static enum verdict on_pause(lludp_client *client, const struct incoming *incoming)
{
    client->paused = incoming->received.number == LLUDP_MESSAGE_AGENT_PAUSE;
    if (!client->paused) {
        circuit_resume(&client->circuit, client->region->config.paused_timeout_ms);
        client_wake(client, 0);
    }
    return VERDICT_HANDLED;
}

static enum verdict on_complete_agent_movement(lludp_client *client,
                                               const struct incoming *incoming)
{
    (void)incoming;
    if (client->view.root || client->arriving)
        return VERDICT_CONSUMED;
    client->arriving = true;
    if (client->stage == LLUDP_STAGE_CONNECTED)
        client_owe_handshake(client);
    return VERDICT_UNHANDLED;
}

static enum verdict on_handshake_reply(lludp_client *client, const struct incoming *incoming)
{
    const lludp_region_handshake_reply *reply = incoming->received.message;
    if (client->stage == LLUDP_STAGE_GREETED) {
        client->cache_empty = reply->flags & HANDSHAKE_CACHE_EMPTY;
        client_enter_stage(client, LLUDP_STAGE_PRESENT);
    }
    return VERDICT_HANDLED;
}

static enum verdict on_logout(lludp_client *client, const struct incoming *incoming)
{
    dispatch_to_host(client, incoming->type, incoming->received.message);
    client_log_out(client);
    return VERDICT_CONSUMED;
}

static enum verdict on_cache_misses(lludp_client *client, const struct incoming *incoming)
{
    const lludp_request_multiple_objects *request = incoming->received.message;
    for (size_t i = 0; i < request->object_data_count; i++)
        view_request(&client->view, request->object_data[i].id);
    return VERDICT_HANDLED;
}

static enum verdict on_agent_update(lludp_client *client, const struct incoming *incoming)
{
    if (!client->view.root)
        return VERDICT_CONSUMED;
    const lludp_agent_update *update = incoming->received.message;
    unsigned significance = agent_update_judge(&client->agent_updates, update, incoming->sequence,
                                               client->region->uplink.now);
    if (significance)
        view_set_camera(&client->view, update->camera_center, update->camera_at_axis, update->far);
    if (significance & SIGNIFICANT_MOVEMENT)
        dispatch_to_host(client, incoming->type, update);
    const struct events *events = &client->region->events;
    if (significance & SIGNIFICANT_CAMERA && events->camera && client->life == LIFE_OPEN)
        events->camera(client, update, events->camera_context);
    return VERDICT_CONSUMED;
}

/* For a message that the library has rewritten. */
static enum verdict pass_on(lludp_client *client, const struct incoming *original,
                            const void *message)
{
    struct incoming rewritten = *original;
    rewritten.received.message = message;
    dispatch_past_built_in(client, &rewritten);
    return VERDICT_CONSUMED;
}

static enum verdict on_object_image(lludp_client *client, const struct incoming *incoming)
{
    lludp_object_image image = *(const lludp_object_image *)incoming->received.message;
    lludp_object_image_object_data fresh[UINT8_MAX];
    image.object_data_count = editing_gate_images(&client->editing, &image, incoming->sequence,
                                                  client->region->uplink.now, fresh);
    image.object_data = fresh;
    return image.object_data_count ? pass_on(client, incoming, &image) : VERDICT_CONSUMED;
}

static enum verdict on_de_rez(lludp_client *client, const struct incoming *incoming)
{
    lludp_de_rez_object whole = *(const lludp_de_rez_object *)incoming->received.message;
    if (whole.packet_count <= 1)
        return VERDICT_UNHANDLED;
    struct de_rez_set *set;
    if (editing_gather_de_rez(&client->editing, &whole, client->region->uplink.now, &set))
        client_warn(client, "left too many DeRezObject requests unfinished");
    if (set) {
        whole.object_data = set->objects;
        whole.object_data_count = set->object_count;
        pass_on(client, incoming, &whole);
        editing_drop_de_rez(set);
    }
    return VERDICT_CONSUMED;
}

static enum verdict on_multiple_object_update(lludp_client *client, const struct incoming *incoming)
{
    const lludp_multiple_object_update *update = incoming->received.message;
    const struct events *events = &client->region->events;
    if (!events->transform)
        return VERDICT_UNHANDLED;
    for (size_t i = 0; i < update->object_data_count && events->transform; i++) {
        lludp_object_transform transform;
        if (!editing_read_transform(&update->object_data[i], &transform)) {
            client_warn(client, "sent a malformed block in MultipleObjectUpdate");
            transform = (lludp_object_transform){
                .local_id = transform.local_id, .rotation = {.w = 1}, .is_malformed = true};
        }
        transform.block_index = i;
        events->transform(client, &transform, events->transform_context);
    }
    return VERDICT_HANDLED;
}

static const struct {
    lludp_message_number number;
    bool never_waits;
    built_in_handler handler;
} rows[] = {
    {LLUDP_MESSAGE_USE_CIRCUIT_CODE, true, on_use_circuit_code},
    {LLUDP_MESSAGE_START_PING_CHECK, true, on_ping},
    {LLUDP_MESSAGE_COMPLETE_PING_CHECK, true, on_pong},
    {LLUDP_MESSAGE_AGENT_THROTTLE, true, on_throttle},
    {LLUDP_MESSAGE_AGENT_PAUSE, true, on_pause},
    {LLUDP_MESSAGE_AGENT_RESUME, true, on_pause},
    {LLUDP_MESSAGE_AGENT_UPDATE, true, on_agent_update},
    {LLUDP_MESSAGE_REQUEST_IMAGE, true, bulk_data_on_request_image},
    {LLUDP_MESSAGE_SEND_XFER_PACKET, true, bulk_data_on_xfer},
    {LLUDP_MESSAGE_CONFIRM_XFER_PACKET, true, bulk_data_on_xfer},
    {LLUDP_MESSAGE_REQUEST_XFER, false, bulk_data_on_xfer},
    {LLUDP_MESSAGE_ABORT_XFER, false, bulk_data_on_xfer},
    {LLUDP_MESSAGE_TRANSFER_REQUEST, false, bulk_data_on_transfer_request},
    {LLUDP_MESSAGE_TRANSFER_ABORT, false, bulk_data_on_transfer_abort},
    {LLUDP_MESSAGE_COMPLETE_AGENT_MOVEMENT, false, on_complete_agent_movement},
    {LLUDP_MESSAGE_REGION_HANDSHAKE_REPLY, false, on_handshake_reply},
    {LLUDP_MESSAGE_LOGOUT_REQUEST, false, on_logout},
    {LLUDP_MESSAGE_REQUEST_MULTIPLE_OBJECTS, false, on_cache_misses},
    {LLUDP_MESSAGE_OBJECT_IMAGE, false, on_object_image},
    {LLUDP_MESSAGE_DE_REZ_OBJECT, false, on_de_rez},
    {LLUDP_MESSAGE_MULTIPLE_OBJECT_UPDATE, false, on_multiple_object_update},
    {LLUDP_MESSAGE_GENERIC_MESSAGE, false, methods_on_message},
    {LLUDP_MESSAGE_ESTATE_OWNER_MESSAGE, false, methods_on_message},
    {LLUDP_MESSAGE_GODLIKE_MESSAGE, false, methods_on_message},
};

void built_in_install(lludp_region *region)
{
    for (size_t i = 0; i < sizeof rows / sizeof rows[0]; i++) {
        struct route *route = &region->routes[message_type_find(rows[i].number)->index];
        route->built_in = rows[i].handler;
        route->never_waits = rows[i].never_waits;
    }
}
