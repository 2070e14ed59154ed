/* The model viewer's acks, resends, pings, duplicate rule and loss figure. */
#include "lib/sim/sim.h"

enum {
    ACK_DELAY_MS = 100,
    ACKS_PER_DATAGRAM = 250,
    RETRIES = 3,
    RESEND_MIN_MS = 1000,
    RESEND_PINGS = 5,
    PING_INTERVAL_MS = 5000,
    PING_MIN_MS = 100,
    PING_MAX_MS = 2000,
    PONG_TIMEOUT_MS = 100000,
    GAP_MAX = 15,
    LOST_PINGS = 16,
    LOST_MAX_MS = 5000,
    WRAPPED_MEMORY_MS = 60000,
    REMEMBERED_MAX = 1 << 16,
};

static uint64_t least(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

static void transmit(struct viewer *viewer, uint8_t flags, uint32_t sequence, lludp_bytes payload)
{
    struct viewer_circuit *circuit = &viewer->circuit;
    size_t room = LLUDP_DATAGRAM_FILL - least(LLUDP_DATAGRAM_FILL, payload.size + 8);
    size_t acks = least(least(circuit->ack_count, ACKS_PER_DATAGRAM), room / 4);
    uint8_t buffer[FLIGHT_SIZE_MAX];
    lludp_writer writer = lludp_writer_of(buffer, sizeof buffer);
    lludp_write_header(&writer, acks ? flags | LLUDP_PACKET_HAS_ACKS : flags, sequence);
    lludp_write_bytes(&writer, payload.data, payload.size);
    for (size_t i = 0; i < acks; i++)
        lludp_write_u32_big_endian(&writer, circuit->acks[--circuit->ack_count]);
    if (acks)
        lludp_write_u8(&writer, (uint8_t)acks);
    assert_false(writer.failed);
    if (!viewer->crashed)
        network_send(&viewer->sim->network, &viewer->up, lludp_written(&writer), viewer->sim->now);
}

static lludp_time_ms resend_due(const struct viewer *viewer)
{
    uint32_t wait_ms = RESEND_PINGS * viewer->circuit.ping_ms;
    return viewer->sim->now + (wait_ms > RESEND_MIN_MS ? wait_ms : RESEND_MIN_MS);
}

uint32_t viewer_send_payload(struct viewer *viewer, uint8_t flags, lludp_bytes payload)
{
    struct viewer_circuit *circuit = &viewer->circuit;
    uint32_t sequence = circuit->next_sequence;
    circuit->next_sequence = (sequence + 1) % SEQUENCE_LIMIT;
    if (flags & LLUDP_PACKET_RELIABLE) {
        assert_true(circuit->unacked_count < VIEWER_UNACKED_MAX);
        circuit->unacked[circuit->unacked_count++] = (struct viewer_unacked){
            sequence, arena_copy(&viewer->sim->arena, payload), resend_due(viewer), RETRIES};
    }
    transmit(viewer, flags, sequence, payload);
    return sequence;
}

bool viewer_awaits_ack(const struct viewer *viewer, uint32_t sequence)
{
    for (size_t i = 0; i < viewer->circuit.unacked_count; i++) {
        if (viewer->circuit.unacked[i].sequence == sequence)
            return true;
    }
    return false;
}

static void forget_unacked(struct viewer_circuit *circuit, size_t index)
{
    memmove(&circuit->unacked[index], &circuit->unacked[index + 1],
            (--circuit->unacked_count - index) * sizeof circuit->unacked[0]);
}

static void take_ack(struct viewer *viewer, uint32_t sequence)
{
    for (size_t i = 0; i < viewer->circuit.unacked_count; i++) {
        if (viewer->circuit.unacked[i].sequence == sequence) {
            forget_unacked(&viewer->circuit, i);
            break;
        }
    }
    if (!viewer->admitted && sequence == viewer->use_circuit_code_sequence) {
        viewer->admitted = true;
        if (!viewer->session.child)
            viewer_complete_movement(viewer);
    }
}

static void resend_overdue(struct viewer *viewer)
{
    struct viewer_circuit *circuit = &viewer->circuit;
    for (size_t i = 0; i < circuit->unacked_count; i++) {
        struct viewer_unacked *unacked = &circuit->unacked[i];
        if (unacked->due > viewer->sim->now)
            continue;
        if (!unacked->retries_left) {
            circuit->given_up++;
            forget_unacked(circuit, i--);
            continue;
        }
        unacked->retries_left -= !viewer->never_gives_up;
        unacked->due = resend_due(viewer);
        circuit->resends++;
        transmit(viewer, LLUDP_PACKET_RELIABLE | LLUDP_PACKET_RESENT, unacked->sequence,
                 unacked->payload);
    }
}

static void flush_acks(struct viewer *viewer)
{
    struct viewer_circuit *circuit = &viewer->circuit;
    while (circuit->ack_count) {
        uint8_t buffer[LLUDP_DATAGRAM_FILL];
        lludp_writer writer = lludp_writer_of(buffer, sizeof buffer);
        size_t count = least(circuit->ack_count, ACKS_PER_DATAGRAM);
        lludp_write_message_number(&writer, LLUDP_MESSAGE_PACKET_ACK);
        lludp_write_u8(&writer, (uint8_t)count);
        circuit->ack_count -= count;
        for (size_t i = 0; i < count; i++)
            lludp_write_u32(&writer, circuit->acks[circuit->ack_count + i]);
        viewer_send_payload(viewer, 0, lludp_written(&writer));
    }
}

static void collect_ack(struct viewer *viewer, uint32_t sequence)
{
    struct viewer_circuit *circuit = &viewer->circuit;
    if (viewer->never_acks)
        return;
    if (circuit->ack_count == VIEWER_ACKS_MAX)
        flush_acks(viewer);
    if (!circuit->ack_count)
        circuit->acks_due = viewer->sim->now + ACK_DELAY_MS;
    circuit->acks[circuit->ack_count++] = sequence;
}

/* Gaps are judged only when a ping is sent. */
static void ping(struct viewer *viewer)
{
    struct viewer_circuit *circuit = &viewer->circuit;
    lludp_time_ms now = viewer->sim->now;
    circuit->ping_due = now + PING_INTERVAL_MS;
    circuit->ping_sent_at = now;
    viewer->disconnected |= now - circuit->pong_at > PONG_TIMEOUT_MS;

    uint8_t buffer[8];
    lludp_writer writer = lludp_writer_of(buffer, sizeof buffer);
    lludp_write_message_number(&writer, LLUDP_MESSAGE_START_PING_CHECK);
    lludp_write_u8(&writer, ++circuit->ping_id);
    lludp_write_u32(&writer, circuit->unacked_count
                                 ? circuit->unacked[0].sequence
                                 : (circuit->next_sequence - 1) % SEQUENCE_LIMIT);
    viewer_send_payload(viewer, 0, lludp_written(&writer));

    for (size_t i = circuit->gap_count; i-- > 0;) {
        if (now - circuit->gaps[i].at >
            least(LOST_MAX_MS, (uint64_t)LOST_PINGS * circuit->ping_ms)) {
            circuit->lost++;
            circuit->gaps[i] = circuit->gaps[--circuit->gap_count];
        }
    }
}

/* The average rises at once and sinks slowly. */
static void take_pong(struct viewer *viewer, uint8_t ping_id)
{
    struct viewer_circuit *circuit = &viewer->circuit;
    circuit->pong_at = viewer->sim->now;
    uint64_t sample_ms = (uint64_t)(uint8_t)(circuit->ping_id - ping_id) * PING_INTERVAL_MS +
                         circuit->pong_at - circuit->ping_sent_at;
    if (sample_ms < circuit->ping_ms)
        sample_ms = ((uint64_t)circuit->ping_ms * 4 + sample_ms) / 5;
    circuit->ping_ms =
        (uint32_t)least(sample_ms < PING_MIN_MS ? PING_MIN_MS : sample_ms, PING_MAX_MS);
}

static void answer_ping(struct viewer *viewer, lludp_reader reader)
{
    struct viewer_circuit *circuit = &viewer->circuit;
    const uint8_t pong[] = {LLUDP_MESSAGE_COMPLETE_PING_CHECK, lludp_read_u8(&reader)};
    uint32_t oldest = lludp_read_u32(&reader);
    size_t kept = 0;
    for (size_t i = 0; i < circuit->remembered_count; i++) {
        struct stamp stamp = circuit->remembered[i];
        bool passed = oldest < circuit->highest && stamp.sequence < oldest;
        bool wrapped =
            stamp.sequence > circuit->highest && viewer->sim->now - stamp.at > WRAPPED_MEMORY_MS;
        if (!passed && !wrapped)
            circuit->remembered[kept++] = stamp;
    }
    circuit->remembered_count = kept;
    viewer_send_payload(viewer, 0, (lludp_bytes){pong, sizeof pong});
}

static bool remembers(const struct viewer_circuit *circuit, uint32_t sequence)
{
    for (size_t i = circuit->remembered_count; i-- > 0;) {
        if (circuit->remembered[i].sequence == sequence)
            return true;
    }
    return false;
}

static void remember(struct viewer *viewer, uint32_t sequence)
{
    struct viewer_circuit *circuit = &viewer->circuit;
    if (!circuit->remembered)
        circuit->remembered =
            arena_take(&viewer->sim->arena, REMEMBERED_MAX * sizeof(struct stamp));
    assert_true(circuit->remembered_count < REMEMBERED_MAX);
    circuit->remembered[circuit->remembered_count++] = (struct stamp){sequence, viewer->sim->now};
}

static bool close_gap(struct viewer_circuit *circuit, uint32_t sequence)
{
    for (size_t i = 0; i < circuit->gap_count; i++) {
        if (circuit->gaps[i].sequence == sequence) {
            circuit->gaps[i] = circuit->gaps[--circuit->gap_count];
            return true;
        }
    }
    return false;
}

static void watch_for_loss(struct viewer_circuit *circuit, const lludp_packet *packet,
                           lludp_time_ms now)
{
    uint32_t sequence = packet->sequence;
    bool first = !circuit->has_received;
    circuit->has_received = true;
    if (first || (sequence - circuit->highest) % SEQUENCE_LIMIT < SEQUENCE_LIMIT / 2)
        circuit->highest = sequence;
    if (!first && sequence != circuit->expected) {
        if (close_gap(circuit, sequence) || packet->flags & LLUDP_PACKET_RESENT)
            return;
        bool small = sequence > circuit->expected && sequence - circuit->expected <= GAP_MAX;
        for (uint32_t missing = circuit->expected; small && missing < sequence; missing++) {
            if (circuit->gap_count < VIEWER_GAPS_MAX)
                circuit->gaps[circuit->gap_count++] = (struct stamp){missing, now};
        }
    }
    circuit->expected = (sequence + 1) % SEQUENCE_LIMIT;
}

static void dispatch(struct viewer *viewer, const struct record *record)
{
    lludp_reader reader = lludp_reader_of(record->body);
    if (record->number == LLUDP_MESSAGE_PACKET_ACK) {
        unsigned count = lludp_read_u8(&reader);
        assert_true(count > 0);
        while (count--)
            take_ack(viewer, lludp_read_u32(&reader));
    } else if (record->number == LLUDP_MESSAGE_START_PING_CHECK) {
        answer_ping(viewer, reader);
    } else if (record->number == LLUDP_MESSAGE_COMPLETE_PING_CHECK) {
        take_pong(viewer, lludp_read_u8(&reader));
    } else if (!viewer->ignores_content) {
        viewer_handle(viewer, record);
    }
    assert_false(reader.failed);
}

void viewer_receive(struct viewer *viewer, lludp_bytes datagram)
{
    struct sim *sim = viewer->sim;
    if (viewer->crashed || viewer->disconnected || !viewer->started)
        return;
    lludp_packet packet;
    assert_int_equal(lludp_packet_parse(datagram, sim->expansion, &packet), LLUDP_OK);
    for (lludp_reader acks = lludp_reader_of(packet.acks); lludp_reader_left(&acks);)
        take_ack(viewer, lludp_read_u32_big_endian(&acks));
    bool reliable = packet.flags & LLUDP_PACKET_RELIABLE;
    if (packet.flags & LLUDP_PACKET_RESENT && remembers(&viewer->circuit, packet.sequence)) {
        viewer->circuit.discarded++;
        if (reliable)
            collect_ack(viewer, packet.sequence);
        return;
    }
    if (packet.number == viewer->unknown_number)
        return;
    watch_for_loss(&viewer->circuit, &packet, sim->now);
    dispatch(viewer, log_add(&viewer->handled, &sim->arena,
                             (struct record){sim->now, packet.flags, packet.sequence, packet.number,
                                             packet.body, datagram.size, 0}));
    if (reliable) {
        remember(viewer, packet.sequence);
        collect_ack(viewer, packet.sequence);
    }
}

lludp_time_ms viewer_awake_at(const struct viewer *viewer, lludp_time_ms time)
{
    if (time < viewer->stalled_until)
        time = viewer->stalled_until;
    return time % 1000 < viewer->stall_ms_per_s ? time - time % 1000 + viewer->stall_ms_per_s
                                                : time;
}

/* Resends and pings wait for a frame. */
lludp_time_ms viewer_next_deadline(const struct viewer *viewer)
{
    if (viewer->crashed || viewer->disconnected || !viewer->started)
        return LLUDP_NEVER;
    lludp_time_ms due = viewer->frame_due;
    if (viewer->circuit.ack_count)
        due = least(due, viewer->circuit.acks_due);
    return viewer_awake_at(viewer, due < viewer->sim->now ? viewer->sim->now : due);
}

void viewer_tick(struct viewer *viewer)
{
    struct viewer_circuit *circuit = &viewer->circuit;
    lludp_time_ms now = viewer->sim->now;
    if (now >= viewer->frame_due) {
        viewer_frame(viewer);
        resend_overdue(viewer);
        if (now >= circuit->ping_due)
            ping(viewer);
    }
    if (now >= circuit->acks_due)
        flush_acks(viewer);
}
