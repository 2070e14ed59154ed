/* Reading and writing the database on behalf of one client, whose later messages wait for the
 * answer. */
#pragma once

#include <lludp/job.h>

#include "db/db.h"

struct region;

/* Runs the library's jobs on the grid's read pool. */
lludp_executor lookup_executor(struct region *region);

/* The first member of the caller's own struct, which comes from malloc(). */
struct lookup {
    db_work *read; /* on the pool, with the struct as its context */
    /* On the region's thread, unless reading failed or the client has left. */
    void (*reply)(lludp_client *client, const struct lookup *lookup);
    bool replies_anyway; /* after a failure too, with what had been read */
    bool succeeded;
    /* If set, called last whatever has happened, to free what the struct points to. */
    void (*release)(struct lookup *lookup);
};

/* Takes the struct, and frees it in the end. A failure is logged. */
void lookup_start(lludp_client *client, struct lookup *lookup);

/* The first member of the caller's own struct. */
struct commit {
    db_work *write; /* in a transaction on the commit queue, with the struct as its context */
    /* On the region's thread, exactly once and perhaps before commit_start() returns. `client` is
     * NULL if it has left. It frees the struct, or starts it again. */
    void (*finish)(lludp_client *client, struct commit *commit);
    bool succeeded;     /* and is on disk */
    struct error error; /* if not; a failure of the storage has been logged */
};

/* For a commit that only waits for those before it. */
db_work commit_write_nothing;

void commit_start(struct region *region, lludp_client *client, struct commit *commit);
