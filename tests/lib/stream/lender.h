/* A host that lends bytes, and one viewer that is in its region. */
#pragma once

#include "lib/sim/sim.h"

#include <lludp/transfers.h>

enum { LENDER_MAX_ASSETS = 64 };

struct lender {
    struct sim *sim;
    struct viewer *viewer;
    struct {
        lludp_uuid id;
        lludp_bytes bytes;
    } assets[LENDER_MAX_ASSETS];
    size_t asset_count;
    lludp_uuid withheld; /* never answered for */
    bool is_silent;      /* nor is anything else */
    unsigned asked, on_loan, most_on_loan;
    lludp_transfer last_transfer;
};

/* It lasts as long as the simulation. */
struct lender *lender_open(void **state);

lludp_uuid numbered_id(unsigned number);

/* The bytes are copied. */
void lender_add(struct lender *lender, lludp_uuid id, lludp_bytes bytes);
lludp_bytes lender_add_random(struct lender *lender, lludp_uuid id, size_t size);

/* Counted in `on_loan` until it is released. */
lludp_content lender_lend(struct lender *lender, lludp_bytes bytes);

/* Loss, delay and reordering, with a viewer that resends for as long as it takes. The network makes
 * no copies: a viewer handles those twice, whatever the sender does. */
void lender_spoil_network(struct lender *lender);

void assert_same_bytes(lludp_bytes actual, lludp_bytes expected);
