/* Slow work on behalf of one client, kept off the region's thread.
 *
 * A handler prepares a job, the host's executor does its work on another thread, and the job is
 * finished on the region's thread. Meanwhile that client's later messages wait, in order, except
 * for circuit traffic, AgentUpdate, image requests and the packets of files. One client's jobs run
 * one after another. No other client waits. */
#ifndef LLUDP_JOB_H
#define LLUDP_JOB_H

#include <lludp/types.h>

LLUDP_BEGIN_API

typedef struct lludp_client lludp_client;
typedef struct lludp_job lludp_job;

/* Having accepted a job, an executor calls lludp_job_work() on any thread and afterwards
 * lludp_job_finish() on the region's, each exactly once and before the region is destroyed.
 * `submit` returns false when its queue is full; the job is then offered again later. */
typedef struct lludp_executor {
    bool (*submit)(lludp_job *job, void *context);
    void *context;
} lludp_executor;

void lludp_job_work(lludp_job *job);
/* Frees the job. */
void lludp_job_finish(lludp_job *job);

/* `work` must not call the library. `finish` is called exactly once if this returns LLUDP_OK,
 * with a NULL client if that has left; `work` may then not have run. Without an executor both run
 * on the region's thread. */
lludp_status lludp_client_defer(lludp_client *client, void (*work)(void *context),
                                void (*finish)(lludp_client *client, void *context), void *context);

/* The same on another executor than the region's, for instance one that keeps writes in order. It
 * is copied. */
lludp_status lludp_client_defer_on(lludp_client *client, lludp_executor executor,
                                   void (*work)(void *context),
                                   void (*finish)(lludp_client *client, void *context),
                                   void *context);

LLUDP_END_API

#endif
