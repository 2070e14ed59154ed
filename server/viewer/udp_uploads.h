/* AssetUploadRequest, as the messages that bind its asset to an item see it. */
#pragma once

#include <lludp/client.h>

#include "grid/assets.h"

enum {
    UDP_UPLOADS_MAX_BYTES = 8 << 20,
    UDP_UPLOADS_PER_CLIENT = 128, /* under way or awaited */
    UDP_UPLOADS_WAIT_MS = 60 * 1000,
};

struct udp_upload {
    const char *failure; /* in words for the user; NULL if the asset is committed */
    lludp_uuid asset_id;
    enum asset_type type;
};

/* `client` is NULL, and the upload a failure, if the client has left. */
typedef void udp_upload_handler(lludp_client *client, const struct udp_upload *upload,
                                void *context);

/* Calls `handler` exactly once on the region's thread, perhaps before returning: when the upload of
 * that transaction has been committed or has failed, whether it began before this call or begins
 * within UDP_UPLOADS_WAIT_MS. The client's other messages do not wait. Not from within a job of the
 * client, which would hold up the upload. */
void udp_uploads_await(lludp_client *client, lludp_uuid transaction_id, udp_upload_handler *handler,
                       void *context);
