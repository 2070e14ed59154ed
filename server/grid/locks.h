/* Locks between processes: on a file in the data folder, or in PostgreSQL. One ends with its
 * process, however that ends, so there is never a stale one to clear. */
#pragma once

#include "grid/grid.h"

/* All zeros if none is held. */
struct lock {
    int descriptor;     /* in a data folder */
    struct db *session; /* in PostgreSQL, which drops the lock if it restarts */
    bool is_held;
};

/* The lock of the one server that a data folder may have. A region's lock has the region's id. */
#define LOCK_OF_SERVER ((lludp_uuid){0})

/* If another has it, fails with ERROR_BUSY, and the error's text is who that is. */
bool lock_take(struct grid *grid, lludp_uuid id, const char *program, struct lock *lock,
               struct error *error);
void lock_release(struct lock *lock);

/* Deletes the file of a lock whose region is gone. */
void lock_discard(const struct grid *grid, lludp_uuid id);

/* Within a transaction. */
bool lock_is_taken(struct grid *grid, struct db *db, lludp_uuid id, bool *is_taken,
                   struct error *error);

/* Has the server of a data folder look at the regions again. It does so by itself when a process
 * closes the database or a lock, and a server on PostgreSQL at every heartbeat. */
void lock_wake_server(const struct grid *grid);
