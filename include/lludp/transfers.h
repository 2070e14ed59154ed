/* Bulk data over UDP: images, asset transfers, and files in both directions.
 *
 * The library keeps each viewer's requests in order of priority and asks the host for the bytes of
 * only the first few. The host answers when it can, in the handler or later, and lends the bytes;
 * they are cut into datagrams as the throttle allows. Everything is tied to its client. */
#ifndef LLUDP_TRANSFERS_H
#define LLUDP_TRANSFERS_H

#include <lludp/messages.h>

LLUDP_BEGIN_API

/* For each client. */
enum {
    LLUDP_IMAGES_MAX = 512,    /* past it the least urgent is dropped, and the viewer asks again */
    LLUDP_TRANSFERS_MAX = 256, /* past it the answer is LLUDP_TRANSFER_FAILED */
    LLUDP_FILES_MAX = 128,     /* in each direction */
    LLUDP_INCOMING_BYTES_MAX = 16 << 20,   /* of the files that are arriving, together */
    LLUDP_TRANSFER_TIMEOUT_MS = 60 * 1000, /* for the host's answer, and for a file's next step */
};

/* Bytes that the host lends. Every function that takes them calls `release`, if it is not NULL,
 * exactly once: at once if it fails, otherwise later on the region's thread. `release` must not
 * call the library. */
typedef struct lludp_content {
    lludp_bytes bytes;
    void (*release)(void *context);
    void *context;
} lludp_content;

/* Images. With a handler set, the library takes RequestImage. */

void lludp_on_image_wanted(lludp_region *region,
                           void (*handler)(lludp_client *client, lludp_uuid image_id,
                                           void *context),
                           void *context);

/* A JPEG 2000 codestream. No bytes, or more than 65,535 packets can carry, are answered with
 * ImageNotInDatabase. LLUDP_NOT_FOUND if the image is no longer wanted. */
lludp_status lludp_client_supply_image(lludp_client *client, lludp_uuid image_id,
                                       lludp_content content);

/* Transfers. With a handler set, the library takes TransferRequest and TransferAbort. */

typedef enum lludp_transfer_source {
    LLUDP_TRANSFER_OF_ASSET = 2,
    LLUDP_TRANSFER_OF_ITEM = 3,
    LLUDP_TRANSFER_OF_COVENANT = 4,
} lludp_transfer_source;

/* Only the agent and session that a request names have been checked; the rest is the viewer's
 * claim. To serve an item, take its asset from the item. */
typedef struct lludp_transfer {
    lludp_uuid id;
    lludp_transfer_source source;
    lludp_uuid asset_id;
    int32_t asset_type;
    lludp_uuid owner_id, item_id;
    lludp_uuid prim_id; /* null for an item in an inventory */
    /* May grow. */
} lludp_transfer;

void lludp_on_transfer_wanted(lludp_region *region,
                              void (*handler)(lludp_client *client, const lludp_transfer *transfer,
                                              void *context),
                              void *context);

typedef enum lludp_transfer_refusal {
    LLUDP_TRANSFER_FAILED = -1,
    LLUDP_TRANSFER_NOT_FOUND = -2,
    LLUDP_TRANSFER_NOT_PERMITTED = -3,
} lludp_transfer_refusal;

/* One of these answers each transfer. LLUDP_NOT_FOUND if it has been aborted or has timed out. */
lludp_status lludp_client_supply_transfer(lludp_client *client, lludp_uuid transfer_id,
                                          lludp_content content);
lludp_status lludp_client_refuse_transfer(lludp_client *client, lludp_uuid transfer_id,
                                          lludp_transfer_refusal refusal);

/* Files. The library takes RequestXfer, SendXferPacket, ConfirmXferPacket and AbortXfer. */

/* Lets this viewer fetch the file, once. The host then announces `name`, for instance in
 * ReplyTaskInventory. It replaces an offer of that name that has not been taken up.
 * LLUDP_INVALID for a name that is empty or longer than 254 bytes. */
lludp_status lludp_client_offer_file(lludp_client *client, const char *name, lludp_content content);

typedef struct lludp_file_request {
    const char *name; /* of a file that the viewer has announced; NULL for an asset */
    lludp_uuid asset_id;
    int16_t asset_type;
    size_t max_bytes;
    /* With LLUDP_OK, `data` comes from malloc() and is the host's. Otherwise it is NULL:
     *   LLUDP_TOO_LARGE  past `max_bytes`           LLUDP_FULL  past LLUDP_INCOMING_BYTES_MAX
     *   LLUDP_MALFORMED  not of the announced size  LLUDP_NOT_FOUND  the viewer gave up or stalled
     *   LLUDP_CLOSED     it has left, and `client` is NULL */
    void (*finish)(lludp_client *client, lludp_status status, uint8_t *data, size_t size,
                   void *context);
    void *context;
    /* May grow. */
} lludp_file_request;

/* Fetches a file from the viewer. If this returns LLUDP_OK, `finish` is called exactly once, later,
 * and before the client's closed event. */
lludp_status lludp_client_request_file_sized(lludp_client *client,
                                             const lludp_file_request *request,
                                             size_t request_size);
static inline lludp_status lludp_client_request_file(lludp_client *client,
                                                     const lludp_file_request *request)
{
    return lludp_client_request_file_sized(client, request, sizeof *request);
}

LLUDP_END_API

#endif
