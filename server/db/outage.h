/* What a process's connections to one PostgreSQL database know between them of its being away, so
 * that the log says so once, and jobs do not each wait for a machine that does not answer. */
#pragma once

#include <pthread.h>

#include "db/db.h"

struct db_outage {
    pthread_mutex_t lock;
    unsigned count; /* of outages so far */
    bool is_on, is_explained;
    bool is_silent;  /* the last attempt to connect took long to fail */
    bool has_sentry; /* some connection keeps trying, so the others need not */
    lludp_time_ms start_ms;
};

#define DB_OUTAGE_INITIALIZER                                                                      \
    {                                                                                              \
        .lock = PTHREAD_MUTEX_INITIALIZER                                                          \
    }

/* `outage` outlives the connection. The owner of a sentry uses it until it works again. It does
 * nothing on SQLite. */
void db_share_outage(struct db *db, struct db_outage *outage, bool is_sentry);

/* For the driver. `count` is the outage's at the time that the session was made. */

void outage_note_loss(struct db_outage *outage, unsigned count, const char *name);
void outage_set_sentry(struct db_outage *outage, bool has_sentry);
bool outage_is_silent(struct db_outage *outage);
void outage_note_failure(struct db_outage *outage, lludp_time_ms duration_ms, const char *name,
                         const struct error *cause);
/* Gives the count. */
unsigned outage_note_connection(struct db_outage *outage, const char *name);
