/* What the generator knows about each message, as tables. */
#pragma once

#include "wire/message_counts.h"

#include <lludp/codec.h>
#include <lludp/llsd.h>

enum message_transport {
    TRANSPORT_NONE, /* never sent to viewers */
    TRANSPORT_UDP,
    TRANSPORT_QUEUE,          /* the event queue only */
    TRANSPORT_QUEUE_ELSE_UDP, /* UDP only when the host has no event queue */
};

struct message_type {
    const char *name;
    lludp_message_number number;
    uint16_t index; /* dense, below MESSAGE_TYPE_COUNT */
    bool inbound;   /* accepted from viewers; never so for a Trusted message */
    enum message_transport transport;
    lludp_category category;
    bool reliable;
    bool zero_coded;
    size_t size;                        /* of its struct */
    const struct message_block *blocks; /* see wire/layout.h */
    size_t block_count;
};

extern const struct message_type message_types[MESSAGE_TYPE_COUNT];

/* NULL for a number outside the schema. */
const struct message_type *message_type_find(lludp_message_number number);

union message_room {
    max_align_t alignment;
    uint8_t bytes[1024]; /* the tables assert that each struct fits */
};

/* The program's struct, or a copy in `room` if the struct has grown since it was compiled. */
const void *message_widen(const struct message_type *type, const void *message, size_t size,
                          union message_room *room);

/* Whether the protocol reserves the number for servers, in the schema or not. */
bool message_is_trusted(lludp_message_number number);

struct identity {
    lludp_uuid agent_id;
    lludp_uuid session_id;
    uint32_t circuit_code;
};

/* Whether every field that the schema ties to the sender holds the sender's value. */
bool message_is_from(const struct message_type *type, const void *message,
                     const struct identity *sender);

/* False for a NULL message that has a body, a NULL list with entries, or parallel lists of
 * different lengths. */
bool message_is_valid(const struct message_type *type, const void *message);

/* Gets one datagram's payload (number and body, not zero-coded); anything but LLUDP_OK stops. */
typedef lludp_status (*payload_sink)(lludp_bytes payload, void *context);

/* Encodes a message as one or more payloads, dealing its lists out so that each datagram stays
 * within LLUDP_DATAGRAM_FILL where the message allows it. Nothing reaches the sink unless the
 * whole message can be encoded: the failures are those of lludp_message_encode(), and
 * LLUDP_TOO_LARGE for a datagram that would pass LLUDP_DATAGRAM_MAX. */
lludp_status message_split(const struct message_type *type, const void *message, payload_sink sink,
                           void *context);

/* The body of the message's event queue form, which the caller frees. Neither its text nor its
 * lists are cut. NULL without memory, or if the message is not valid. */
lludp_llsd *message_to_llsd(const struct message_type *type, const void *message);
