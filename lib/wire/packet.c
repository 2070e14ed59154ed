/* Parsing and writing a datagram's envelope. The layout is drawn in <lludp/packet.h>. */
#include <lludp/packet.h>

enum {
    ACK_SIZE = 4,
    NUMBER_ESCAPE = 0xFF, /* in a message number: more bytes follow */
    ZERO_RUN_MAX = 255,
    ZERO_RUN_EXTENSION = 256, /* what each further 00 between marker and count adds */
};

static lludp_status expand_zeros(lludp_bytes coded, lludp_writer *plain)
{
    const uint8_t *next = coded.data;
    const uint8_t *end = next + coded.size;
    while (next < end) {
        const uint8_t *marker = memchr(next, 0, (size_t)(end - next));
        lludp_write_bytes(plain, next, (size_t)((marker ? marker : end) - next));
        if (!marker)
            break;
        size_t run = 0;
        for (next = marker + 1; next < end && *next == 0; next++)
            run += ZERO_RUN_EXTENSION;
        if (next == end)
            return LLUDP_MALFORMED;
        lludp_write_zeros(plain, run + *next++);
    }
    return plain->failed ? LLUDP_TOO_LARGE : LLUDP_OK;
}

static lludp_message_number read_message_number(lludp_reader *reader)
{
    lludp_message_number number = lludp_read_u8(reader);
    if (number != NUMBER_ESCAPE)
        return number;
    number = number << 8 | lludp_read_u8(reader);
    if ((number & 0xFF) != NUMBER_ESCAPE)
        return number;
    number = number << 8 | lludp_read_u8(reader);
    return number << 8 | lludp_read_u8(reader);
}

lludp_status lludp_packet_parse(lludp_bytes datagram, uint8_t expansion[LLUDP_DATAGRAM_MAX],
                                lludp_packet *packet)
{
    if (datagram.size > LLUDP_DATAGRAM_MAX)
        return LLUDP_TOO_LARGE;
    if (datagram.size <= LLUDP_HEADER_SIZE)
        return LLUDP_MALFORMED;

    lludp_reader reader = lludp_reader_of(datagram);
    packet->flags = lludp_read_u8(&reader);
    packet->sequence = lludp_read_u32_big_endian(&reader);
    size_t extra_size = lludp_read_u8(&reader);

    bool has_acks = packet->flags & LLUDP_PACKET_HAS_ACKS;
    size_t acks_size = has_acks ? (size_t)datagram.data[datagram.size - 1] * ACK_SIZE : 0;
    size_t trailer_size = acks_size + has_acks;
    if (trailer_size >= lludp_reader_left(&reader))
        return LLUDP_MALFORMED;
    lludp_bytes payload = lludp_read_bytes(&reader, lludp_reader_left(&reader) - trailer_size);
    packet->acks = lludp_read_bytes(&reader, acks_size);

    if (packet->flags & LLUDP_PACKET_ZERO_CODED) {
        lludp_writer plain = lludp_writer_of(expansion, LLUDP_DATAGRAM_MAX - LLUDP_HEADER_SIZE);
        lludp_status status = expand_zeros(payload, &plain);
        if (status != LLUDP_OK)
            return status;
        payload = lludp_written(&plain);
    }

    reader = lludp_reader_of(payload);
    packet->number = read_message_number(&reader);
    lludp_read_bytes(&reader, extra_size);
    packet->body = lludp_read_bytes(&reader, lludp_reader_left(&reader));
    return reader.failed ? LLUDP_MALFORMED : LLUDP_OK;
}

void lludp_write_header(lludp_writer *writer, uint8_t flags, uint32_t sequence)
{
    lludp_write_u8(writer, flags);
    lludp_write_u32_big_endian(writer, sequence);
    lludp_write_u8(writer, 0);
}

void lludp_write_message_number(lludp_writer *writer, lludp_message_number number)
{
    if (number > UINT16_MAX) {
        lludp_write_u32_big_endian(writer, number);
        return;
    }
    if (number > UINT8_MAX)
        lludp_write_u8(writer, NUMBER_ESCAPE);
    lludp_write_u8(writer, (uint8_t)number);
}

/* Runs are a few bytes long, too short for memchr() and memcpy() to pay, so this is a plain loop
 * with its cursors in locals, where stores through `out` cannot alias them. */
void lludp_write_zero_coded(lludp_writer *writer, lludp_bytes plain)
{
    if (writer->failed)
        return;
    uint8_t *out = writer->data;
    size_t size = writer->size;
    const size_t capacity = writer->capacity;
    size_t taken = 0;
    while (taken < plain.size && size < capacity) {
        uint8_t byte = plain.data[taken++];
        out[size++] = byte;
        if (byte != 0)
            continue;
        if (size == capacity) {
            writer->failed = true;
            return;
        }
        size_t start = taken - 1;
        size_t limit = plain.size - start > ZERO_RUN_MAX ? start + ZERO_RUN_MAX : plain.size;
        while (taken < limit && plain.data[taken] == 0)
            taken++;
        out[size++] = (uint8_t)(taken - start);
    }
    if (taken < plain.size)
        writer->failed = true;
    else
        writer->size = size;
}
