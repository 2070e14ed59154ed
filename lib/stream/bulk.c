#include "stream/bulk.h"

#include "base/arithmetic.h"
#include "wire/schema.h"

static void queue(struct circuit *circuit, const struct message_type *type, const void *message)
{
    uint8_t buffer[LLUDP_DATAGRAM_MAX - LLUDP_HEADER_SIZE];
    lludp_writer payload = lludp_writer_of(buffer, sizeof buffer);
    uint8_t flags = LLUDP_PACKET_RELIABLE | (type->zero_coded ? LLUDP_PACKET_ZERO_CODED : 0);
    if (lludp_message_encode(type->number, message, LLUDP_LIBRARY_SIZE, &payload) != LLUDP_OK ||
        circuit_queue(circuit, type->category, flags, lludp_written(&payload)) != LLUDP_OK)
        circuit->out_of_memory = true;
}

void bulk_queue(struct circuit *circuit, lludp_message_number number, const void *message)
{
    if (circuit->event_bytes < CIRCUIT_EVENT_BYTES_MAX)
        queue(circuit, message_type_find(number), message);
}

uint32_t bulk_send(struct circuit *circuit, lludp_message_number number, const void *message)
{
    const struct message_type *type = message_type_find(number);
    uint32_t sequence = circuit->next_sequence;
    if (type->reliable) {
        queue(circuit, type, message);
        if (!circuit->out_of_memory)
            circuit_send_queued(circuit, type->category);
        return sequence;
    }
    uint8_t buffer[LLUDP_DATAGRAM_MAX];
    lludp_writer datagram = lludp_writer_of(buffer, sizeof buffer);
    lludp_write_header(&datagram, 0, 0);
    if (lludp_message_encode(number, message, LLUDP_LIBRARY_SIZE, &datagram) == LLUDP_OK)
        circuit_send_unreliable(circuit, type->category, &datagram);
    return sequence;
}

void content_release(lludp_content *content)
{
    if (content->release)
        content->release(content->context);
    *content = (lludp_content){0};
}

lludp_bytes content_piece(const lludp_content *content, size_t offset, size_t size)
{
    size = least(size, content->bytes.size - offset);
    return (lludp_bytes){size ? content->bytes.data + offset : NULL, size};
}
