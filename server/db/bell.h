/* How a transaction wakes another process that has the same database open, so that none has to
 * poll. On PostgreSQL this is NOTIFY; on SQLite, a change of the file's date that inotify reports,
 * which rings every bell. */
#pragma once

#include "db/db.h"

/* Inside a transaction. It rings when that commits. */
bool db_ring_bell(struct db *db, lludp_uuid bell_id, struct error *error);

/* Call it before each wait; a connection watches one bell. It costs nothing if it already does. */
bool db_watch_bell(struct db *db, lludp_uuid bell_id, struct error *error);

/* Sleeps until the bell rings or `descriptor` can be read. True if it has rung since the last call,
 * or may have gone unheard because the connection was lost. */
bool db_await_bell(struct db *db, int descriptor);
