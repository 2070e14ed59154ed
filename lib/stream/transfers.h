/* The assets that one viewer has asked for with TransferRequest. */
#pragma once

#include "stream/bulk.h"

enum {
    TRANSFER_PACKET_BYTES = 600,
    TRANSFER_PARAMS_MAX = 100,
    TRANSFERS_AT_HAND = 4, /* asked of the host or held */
    TRANSFER_WINDOW = 64,  /* a viewer gives up once it holds 100 packets beyond a gap */
};

struct transfers {
    struct circuit *circuit;
    struct transfer *first; /* the most urgent */
    uint32_t count;
};

/* `wanted` is what the request's parameters say. A repeat of one under way changes nothing. */
void transfers_request(struct transfers *transfers, const lludp_transfer_request *request,
                       const lludp_transfer *wanted);
/* Answers a request that has not been listed. */
void transfers_turn_down(struct transfers *transfers, const lludp_transfer_request *request,
                         lludp_transfer_refusal refusal);
void transfers_abort(struct transfers *transfers, lludp_uuid id);

/* Fails those that the host has left unanswered, and gives those that it is to be asked for now. */
size_t transfers_review(struct transfers *transfers, lludp_transfer wanted[TRANSFERS_AT_HAND]);
lludp_status transfers_supply(struct transfers *transfers, lludp_uuid id, lludp_content content);
lludp_status transfers_refuse(struct transfers *transfers, lludp_uuid id,
                              lludp_transfer_refusal refusal);

bool transfers_waiting(const struct transfers *transfers);

/* One datagram, in the Asset category. */
void transfers_send(struct transfers *transfers);
void transfers_free(struct transfers *transfers);
