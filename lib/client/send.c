/* The host's messages to a viewer: split, and queued by UDP or for the event queue. */
#include "base/arithmetic.h"
#include "client/region.h"
#include "wire/terrain_patch.h"

#include <stdio.h>

enum {
    ESTATE_IDS_PER_MESSAGE = 63,
    ESTATE_LIST_KINDS = 4,
    ESTATE_HEADINGS = 2 + ESTATE_LIST_KINDS
};

/* In messages of the asker's rate: writing LLSD is far more work than reading a datagram. */
enum { QUEUED_REPLY_COST = 10 };

enum { PONG_RESERVE_BYTES = 64 * 1024 };

enum { DIALOG_INVENTORY_OFFERED = 4 };

struct destination {
    struct circuit *circuit;
    lludp_category category;
    uint8_t flags;
};

static lludp_status queue_payload(lludp_bytes payload, void *context)
{
    const struct destination *to = context;
    return circuit_queue(to->circuit, to->category, to->flags, payload);
}

lludp_status client_queue(lludp_client *client, lludp_category category,
                          lludp_message_number number, const void *message)
{
    const struct message_type *type = message_type_find(number);
    struct destination to = {&client->circuit, category,
                             (uint8_t)((type->reliable ? LLUDP_PACKET_RELIABLE : 0) |
                                       (type->zero_coded ? LLUDP_PACKET_ZERO_CODED : 0))};
    client_wake(client, 0);
    return message_split(type, message, queue_payload, &to);
}

/* A viewer looks in its inventory for what it is offered, so an offer must not overtake the
 * BulkUpdateInventory that brings it. */
static lludp_category category_of(const struct message_type *type, const void *message)
{
    const bool is_offer =
        type->number == LLUDP_MESSAGE_IMPROVED_INSTANT_MESSAGE &&
        ((const lludp_improved_instant_message *)message)->dialog == DIALOG_INVENTORY_OFFERED;
    return is_offer ? LLUDP_CATEGORY_ASSET : type->category;
}

lludp_status lludp_client_send(lludp_client *client, lludp_message_number number,
                               const void *message, size_t message_size)
{
    const struct message_type *type = message_type_find(number);
    if (!type || type->transport == TRANSPORT_NONE)
        return LLUDP_INVALID;
    if (client->life != LIFE_OPEN)
        return LLUDP_CLOSED;
    union message_room room;
    message = message_widen(type, message, message_size, &room);
    const lludp_host *host = &client->region->config.host;
    if (type->transport != TRANSPORT_UDP && host->queue_event) {
        if (!message_is_valid(type, message))
            return LLUDP_INVALID;
        if (client->asking)
            bucket_spend(&client->intake, QUEUED_REPLY_COST);
        lludp_llsd *body = message_to_llsd(type, message);
        return body ? host->queue_event(client, type->name, body, host->context) : LLUDP_NO_MEMORY;
    }
    if (type->transport == TRANSPORT_QUEUE)
        return LLUDP_UNSUPPORTED;
    /* A viewer drops the circuit unless its pings are answered. */
    uint32_t reserve_bytes = number == LLUDP_MESSAGE_COMPLETE_PING_CHECK ? PONG_RESERVE_BYTES : 0;
    if (client->circuit.event_bytes >= CIRCUIT_EVENT_BYTES_MAX + reserve_bytes)
        return LLUDP_FULL;
    return client_queue(client, category_of(type, message), number, message);
}

lludp_status lludp_client_send_properties(lludp_client *client, uint32_t local_id)
{
    client_wake(client, 0);
    return client->life == LIFE_OPEN ? properties_owe(&client->properties, local_id) : LLUDP_CLOSED;
}

void lludp_client_resend_overlay(lludp_client *client)
{
    if (client->life != LIFE_OPEN)
        return;
    const lludp_region *region = client->region;
    for (uint32_t piece = region->land.patch_count; piece < region->land.piece_count; piece++)
        land_view_owe(&client->land, piece);
    client_wake(client, 0);
}

lludp_status lludp_client_resend_entity(lludp_client *client, uint32_t local_id)
{
    if (client->life != LIFE_OPEN)
        return LLUDP_CLOSED;
    client_wake(client, 0);
    return view_resend(&client->view, local_id) ? LLUDP_OK : LLUDP_NOT_FOUND;
}

void lludp_client_set_tracked_agent(lludp_client *client, lludp_uuid agent_id)
{
    client->view.tracked_id = agent_id;
}

