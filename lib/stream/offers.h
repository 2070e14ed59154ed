/* The files that one viewer may fetch by Xfer, and those that it is fetching. */
#pragma once

#include "stream/bulk.h"

#define XFER_LAST_PACKET 0x80000000U

/* AbortXfer's results. */
enum { XFER_FAILED = -1, XFER_NOT_FOUND = -43, XFER_TIMED_OUT = -23016 };

enum { OFFER_NAME_MAX = 254, OFFER_PACKET_BYTES = 1024, OFFER_WINDOW = 16 };

struct offers {
    struct circuit *circuit;
    struct offer *first; /* the oldest */
    uint32_t count;
};

lludp_status offers_add(struct offers *offers, const char *name, lludp_content content);

void offers_request(struct offers *offers, const lludp_request_xfer *request);
void offers_confirm(struct offers *offers, const lludp_confirm_xfer_packet *confirmation);
void offers_abort(struct offers *offers, uint64_t id);

/* Goes back for what has not been confirmed in time, and drops what has been left too long. */
void offers_review(struct offers *offers);

bool offers_waiting(const struct offers *offers);

/* One datagram, in the Task category. */
void offers_send(struct offers *offers);
void offers_free(struct offers *offers);
