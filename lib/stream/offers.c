/* A viewer takes a file's packets in order only, so the circuit's resends would not help: they go
 * unreliably, and after a silence all that are unconfirmed go again. Of a repeat, the viewer
 * confirms only the latest packet that it has, which stands for the earlier ones. */
#include "stream/offers.h"

#include "base/arithmetic.h"

#include <stdlib.h>

struct offer {
    struct offer *next;
    lludp_content content;
    bool is_requested;
    uint64_t id;
    uint32_t packet_count;
    uint32_t confirmed_count, sent_count, next_packet;
    unsigned backoff;
    lludp_time_ms advanced_at; /* LLUDP_NEVER until a review stamps it */
    lludp_time_ms repeat_at;
    char name[];
};

static void drop(struct offers *offers, struct offer **link)
{
    struct offer *offer = *link;
    *link = offer->next;
    offers->count--;
    content_release(&offer->content);
    free(offer);
}

/* These two give the link that leads to the offer, or to the list's end. */

static struct offer **find_unrequested(struct offers *offers, const char *name)
{
    struct offer **link = &offers->first;
    while (*link && ((*link)->is_requested || strcmp((*link)->name, name) != 0))
        link = &(*link)->next;
    return link;
}

static struct offer **find_requested(struct offers *offers, uint64_t id)
{
    struct offer **link = &offers->first;
    while (*link && !((*link)->is_requested && (*link)->id == id))
        link = &(*link)->next;
    return link;
}

static lludp_status add(struct offers *offers, const char *name, lludp_content content)
{
    size_t length = name ? strlen(name) : 0, size = content.bytes.size;
    if (length == 0 || length > OFFER_NAME_MAX)
        return LLUDP_INVALID;
    if (size > INT32_MAX)
        return LLUDP_TOO_LARGE;
    struct offer **earlier = find_unrequested(offers, name);
    if (*earlier)
        drop(offers, earlier);
    if (offers->count == LLUDP_FILES_MAX)
        return LLUDP_FULL;
    struct offer *offer = calloc(1, sizeof *offer + length + 1);
    if (!offer)
        return LLUDP_NO_MEMORY;
    offer->content = content;
    offer->packet_count = size ? (uint32_t)((size - 1) / OFFER_PACKET_BYTES + 1) : 1;
    offer->advanced_at = LLUDP_NEVER;
    memcpy(offer->name, name, length + 1);
    *find_unrequested(offers, name) = offer;
    offers->count++;
    return LLUDP_OK;
}

lludp_status offers_add(struct offers *offers, const char *name, lludp_content content)
{
    lludp_status status = add(offers, name, content);
    if (status != LLUDP_OK)
        content_release(&content);
    return status;
}

void offers_request(struct offers *offers, const lludp_request_xfer *request)
{
    if (*find_requested(offers, request->id))
        return;
    struct offer *offer = *find_unrequested(offers, request->filename);
    if (offer) {
        offer->is_requested = true;
        offer->id = request->id;
        offer->advanced_at = LLUDP_NEVER;
    } else {
        bulk_queue(offers->circuit, LLUDP_MESSAGE_ABORT_XFER,
                   &(lludp_abort_xfer){request->id, XFER_NOT_FOUND});
    }
}

static void wait_afresh(const struct circuit *circuit, struct offer *offer)
{
    offer->repeat_at =
        circuit->uplink->now + round_trip_timeout_ms(&circuit->round_trip, offer->backoff);
}

void offers_confirm(struct offers *offers, const lludp_confirm_xfer_packet *confirmation)
{
    struct offer **link = find_requested(offers, confirmation->id), *offer = *link;
    uint32_t packet = confirmation->packet & ~XFER_LAST_PACKET;
    if (!offer || packet < offer->confirmed_count || packet >= offer->sent_count)
        return;
    offer->confirmed_count = packet + 1;
    offer->next_packet = (uint32_t)greatest(offer->next_packet, offer->confirmed_count);
    offer->advanced_at = offers->circuit->uplink->now;
    offer->backoff = 0;
    wait_afresh(offers->circuit, offer);
    if (offer->confirmed_count == offer->packet_count)
        drop(offers, link);
}

void offers_abort(struct offers *offers, uint64_t id)
{
    struct offer **link = find_requested(offers, id);
    if (*link)
        drop(offers, link);
}

static bool is_ready(const struct offer *offer)
{
    return offer->is_requested &&
           offer->next_packet < least(offer->packet_count, offer->confirmed_count + OFFER_WINDOW);
}

void offers_review(struct offers *offers)
{
    lludp_time_ms now = offers->circuit->uplink->now;
    for (struct offer **link = &offers->first; *link;) {
        struct offer *offer = *link;
        offer->advanced_at = least(offer->advanced_at, now);
        if (now - offer->advanced_at >= LLUDP_TRANSFER_TIMEOUT_MS) {
            if (offer->is_requested)
                bulk_queue(offers->circuit, LLUDP_MESSAGE_ABORT_XFER,
                           &(lludp_abort_xfer){offer->id, XFER_TIMED_OUT});
            drop(offers, link);
            continue;
        }
        if (offer->is_requested && !is_ready(offer) && now >= offer->repeat_at) {
            offer->next_packet = offer->confirmed_count;
            offer->backoff++;
        }
        link = &offer->next;
    }
}

static struct offer *first_ready(const struct offers *offers)
{
    struct offer *offer = offers->first;
    while (offer && !is_ready(offer))
        offer = offer->next;
    return offer;
}

bool offers_waiting(const struct offers *offers)
{
    return first_ready(offers) != NULL;
}

void offers_send(struct offers *offers)
{
    struct offer *offer = first_ready(offers);
    uint32_t packet = offer->next_packet++;
    uint8_t buffer[sizeof(uint32_t) + OFFER_PACKET_BYTES];
    lludp_writer data = lludp_writer_of(buffer, sizeof buffer);
    if (packet == 0)
        lludp_write_u32(&data, (uint32_t)offer->content.bytes.size);
    lludp_bytes piece =
        content_piece(&offer->content, (size_t)packet * OFFER_PACKET_BYTES, OFFER_PACKET_BYTES);
    lludp_write_bytes(&data, piece.data, piece.size);
    if (offer->next_packet == offer->packet_count)
        packet |= XFER_LAST_PACKET;
    bulk_send(offers->circuit, LLUDP_MESSAGE_SEND_XFER_PACKET,
              &(lludp_send_xfer_packet){offer->id, packet, lludp_written(&data)});
    offer->sent_count = (uint32_t)greatest(offer->sent_count, offer->next_packet);
    wait_afresh(offers->circuit, offer);
}

void offers_free(struct offers *offers)
{
    while (offers->first)
        drop(offers, &offers->first);
}