lludp_status lludp_client_send_properties_family(lludp_client *client, uint32_t local_id,
                                                 uint32_t request_flags)
{
    client_wake(client, 0);
    return client->life == LIFE_OPEN
               ? properties_owe_family(&client->properties, local_id, request_flags)
               : LLUDP_CLOSED;
}

/* Its parameters: the estate, the list, a count for each kind of list, then the ids as raw bytes.
 */
static lludp_status send_estate_batch(lludp_client *client, lludp_uuid invoice, uint32_t estate_id,
                                      lludp_estate_list list, const lludp_uuid *ids, size_t count)
{
    uint32_t headings[ESTATE_HEADINGS] = {estate_id, list};
    for (unsigned kind = 0; kind < ESTATE_LIST_KINDS; kind++)
        headings[2 + kind] = list == 1U << kind ? (uint32_t)count : 0;
    char texts[ESTATE_HEADINGS][sizeof "4294967295"];
    lludp_estate_owner_message_param_list parameters[ESTATE_HEADINGS + ESTATE_IDS_PER_MESSAGE];
    for (size_t i = 0; i < ESTATE_HEADINGS; i++) {
        snprintf(texts[i], sizeof texts[i], "%u", headings[i]);
        parameters[i].parameter = (lludp_bytes){(const uint8_t *)texts[i], strlen(texts[i]) + 1};
    }
    for (size_t i = 0; i < count; i++)
        parameters[ESTATE_HEADINGS + i].parameter =
            (lludp_bytes){ids[i].bytes, sizeof ids[i].bytes};
    const lludp_estate_owner_message message = {
        .agent_id = client->session.agent_id,
        .session_id = client->session.session_id,
        .method = "setaccess",
        .invoice = invoice,
        .param_list = parameters,
        .param_list_count = ESTATE_HEADINGS + count,
    };
    return lludp_send_estate_owner_message(client, &message);
}

lludp_status lludp_client_send_estate_list(lludp_client *client, lludp_uuid invoice,
                                           uint32_t estate_id, lludp_estate_list list,
                                           const lludp_uuid *ids, size_t count)
{
    for (;; ids += ESTATE_IDS_PER_MESSAGE, count -= ESTATE_IDS_PER_MESSAGE) {
        lludp_status status = send_estate_batch(client, invoice, estate_id, list, ids,
                                                least(count, ESTATE_IDS_PER_MESSAGE));
        if (status != LLUDP_OK || count <= ESTATE_IDS_PER_MESSAGE)
            return status;
    }
}

void lludp_region_send_sim_stats(lludp_region *region, uint32_t object_capacity,
                                 const lludp_sim_stats_stat *stats, size_t count)
{
    const lludp_sim_stats_region_info extended = {
        lludp_region_flags(&region->settings, &region->estate)};
    const lludp_sim_stats message = {
        .region_x = region->config.x_m / 256,
        .region_y = region->config.y_m / 256,
        .region_flags = (uint32_t)extended.region_flags_extended,
        .object_capacity = object_capacity,
        .stat = stats,
        .stat_count = count,
        .region_info = &extended,
        .region_info_count = 1,
    };
    for (uint32_t index = 0; index < region->index_limit; index++) {
        lludp_client *client = region_open_client(region, index);
        if (client && client->view.root)
            lludp_send_sim_stats(client, &message);
    }
}

void lludp_region_send_wind(lludp_region *region, const float east[LLUDP_PATCH_SAMPLES],
                            const float north[LLUDP_PATCH_SAMPLES])
{
    uint8_t buffer[TERRAIN_LAYER_OVERHEAD_BYTES + 2 * TERRAIN_PATCH_MAX_BYTES];
    struct terrain_layer layer;
    terrain_layer_begin(&layer, buffer, sizeof buffer, TERRAIN_LAYER_WIND);
    const float *const components[] = {east, north};
    for (size_t i = 0; i < 2; i++) {
        uint8_t bits[TERRAIN_PATCH_MAX_BYTES];
        terrain_layer_add(&layer, bits, terrain_patch_encode(components[i], 0, 0, false, bits));
    }
    const lludp_layer_data message = {.type = TERRAIN_LAYER_WIND,
                                      .data = terrain_layer_end(&layer)};
    for (uint32_t index = 0; index < region->index_limit; index++) {
        lludp_client *client = region_open_client(region, index);
        if (client && lludp_client_stage(client) == LLUDP_STAGE_PRESENT &&
            client->circuit.event_bytes < CIRCUIT_EVENT_BYTES_MAX)
            client_queue(client, LLUDP_CATEGORY_WIND, LLUDP_MESSAGE_LAYER_DATA, &message);
    }
}
