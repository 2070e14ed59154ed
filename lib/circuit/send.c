/* Queueing events, and putting datagrams on the wire. */
#include "circuit/circuit.h"

#include "base/arithmetic.h"
#include "circuit/sequence.h"

#include <lludp/messages.h>

#include <stdlib.h>

enum {
    ACKS_PER_DATAGRAM = 250,
    WINDOW_MIN_BYTES = 32 * 1024,
    WINDOW_MAX_BYTES = 1024 * 1024,
    /* A few replies may overdraw the throttle, so that they do not wait behind a scene. */
    PROMPT_REPLIES = 4,
};

static struct outgoing *new_outgoing(lludp_bytes data)
{
    struct outgoing *outgoing = malloc(sizeof *outgoing + data.size);
    if (!outgoing)
        return NULL;
    *outgoing = (struct outgoing){.data_size = (uint16_t)data.size};
    if (data.size)
        memcpy(outgoing->data, data.data, data.size);
    return outgoing;
}

/* Writes the coded payload, and says so, only if that is shorter. */
static bool zero_code_if_shorter(lludp_writer *writer, lludp_bytes payload)
{
    lludp_writer coded = *writer;
    coded.capacity = least(coded.capacity, coded.size + payload.size - 1);
    lludp_write_zero_coded(&coded, payload);
    if (!coded.failed)
        writer->size = coded.size;
    return !coded.failed;
}

lludp_status circuit_queue(struct circuit *circuit, lludp_category category, uint8_t flags,
                           lludp_bytes payload)
{
    uint8_t buffer[LLUDP_DATAGRAM_MAX - LLUDP_HEADER_SIZE];
    if (payload.size > sizeof buffer)
        return LLUDP_TOO_LARGE;
    lludp_writer coded = lludp_writer_of(buffer, sizeof buffer);
    if (flags & LLUDP_PACKET_ZERO_CODED && zero_code_if_shorter(&coded, payload))
        payload = lludp_written(&coded);
    else
        flags &= (uint8_t)~LLUDP_PACKET_ZERO_CODED;
    struct outgoing *outgoing = new_outgoing(payload);
    if (!outgoing)
        return LLUDP_NO_MEMORY;
    outgoing->flags = flags;
    outgoing_append(&circuit->queues[category], outgoing);
    circuit->event_bytes += (uint32_t)sizeof *outgoing + outgoing->data_size;
    return LLUDP_OK;
}

static uint32_t take_sequence(struct circuit *circuit)
{
    uint32_t sequence = circuit->next_sequence;
    circuit->next_sequence = (sequence + 1) & SEQUENCE_MASK;
    return sequence;
}

static void transmit(struct circuit *circuit, lludp_category category, lludp_bytes datagram)
{
    struct uplink *uplink = circuit->uplink;
    if (category != LLUDP_CATEGORY_UNTHROTTLED) {
        throttle_charge(&circuit->throttle, category, datagram.size);
        bucket_spend(&circuit->bucket, datagram.size);
    }
    if (uplink->limit_bytes_per_s)
        bucket_spend(&uplink->bucket, datagram.size);
    circuit->datagrams_sent++;
    circuit->bytes_sent += datagram.size;
    uplink->send(uplink->context, circuit->peer, circuit->local_ip, datagram);
}

/* False if the datagram cannot be tracked; it has then been released. */
static bool track(struct circuit *circuit, struct outgoing *outgoing, size_t datagram_size)
{
    if (!(outgoing->flags & LLUDP_PACKET_RESENT)) {
        if (circuit->unacked.count == 0)
            circuit->acked_at = circuit->uplink->now;
        if (!unacked_add(&circuit->unacked, outgoing)) {
            circuit->out_of_memory = true;
            circuit_release(circuit, outgoing);
            return false;
        }
    }
    outgoing->sent_at = circuit->uplink->now;
    outgoing->order = ++circuit->next_order;
    outgoing->datagram_size = (uint16_t)datagram_size;
    outgoing->in_flight = true;
    outgoing_append(&circuit->in_flight, outgoing);
    circuit->in_flight_bytes += outgoing->datagram_size;
    return true;
}

static void note_resent(struct circuit *circuit, uint32_t sequence)
{
    if (!circuit->has_resent || sequence_is_after(circuit->oldest_resent, sequence))
        circuit->oldest_resent = sequence;
    circuit->has_resent = true;
}

