/* Jobs. One names its client by id, so it may outlive it. */
#include "client/dispatch.h"

#include <stdlib.h>

enum { JOBS_PER_CLIENT_MAX = 256 };

struct lludp_job {
    lludp_job *next; /* while it waits for room in the executor */
    lludp_region *region;
    lludp_client_id client_id;
    lludp_executor executor;
    void (*work)(void *context);
    void (*finish)(lludp_client *client, void *context);
    void *context;
};

void lludp_job_work(lludp_job *job)
{
    if (job->work)
        job->work(job->context);
}

void lludp_job_finish(lludp_job *job)
{
    lludp_region *region = job->region;
    lludp_client *client = lludp_region_find_client(region, job->client_id);
    if (client) {
        client->jobs_pending--;
        client_wake(client, 0);
    }
    region->handler_depth++;
    if (job->finish)
        job->finish(client, job->context);
    region->handler_depth--;
    free(job);
}

static bool submit(lludp_job *job)
{
    return job->executor.submit && job->executor.submit(job, job->executor.context);
}

lludp_status lludp_client_defer(lludp_client *client, void (*work)(void *context),
                                void (*finish)(lludp_client *client, void *context), void *context)
{
    return lludp_client_defer_on(client, client->region->config.executor, work, finish, context);
}

lludp_status lludp_client_defer_on(lludp_client *client, lludp_executor executor,
                                   void (*work)(void *context),
                                   void (*finish)(lludp_client *client, void *context),
                                   void *context)
{
    if (client->life != LIFE_OPEN)
        return LLUDP_CLOSED;
    if (client->jobs_pending == JOBS_PER_CLIENT_MAX)
        return LLUDP_FULL;
    lludp_job *job = malloc(sizeof *job);
    if (!job)
        return LLUDP_NO_MEMORY;
    lludp_region *region = client->region;
    *job = (lludp_job){NULL, region, client->id, executor, work, finish, context};
    client->jobs_pending++;
    if (!region->first_waiting_job && submit(job))
        return LLUDP_OK;
    *(region->first_waiting_job ? &region->last_waiting_job->next : &region->first_waiting_job) =
        job;
    region->last_waiting_job = job;
    return LLUDP_OK;
}

void jobs_retry(lludp_region *region)
{
    /* Jobs that these jobs start wait for the next update. */
    const lludp_job *last = region->last_waiting_job;
    for (bool more = region->first_waiting_job; more;) {
        lludp_job *job = region->first_waiting_job;
        region->first_waiting_job = job->next;
        more = job != last;
        if (!lludp_region_find_client(region, job->client_id)) {
            lludp_job_finish(job);
        } else if (!job->executor.submit) {
            lludp_job_work(job);
            lludp_job_finish(job);
        } else if (!submit(job)) {
            region->first_waiting_job = job;
            return;
        }
    }
}

/* An async handler's own copy of its message. */
struct handler_job {
    lludp_handler handler;
    lludp_received received;
    lludp_decode_space space;
    uint8_t body[];
};

static void work_on_message(void *context)
{
    const struct handler_job *job = context;
    if (job->handler.work)
        job->handler.work(&job->received, job->handler.context);
}

static void finish_message(lludp_client *client, void *context)
{
    struct handler_job *job = context;
    if (job->handler.handle)
        job->handler.handle(client, &job->received, job->handler.context);
    free(job);
}

lludp_status jobs_run_handler(lludp_client *client, const lludp_handler *handler,
                              const lludp_received *received)
{
    struct handler_job *job = malloc(sizeof *job + received->body.size);
    if (!job)
        return LLUDP_NO_MEMORY;
    if (received->body.size)
        memcpy(job->body, received->body.data, received->body.size);
    lludp_bytes body = {job->body, received->body.size};
    void *message = NULL;
    lludp_status status = received->message
                              ? lludp_message_decode(received->number, body, &job->space, &message)
                              : LLUDP_OK;
    job->handler = *handler;
    job->received = (lludp_received){received->number, body, message};
    if (status == LLUDP_OK)
        status = lludp_client_defer(client, work_on_message, finish_message, job);
    if (status != LLUDP_OK)
        free(job);
    return status;
}
