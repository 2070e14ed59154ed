/* The images that one viewer has asked for. The most urgent one that can be sent is sent alone. */
#pragma once

#include "stream/bulk.h"

enum {
    IMAGE_HEADER_BYTES = 600,
    IMAGE_PACKET_BYTES = 1000,
    IMAGES_AT_HAND = 32, /* asked of the host or held; twice as many after a change of ranks */
    IMAGE_BYTES_AT_HAND = 8 << 20,
    IMAGE_SLOW_MS = 1000, /* an image that takes the host longer gives up its place */
    IMAGES_UNANSWERED_MAX = 128,
};

struct images {
    struct circuit *circuit;
    struct image *list; /* the most urgent first */
    uint32_t count, capacity;
};

/* `sequence` is the number of the datagram that carried the request. */
void images_request(struct images *images, const lludp_request_image_request_image *request,
                    uint32_t sequence);

/* Drops what is finished, and gives the ids that the host is to be asked for now. */
size_t images_review(struct images *images, lludp_uuid wanted[IMAGES_AT_HAND]);
lludp_status images_supply(struct images *images, lludp_uuid id, lludp_content content);

bool images_waiting(const struct images *images);

/* One datagram, in the Texture category. */
void images_send(struct images *images);
void images_free(struct images *images);