/* Acknowledgements are not appended to events: a client that knows fewer trailing blocks of a
 * message than we send may look for them in the wrong place. */
void circuit_send_queued(struct circuit *circuit, lludp_category category)
{
    struct outgoing *outgoing = circuit->queues[category].first;
    outgoing_unlink(&circuit->queues[category], outgoing);
    if (outgoing->flags & LLUDP_PACKET_RESENT)
        note_resent(circuit, outgoing->sequence);
    else
        outgoing->sequence = take_sequence(circuit);

    uint8_t buffer[LLUDP_DATAGRAM_MAX];
    lludp_writer datagram = lludp_writer_of(buffer, sizeof buffer);
    lludp_write_header(&datagram, outgoing->flags, outgoing->sequence);
    lludp_write_bytes(&datagram, outgoing->data, outgoing->data_size);
    if (!(outgoing->flags & LLUDP_PACKET_RELIABLE))
        circuit_release(circuit, outgoing);
    else if (!track(circuit, outgoing, datagram.size))
        return;
    transmit(circuit, category, lludp_written(&datagram));
}

static void append_acks(struct circuit *circuit, lludp_writer *datagram)
{
    size_t count = circuit->acks_owed.count;
    if (count == 0 || count > ACKS_PER_DATAGRAM ||
        datagram->size + count * 4 + 1 > least(datagram->capacity, LLUDP_DATAGRAM_FILL))
        return;
    while (circuit->acks_owed.count)
        lludp_write_u32_big_endian(datagram, ring_pop(&circuit->acks_owed));
    lludp_write_u8(datagram, (uint8_t)count);
    datagram->data[0] |= LLUDP_PACKET_HAS_ACKS;
}

static uint32_t stamp(struct circuit *circuit, lludp_writer *datagram)
{
    uint32_t sequence = take_sequence(circuit);
    lludp_writer header = lludp_writer_of(datagram->data, LLUDP_HEADER_SIZE);
    lludp_write_header(&header, datagram->data[0], sequence);
    return sequence;
}

void circuit_send_unreliable(struct circuit *circuit, lludp_category category,
                             lludp_writer *datagram)
{
    stamp(circuit, datagram);
    transmit(circuit, category, lludp_written(datagram));
}

void circuit_send_state(struct circuit *circuit, lludp_category category, lludp_writer *datagram,
                        struct outcome outcome)
{
    struct outgoing *outgoing = new_outgoing(outcome.notes);
    if (!outgoing) {
        circuit->out_of_memory = true;
        return;
    }
    datagram->data[0] |= LLUDP_PACKET_RELIABLE;
    append_acks(circuit, datagram);
    outgoing->on_outcome = outcome.handler;
    outgoing->context = outcome.context;
    outgoing->sequence = stamp(circuit, datagram);
    if (track(circuit, outgoing, datagram->size))
        transmit(circuit, category, lludp_written(datagram));
}

void circuit_send_state_message(struct circuit *circuit, lludp_category category,
                                lludp_message_number number, const void *message,
                                struct outcome outcome)
{
    uint8_t plain[LLUDP_DATAGRAM_MAX - LLUDP_HEADER_SIZE];
    lludp_writer payload = lludp_writer_of(plain, sizeof plain);
    if (lludp_message_encode(number, message, LLUDP_LIBRARY_SIZE, &payload) != LLUDP_OK)
        return;
    uint8_t buffer[LLUDP_DATAGRAM_MAX];
    lludp_writer datagram = lludp_writer_of(buffer, sizeof buffer);
    lludp_write_header(&datagram, 0, 0);
    if (zero_code_if_shorter(&datagram, lludp_written(&payload)))
        buffer[0] |= LLUDP_PACKET_ZERO_CODED;
    else
        lludp_write_bytes(&datagram, plain, payload.size);
    datagram.capacity = datagram.size;
    circuit_send_state(circuit, category, &datagram, outcome);
}

