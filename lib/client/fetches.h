/* The files that are being fetched from one viewer by Xfer. The functions that can end a fetch call
 * the host, so the region's handler depth must be raised. */
#pragma once

#include <lludp/transfers.h>

enum { FETCH_EARLY_PACKETS_MAX = 64 }; /* kept, for each client, until those before them come */

struct fetches {
    struct fetch *first;
    uint32_t count, early_count;
    uint32_t next_serial;
    size_t announced_bytes;
};

void fetches_receive(lludp_client *client, const lludp_send_xfer_packet *packet);
void fetches_abort(lludp_client *client, uint64_t id);
void fetches_expire(lludp_client *client);

/* For a client that is closing. */
void fetches_end_all(lludp_client *client);
