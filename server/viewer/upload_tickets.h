/* What lies between the two steps of an upload: the first leaves a ticket, whose id is part of the
 * URL for the second. A ticket serves once, and only its own session. Thread-safe. */
#pragma once

#include <sys/queue.h>

#include "grid/inventory.h"

enum {
    /* Past either, the oldest ticket makes way. */
    UPLOAD_TICKETS_MAX = 8192,
    UPLOAD_TICKETS_PER_SESSION = 32,
    UPLOAD_TICKET_LIFE_MS = 60 * 60 * 1000, /* a model waits while its user looks at the fee */
    UPLOAD_BODIES_MAX_BYTES = 128 << 20,    /* of all the uploads that await a worker */
};

struct upload_ticket {
    const struct upload_kind *kind;
    struct kept_item kept;     /* the item to make, or the id and type of the one to change */
    lludp_uuid prim_id;        /* that holds the item to change, if any */
    int64_t report_number;     /* of the abuse report that awaits a screenshot */
    int64_t fee, quoted_price; /* for one asset; for all that the first step described */

    lludp_uuid id, session_id;
    lludp_time_ms issued_at_ms;
    TAILQ_ENTRY(upload_ticket) by_age;
};

struct upload_tickets;

/* NULL without memory. */
struct upload_tickets *upload_tickets_create(void);
void upload_tickets_destroy(struct upload_tickets *tickets);

/* Takes the ticket, which comes from malloc(), and returns its id. */
lludp_uuid upload_tickets_issue(struct upload_tickets *tickets, struct upload_ticket *ticket,
                                lludp_uuid session_id, lludp_time_ms now_ms);

/* The caller frees it. NULL if the session has no such ticket. */
struct upload_ticket *upload_tickets_redeem(struct upload_tickets *tickets, lludp_uuid id,
                                            lludp_uuid session_id, lludp_time_ms now_ms);

/* Counts a body while it is held. False, counting nothing, if it would be too much. */
bool upload_tickets_hold_bytes(struct upload_tickets *tickets, size_t size);
void upload_tickets_release_bytes(struct upload_tickets *tickets, size_t size);
