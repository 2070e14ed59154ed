/* A repeated packet is not confirmed again. The first confirmation is reliable, and a viewer sends
 * its next packet for every confirmation, whatever number that names. */
#include "client/fetches.h"

#include "base/arithmetic.h"
#include "base/growth.h"
#include "client/region.h"

#include <stdlib.h>

struct early_packet {
    struct early_packet *next; /* in ascending order */
    uint32_t packet;
    size_t size;
    uint8_t data[];
};

struct fetch {
    struct fetch *next;
    uint64_t id;
    lludp_file_request request; /* but for its name */
    lludp_time_ms advanced_at;  /* LLUDP_NEVER until an update stamps it */
    uint32_t next_packet;
    struct early_packet *early;
    uint8_t *data; /* from the first packet on */
    size_t size, announced_size;
};

static struct fetch **find(struct fetches *fetches, uint64_t id)
{
    struct fetch **link = &fetches->first;
    while (*link && (*link)->id != id)
        link = &(*link)->next;
    return link;
}

lludp_status lludp_client_request_file_sized(lludp_client *client,
                                             const lludp_file_request *request, size_t request_size)
{
    lludp_file_request whole;
    copy_sized(&whole, sizeof whole, request, request_size);
    request = &whole;
    struct fetches *fetches = &client->fetches;
    if (!request->finish)
        return LLUDP_INVALID;
    if (fetches->count == LLUDP_FILES_MAX)
        return LLUDP_FULL;
    struct fetch *fetch = malloc(sizeof *fetch);
    if (!fetch)
        return LLUDP_NO_MEMORY;
    /* A viewer keeps one table for all its regions. */
    uint64_t id = id_map_key_of(client->region->config.id) ^
                  ((client->id & ~(uint64_t)UINT32_MAX) | ++fetches->next_serial);
    const lludp_request_xfer message = {.id = id,
                                        .filename = request->name,
                                        .v_file_id = request->asset_id,
                                        .v_file_type = request->asset_type};
    lludp_status status = lludp_send_request_xfer(client, &message);
    if (status != LLUDP_OK) {
        free(fetch);
        return status;
    }
    *fetch = (struct fetch){fetches->first, id, *request, .advanced_at = LLUDP_NEVER};
    fetches->first = fetch;
    fetches->count++;
    return LLUDP_OK;
}

static void drop_first_early(struct fetches *fetches, struct fetch *fetch)
{
    struct early_packet *early = fetch->early;
    fetch->early = early->next;
    fetches->early_count--;
    free(early);
}

static void end(lludp_client *client, struct fetch **link, lludp_status status)
{
    struct fetches *fetches = &client->fetches;
    struct fetch fetch = **link;
    free(*link);
    *link = fetch.next;
    fetches->count--;
    fetches->announced_bytes -= fetch.announced_size;
    while (fetch.early)
        drop_first_early(fetches, &fetch);
    if (status == LLUDP_OK) {
        fetch.request.finish(client, status, fetch.data, fetch.size, fetch.request.context);
    } else {
        free(fetch.data);
        fetch.request.finish(status == LLUDP_CLOSED ? NULL : client, status, NULL, 0,
                             fetch.request.context);
    }
}

static lludp_status begin(struct fetches *fetches, struct fetch *fetch, lludp_reader *data)
{
    size_t size = lludp_read_u32(data);
    if (data->failed)
        return LLUDP_MALFORMED;
    if (size > fetch->request.max_bytes)
        return LLUDP_TOO_LARGE;
    if (size > LLUDP_INCOMING_BYTES_MAX - fetches->announced_bytes)
        return LLUDP_FULL;
    fetch->data = malloc(size + 1);
    fetch->announced_size = size;
    fetches->announced_bytes += size;
    return fetch->data ? LLUDP_OK : LLUDP_NO_MEMORY;
}

