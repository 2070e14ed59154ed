/* A viewer's end of a circuit: numbering, acks, resends and duplicates.
 *
 * As in viewers, acks ride on whatever leaves next, or go in a PacketAck after 100 ms. */
#pragma once

#include "load/link.h"

#include <lludp/messages.h>

enum { CIRCUIT_ACKS_MAX = 250, CIRCUIT_WINDOW = 16384 };

struct arrival {
    lludp_packet packet;
    size_t size; /* of the datagram */
    time_us time;
};

typedef void circuit_handler(const struct arrival *arrival, void *context);

struct circuit {
    struct link link;
    circuit_handler *handle;
    void *context;
    uint32_t last_sent;
    struct unacked *unacked;
    time_us acks_due;
    unsigned ack_count;
    lludp_packet_ack_packets acks[CIRCUIT_ACKS_MAX];
    uint32_t highest_received;
    uint64_t received[CIRCUIT_WINDOW / 64]; /* a bit for each recent sequence number */
    uint64_t resent, malformed;             /* of the server's packets */
};

void circuit_open(struct circuit *circuit, lludp_address server, struct link_conditions conditions,
                  circuit_handler *handle, void *context);
void circuit_close(struct circuit *circuit);

/* `flags` is LLUDP_PACKET_RELIABLE or 0. */
void circuit_send(struct circuit *circuit, uint8_t flags, lludp_message_number number,
                  const void *message);

void circuit_run(struct circuit *circuit, time_us now, time_us wall_clock_lead);

/* The lowest number that may still be resent, or else the next to be used. */
uint32_t circuit_oldest_unacked(const struct circuit *circuit);

/* The message's struct, valid until the next call; or NULL, having counted it as malformed. */
const void *circuit_decode(struct circuit *circuit, const lludp_packet *packet);
