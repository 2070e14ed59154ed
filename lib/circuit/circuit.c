/* A circuit's beginning and end. */
#include "circuit/circuit.h"

#include <stdlib.h>

enum { HURRIED_REPLIES = 32 };

void circuit_init(struct circuit *circuit, struct uplink *uplink, uint32_t limit_bytes_per_s)
{
    *circuit = (struct circuit){.uplink = uplink, .next_sequence = 1, .pinged_at = LLUDP_NEVER};
    throttle_init(&circuit->throttle, limit_bytes_per_s);
}

void circuit_connect(struct circuit *circuit, lludp_address peer, uint32_t local_ip)
{
    lludp_time_ms now = circuit->uplink->now;
    circuit->peer = peer;
    circuit->local_ip = local_ip;
    circuit->heard_at = now;
    circuit->ping_due = now + PING_INTERVAL_MS;
    congestion_init(&circuit->congestion, now);
}

void circuit_land(struct circuit *circuit, struct outgoing *outgoing)
{
    outgoing_unlink(&circuit->in_flight, outgoing);
    outgoing->in_flight = false;
    circuit->in_flight_bytes -= outgoing->datagram_size;
}

void circuit_release(struct circuit *circuit, struct outgoing *outgoing)
{
    if (!outgoing->on_outcome)
        circuit->event_bytes -= (uint32_t)sizeof *outgoing + outgoing->data_size;
    free(outgoing);
}

static void release_all(struct circuit *circuit, struct outgoing_list *list)
{
    for (struct outgoing *outgoing = list->first, *next; outgoing; outgoing = next) {
        next = outgoing->next;
        circuit_release(circuit, outgoing);
    }
    *list = (struct outgoing_list){0};
}

static void forget_in_flight(struct circuit *circuit, bool state)
{
    for (struct outgoing *outgoing = circuit->in_flight.first, *next; outgoing; outgoing = next) {
        next = outgoing->next;
        if ((outgoing->on_outcome != NULL) == state) {
            unacked_take(&circuit->unacked, outgoing->sequence);
            circuit_land(circuit, outgoing);
            circuit_release(circuit, outgoing);
        }
    }
}

void circuit_forget_state(struct circuit *circuit)
{
    forget_in_flight(circuit, true);
}

void circuit_discard_events(struct circuit *circuit)
{
    forget_in_flight(circuit, false);
    const struct outgoing_list *resends = &circuit->queues[LLUDP_CATEGORY_RESEND];
    for (const struct outgoing *outgoing = resends->first; outgoing; outgoing = outgoing->next)
        unacked_take(&circuit->unacked, outgoing->sequence);
    for (int category = 0; category <= LLUDP_CATEGORY_UNTHROTTLED; category++)
        release_all(circuit, &circuit->queues[category]);
}

void circuit_hurry(struct circuit *circuit)
{
    struct outgoing_list *replies = &circuit->queues[LLUDP_CATEGORY_TASK];
    for (int i = 0; i < HURRIED_REPLIES && replies->first; i++) {
        struct outgoing *reply = replies->first;
        outgoing_unlink(replies, reply);
        outgoing_append(&circuit->queues[LLUDP_CATEGORY_UNTHROTTLED], reply);
    }
}

bool circuit_is_settled(const struct circuit *circuit)
{
    return circuit->event_bytes == 0;
}

void circuit_free(struct circuit *circuit)
{
    circuit_discard_events(circuit);
    circuit_forget_state(circuit);
    unacked_free(&circuit->unacked);
    ring_free(&circuit->abandoned);
    ring_free(&circuit->acks_owed);
}

void circuit_restart(struct circuit *circuit)
{
    circuit_free(circuit);
    const struct circuit old = *circuit;
    circuit_init(circuit, old.uplink, old.throttle.limit_bytes_per_s);
    circuit->throttle.share_bytes_per_s = old.throttle.share_bytes_per_s;
    circuit->datagrams_sent = old.datagrams_sent;
    circuit->bytes_sent = old.bytes_sent;
    circuit->lost = old.lost;
}
