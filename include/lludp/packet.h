/* A datagram's envelope: header, zero coding and appended acks.
 *
 *   flags U8 | sequence U32 big-endian | extra size U8 | payload | acks, big-endian | ack count U8
 *
 * The payload is the message number, any extra header bytes, and the body. Only it is zero-coded.
 * A host needs none of this; it is public for tools that play the viewer's side. */
#ifndef LLUDP_PACKET_H
#define LLUDP_PACKET_H

#include <lludp/bytes.h>

LLUDP_BEGIN_API

enum {
    LLUDP_PACKET_ZERO_CODED = 0x80,
    LLUDP_PACKET_RELIABLE = 0x40,
    LLUDP_PACKET_RESENT = 0x20,
    LLUDP_PACKET_HAS_ACKS = 0x10,
};

enum {
    LLUDP_HEADER_SIZE = 6,
    LLUDP_DATAGRAM_FILL = 1200, /* lists are split so that a datagram stays within this */
    LLUDP_DATAGRAM_MAX = 8192,  /* the most that a viewer receives, also after zero expansion */
};

/* A message number is its bytes read big-endian: High 4 is 0x04, Medium 6 is 0xFF06, Low 80 is
 * 0xFFFF0050 and PacketAck is 0xFFFFFFFB. */
typedef uint32_t lludp_message_number;

typedef struct lludp_packet {
    uint8_t flags;
    uint32_t sequence;
    lludp_message_number number;
    lludp_bytes body; /* expanded; points into the datagram or into the expansion buffer */
    lludp_bytes acks; /* the appended sequence numbers, four big-endian bytes each */
} lludp_packet;

/* LLUDP_MALFORMED, or LLUDP_TOO_LARGE past LLUDP_DATAGRAM_MAX. */
lludp_status lludp_packet_parse(lludp_bytes datagram, uint8_t expansion[LLUDP_DATAGRAM_MAX],
                                lludp_packet *packet);

void lludp_write_header(lludp_writer *writer, uint8_t flags, uint32_t sequence);
void lludp_write_message_number(lludp_writer *writer, lludp_message_number number);

/* Appends `plain`, zero-coded. Pieces coded one by one may be joined. */
void lludp_write_zero_coded(lludp_writer *writer, lludp_bytes plain);

LLUDP_END_API

#endif
