/* The rate limit on failed logins. Successful ones are never counted.
 *
 * Failures count against the pair of address and name, and more leniently against the address, so
 * that nobody elsewhere can lock an account's owner out. Thread-safe. */
#pragma once

#include "grid/accounts.h"

enum {
    /* So many at once, then one for each interval. */
    FAILURES_NAME_BURST = 10,
    FAILURES_NAME_INTERVAL_MS = 6000,
    FAILURES_ADDRESS_BURST = 100,
    FAILURES_ADDRESS_INTERVAL_MS = 1000,
    /* When the table is full, the mildest offenders are forgotten. */
    FAILURES_MAX_RECORDS = 8192,
};

struct failures;

/* NULL without memory. */
struct failures *failures_create(void);
void failures_destroy(struct failures *failures);

/* How long this attempt would have to wait; 0 if it may go ahead. */
lludp_time_ms failures_wait_ms(struct failures *failures, uint32_t ip,
                               const struct account_name *name, lludp_time_ms now_ms);

void failures_add(struct failures *failures, uint32_t ip, const struct account_name *name,
                  lludp_time_ms now_ms);

/* Clears the pair, and exempts it from its address's limit, which neighbours behind one router
 * share. */
void failures_forgive(struct failures *failures, uint32_t ip, const struct account_name *name);
