#include "load/circuit.h"

#include <stdlib.h>

#define ACK_DELAY MILLISECONDS(100)
#define RESEND_DELAY SECONDS(1)
enum { SEQUENCE_MASK = 0xFFFFFF, PAYLOAD_MAX = 1400 };

struct unacked {
    struct unacked *next; /* the one sent before */
    uint32_t sequence;
    time_us resend_at;
    size_t size;
    uint8_t payload[];
};

static void append_acks(struct circuit *circuit, lludp_writer *writer)
{
    uint8_t count = 0;
    for (; circuit->ack_count > 0 && writer->size + 5 <= LLUDP_DATAGRAM_FILL; count++)
        lludp_write_u32_big_endian(writer, circuit->acks[--circuit->ack_count].id);
    if (count > 0) {
        lludp_write_u8(writer, count);
        writer->data[0] |= LLUDP_PACKET_HAS_ACKS;
    }
}

static void transmit(struct circuit *circuit, uint8_t flags, uint32_t sequence, lludp_bytes payload)
{
    uint8_t buffer[LLUDP_DATAGRAM_MAX];
    lludp_writer writer = lludp_writer_of(buffer, sizeof buffer);
    lludp_write_header(&writer, flags | LLUDP_PACKET_ZERO_CODED, sequence);
    lludp_write_zero_coded(&writer, payload);
    if (writer.size >= LLUDP_HEADER_SIZE + payload.size) {
        writer.size = 0;
        lludp_write_header(&writer, flags, sequence);
        lludp_write_bytes(&writer, payload.data, payload.size);
    }
    append_acks(circuit, &writer);
    link_send(&circuit->link, lludp_written(&writer));
}

void circuit_send(struct circuit *circuit, uint8_t flags, lludp_message_number number,
                  const void *message)
{
    uint8_t payload[PAYLOAD_MAX];
    lludp_writer writer = lludp_writer_of(payload, sizeof payload);
    if (lludp_message_encode(number, message, LLUDP_LIBRARY_SIZE, &writer) != LLUDP_OK)
        give_up("cannot encode %s", lludp_message_name(number));
    circuit->last_sent = (circuit->last_sent + 1) & SEQUENCE_MASK;
    transmit(circuit, flags, circuit->last_sent, lludp_written(&writer));

    if (flags & LLUDP_PACKET_RELIABLE) {
        struct unacked *entry = allocate(1, sizeof *entry + writer.size);
        *entry = (struct unacked){circuit->unacked, circuit->last_sent, clock_us() + RESEND_DELAY,
                                  writer.size};
        memcpy(entry->payload, payload, writer.size);
        circuit->unacked = entry;
    }
}

static void send_acks(struct circuit *circuit)
{
    lludp_packet_ack ack = {circuit->acks, circuit->ack_count};
    circuit->ack_count = 0;
    circuit_send(circuit, 0, LLUDP_MESSAGE_PACKET_ACK, &ack);
}

static void owe_ack(struct circuit *circuit, uint32_t sequence, time_us now)
{
    if (circuit->ack_count == 0)
        circuit->acks_due = now + ACK_DELAY;
    circuit->acks[circuit->ack_count++].id = sequence;
    if (circuit->ack_count == CIRCUIT_ACKS_MAX)
        send_acks(circuit);
}

static void take_ack(struct circuit *circuit, uint32_t sequence)
{
    struct unacked **place = &circuit->unacked;
    while (*place && (*place)->sequence != sequence)
        place = &(*place)->next;
    struct unacked *entry = *place;
    if (entry)
        *place = entry->next;
    free(entry);
}

/* Returns whether the number is new. No run is long enough for the server's numbers to wrap. */
static bool note_sequence(struct circuit *circuit, uint32_t sequence)
{
    if (sequence > circuit->highest_received) {
        uint32_t word = circuit->highest_received / 64;
        for (unsigned cleared = 0; word < sequence / 64 && cleared < CIRCUIT_WINDOW / 64; cleared++)
            circuit->received[++word % (CIRCUIT_WINDOW / 64)] = 0;
        circuit->highest_received = sequence;
    } else if (circuit->highest_received - sequence >= CIRCUIT_WINDOW - 64) {
        return true;
    }
    uint64_t *word = &circuit->received[sequence % CIRCUIT_WINDOW / 64];
    uint64_t bit = 1ULL << sequence % 64;
    bool is_new = !(*word & bit);
    *word |= bit;
    return is_new;
}

const void *circuit_decode(struct circuit *circuit, const lludp_packet *packet)
{
    static lludp_decode_space space;
    void *message;
    if (lludp_message_decode(packet->number, packet->body, &space, &message) == LLUDP_OK)
        return message;
    circuit->malformed++;
    return NULL;
}

static void receive(lludp_bytes datagram, time_us time, void *context)
{
    struct circuit *circuit = context;
    uint8_t expansion[LLUDP_DATAGRAM_MAX];
    struct arrival arrival = {.size = datagram.size, .time = time};
    const lludp_packet *packet = &arrival.packet;
    if (lludp_packet_parse(datagram, expansion, &arrival.packet) != LLUDP_OK) {
        circuit->malformed++;
        return;
    }
    for (lludp_reader acks = lludp_reader_of(packet->acks); lludp_reader_left(&acks) > 0;)
        take_ack(circuit, lludp_read_u32_big_endian(&acks));
    if (packet->flags & LLUDP_PACKET_RELIABLE)
        owe_ack(circuit, packet->sequence, time);

    bool is_new = note_sequence(circuit, packet->sequence);
    if (packet->flags & LLUDP_PACKET_RESENT) {
        circuit->resent++;
        if (!is_new)
            return;
    }
    if (packet->number == LLUDP_MESSAGE_PACKET_ACK) {
        const lludp_packet_ack *ack = circuit_decode(circuit, packet);
        for (size_t i = 0; ack && i < ack->packets_count; i++)
            take_ack(circuit, ack->packets[i].id);
    } else {
        circuit->handle(&arrival, circuit->context);
    }
}

void circuit_open(struct circuit *circuit, lludp_address server, struct link_conditions conditions,
                  circuit_handler *handle, void *context)
{
    *circuit = (struct circuit){.handle = handle, .context = context};
    link_open(&circuit->link, server, conditions, receive, circuit);
}

void circuit_close(struct circuit *circuit)
{
    if (circuit->ack_count > 0)
        send_acks(circuit);
    while (circuit->unacked)
        take_ack(circuit, circuit->unacked->sequence);
    link_close(&circuit->link);
}

void circuit_run(struct circuit *circuit, time_us now, time_us wall_clock_lead)
{
    if (circuit->ack_count > 0 && now >= circuit->acks_due)
        send_acks(circuit);
    link_run(&circuit->link, now, wall_clock_lead);
    for (struct unacked *entry = circuit->unacked; entry; entry = entry->next) {
        if (now >= entry->resend_at) {
            entry->resend_at = now + RESEND_DELAY;
            transmit(circuit, LLUDP_PACKET_RELIABLE | LLUDP_PACKET_RESENT, entry->sequence,
                     (lludp_bytes){entry->payload, entry->size});
        }
    }
}

uint32_t circuit_oldest_unacked(const struct circuit *circuit)
{
    uint32_t oldest = circuit->last_sent + 1;
    for (const struct unacked *entry = circuit->unacked; entry; entry = entry->next)
        oldest = entry->sequence;
    return oldest;
}