/* Takes the packet whose turn it is. */
static lludp_status append(lludp_client *client, struct fetch *fetch, uint32_t packet,
                           lludp_bytes bytes)
{
    lludp_reader data = lludp_reader_of(bytes);
    lludp_status status = fetch->next_packet ? LLUDP_OK : begin(&client->fetches, fetch, &data);
    if (status != LLUDP_OK)
        return status;
    bytes = lludp_read_bytes(&data, lludp_reader_left(&data));
    size_t missing = fetch->announced_size - fetch->size;
    if (packet & XFER_LAST_PACKET ? bytes.size != missing : bytes.size > missing || !bytes.size)
        return LLUDP_MALFORMED;
    if (bytes.size)
        memcpy(fetch->data + fetch->size, bytes.data, bytes.size);
    fetch->size += bytes.size;
    fetch->next_packet++;
    fetch->advanced_at = client->region->uplink.now;
    lludp_send_confirm_xfer_packet(client, &(lludp_confirm_xfer_packet){fetch->id, packet});
    return LLUDP_OK;
}

static uint32_t number_of(uint32_t packet)
{
    return packet & ~XFER_LAST_PACKET;
}

/* Some clients do not wait for confirmations. */
static void keep_early(struct fetches *fetches, struct fetch *fetch,
                       const lludp_send_xfer_packet *packet)
{
    struct early_packet **link = &fetch->early;
    while (*link && number_of((*link)->packet) < number_of(packet->packet))
        link = &(*link)->next;
    if (fetches->early_count == FETCH_EARLY_PACKETS_MAX ||
        (*link && number_of((*link)->packet) == number_of(packet->packet)))
        return;
    struct early_packet *early = malloc(sizeof *early + packet->data.size);
    if (!early)
        return;
    *early = (struct early_packet){*link, packet->packet, packet->data.size};
    if (early->size)
        memcpy(early->data, packet->data.data, early->size);
    *link = early;
    fetches->early_count++;
}

void fetches_receive(lludp_client *client, const lludp_send_xfer_packet *packet)
{
    struct fetch **link = find(&client->fetches, packet->id), *fetch = *link;
    if (fetch && number_of(packet->packet) > fetch->next_packet)
        keep_early(&client->fetches, fetch, packet);
    if (!fetch || number_of(packet->packet) != fetch->next_packet)
        return;

    bool is_whole = packet->packet & XFER_LAST_PACKET;
    lludp_status status = append(client, fetch, packet->packet, packet->data);
    while (status == LLUDP_OK && !is_whole && fetch->early &&
           number_of(fetch->early->packet) == fetch->next_packet) {
        const struct early_packet *early = fetch->early;
        is_whole = early->packet & XFER_LAST_PACKET;
        status = append(client, fetch, early->packet, (lludp_bytes){early->data, early->size});
        drop_first_early(&client->fetches, fetch);
    }
    if (status != LLUDP_OK)
        lludp_send_abort_xfer(client, &(lludp_abort_xfer){fetch->id, XFER_FAILED});
    if (status != LLUDP_OK || is_whole)
        end(client, link, status);
}

void fetches_abort(lludp_client *client, uint64_t id)
{
    struct fetch **link = find(&client->fetches, id);
    if (*link)
        end(client, link, LLUDP_NOT_FOUND);
}

void fetches_expire(lludp_client *client)
{
    lludp_time_ms now = client->region->uplink.now;
    for (struct fetch **link = &client->fetches.first; *link;) {
        struct fetch *fetch = *link;
        fetch->advanced_at = least(fetch->advanced_at, now);
        if (now - fetch->advanced_at < LLUDP_TRANSFER_TIMEOUT_MS) {
            link = &fetch->next;
        } else {
            lludp_send_abort_xfer(client, &(lludp_abort_xfer){fetch->id, XFER_TIMED_OUT});
            end(client, link, LLUDP_NOT_FOUND);
        }
    }
}

void fetches_end_all(lludp_client *client)
{
    while (client->fetches.first)
        end(client, &client->fetches.first, LLUDP_CLOSED);
}
