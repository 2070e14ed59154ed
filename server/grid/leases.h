/* A server's hold on a region. It lasts as long as the server lives (grid/servers.h), so there is
 * nothing to renew for each region. */
#pragma once

#include "grid/directory.h"

/* Fails with ERROR_BUSY if a server or a command has the region. Brings `record` up to date. */
bool leases_claim(struct grid *grid, lludp_uuid server_id, struct region_record *record,
                  struct region_hold *hold, struct error *error);

/* For what the region's people do beyond its own rows. As regions_check_hold(), but it locks
 * nothing, so a transaction that only reads stays one. */
bool leases_confirm(struct db *db, const struct region_hold *hold, struct error *error);

/* Does nothing unless that server has the lease. `failure` is why it could not start the region, or
 * NULL. */
bool leases_release(struct db *db, lludp_uuid server_id, lludp_uuid region_id, const char *failure,
                    struct error *error);

/* Within a transaction. The server can write to its regions no more, and their visitors are marked
 * as gone. */
bool leases_revoke_all(struct db *db, lludp_uuid server_id, struct error *error);

/* Says of all its regions at once that they take nobody any more. */
bool leases_withdraw_all(struct db *db, lludp_uuid server_id, struct error *error);

/* Why the last attempt to start the region failed; empty if it did not. */
bool leases_read_failure(struct db *db, lludp_uuid region_id, char failure[ERROR_TEXT_SIZE],
                         struct error *error);
