/* Jobs. One names its client by id, so it may outlive it. */
#include "client/dispatch.h"

#include <stdlib.h>

enum { JOBS_PER_CLIENT_MAX = 256 };

struct lludp_job {
    lludp_job *next; /* while it waits for its turn, or for room in the executor */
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

static void append(struct job_list *list, lludp_job *job)
{
    job->next = NULL;
    *(list->first ? &list->last->next : &list->first) = job;
    list->last = job;
}

static lludp_job *take_first(struct job_list *list)
{
    lludp_job *job = list->first;
    list->first = job->next;
    return job;
}

static bool submit(lludp_job *job)
{
    return job->executor.submit && job->executor.submit(job, job->executor.context);
}

/* One executor's jobs are offered in order, and a full executor holds up no other. */
static void start(lludp_job *job)
{
    struct job_list *waiting = &job->region->waiting_jobs;
    const lludp_job *ahead = waiting->first;
    while (ahead && (ahead->executor.submit != job->executor.submit ||
                     ahead->executor.context != job->executor.context))
        ahead = ahead->next;
    if (ahead || !submit(job))
        append(waiting, job);
}

void lludp_job_finish(lludp_job *job)
{
    lludp_region *region = job->region;
    lludp_client *client = lludp_region_find_client(region, job->client_id);
    region->handler_depth++;
    if (job->finish)
        job->finish(client, job->context);
    region->handler_depth--;
    free(job);
    if (!client)
        return;
    client->jobs_pending--;
    client_wake(client, 0);
    /* The next is offered by the coming update, so that an executor is never entered again. */
    if (client->later_jobs.first)
        append(&region->waiting_jobs, take_first(&client->later_jobs));
}

void jobs_abandon(lludp_client *client)
{
    while (client->later_jobs.first)
        append(&client->region->waiting_jobs, take_first(&client->later_jobs));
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
    *job = (lludp_job){NULL, client->region, client->id, executor, work, finish, context};
    if (client->jobs_pending++)
        append(&client->later_jobs, job);
    else
        start(job);
    return LLUDP_OK;
}

void jobs_retry(lludp_region *region)
{
    /* Jobs that these jobs start wait for the next update. */
    struct job_list due = region->waiting_jobs;
    struct job_list here = {0};
    region->waiting_jobs = (struct job_list){0};
    while (due.first) {
        lludp_job *job = take_first(&due);
        if (job->executor.submit && lludp_region_find_client(region, job->client_id))
            start(job);
        else
            append(&here, job);
    }
    while (here.first) {
        lludp_job *job = take_first(&here);
        if (lludp_region_find_client(region, job->client_id))
            lludp_job_work(job);
        lludp_job_finish(job);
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
