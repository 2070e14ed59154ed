/* A lock that processes on any machine can see: an advisory lock, held by a session of its own.
 * The server drops it when that session ends, so also when the server itself restarts. */
#pragma once

#include "db/db.h"

enum { POSTGRES_HOLDER_SIZE = 64 }; /* what the server keeps of a session's name */

/* Returns the session, which db_close ends. If another has the lock, fails with ERROR_BUSY and
 * puts its name in `rival`, which is empty if unknown. */
struct db *postgres_lock_take(const char *url, lludp_uuid id, const char *holder,
                              char rival[POSTGRES_HOLDER_SIZE], struct error *error);
