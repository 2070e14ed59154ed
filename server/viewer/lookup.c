/* A job goes out through the grid's read pool and comes back through the region's mailbox. */
#include "viewer/lookup.h"

#include <stdlib.h>

#include "base/log.h"
#include "region/state.h"

/* The library's jobs know nothing of databases, so the pool's connection is handed round them. */
static _Thread_local struct db *connection_of_job;

struct errand {
    struct letter letter;
    struct mailbox *mailbox;
    lludp_job *job;
};

static void run_errand(struct db *db, void *context)
{
    struct errand *errand = context;
    connection_of_job = db;
    lludp_job_work(errand->job);
    mailbox_reply(errand->mailbox, &errand->letter);
}

static void finish_errand(struct letter *letter)
{
    struct errand *errand = (struct errand *)letter;
    lludp_job_finish(errand->job);
    free(errand);
}

static bool submit(lludp_job *job, void *context)
{
    struct region *region = context;
    struct errand *errand = malloc(sizeof *errand);
    if (!errand)
        return false;
    *errand = (struct errand){{.deliver = finish_errand}, &region->mailbox, job};
    if (grid_submit(region->grid, GRID_READS, run_errand, errand))
        return true;
    free(errand);
    return false;
}

lludp_executor lookup_executor(struct region *region)
{
    return (lludp_executor){submit, region};
}

static void work(void *context)
{
    struct lookup *lookup = context;
    struct error error;
    lookup->succeeded = db_snapshot(connection_of_job, lookup->read, lookup, &error);
    if (!lookup->succeeded)
        log_error("a viewer's request went unanswered: %s", error.text);
}

static void finish(lludp_client *client, void *context)
{
    struct lookup *lookup = context;
    if (client && lookup->succeeded)
        lookup->reply(client, lookup);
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
    free(lookup);
}
