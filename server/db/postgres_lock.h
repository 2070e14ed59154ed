/* A lock that processes on any machine can see: an advisory lock, held by a session of its own.
 * The server drops it when that session ends, so also when the server itself restarts. */
#pragma once

#include "db/db.h"

enum { POSTGRES_HOLDER_SIZE = 64 }; /* what the server keeps of a session's name */

/* Returns the session, which db_close ends. If another has the lock, fails with ERROR_BUSY and
 * puts its name in `rival`, which is empty if unknown. */
struct db *postgres_lock_take(const char *url, lludp_uuid id, const char *holder,
                              char rival[POSTGRES_HOLDER_SIZE], struct error *error);

/* Within a transaction, which keeps others from taking a free lock until it ends. */
bool postgres_lock_is_taken(struct db *db, lludp_uuid id, bool *is_taken, struct error *error);

/* A session for a heartbeat, which is made anew if the server stays silent for this long. */
struct db *postgres_open_impatient(const char *url, int patience_ms, struct error *error);

/* For the few queries that differ between the engines, which are about locks and the clock. */
bool db_is_postgres(const struct db *db);
