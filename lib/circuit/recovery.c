/* Acknowledgements, losses and pings.
 *
 * A datagram is lost when it is older than the timeout and a later one has been acknowledged. If
 * nothing is being acknowledged at all, the viewer has more likely stalled than lost everything:
 * then each timeout, doubling, gives up only the oldest few and adds a reliable ping, whose
 * acknowledgement settles the rest.
 *
 * An ack for a resent datagram is never sampled: it cannot be told which copy it answers. */
#include "circuit/circuit.h"

#include "base/arithmetic.h"
#include "circuit/sequence.h"

#include <lludp/messages.h>

enum { LOSSES_PER_PROBE = 2 };

bool circuit_acknowledge(struct circuit *circuit, uint32_t sequence)
{
    return circuit->acks_owed.count < CIRCUIT_ACKS_OWED_MAX &&
           ring_push(&circuit->acks_owed, sequence);
}

static bool was_sent_before(uint32_t order, uint32_t other)
{
    return (int32_t)(order - other) < 0;
}

static void tell_outcome(const struct outgoing *outgoing, bool delivered)
{
    outgoing->on_outcome(outgoing->context, (lludp_bytes){outgoing->data, outgoing->data_size},
                         delivered);
}

/* What the acknowledgements of one datagram say together. */
struct ack_batch {
    bool progress;
    bool sampled;
    uint64_t longest_ms;
};

static void apply_ack(struct circuit *circuit, uint32_t sequence, struct ack_batch *batch)
{
    struct outgoing *outgoing = unacked_take(&circuit->unacked, sequence);
    if (!outgoing)
        return;
    batch->progress = true;
    circuit->congestion.delivered_bytes += outgoing->datagram_size;
    if (!(outgoing->flags & LLUDP_PACKET_RESENT)) {
        uint64_t round_trip_ms = circuit->uplink->now - outgoing->sent_at;
        congestion_sample(&circuit->congestion, round_trip_ms);
        batch->sampled = true;
        batch->longest_ms = greatest(batch->longest_ms, round_trip_ms);
        if (was_sent_before(circuit->acked_order, outgoing->order))
            circuit->acked_order = outgoing->order;
    }
    if (outgoing->in_flight)
        circuit_land(circuit, outgoing);
    else
        outgoing_unlink(&circuit->queues[LLUDP_CATEGORY_RESEND], outgoing);
    if (outgoing->on_outcome)
        tell_outcome(outgoing, true);
    circuit_release(circuit, outgoing);
}

void circuit_hear(struct circuit *circuit, const lludp_packet *packet)
{
    lludp_time_ms now = circuit->uplink->now;
    circuit->heard_at = now;

    struct ack_batch batch = {0};
    lludp_reader appended = lludp_reader_of(packet->acks);
    while (lludp_reader_left(&appended))
        apply_ack(circuit, lludp_read_u32_big_endian(&appended), &batch);
    if (packet->number == LLUDP_MESSAGE_PACKET_ACK) {
        lludp_reader body = lludp_reader_of(packet->body);
        for (unsigned left = lludp_read_u8(&body); left && lludp_reader_left(&body) >= 4; left--)
            apply_ack(circuit, lludp_read_u32(&body), &batch);
    }
    if (!batch.progress)
        return;
    circuit->acked_at = now;
    circuit->excused_ms = 0;
    circuit->backoff = 0;
    if (batch.sampled)
        round_trip_sample(&circuit->round_trip, batch.longest_ms);
    congestion_judge(&circuit->congestion, circuit->throttle.total_bytes_per_s,
                     circuit->round_trip.smoothed_ms, now);
}

/* The default callback. */
static void resend_same_bytes(struct circuit *circuit, struct outgoing *outgoing)
{
    outgoing->flags |= LLUDP_PACKET_RESENT;
    outgoing_append(&circuit->queues[LLUDP_CATEGORY_RESEND], outgoing);
}

static void declare_lost(struct circuit *circuit, struct outgoing *outgoing)
{
    circuit_land(circuit, outgoing);
    circuit->lost++;
    /* A viewer never acknowledges a message that it does not know. */
    if (circuit->acked_at > outgoing->sent_at)
        outgoing->ignored_count++;
    if (!outgoing->on_outcome && outgoing->ignored_count < CIRCUIT_IGNORED_MAX) {
        resend_same_bytes(circuit, outgoing);
        return;
    }
    unacked_take(&circuit->unacked, outgoing->sequence);
    if (outgoing->on_outcome) {
        /* Without memory the viewer merely counts one loss more. */
        (void)ring_push(&circuit->abandoned, outgoing->sequence);
        tell_outcome(outgoing, false);
    }
    circuit_release(circuit, outgoing);
}