void circuit_send_acks(struct circuit *circuit)
{
    while (circuit->acks_owed.count) {
        uint8_t count = (uint8_t)least(circuit->acks_owed.count, ACKS_PER_DATAGRAM);
        uint8_t buffer[LLUDP_DATAGRAM_FILL];
        lludp_writer datagram = lludp_writer_of(buffer, sizeof buffer);
        lludp_write_header(&datagram, 0, 0);
        lludp_write_message_number(&datagram, LLUDP_MESSAGE_PACKET_ACK);
        lludp_write_u8(&datagram, count);
        while (count--)
            lludp_write_u32(&datagram, ring_pop(&circuit->acks_owed));
        circuit_send_unreliable(circuit, LLUDP_CATEGORY_UNTHROTTLED, &datagram);
    }
    ring_trim(&circuit->acks_owed);
}

/* Lost state goes out afresh under a new number, but a viewer counts the old one as loss, and
 * lowers its throttle, unless something arrives under it. A repeated acknowledgement is the
 * smallest thing that does no harm. */
static void close_abandoned(struct circuit *circuit)
{
    while (circuit->abandoned.count) {
        uint8_t buffer[LLUDP_HEADER_SIZE + 9];
        lludp_writer datagram = lludp_writer_of(buffer, sizeof buffer);
        lludp_write_header(&datagram, LLUDP_PACKET_RESENT, ring_pop(&circuit->abandoned));
        lludp_write_message_number(&datagram, LLUDP_MESSAGE_PACKET_ACK);
        lludp_write_u8(&datagram, 1);
        lludp_write_u32(&datagram, circuit->received.newest);
        transmit(circuit, LLUDP_CATEGORY_RESEND, lludp_written(&datagram));
    }
    ring_trim(&circuit->abandoned);
}

uint32_t circuit_rate_bytes_per_s(const struct circuit *circuit)
{
    return congestion_allowed(&circuit->congestion, throttle_rate_bytes_per_s(&circuit->throttle));
}

/* The window does not set the pace. It stops the flow when a viewer has stopped reading. */
static int64_t window_left(const struct circuit *circuit)
{
    if (circuit->in_flight.count >= CIRCUIT_UNACKED_MAX)
        return INT32_MIN;
    uint64_t window_bytes = (uint64_t)circuit_rate_bytes_per_s(circuit) * 2 *
                            round_trip_timeout_ms(&circuit->round_trip, 0) / 1000;
    window_bytes = least(greatest(window_bytes, WINDOW_MIN_BYTES), WINDOW_MAX_BYTES);
    return (int64_t)window_bytes - circuit->in_flight_bytes;
}

int64_t circuit_allowance(struct circuit *circuit)
{
    uint32_t rate = circuit_rate_bytes_per_s(circuit);
    bucket_fill(&circuit->bucket, rate, burst_bytes(rate), circuit->uplink->now);
    int64_t allowance = bucket_balance(&circuit->bucket);
    int64_t window = window_left(circuit);
    int64_t shared = uplink_allowance(circuit->uplink);
    allowance = window < allowance ? window : allowance;
    return shared < allowance ? shared : allowance;
}

bool circuit_may_overdraw(struct circuit *circuit)
{
    return circuit_allowance(circuit) > -(int64_t)PROMPT_REPLIES * LLUDP_DATAGRAM_FILL;
}

static void send_prompt_replies(struct circuit *circuit, lludp_category category)
{
    const struct outgoing_list *queue = &circuit->queues[category];
    while (queue->count > 0 && queue->count <= PROMPT_REPLIES && circuit_may_overdraw(circuit))
        circuit_send_queued(circuit, category);
}

void circuit_send_urgent(struct circuit *circuit)
{
    const struct outgoing_list *urgent = &circuit->queues[LLUDP_CATEGORY_UNTHROTTLED];
    /* A client may listen for the answer only once its request is acknowledged. */
    if (urgent->count || circuit_waiting(circuit))
        circuit_send_acks(circuit);
    /* These have room of their own beyond the window, and a bound in the events' total size. */
    while (urgent->count && circuit->in_flight.count < 2 * CIRCUIT_UNACKED_MAX)
        circuit_send_queued(circuit, LLUDP_CATEGORY_UNTHROTTLED);
    close_abandoned(circuit);
    send_prompt_replies(circuit, LLUDP_CATEGORY_RESEND);
    send_prompt_replies(circuit, LLUDP_CATEGORY_TASK);
}

unsigned circuit_waiting(const struct circuit *circuit)
{
    unsigned waiting = 0;
    for (lludp_category category = 0; category < LLUDP_CATEGORY_UNTHROTTLED; category++) {
        if (circuit->queues[category].count)
            waiting |= category_bit(category);
    }
    return waiting;
}
