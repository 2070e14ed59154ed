/* A transfer is a TransferInfo, then numbered packets, the last of them marked. */
#include "stream/transfers.h"

#include "base/arithmetic.h"

#include <stdlib.h>

enum { STATUS_OK = 0, STATUS_DONE = 1 };

struct transfer {
    struct transfer *next;
    lludp_transfer wanted;
    int32_t channel;
    float priority;
    enum { NOT_ASKED, ASKED, HELD } supply;
    bool is_aborted; /* it stays listed until the host has answered */
    lludp_time_ms asked_at;
    lludp_content content;
    uint32_t sent_count; /* datagrams, the TransferInfo among them */
    uint32_t sequences[TRANSFER_WINDOW];
    size_t params_size;
    uint8_t params[TRANSFER_PARAMS_MAX];
};

/* The link that leads to it, or to the list's end. */
static struct transfer **find(struct transfers *transfers, lludp_uuid id)
{
    struct transfer **link = &transfers->first;
    while (*link && !lludp_uuid_equal((*link)->wanted.id, id))
        link = &(*link)->next;
    return link;
}

static void drop(struct transfers *transfers, struct transfer **link)
{
    struct transfer *transfer = *link;
    *link = transfer->next;
    transfers->count--;
    content_release(&transfer->content);
    free(transfer);
}

void transfers_turn_down(struct transfers *transfers, const lludp_transfer_request *request,
                         lludp_transfer_refusal refusal)
{
    const lludp_transfer_info info = {
        .transfer_id = request->transfer_id,
        .channel_type = request->channel_type,
        .status = refusal,
        .params = {request->params.data, least(request->params.size, TRANSFER_PARAMS_MAX)},
    };
    bulk_queue(transfers->circuit, LLUDP_MESSAGE_TRANSFER_INFO, &info);
}

void transfers_request(struct transfers *transfers, const lludp_transfer_request *request,
                       const lludp_transfer *wanted)
{
    if (*find(transfers, wanted->id))
        return;
    struct transfer *transfer =
        transfers->count < LLUDP_TRANSFERS_MAX ? malloc(sizeof *transfer) : NULL;
    if (!transfer) {
        transfers_turn_down(transfers, request, LLUDP_TRANSFER_FAILED);
        return;
    }
    *transfer = (struct transfer){.wanted = *wanted,
                                  .channel = request->channel_type,
                                  .priority = clamp(request->priority, 0, 1e30F),
                                  .params_size = least(request->params.size, TRANSFER_PARAMS_MAX)};
    memcpy(transfer->params, request->params.data, transfer->params_size);

    struct transfer **link = &transfers->first;
    while (*link && (*link)->priority >= transfer->priority)
        link = &(*link)->next;
    transfer->next = *link;
    *link = transfer;
    transfers->count++;
}

void transfers_abort(struct transfers *transfers, lludp_uuid id)
{
    struct transfer **link = find(transfers, id);
    if (*link && (*link)->supply == ASKED)
        (*link)->is_aborted = true;
    else if (*link)
        drop(transfers, link);
}

static lludp_transfer_info info_of(const struct transfer *transfer, int32_t status)
{
    return (lludp_transfer_info){.transfer_id = transfer->wanted.id,
                                 .channel_type = transfer->channel,
                                 .status = status,
                                 .size = (int32_t)transfer->content.bytes.size,
                                 .params = {transfer->params, transfer->params_size}};
}

lludp_status transfers_refuse(struct transfers *transfers, lludp_uuid id,
                              lludp_transfer_refusal refusal)
{
    struct transfer **link = find(transfers, id);
    if (!*link || (*link)->supply != ASKED)
        return LLUDP_NOT_FOUND;
    bool is_wanted = !(*link)->is_aborted;
    const lludp_transfer_info info = info_of(*link, refusal);
    if (is_wanted)
        bulk_queue(transfers->circuit, LLUDP_MESSAGE_TRANSFER_INFO, &info);
    drop(transfers, link);
    return is_wanted ? LLUDP_OK : LLUDP_NOT_FOUND;
}

lludp_status transfers_supply(struct transfers *transfers, lludp_uuid id, lludp_content content)
{
    struct transfer *transfer = *find(transfers, id);
    if (transfer && transfer->supply == ASKED && !transfer->is_aborted &&
        content.bytes.size <= INT32_MAX) {
        transfer->supply = HELD;
        transfer->content = content;
        return LLUDP_OK;
    }
    content_release(&content);
    lludp_status status = transfers_refuse(transfers, id, LLUDP_TRANSFER_FAILED);
    return status == LLUDP_OK ? LLUDP_TOO_LARGE : status;
}

size_t transfers_review(struct transfers *transfers, lludp_transfer wanted[TRANSFERS_AT_HAND])
{
    lludp_time_ms now = transfers->circuit->uplink->now;
    size_t places = 0, wanted_count = 0;
    for (struct transfer *transfer = transfers->first, *next; transfer; transfer = next) {
        next = transfer->next;
        if (transfer->supply == ASKED && now - transfer->asked_at >= LLUDP_TRANSFER_TIMEOUT_MS)
            transfers_refuse(transfers, transfer->wanted.id, LLUDP_TRANSFER_FAILED);
        else
            places += transfer->supply != NOT_ASKED;
    }
    for (struct transfer *transfer = transfers->first;
         transfer && places + wanted_count < TRANSFERS_AT_HAND; transfer = transfer->next) {
        if (transfer->supply == NOT_ASKED) {
            transfer->supply = ASKED;
            transfer->asked_at = now;
            wanted[wanted_count++] = transfer->wanted;
        }
    }
    return wanted_count;
}

static struct transfer *first_ready(const struct transfers *transfers)
{
    struct transfer *transfer = transfers->first;
    for (; transfer; transfer = transfer->next) {
        uint32_t window_start = transfer->sequences[transfer->sent_count % TRANSFER_WINDOW];
        if (transfer->supply == HELD &&
            (transfer->sent_count < TRANSFER_WINDOW ||
             !unacked_contains(&transfers->circuit->unacked, window_start)))
            break;
    }
    return transfer;
}

bool transfers_waiting(const struct transfers *transfers)
{
    return bulk_has_room(transfers->circuit) && first_ready(transfers);
}

void transfers_send(struct transfers *transfers)
{
    struct transfer *transfer = first_ready(transfers);
    uint32_t index = transfer->sent_count++;
    uint32_t *sequence = &transfer->sequences[index % TRANSFER_WINDOW];
    if (index == 0) {
        const lludp_transfer_info info = info_of(transfer, STATUS_OK);
        *sequence = bulk_send(transfers->circuit, LLUDP_MESSAGE_TRANSFER_INFO, &info);
        return;
    }
    size_t offset = (size_t)(index - 1) * TRANSFER_PACKET_BYTES;
    bool is_last = transfer->content.bytes.size - offset <= TRANSFER_PACKET_BYTES;
    const lludp_transfer_packet packet = {
        .transfer_id = transfer->wanted.id,
        .channel_type = transfer->channel,
        .packet = (int32_t)(index - 1),
        .status = is_last ? STATUS_DONE : STATUS_OK,
        .data = content_piece(&transfer->content, offset, TRANSFER_PACKET_BYTES),
    };
    *sequence = bulk_send(transfers->circuit, LLUDP_MESSAGE_TRANSFER_PACKET, &packet);
    if (is_last)
        transfers_abort(transfers, transfer->wanted.id); /* the circuit sees to the rest */
}

void transfers_free(struct transfers *transfers)
{
    while (transfers->first)
        drop(transfers, &transfers->first);
}