/* The viewer forgets the numbers below this, and would then handle a copy still on its way. It
 * forgets nothing unless this is below the ping's own number. */
static uint32_t oldest_unacked(const struct circuit *circuit)
{
    uint32_t oldest =
        unacked_oldest(&circuit->unacked, (circuit->next_sequence - 1) & SEQUENCE_MASK);
    bool resent_is_older = circuit->has_resent && sequence_is_after(oldest, circuit->oldest_resent);
    return resent_is_older ? circuit->oldest_resent : oldest;
}

static void ignore_outcome(void *context, lludp_bytes notes, bool delivered)
{
    (void)context, (void)notes, (void)delivered;
}

static void send_ping(struct circuit *circuit, bool reliable)
{
    uint8_t buffer[LLUDP_HEADER_SIZE + 6];
    lludp_writer datagram = lludp_writer_of(buffer, sizeof buffer);
    lludp_write_header(&datagram, 0, 0);
    lludp_write_message_number(&datagram, LLUDP_MESSAGE_START_PING_CHECK);
    lludp_write_u8(&datagram, ++circuit->ping_id);
    lludp_write_u32(&datagram, oldest_unacked(circuit));
    circuit->pinged_at = circuit->uplink->now;
    if (reliable) {
        circuit_send_state(circuit, LLUDP_CATEGORY_UNTHROTTLED, &datagram,
                           (struct outcome){.handler = ignore_outcome});
    } else {
        circuit_send_unreliable(circuit, LLUDP_CATEGORY_UNTHROTTLED, &datagram);
    }
}

void circuit_hear_pong(struct circuit *circuit, uint8_t ping_id)
{
    if (ping_id != circuit->ping_id || circuit->pinged_at == LLUDP_NEVER)
        return;
    round_trip_sample(&circuit->round_trip, circuit->uplink->now - circuit->pinged_at);
    circuit->pinged_at = LLUDP_NEVER;
}

void circuit_resume(struct circuit *circuit, uint32_t longest_pause_ms)
{
    circuit->ping_due = circuit->uplink->now;
    circuit->backoff = 0;
    if (circuit->unacked.count == 0)
        return;
    uint32_t pause_ms = (uint32_t)least(circuit->uplink->now - circuit->acked_at,
                                        longest_pause_ms - circuit->excused_ms);
    circuit->acked_at += pause_ms;
    circuit->excused_ms += pause_ms;
}

static struct outgoing *oldest_if_overdue(const struct circuit *circuit)
{
    struct outgoing *oldest = circuit->in_flight.first;
    uint32_t timeout_ms = round_trip_timeout_ms(&circuit->round_trip, 0);
    return oldest && circuit->uplink->now - oldest->sent_at >= timeout_ms ? oldest : NULL;
}

static void find_losses(struct circuit *circuit)
{
    struct outgoing *oldest;
    while ((oldest = oldest_if_overdue(circuit)) &&
           was_sent_before(oldest->order, circuit->acked_order)) {
        circuit->congestion.lost_bytes += oldest->datagram_size;
        declare_lost(circuit, oldest);
    }
    lludp_time_ms now = circuit->uplink->now;
    uint64_t quiet_ms = now - greatest(circuit->acked_at, circuit->probed_at);
    if (!oldest || quiet_ms < round_trip_timeout_ms(&circuit->round_trip, circuit->backoff))
        return;

    lludp_time_ms waiting_since = circuit->acked_at;
    for (int i = 0; i < LOSSES_PER_PROBE && (oldest = oldest_if_overdue(circuit)); i++)
        declare_lost(circuit, oldest);
    send_ping(circuit, true);
    circuit->acked_at = waiting_since; /* emptying the set by giving up is no progress */
    circuit->probed_at = now;
    circuit->backoff++;
}

void circuit_run_timers(struct circuit *circuit)
{
    find_losses(circuit);
    if (circuit->uplink->now >= circuit->ping_due) {
        send_ping(circuit, false);
        circuit->has_resent = false;
        circuit->ping_due = circuit->uplink->now + PING_INTERVAL_MS;
    }
}

lludp_time_ms circuit_deadline(const struct circuit *circuit)
{
    if (circuit->unacked.count)
        return next_multiple(circuit->uplink->now, RESEND_CHECK_MS);
    return next_multiple(circuit->ping_due - 1, RESEND_CHECK_MS);
}
