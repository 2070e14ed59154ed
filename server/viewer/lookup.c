/* A job goes out through one of the grid's pools and comes back through the region's mailbox. */
#include "viewer/lookup.h"

#include <stdlib.h>

#include "base/log.h"
#include "grid/leases.h"
#include "region/state.h"

/* The library's jobs know nothing of databases, so these are handed round them. */
static _Thread_local struct db *connection_of_job;
static _Thread_local const struct region_hold *hold_of_job;

struct errand {
    struct letter letter;
    struct region *region;
    lludp_job *job;
};

static void run_errand(struct db *db, void *context)
{
    struct errand *errand = context;
    connection_of_job = db;
    hold_of_job = &errand->region->hold;
    lludp_job_work(errand->job);
    mailbox_reply(&errand->region->mailbox, &errand->letter);
}

static void finish_errand(struct letter *letter)
{
    struct errand *errand = (struct errand *)letter;
    lludp_job_finish(errand->job);
    free(errand);
}

static bool submit(struct region *region, enum grid_queue queue, lludp_job *job)
{
    struct errand *errand = malloc(sizeof *errand);
    if (!errand)
        return false;
    *errand = (struct errand){{.deliver = finish_errand}, region, job};
    if (grid_submit(region->grid, queue, run_errand, errand))
        return true;
    free(errand);
    return false;
}

static bool submit_read(lludp_job *job, void *region)
{
    return submit(region, GRID_READS, job);
}

static bool submit_commit(lludp_job *job, void *region)
{
    return submit(region, GRID_COMMITS, job);
}

lludp_executor lookup_executor(struct region *region)
{
    return (lludp_executor){submit_read, region};
}

static void work(void *context)
{
    struct lookup *lookup = context;
    struct error error;
    lookup->succeeded = db_snapshot(connection_of_job, lookup->read, lookup, &error);
    if (!lookup->succeeded)
        log_failure(&error, "a viewer's request went unanswered");
}

static void finish(lludp_client *client, void *context)
{
    struct lookup *lookup = context;
    if (client && (lookup->succeeded || lookup->replies_anyway))
        lookup->reply(client, lookup);
    if (lookup->release)
        lookup->release(lookup);
    free(lookup);
}

void lookup_start(lludp_client *client, struct lookup *lookup)
{
    lookup->succeeded = false;
    lludp_status status = lludp_client_defer(client, work, finish, lookup);
    if (status == LLUDP_OK)
        return;
    if (status != LLUDP_CLOSED)
        log_error("a viewer's request went unanswered: %s", lludp_status_text(status));
    finish(client, lookup);
}

/* Whoever waited on a server that was cut off may since have done the same on another. */
static bool write_unless_lost(struct db *db, void *context, struct error *error)
{
    struct commit *commit = context;
    return leases_confirm(db, hold_of_job, error) && commit->write(db, commit, error);
}

static void write_commit(void *context)
{
    struct commit *commit = context;
    commit->succeeded =
        db_transaction(connection_of_job, write_unless_lost, commit, &commit->error);
    if (!commit->succeeded && commit->error.kind == ERROR_FAILED)
        log_failure(&commit->error, "a viewer's change was not saved");
}

static void finish_commit(lludp_client *client, void *context)
{
    struct commit *commit = context;
    commit->finish(client, commit);
}

bool commit_write_nothing(struct db *db, void *context, struct error *error)
{
    (void)db, (void)context, (void)error;
    return true;
}

void commit_start(struct region *region, lludp_client *client, struct commit *commit)
{
    commit->succeeded = error_set_kind(&commit->error, ERROR_BUSY, "the server is too busy");
    const lludp_executor executor = {submit_commit, region};
    if (lludp_client_defer_on(client, executor, write_commit, finish_commit, commit) != LLUDP_OK)
        commit->finish(client, commit);
}
