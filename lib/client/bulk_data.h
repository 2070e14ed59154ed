/* Joins a client's images, transfers and files to its dispatch, its turn and the host. */
#pragma once

#include "client/region.h"

/* Rows of the dispatch table. */
enum verdict bulk_data_on_request_image(lludp_client *client, const struct incoming *incoming);
enum verdict bulk_data_on_transfer_request(lludp_client *client, const struct incoming *incoming);
enum verdict bulk_data_on_transfer_abort(lludp_client *client, const struct incoming *incoming);
enum verdict bulk_data_on_xfer(lludp_client *client, const struct incoming *incoming);

static inline bool bulk_data_is_active(const lludp_client *client)
{
    return client->images.count | client->transfers.count | client->offers.count |
           client->fetches.count;
}

/* Runs the time-outs, and asks the host for what is needed next. The host may close the client. */
void bulk_data_review(lludp_client *client);

/* Ends it all, before the host is told that the client has closed. */
void bulk_data_close(lludp_client *client);
