/* The checks that a datagram passes on its way in. A reliable one is acknowledged only once it is
 * certain to be handled, so whatever is turned away here is sent again by an honest viewer. */
#include "client/dispatch.h"

#include <stdlib.h>

/* Several times a viewer's fastest: 125 AgentUpdates a second, and bursts of a few hundred. */
enum { INTAKE_PER_S = 1000, INTAKE_BURST = 4000 };

static void refuse(lludp_client *client)
{
    client->refused++;
    client->region->statistics.refused++;
}

int64_t client_intake_left(lludp_client *client)
{
    bucket_fill(&client->intake, INTAKE_PER_S, INTAKE_BURST, client->region->uplink.now);
    return bucket_balance(&client->intake);
}

static bool is_within_rate(lludp_client *client)
{
    if (client_intake_left(client) <= 0)
        return false;
    bucket_spend(&client->intake, 1);
    return true;
}

/* Whether the datagram may be believed. */
static bool check(lludp_client *client, struct incoming *incoming)
{
    lludp_message_number number = incoming->received.number;
    if (!is_within_rate(client)) {
        client_warn(client, "sends more than %d messages' worth of work a second", INTAKE_PER_S);
    } else if (message_is_trusted(number)) {
        client_warn(client, "sent message number 0x%X, which only servers may", number);
    } else if (!dispatch_decode(client->region, incoming)) {
        client->region->statistics.malformed++;
        return false;
    } else if (incoming->type &&
               !message_is_from(incoming->type, incoming->received.message, &client->identity)) {
        client_warn(client, "sent %s with ids that are not its own", incoming->type->name);
    } else {
        return true;
    }
    refuse(client);
    return false;
}

static void deliver(lludp_client *client, const lludp_packet *packet,
                    const struct incoming *incoming)
{
    struct circuit *circuit = &client->circuit;
    bool reliable = packet->flags & LLUDP_PACKET_RELIABLE;
    if (reliable && received_already(&circuit->received, packet)) {
        client->duplicates++;
        circuit_acknowledge(circuit, packet->sequence);
        return;
    }
    bool open = client->life == LIFE_OPEN;
    bool must_wait = open && dispatch_must_wait(client, incoming);
    struct parked_message *copy = must_wait ? dispatch_copy(client, incoming) : NULL;
    if ((must_wait && !copy) || (reliable && !circuit_acknowledge(circuit, packet->sequence))) {
        free(copy);
        refuse(client);
        return;
    }
    if (reliable)
        received_note(&circuit->received, packet->sequence);
    if (must_wait)
        dispatch_park(client, copy);
    else if (open)
        dispatch_now(client, incoming);
}

static void receive_from(lludp_client *client, const lludp_packet *packet)
{
    struct incoming incoming = {.received = {packet->number, packet->body, NULL},
                                .sequence = packet->sequence};
    if (packet->number == LLUDP_MESSAGE_PACKET_ACK) {
        circuit_hear(&client->circuit, packet);
        if (packet->flags & LLUDP_PACKET_RELIABLE)
            circuit_acknowledge(&client->circuit, packet->sequence);
    } else if (check(client, &incoming)) {
        circuit_hear(&client->circuit, packet);
        deliver(client, packet, &incoming);
    }
    client_schedule(client);
}

static lludp_client *sender_of(lludp_region *region, const lludp_datagram *datagram,
                               const lludp_packet *packet)
{
    struct incoming request = {.received = {packet->number, packet->body, NULL}};
    if (packet->number == LLUDP_MESSAGE_USE_CIRCUIT_CODE && dispatch_decode(region, &request)) {
        lludp_client *admitted = client_admit(region, datagram, request.received.message);
        if (admitted)
            return admitted;
    }
    return region_client_in(region, &region->by_address, address_key(datagram->peer));
}

void lludp_region_receive(lludp_region *region, const lludp_datagram *datagram, lludp_time_ms now)
{
    uplink_set_time(&region->uplink, now);
    clients_finish_closing(region);
    region->statistics.datagrams_received++;
    region->statistics.bytes_received += datagram->bytes.size;

    lludp_packet packet;
    if (lludp_packet_parse(datagram->bytes, region->expansion, &packet) != LLUDP_OK) {
        region->statistics.malformed++;
        return;
    }
    lludp_client *client = sender_of(region, datagram, &packet);
    if (!client) {
        region->statistics.unknown_sender++;
        return;
    }
    client->datagrams_received++;
    client->bytes_received += datagram->bytes.size;
    receive_from(client, &packet);
    clients_finish_closing(region);
}
