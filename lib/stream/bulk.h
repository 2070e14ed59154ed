/* What images, transfers and files share.
 *
 * Their pieces are made one at a time, as the throttle allows, but then travel as events: a viewer
 * knows a resent datagram by its number, and takes the same piece under a new one for an error. */
#pragma once

#include "circuit/circuit.h"

#include <lludp/transfers.h>

/* Whether the host's own messages would still have their share of the circuit's memory. */
static inline bool bulk_has_room(const struct circuit *circuit)
{
    return circuit->event_bytes < CIRCUIT_EVENT_BYTES_MAX / 2;
}

/* A short answer, which is dropped if the viewer has let the circuit fill up. */
void bulk_queue(struct circuit *circuit, lludp_message_number number, const void *message);

/* Sends at once, and returns the datagram's number. If the message is reliable, nothing may be
 * queued in its category. */
uint32_t bulk_send(struct circuit *circuit, lludp_message_number number, const void *message);

/* Leaves `content` empty. */
void content_release(lludp_content *content);

/* At most `size` bytes from `offset`, which must not lie past the end. */
lludp_bytes content_piece(const lludp_content *content, size_t offset, size_t size);
